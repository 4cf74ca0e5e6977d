"""Shows how far a crawl has come: a bar on a terminal, a plain line a minute elsewhere."""

import asyncio
import sys
import time
from typing import TYPE_CHECKING, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

if TYPE_CHECKING:
    from researchbot.spiders.site import SiteCrawlSpider

_BAR_SECONDS = 0.2


class ProgressDisplay:
    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("PRINT_SUMMARY"):
            raise NotConfigured
        progress = cls(crawler.settings.getfloat("LOGSTATS_INTERVAL"))
        crawler.signals.connect(progress.open, signals.spider_opened)
        crawler.signals.connect(progress.close, signals.spider_closed)
        return progress

    def open(self, spider: "SiteCrawlSpider") -> None:
        if sys.stderr.isatty():
            self._task = asyncio.create_task(_draw_bar(spider))
        elif self._interval:
            self._task = asyncio.create_task(_print_lines(spider, self._interval))

    def close(self) -> None:
        if self._task is not None:
            self._task.cancel()


def _done_and_total(spider: "SiteCrawlSpider") -> tuple[int, int]:
    """Count this run's URLs, leaving out those that a budget will keep it from reaching."""
    counts = spider.guarded(spider.crawl.frontier.counts)
    if counts is None:
        return 0, 0
    room = max(spider.crawl.options.max_pages - counts["live"], 0) + counts["queued_live"]
    left = min(
        counts["queued"], room, (spider.args.max_pages_per_run or sys.maxsize) - counts["run"]
    )
    return counts["run"], counts["run"] + left


async def _draw_bar(spider: "SiteCrawlSpider") -> None:
    from tqdm import tqdm

    with tqdm(unit=" pages", leave=False, dynamic_ncols=True, miniters=0) as bar:
        while True:
            done, bar.total = _done_and_total(spider)
            bar.update(done - bar.n)
            await asyncio.sleep(_BAR_SECONDS)


async def _print_lines(spider: "SiteCrawlSpider", interval: float) -> None:
    while True:
        await asyncio.sleep(interval)
        done, total = _done_and_total(spider)
        rate = 60 * done / (time.monotonic() - spider.health.started)
        print(f"{done:,} of {total:,} pages known so far, {rate:,.0f} a minute", file=sys.stderr)
