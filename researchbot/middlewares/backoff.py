"""Tries again after a passing failure, and leaves a busy host in peace."""

from collections import Counter
from typing import Self

from scrapy.crawler import Crawler
from scrapy.http import Request, Response

from researchbot.network.downloader import downloader_of
from researchbot.network.failures import FetchError, retry_after
from researchbot.settings import RETRY_HTTP_CODES
from researchbot.urls import host_of

BUSY_STATUSES = (429, 503)
PASSING_STATUSES = tuple(RETRY_HTTP_CODES)
_MAX_DOUBLINGS = 4
_LEAST_PAUSE = 0.05


class BackoffMiddleware:
    """Replaces Scrapy's retries, which ignore Retry-After and come at once."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        retries = crawler.settings.getint("RETRY_TIMES")
        self._retries = retries if crawler.settings.getbool("RETRY_ENABLED") else 0
        self._statuses = set(map(int, crawler.settings.getlist("RETRY_HTTP_CODES")))
        self._busy_answers: Counter[str] = Counter()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if "cached" in response.flags:
            return response
        host = host_of(request.url)
        if response.status not in BUSY_STATUSES:
            self._busy_answers.pop(host, None)
        else:
            hosts = downloader_of(self._crawler).hosts
            self._busy_answers[host] += 1
            doublings = min(self._busy_answers[host], _MAX_DOUBLINGS)
            pause = max(hosts.delay_of(host), _LEAST_PAUSE) * 2**doublings
            pause = min(pause, hosts.longest_wait)
            if (asked := retry_after(response)) is not None:
                pause = asked.total_seconds()
            hosts.pause(host, pause)
            if pause > hosts.longest_wait:
                return response
        return (response.status in self._statuses and self._again(request)) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        broke = isinstance(exception, FetchError) and exception.kind in ("connection", "timeout")
        return self._again(request) if broke and request.meta.get("sent") else None

    def process_request(self, request: Request) -> None:
        # Tells this request's own failure from that of its robots.txt, which had its tries.
        request.meta["sent"] = True

    def _again(self, request: Request) -> Request | None:
        tries = request.meta.get("retry_times", 0)
        if tries >= request.meta.get("max_retry_times", self._retries) or request.method == "POST":
            return None
        meta = request.meta | {"retry_times": tries + 1, "sent": False}
        return request.replace(meta=meta, dont_filter=True)
