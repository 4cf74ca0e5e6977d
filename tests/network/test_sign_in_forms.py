"""Sign-in forms and sites of other shapes than the usual one."""

import html
from urllib.parse import parse_qsl, quote

import pytest

from tests.support import members, stored
from tests.support.members import PASSWORD, Members
from tests.support.site import Reply, page, redirect

LOGIN = ("--login", "user=ann", "--login", "pass=${CLUB_PASSWORD}")
REGISTER = """<form method="post" action="/register">
<input name="user"><input name="mail"><input type="password" name="pass"></form>"""


@pytest.fixture
def club(site, monkeypatch):
    monkeypatch.setenv("CLUB_PASSWORD", PASSWORD)
    return Members(site, {"/": page("Club", "/1"), "/1": page("Room")})


@pytest.fixture
def visit(site, club, cli, crawl):
    def visit(login_path="/signin"):
        given = ("--login-url", site.url(login_path)) if login_path else ()
        cli("sources", "add", site.url("/"), *given, *LOGIN)
        return crawl(site.url("/"), CONCURRENT_REQUESTS=1)

    return visit


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<form ", '<form enctype="multipart/form-data" '),
        ("<form ", f"{REGISTER}<form "),
        ("<button", '<input type="password" hidden><button'),
        ('<form method="post" action="{action}"', '<base href="/static/"><form method="POST"'),
    ],
    ids=["multipart", "beside one to register", "with a decoy", "with a base and no action"],
)
async def test_the_form_is_sent_where_a_browser_would(site, visit, archive, monkeypatch, old, new):
    monkeypatch.setattr(members, "FORM", members.FORM.replace(old, new))
    assert (await visit()).exit_code == 0
    assert [hit.path for hit in site.hits if hit.method == "POST"] == ["/signin"]
    assert "Room" in stored.content(archive, "/1")


@pytest.mark.parametrize(
    ("old", "new"), [("{action}", "javascript:go()"), ("post", "dialog"), ('method="post"', "")]
)
async def test_a_form_that_needs_a_browser_says_so(club, visit, monkeypatch, old, new):
    monkeypatch.setattr(members, "FORM", members.FORM.replace(old, new))
    assert "use cookies_file" in str((await visit()).failure) and club.attempts == 0


async def test_an_error_without_a_form_is_a_refusal_though_home_is_public(site, club, visit):
    site.pages["/"] = page("Club", "/1", "/2", "/3")
    site.pages["/signin"] = lambda hit: Reply(status=422) if hit.body else club.form()
    assert "refused" in str((await visit()).failure)
    assert [hit.method for hit in site.hits].count("POST") == 1


@pytest.mark.parametrize("login_path", [None, "/index.php"])
async def test_one_script_may_serve_the_form_and_the_pages(site, club, visit, archive, login_path):
    def answer(hit):
        query = dict(parse_qsl(hit.path.partition("?")[2]))
        if hit.path.startswith("/index.php") and query.get("p", "login") == "login":
            return club.form()
        reply = club.answer(hit)
        if not isinstance(reply, Reply) or "/signin" not in reply.headers.get("Location", ""):
            return reply
        return redirect(f"/index.php?p=login&next={quote(hit.path, '')}", 302)

    site.pages["*"] = answer
    club.pages = {
        "/": page("Club", "/index.php?p=fees", "/index.php?p=login&lang=de"),
        "/index.php?p=fees": page("Fees"),
    }
    assert (await visit(login_path)).exit_code == 0
    statuses = {path: entry["status"] for path, entry in stored.pages(archive).items()}
    assert statuses == dict.fromkeys(club.pages, "fetched") | {
        "/index.php?p=login&lang=de": "skipped"
    }


@pytest.mark.parametrize("there", [redirect("/signin", 302), page("Time is up")])
async def test_a_session_may_end_at_a_page_with_no_form(site, club, visit, archive, there):
    def answer(hit):
        reply = club.answer(hit)
        is_turned_away = isinstance(reply, Reply) and "next=" in reply.headers.get("Location", "")
        return redirect("/ended", 302) if is_turned_away else reply

    def last_page_of_the_session(hit):
        club.sessions.clear()
        return page("Room")

    site.pages |= {"*": answer, "/ended": there}
    club.pages = {"/": page("Club", "/1", "/2", "/3"), "/1": last_page_of_the_session}
    club.pages |= {"/2": page("Hall"), "/3": redirect("/2", 302)}
    assert (await visit()).exit_code == 0
    statuses = [entry["status"] for _, entry in sorted(stored.pages(archive).items())]
    assert (statuses, club.attempts) == (["fetched", "fetched", "fetched", "redirected"], 2)


@pytest.mark.parametrize("words", [5, 500])
async def test_with_stale_cookies_only_a_bare_form_is_no_page(site, cli, crawl, tmp_path, words):
    site.pages["/"] = page("Klub", text="ord " * words).replace("<ul>", members.FORM)
    (tmp_path / "c.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tstale")
    cli("sources", "add", site.url("/"), "--cookies-file", tmp_path / "c.txt")
    failure = (await crawl(site.url("/"))).failure
    assert "export cookies_file again" in str(failure) if words == 5 else failure is None


async def test_a_later_cookie_and_an_escaped_password_are_not_stored(club, visit, archive):
    token = "9f8e7d6c5b4a39281706f5e4"
    text = f"{token} {html.escape(PASSWORD)} {quote(PASSWORD)}"
    club.pages["/1"] = Reply(page("Room", text=text), headers={"Set-Cookie": f"renewed={token}"})
    await visit()
    assert "Room" in stored.content(archive, "/1")
    assert not any(part in stored.everything(archive) for part in (token.encode(), b"tr0ub4dor"))


async def test_a_cookie_that_holds_an_address_spoils_no_link(site, club, visit, archive):
    path = "/rooms/fees-2031.html"
    site.pages["/"] = Reply(page("Club", path), headers={"Set-Cookie": f"last={path}"})
    club.pages[path] = page("Fees")
    await visit()
    assert "Fees" in stored.content(archive, path)
