"""One attempt to sign in: fetch the form, send it, and see that the source's page opens."""

from typing import Any

from scrapy.http import Response

from researchbot.network.failures import FetchError
from researchbot.network.sessions.jars import Jars
from researchbot.network.sessions.refusals import Refusals
from researchbot.network.sessions.signs import (
    input_names,
    password_forms,
    password_name,
    sign_in_form,
)
from researchbot.protocols import Running
from researchbot.sources.model import Source
from researchbot.urls import origin_of, url_key


class SignIn:
    """Its cookies go in new `jars`, where late answers to the old session can't spoil them."""

    def __init__(self, spider: Running, source: Source) -> None:
        assert source.login is not None
        self._spider, self._source = spider, source
        self._values = source.login_values()
        self._refusals = Refusals(spider.archive, source.source_hash, self._values)
        self.jars = Jars(source)
        self.form_url = source.login.url or source.url
        """Where the form turned out to be."""
        self.password = ""

    async def run(self) -> None:
        """Raise FetchError unless it succeeds."""
        from form2request import form2request

        self._refusals.require_a_try()
        form = await self._form()
        self.password = self._values.get(password_name(form), "")
        filled = form2request(form, self._values)
        if filled.method != "POST":
            raise self._fault("its form would put the password in a URL")
        if not self.jars.is_own(filled.url):
            raise self._fault(f"its form goes to {origin_of(filled.url)}, another site")
        # Frameworks check these two against forged requests.
        headers = dict(filled.headers, Referer=self.form_url, Origin=origin_of(self.form_url))
        answer = await self._fetch(filled.url, method="POST", headers=headers, body=filled.body)
        if not self._is_refusal(answer) and url_key(answer.url) != url_key(self._source.url):
            answer = await self._fetch(self._source.url)
        if self._is_refusal(answer):
            if self._spider.writes:
                self._refusals.note()
            raise self._fault("the site refused the user name or password")
        self._refusals.forget()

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
