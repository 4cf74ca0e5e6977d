"""Fetching a site's sitemaps: those that robots.txt names, and those that they lead to."""

import re
from collections import deque
from collections.abc import AsyncIterator
from datetime import datetime

from researchbot.crawl.sitemaps import Sitemap, read_sitemap
from researchbot.errors import ResearchbotError
from researchbot.middlewares.backoff import PASSING_STATUSES
from researchbot.middlewares.redirects import redirect_target
from researchbot.middlewares.robots import robots_rules
from researchbot.network.failures import FetchError
from researchbot.protocols import Running
from researchbot.sources.model import Source
from researchbot.sources.scope import Scope, ScopeHosts
from researchbot.urls import url_key, web_url

MAX_SITEMAPS = 1_000

_SITEMAP_NAME = re.compile(r"site[-_]?map|\.(?:xml|gz|txt)\b|\b(?:rss|atom|feed)", re.IGNORECASE)


class SitemapWalk:
    def __init__(
        self, spider: Running, source: Source, scope: Scope, most: int = MAX_SITEMAPS
    ) -> None:
        self._spider, self._source, self._most = spider, source, most
        self._hosts = ScopeHosts(scope)
        self.notes: list[str] = []
        """A sentence for each sitemap that should have been read, and was not."""

    async def sitemaps(
        self, origin: str
    ) -> AsyncIterator[tuple[str, list[tuple[str, datetime | None]]]]:
        """Yield each sitemap's URL, with its pages and the times that they last changed."""
        spider = self._spider
        try:
            rules = await robots_rules(spider.crawler, spider.request(origin, self._source))
        except FetchError:
            return
        named = list(rules.sitemaps)
        waiting = deque((url, origin) for url in named or ["/sitemap.xml"])
        seen: set[str] = set()
        while waiting and not spider.stopping:
            reference, base = waiting.popleft()
            try:
                url = web_url(base, reference) or reference
                if url_key(url) in seen:
                    continue
                seen.add(url_key(url))
                if len(seen) > self._most:
                    self.notes.append(f"Only the first {self._most:,} sitemaps were read.")
                    return
                sitemap = await self._fetch(url)
            except (FetchError, ResearchbotError, ValueError) as error:
                passing = isinstance(error, FetchError) and error.passing
                if (named or base != origin or passing) and not spider.stopping:
                    self.notes.append(f"The sitemap {reference} was not read: {error}.")
                continue
            waiting.extend((other, url) for other in sitemap.sitemaps)
            yield url, sitemap.pages

    async def _fetch(self, url: str) -> Sitemap:
        spider, meta = self._spider, {"dont_redirect": True, "scope": self._hosts}
        response = await spider.fetch(spider.request(url, self._source, meta=meta))
        if target := redirect_target(response):
            if not _SITEMAP_NAME.search(target.split("/", 3)[-1]):
                raise ResearchbotError("it redirects to a page")
            return Sitemap([], [target])
        if response.status in PASSING_STATUSES:
            raise FetchError("server", f"HTTP {response.status}")
        if response.status != 200:
            raise ResearchbotError(f"HTTP {response.status}")
        with spider.interruptible():
            return await spider.workers.run(read_sitemap, response.body, url)
