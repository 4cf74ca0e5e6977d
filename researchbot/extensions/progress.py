"""Shows how far a crawl has come: a bar on a terminal, a plain line a minute elsewhere."""

import asyncio
import sys
import time
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from researchbot.crawl.run import Crawling, SiteRun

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

    def open(self, spider: Crawling) -> None:
        if sys.stderr.isatty():
            self._task = asyncio.create_task(_draw_bar(spider.site))
        elif self._interval:
            self._task = asyncio.create_task(_print_lines(spider.site, self._interval))

    def close(self) -> None:
        if self._task is not None:
            self._task.cancel()


def _done_and_total(site: SiteRun) -> tuple[int, int]:
    """Count this run's URLs, leaving out those that a budget will keep it from reaching."""
    counts = site.guarded(site.crawl.frontier.counts)
    if counts is None:
        return 0, 0
    room = max(site.crawl.options.max_pages - counts["live"], 0) + counts["queued_live"]
    left = min(counts["queued"], room, site.crawl.pages_per_run - counts["run"])
    return counts["run"], counts["run"] + left


async def _draw_bar(site: SiteRun) -> None:
    from tqdm import tqdm

    with tqdm(unit=" pages", leave=False, dynamic_ncols=True, miniters=0) as bar:
        while True:
            done, bar.total = _done_and_total(site)
            bar.update(done - bar.n)
            await asyncio.sleep(_BAR_SECONDS)


async def _print_lines(site: SiteRun, interval: float) -> None:
    while True:
        await asyncio.sleep(interval)
        done, total = _done_and_total(site)
        rate = 60 * done / (time.monotonic() - site.health.started)
        print(f"{done:,} of {total:,} pages known so far, {rate:,.0f} a minute", file=sys.stderr)
