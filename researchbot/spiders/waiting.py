"""The site spider without a URL: a worker that crawls whatever is pushed to Redis."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any

from scrapy import signals
from scrapy.crawler import AsyncCrawlerRunner, Crawler

from researchbot.crawl.start_urls import StartUrls, url_in
from researchbot.errors import ResearchbotError
from researchbot.runtime.spider import BaseSpider
from researchbot.sources.options import CrawlChoices, PageLimit
from researchbot.text import plural, printable

_POLL_SECONDS = 0.2


class WaitingArguments(CrawlChoices):
    max_pages_per_run: PageLimit | None = None


class WaitingSpider(BaseSpider):
    """Each crawl has a crawler of its own. Its pages come out through this one's pipelines."""

    name = "site"
    Arguments = WaitingArguments
    args: WaitingArguments

    def __init__(self, crawler: Crawler, **arguments: Any) -> None:
        super().__init__(crawler, **arguments)
        settings = crawler.settings.copy()  # As the user gave them, before our components go in.
        settings.setdict({"FEEDS": {}, "ITEM_PIPELINES": {}}, "cmdline")
        self._runner = AsyncCrawlerRunner(settings)

    def prepare(self) -> None:
        self._start_urls = StartUrls(self.settings, self.name)
        self.settings.set("SPIDER_MIDDLEWARES", {}, "cmdline")
        self._pages: asyncio.Queue[Any] = asyncio.Queue()
        self._crawled = 0
        self._failed: list[str] = []

    async def run(self) -> AsyncIterator[Any]:
        patience = self.settings.getfloat("MAX_IDLE_TIME_BEFORE_CLOSE") or float("inf")
        idle_since = time.monotonic()
        while not self.stopping and time.monotonic() - idle_since < patience:
            if (pushed := self._start_urls.take()) is None:
                await asyncio.sleep(_POLL_SECONDS)
                continue
            self._crawl = asyncio.create_task(self._crawl_pushed(pushed))
            self._crawl.add_done_callback(lambda _: self._pages.put_nowait(None))
            while (page := await self._pages.get()) is not None:
                yield page
            await self._crawl
            idle_since = time.monotonic()

    async def _crawl_pushed(self, pushed: str) -> None:
        crawler = self._runner.create_crawler("site")
        crawler.signals.connect(self._hand_on, signals.item_scraped)
        arguments = self.args.model_dump(exclude_none=True) | {"url": url_in(pushed)}
        try:
            await self._runner.crawl(crawler, **arguments)
            failure = getattr(crawler.spider, "failure", None)
        except ResearchbotError as error:
            failure = error
            self.logger.error("%s: %s", self._start_urls.key, printable(str(error)))
        if not self.stopping:
            self._start_urls.finish(pushed)
            self._crawled += 1
            self._failed += [str(failure)] if failure else []

    def _hand_on(self, item: Any) -> None:
        self._pages.put_nowait(item)

    async def finish(self) -> None:
        self.stop()
        await self._runner.stop()
        self._start_urls.close()
        if self._failed:
            raise ResearchbotError(
                f"{plural(len(self._failed), 'crawl')} failed: {self._failed[-1]}"
            )

    def summary(self) -> list[str]:
        return [f"This worker took part in {plural(self._crawled, 'crawl')}."]
