"""One attempt to sign in: fetch the form, send it, and see that the source's page opens."""

from typing import Any

from scrapy.http import Response

from researchbot.network.failures import FetchError
from researchbot.network.sessions.jars import Jars
from researchbot.network.sessions.refusals import Refusals
from researchbot.network.sessions.signs import (
    input_names,
    password_forms,
    passwords_in,
    sign_in_form,
)
from researchbot.protocols import Running
from researchbot.sources.model import Source
from researchbot.urls import WEB, origin_of, url_key

_REFUSED = "the site refused the user name or password"
_URL_ENCODED = "application/x-www-form-urlencoded"


class SignIn:
    """Its cookies go in new `jars`, where late answers to the old session can't spoil them."""

    def __init__(self, spider: Running, source: Source, refusals: Refusals) -> None:
        assert source.login is not None
        self._spider, self._source = spider, source
        self._values = source.login_values()
        self._refusals = refusals
        self.jars = Jars(source)
        self.form_url = source.login.url or source.url
        """Where the form turned out to be."""
        self.passwords: list[str] = []
        self.way_home: list[str] = []
        """The URLs that the source's own leads through, for someone who is signed in."""

    async def run(self) -> None:
        """Raise FetchError unless it succeeds."""
        async with self._refusals.turn:
            if self._refusals.has_one_in_this_run():
                raise self._fault(_REFUSED)
            self._refusals.require_a_try()
            if not await self._is_let_in(await self._send(await self._form())):
                self._refusals.note()
                raise self._fault(_REFUSED)
            self._refusals.forget()

    async def _send(self, form: Any) -> Response:
        from form2request import form2request

        self.passwords = passwords_in(form, self._values)
        if form.attrib.get("method", "").upper() != "POST":
            raise self._fault("its form is not sent by POST; use cookies_file")
        if not form.attrib.get("action"):
            form.root.set("action", self.form_url)  # Whatever the page's <base> says.
        # form2request can't write multipart, and servers read a form without files either way.
        filled = form2request(form, self._values, method="POST", enctype=_URL_ENCODED)
        if not filled.url.startswith(WEB):
            raise self._fault("its form is sent by a script; use cookies_file")
        if not self.jars.is_own(filled.url):
            raise self._fault(f"its form goes to {origin_of(filled.url)}, another site")
        # Frameworks check these two against forged requests.
        headers = dict(filled.headers, Referer=self.form_url, Origin=origin_of(self.form_url))
        return await self._fetch(filled.url, method="POST", headers=headers, body=filled.body)

    async def _is_let_in(self, answer: Response) -> bool:
        """The source's own page may be public, so the answer to the form counts too."""
        is_error = answer.status >= 400 and not answer.meta.get("redirect_urls")
        if is_error or self._is_refusal(answer) or not len(self.jars.own):
            return False
        if url_key(answer.url) != url_key(self._source.url):
            answer = await self._fetch(self._source.url)
        self.way_home = [*answer.meta.get("redirect_urls", ()), answer.url]
        return not self._is_refusal(answer)

    async def _form(self) -> Any:
        page = await self._fetch(self.form_url)
        if self._source.render and not password_forms(page):
            page = await self._fetch(self.form_url, render=True)
        self.form_url = page.url
        if (form := sign_in_form(page, self._values)) is not None:
            return form
        for other in password_forms(page):
            names = input_names(other)
            missing = ", ".join(name for name in self._values if name not in names)
            raise self._fault(f"its form has no input {missing}, only {', '.join(names)[:200]}")
        found = (
            f"it answers HTTP {page.status}" if page.status >= 400 else "it has no password form"
        )
        raise self._fault(f"{found}; check the login's url, or use cookies_file")

    def _is_refusal(self, response: Response) -> bool:
        return response.status in (401, 403) or sign_in_form(response, self._values) is not None

    async def _fetch(self, url: str, **options: Any) -> Response:
        # The user asked for these pages by name, and robots.txt often keeps crawlers from them.
        meta = {"jars": self.jars, "dont_sign_in": True, "dont_obey_robotstxt": True}
        request = self._spider.request(url, self._source, meta=meta, **options)
        response = await self._spider.fetch(request)
        if response.status >= 500 or response.status == 429:
            raise FetchError("server", f"signing in at {self.form_url}: HTTP {response.status}")
        return response

    def _fault(self, cause: str) -> FetchError:
        return FetchError("login", f"can't sign in at {self.form_url.partition('?')[0]}: {cause}")
