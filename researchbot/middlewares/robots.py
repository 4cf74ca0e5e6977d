"""robots.txt, by RFC 9309."""

import asyncio
import math
import time
from typing import Self

from protego import Protego
from scrapy.crawler import Crawler
from scrapy.http import Request

from researchbot.middlewares.guard import SOURCE_META
from researchbot.network.downloader import downloader_of
from researchbot.network.failures import FetchError, retry_after
from researchbot.network.robots_cache import KEEP_SECONDS, RobotsCache
from researchbot.network.robots_groups import rules_for
from researchbot.protocols import Running, spider_of
from researchbot.urls import host_of, origin_of

PRODUCT_TOKEN = "researchbot"
MAX_ROBOTS_BYTES = 512 * 1024
_RETRY_SECONDS = 60
_SHARE_SECONDS = 3600
"""How long a copy that another worker fetched during this run can stand in for a request."""


class RobotsMiddleware:
    """Replaces Scrapy's, which lets requests through while robots.txt loads or if it fails."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = spider_of(crawler, Running)
        self._obey = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._token = (crawler.settings["ROBOTSTXT_USER_AGENT"] or PRODUCT_TOKEN).split("/")[0]
        self._cache = RobotsCache(self._spider.archive)
        self._started = time.monotonic()
        self._loads: dict[str, tuple[float, asyncio.Task[Protego | FetchError]]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not self._obey or request.meta.get("dont_obey_robotstxt"):
            return
        if not (await self.rules(request)).can_fetch(request.url, "*"):
            raise FetchError("robots", "forbidden by robots.txt")

    async def rules(self, request: Request) -> Protego:
        """Return the rules of the request's origin. Raise FetchError if they can't be had."""
        origin = origin_of(request.url)
        loaded_at, task = self._loads.get(origin, (0.0, None))
        failed = task is not None and task.done() and isinstance(task.result(), FetchError)
        keep = _RETRY_SECONDS if failed else KEEP_SECONDS - _SHARE_SECONDS
        if task is None or time.monotonic() - loaded_at > keep:
            task = asyncio.create_task(self._load(origin, request))
            self._loads[origin] = (time.monotonic(), task)
        rules = task.result() if task.done() else await asyncio.shield(task)
        if isinstance(rules, FetchError):
            raise FetchError(rules.kind, rules.reason, rules.wait)
        return rules

    async def _load(self, origin: str, request: Request) -> Protego | FetchError:
        shared = min(time.monotonic() - self._started, _SHARE_SECONDS)
        text = self._cache.get(origin, KEEP_SECONDS if self._spider.trusts_robots_cache else shared)
        if text is None:
            try:
                text = await self._download(origin, request)
            except FetchError as error:
                return error
            if self._spider.writes:
                self._cache.put(origin, text)
        rules = rules_for(self._token, text)
        delay = rules.crawl_delay("*")
        if self._obey and delay and math.isfinite(delay):
            downloader_of(self._crawler).hosts.set_crawl_delay(host_of(origin), delay)
        return rules

    async def _download(self, origin: str, cause: Request) -> str:
        inherited = (*SOURCE_META, "max_retry_times")
        meta = {key: cause.meta[key] for key in inherited if key in cause.meta}
        meta |= {"dont_obey_robotstxt": True, "dont_sign_in": True}
        request = Request(f"{origin}/robots.txt", meta=meta)
        try:
            response = await self._spider.fetch(request)
        except FetchError as error:
            if error.kind in ("redirects", "too-large"):
                return ""
            raise
        if response.status >= 500 or response.status == 429:
            reason = f"robots.txt answered HTTP {response.status}, so nothing may be fetched"
            kind = "busy" if response.status in (429, 503) else "server"
            raise FetchError(kind, reason, retry_after(response))  # type: ignore[arg-type]
        if not 200 <= response.status < 300:
            return ""
        return response.body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", errors="replace")


async def robots_rules(crawler: Crawler, request: Request) -> Protego:
    """Return the robots.txt rules of the request's origin, or raise FetchError."""
    middleware = crawler.get_downloader_middleware(RobotsMiddleware)
    assert middleware is not None
    with spider_of(crawler, Running).interruptible():
        return await middleware.rules(request)
