"""Feeds a crawl's frontier from the site's sitemaps."""

import asyncio
import re
from collections import deque
from typing import TYPE_CHECKING

from researchbot.crawl.frontier import Offer
from researchbot.crawl.ledger import URGENT, USUAL
from researchbot.crawl.sitemaps import Sitemap, read_sitemap
from researchbot.errors import ResearchbotError
from researchbot.middlewares.backoff import PASSING_STATUSES
from researchbot.middlewares.redirects import redirect_target
from researchbot.middlewares.robots import robots_rules
from researchbot.network.failures import FetchError
from researchbot.urls import origin_of, url_key, web_url

if TYPE_CHECKING:
    from researchbot.spiders.site import SiteCrawlSpider

MAX_SITEMAPS = 1_000
_SITEMAP_NAME = re.compile(r"site[-_]?map|\.(?:xml|gz|txt)\b", re.IGNORECASE)
_CHUNK = 500
_WAIT_SECONDS = 0.05


async def read_sitemaps(spider: "SiteCrawlSpider") -> None:
    """Read them once in each pass over the site. One worker reads, and any others wait."""
    crawl = spider.crawl
    lock = spider.archive.lock(f"sitemaps-{spider.source.source_hash}")
    while not lock.acquire():
        await asyncio.sleep(_WAIT_SECONDS)
        if spider.stopping:
            return
    try:
        spider.guarded(crawl.sync)
        if crawl.progress.sitemaps_read:
            return
        recoveries = crawl.recoveries
        if crawl.options.sitemap and spider.follows_links and crawl.options.max_depth:
            await _read_all(spider)
        if not spider.stopping and crawl.recoveries == recoveries:
            spider.guarded(crawl.mark_sitemaps_read)
    finally:
        lock.release()


async def _read_all(spider: "SiteCrawlSpider") -> None:
    start = spider.guarded(spider.crawl.start_row)
    origin = origin_of(start.entry.url if start else spider.source.url)
    try:
        rules = await robots_rules(spider.crawler, spider.request(origin, spider.source))
    except FetchError:
        return
    named = list(rules.sitemaps)
    waiting = deque((url, origin) for url in named or ["/sitemap.xml"])
    seen: set[str] = set()
    while waiting and not spider.stopping:
        reference, base = waiting.popleft()
        try:
            if not (url := web_url(base, reference)):
                raise ValueError("it is not an http(s) URL")
            if url_key(url) in seen:
                continue
            seen.add(url_key(url))
            if len(seen) > MAX_SITEMAPS:
                spider.notes.append(f"Only the first {MAX_SITEMAPS:,} sitemaps were read.")
                return
            sitemap = await _fetch(spider, url)
        except (FetchError, ResearchbotError, ValueError) as error:
            passing = isinstance(error, FetchError) and error.passing
            if (named or base != origin or passing) and not spider.stopping:
                spider.notes.append(f"The sitemap {reference} was not read: {error}.")
            continue
        waiting.extend((other, url) for other in sitemap.sitemaps)
        await _add(spider, url, sitemap)


async def _fetch(spider: "SiteCrawlSpider", url: str) -> Sitemap:
    if not spider.crawl.frontier.scope.has_host(url):
        raise ResearchbotError("it is on a host outside the scope")
    response = await spider.fetch(spider.request(url, spider.source, meta={"dont_redirect": True}))
    if target := redirect_target(response):
        if not _SITEMAP_NAME.search(target.split("/", 3)[-1]):
            raise ResearchbotError("it redirects to a page")
        return Sitemap([], [target])
    if response.status in PASSING_STATUSES:
        raise FetchError("server", f"HTTP {response.status}")
    if response.status != 200:
        raise ResearchbotError(f"HTTP {response.status}")
    with spider.interruptible():
        return await spider.workers.run(read_sitemap, response.body)


async def _add(spider: "SiteCrawlSpider", url: str, sitemap: Sitemap) -> None:
    frontier, refresh = spider.crawl.frontier, spider.crawl.progress.refresh

    def add(first: int) -> None:
        pages = {}
        for reference, modified in sitemap.pages[first : first + _CHUNK]:
            try:
                if (page := web_url(url, reference)) and page in frontier.scope:
                    pages[page] = modified
            except ValueError:
                continue
        frontier.add(Offer(page, 1, url, tier=URGENT if refresh else USUAL) for page in pages)
        if refresh:
            frontier.hurry({page: modified for page, modified in pages.items() if modified})

    for first in range(0, len(sitemap.pages), _CHUNK):
        if not spider.stopping:
            spider.guarded(lambda first=first: add(first))  # type: ignore[misc]
            await asyncio.sleep(0)
