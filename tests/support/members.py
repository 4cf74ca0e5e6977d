"""A site behind a sign-in form, with the checks that real ones make."""

import secrets
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl, quote

from tests.support.site import Reply, page, redirect

PASSWORD = "tr0ub4dor&3 x"
FORM = """<h1>Velkommen</h1><form method="post" action="{action}">
<input type="hidden" name="token" value="{token}"><input name="user">
<input type="PASSWORD" name="pass"><button name="go" value="1">Ind</button></form>"""


class Members:
    """Guards a Site. It turns strangers away by "redirect", with the "form", or with a status."""

    def __init__(self, site, pages, turn_away="redirect"):
        self.pages, self.turn_away = pages, turn_away
        self.sessions, self.issued, self.attempts = set(), [], 0
        self.action = "/signin"
        site.pages = {"/robots.txt": Reply("User-agent: *\nDisallow: /signin"), "*": self.answer}

    def open_session(self):
        self.issued.append("s1" + secrets.token_hex(12))
        self.sessions.add(self.issued[-1])
        return self.issued[-1]

    def answer(self, hit):
        cookies = {k: v.value for k, v in SimpleCookie(hit.headers.get("cookie", "")).items()}
        if hit.method == "POST":
            self.attempts += 1
            sent = dict(parse_qsl(hit.body.decode()))
            if sent != {"token": cookies.get("csrf"), "user": "ann", "pass": PASSWORD, "go": "1"}:
                return self.form()
            cookie = f"sid={self.open_session()}; Path=/; HttpOnly"
            return Reply(status=302, headers={"Location": "/", "Set-Cookie": cookie})
        if hit.path.startswith("/signin"):
            return self.form()
        if cookies.get("sid") not in self.sessions:
            if self.turn_away == "redirect":
                return redirect(f"/signin?next={quote(hit.path)}", 302)
            return self.form() if self.turn_away == "form" else Reply(status=self.turn_away)
        if hit.path in ("/logout", "/leave", "/farvel"):
            self.sessions.clear()
            return redirect("/signin", 302)
        found = self.pages.get(hit.path)
        return found(hit) if callable(found) else found

    def form(self):
        token = secrets.token_hex(4)
        body = page("Log ind").replace("<ul>", FORM.format(action=self.action, token=token))
        return Reply(body, headers={"Set-Cookie": f"csrf={token}; Path=/"})
