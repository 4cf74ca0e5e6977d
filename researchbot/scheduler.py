"""The scheduler of a site crawl. Stock JOBDIR loses its queue unless the process ends cleanly."""

import asyncio
import math
from collections import deque
from typing import TYPE_CHECKING, Self, cast

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from researchbot.spiders.site import SiteCrawlSpider

_TICK_SECONDS = 0.2
_READING_SECONDS = 0.2
"""Roughly how long a URL is held after its download. A short delay needs more held at once."""


class FrontierScheduler(BaseScheduler):
    """Leases URLs from the frontier, which enforces the budgets as it hands them out."""

    def __init__(self, crawler: Crawler) -> None:
        self._spider = cast("SiteCrawlSpider", crawler.spider)
        self._most = crawler.settings.getint("CONCURRENT_REQUESTS") or 1_000
        delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._per_host = math.ceil(_READING_SECONDS / delay) if delay else 1_000_000
        self._again: deque[Request] = deque()
        self._ticks: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        self._ticks = asyncio.create_task(self._tick())

    def close(self, reason: str) -> None:
        if self._ticks is not None:
            self._ticks.cancel()

    def enqueue_request(self, request: Request) -> bool:
        """Take a retry of a URL that is leased already. New URLs come through the frontier."""
        self._again.append(request)
        return True

    def next_request(self) -> Request | None:
        spider = self._spider
        if spider.stopping:
            return None
        if self._again:
            return self._again.popleft()
        if spider.in_flight >= self._most:
            return None
        return spider.guarded(lambda: spider.next_request(self._per_host))

    def has_pending_requests(self) -> bool:
        spider, crawl = self._spider, self._spider.crawl
        if spider.stopping:
            return False
        pending = spider.guarded(lambda: crawl.has_work() and crawl.has_budget())
        return pending is not False or bool(self._again)

    async def _tick(self) -> None:
        """Look after leases and checkpoints, and notice work that other workers have added."""
        interval = self._spider.settings.getfloat("CHECKPOINT_INTERVAL")
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if not self._spider.stopping:
                self._spider.guarded(self._spider.crawl.frontier.ledger.renew)
                self._spider.guarded(lambda: self._spider.crawl.checkpoint_if_due(interval))
            self._spider.wake()
