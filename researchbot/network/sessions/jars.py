"""The cookies of one source."""

from collections import defaultdict

from scrapy.http import Request
from scrapy.http.cookies import CookieJar

from researchbot.network.failures import FetchError
from researchbot.network.sessions.cookie_file import read_cookies
from researchbot.sources.model import Source
from researchbot.urls import host_of, origin_of


class Jars:
    """The origins that the user named share a jar. Any other has its own, whatever its cookies say.

    By themselves, cookies go to every port of a host and to the whole of a domain.
    """

    def __init__(self, source: Source) -> None:
        named = [source.url, source.login and source.login.url]
        origins = {origin_of(url) for url in named if url}
        self._origins = origins | {origin.replace("http:", "https:", 1) for origin in origins}
        self.own = CookieJar()
        self._others: defaultdict[str, CookieJar] = defaultdict(CookieJar)
        if source.cookies_file:
            self._load(source)

    def _load(self, source: Source) -> None:
        assert source.cookies_file is not None
        host = f".{host_of(source.url)}"
        for cookie in read_cookies(source.cookies_file):
            domain = "." + cookie.domain.lstrip(".")
            if host.endswith(domain) or f"{host}.local" == domain:
                self.own.set_cookie(cookie)
        if not len(self.own) and not source.login:
            fault = f"{source.cookies_file} has no live cookie for {host[1:]}; export it again"
            raise FetchError("login", f"cookies_file: {fault}")

    def is_own(self, url: str) -> bool:
        return origin_of(url) in self._origins

    def jar_for(self, request: Request) -> CookieJar:
        return self.own if self.is_own(request.url) else self._others[origin_of(request.url)]
