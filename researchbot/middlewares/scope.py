"""Keeps every request inside its scope, whichever component made it."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.http import Request

from researchbot.network.failures import FetchError
from researchbot.protocols import Running, spider_of


class ScopeMiddleware:
    """Refuses what is not http(s) or not in `meta["scope"]`. Each redirect hop comes by again."""

    def __init__(self, spider: Running) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler, Running))

    def process_request(self, request: Request) -> None:
        if not request.url.startswith(("http://", "https://")):
            raise FetchError("invalid", "only http and https are fetched")
        if "source" not in request.meta:  # Someone else's component made it.
            request.meta.update(self._spider.terms_for(request.url) or {"scope": ()})
        scope = request.meta.get("scope")
        if scope is not None and request.url not in scope:
            self._spider.crawler.stats.inc_value("offsite/filtered")
            raise FetchError("scope", f"{request.url} is out of scope")
