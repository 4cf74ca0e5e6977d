"""A source's standing with its site: its cookies, and whether it is signed in."""

import asyncio
import html
import re
from urllib.parse import quote, quote_plus, unquote, urlsplit

from researchbot.network.failures import FetchError
from researchbot.network.sessions.jars import Jars
from researchbot.network.sessions.refusals import Refusals
from researchbot.network.sessions.signing_in import SignIn
from researchbot.network.sessions.signs import is_at, without_way_back
from researchbot.protocols import Running
from researchbot.sources.model import Source

# A secret that could also be a word or a number of the page's own is left in it.
_OPAQUE = re.compile(r"(?![^\W\d_]+$|\d+$).{8,}")
_LEAST_COOKIE = 16
_ADDRESS = re.compile(r"https?://.*|/[a-z0-9/_.-]*(?:\?.*)?|[\w.+@-]+\.[a-z]{2,6}")
"""A cookie may hold the last page, a host or a mail address, which the page's links need."""


class Visitor:
    def __init__(self, spider: Running, source: Source, refusals: Refusals | None) -> None:
        self._spider, self.source, self._refusals = spider, source, refusals
        self.jars = Jars(source)
        self._passwords: set[str] = set()
        self.turn = asyncio.Lock()
        """Held while signing in, and while repeating a request after that."""
        self.is_signed_in = False
        self.in_vain = 0
        """How often in a row signing in again did not open the page."""
        self.usual_paths: set[str] = set()
        """Where redirects lead while the session lasts."""
        self._failure: FetchError | None = None
        self._form_urls = {source.login.url} if source.login and source.login.url else set()

    async def sign_in(self) -> None:
        """Hold `turn`. After one failure there is no other attempt in this run."""
        if self._failure is None:
            try:
                await self._attempt()
            except FetchError as error:
                self._failure = error
        if self._failure is not None:
            raise FetchError(self._failure.kind, self._failure.reason, self._failure.wait)

    async def _attempt(self) -> None:
        self.is_signed_in = False
        assert self._refusals is not None
        attempt = SignIn(self._spider, self.source, self._refusals)
        await attempt.run()
        self.jars, self.is_signed_in = attempt.jars, True
        self.note_sign_in_page(attempt.form_url)
        self.usual_paths.update(urlsplit(url).path for url in attempt.way_home)
        self._passwords.update(filter(_OPAQUE.fullmatch, attempt.passwords))

    def note_sign_in_page(self, url: str) -> None:
        self._form_urls.add(without_way_back(url))

    def secrets(self) -> set[str]:
        """Return the password and the cookies of the moment, as a page might repeat them."""
        tokens = filter(_is_token, (cookie.value or "" for cookie in self.jars.own))
        spellings = (str, html.escape, quote, quote_plus)
        return {*tokens, *(spell(password) for password in self._passwords for spell in spellings)}

    def is_sign_in_page(self, url: str) -> bool:
        bare = without_way_back(url)
        return self.may_be_sign_in_page(url) and any(is_at(at, bare) for at in self._form_urls)

    def may_be_sign_in_page(self, url: str) -> bool:
        """More parameters can make another page of it, where one script serves the whole site.

        A form that stands in for the source's own page has no address of its own.
        """
        return any(is_at(url, at) and not is_at(self.source.url, at) for at in self._form_urls)


def _is_token(value: str) -> bool:
    is_opaque = len(value) >= _LEAST_COOKIE and _OPAQUE.fullmatch(value)
    return bool(is_opaque) and not _ADDRESS.fullmatch(unquote(value))
