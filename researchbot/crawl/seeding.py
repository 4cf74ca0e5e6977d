"""Feeds a crawl's frontier from the site's sitemaps."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from researchbot.crawl.frontier import Offer
from researchbot.crawl.ledger import URGENT, USUAL
from researchbot.crawl.lifecycle import Crawl
from researchbot.crawl.sitemap_walk import SitemapWalk
from researchbot.protocols import Running
from researchbot.urls import origin_of

_CHUNK = 500
_WAIT_SECONDS = 0.05


class Seeder:
    """`guarded` runs a step on the crawl's store, and gives None if it failed."""

    def __init__(
        self, spider: Running, crawl: Crawl, guarded: Callable[[Callable[[], Any]], Any]
    ) -> None:
        self._spider, self._crawl, self._guarded = spider, crawl, guarded

    async def read_sitemaps(self) -> list[str]:
        """Read them once in each pass, while other workers wait. Return what went wrong."""
        spider, crawl, notes = self._spider, self._crawl, []
        lock = spider.archive.lock(f"sitemaps-{crawl.source.source_hash}")
        while not lock.acquire():
            await asyncio.sleep(_WAIT_SECONDS)
            if spider.stopping:
                return []
        try:
            self._guarded(crawl.sync)
            if crawl.progress.sitemaps_read:
                return []
            recoveries = crawl.recoveries
            if crawl.options.sitemap and crawl.follows_links and crawl.options.max_depth:
                notes = await self._read_all()
            if not spider.stopping and crawl.recoveries == recoveries:
                self._guarded(crawl.mark_sitemaps_read)
        finally:
            lock.release()
        return notes

    async def _read_all(self) -> list[str]:
        crawl = self._crawl
        start = self._guarded(crawl.start_row)
        origin = origin_of(start.entry.url if start else crawl.source.url)
        walk = SitemapWalk(self._spider, crawl.source, crawl.frontier.scope)
        async for url, pages in walk.sitemaps(origin):
            for first in range(0, len(pages), _CHUNK):
                if not self._spider.stopping:
                    self._guarded(partial(self._add, url, pages[first : first + _CHUNK]))
                    await asyncio.sleep(0)
        return walk.notes

    def _add(self, sitemap: str, listed: list[tuple[str, datetime | None]]) -> None:
        frontier, refresh = self._crawl.frontier, self._crawl.progress.refresh
        pages = {page: modified for page, modified in listed if page in frontier.scope}
        frontier.add(Offer(page, 1, sitemap, tier=URGENT if refresh else USUAL) for page in pages)
        if refresh:
            frontier.hurry({page: modified for page, modified in pages.items() if modified})
