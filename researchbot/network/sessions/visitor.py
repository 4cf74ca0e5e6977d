"""A source's standing with its site: its cookies, and whether it is signed in."""

import asyncio
import re

from researchbot.network.failures import FetchError
from researchbot.network.sessions.jars import Jars
from researchbot.network.sessions.signing_in import SignIn
from researchbot.network.sessions.signs import is_at
from researchbot.protocols import Running
from researchbot.sources.model import Source

# A secret that could also be a word or a number of the page's own is left in it.
_OPAQUE = re.compile(r"(?![^\W\d_]+$|\d+$).{8,}")
_LEAST_COOKIE = 16


class Visitor:
    def __init__(self, spider: Running, source: Source) -> None:
        self._spider, self.source = spider, source
        self.jars = Jars(source)
        self.secrets: set[str] = set()
        """The password and the session's cookies, should a page repeat them."""
        self.turn = asyncio.Lock()
        """Held while signing in, and while repeating a request after that."""
        self.is_signed_in = False
        self.in_vain = 0
        """How often in a row signing in again did not open the page."""
        self._failure: FetchError | None = None
        self._form_urls = {source.login.url} if source.login and source.login.url else set()
        self._note_cookies()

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
        attempt = SignIn(self._spider, self.source)
        await attempt.run()
        self.jars, self.is_signed_in = attempt.jars, True
        if not any(is_at(attempt.form_url, known) for known in self._form_urls):
            self._form_urls.add(attempt.form_url.partition("?")[0])
        self.secrets.update(filter(_OPAQUE.fullmatch, [attempt.password]))
        self._note_cookies()

    def _note_cookies(self) -> None:
        values = (cookie.value or "" for cookie in self.jars.own)
        self.secrets.update(v for v in values if len(v) >= _LEAST_COOKIE and _OPAQUE.fullmatch(v))

    def is_sign_in_page(self, url: str) -> bool:
        """A form that stands in for the source's own page has no address of its own."""
        return any(is_at(url, at) and not is_at(self.source.url, at) for at in self._form_urls)
