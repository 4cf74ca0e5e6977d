"""Leaves the bodies of images, scripts and the like undownloaded."""

from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Request, Response

from researchbot.network.failures import FetchError
from researchbot.reading.media import may_be_readable


class PagesOnlyMiddleware:
    """For a request with `meta["pages_only"]`, hangs up once the headers show another type.

    A HEAD request that finds a page is followed by a GET.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls()
        crawler.signals.connect(middleware.check_headers, signals.headers_received)
        return middleware

    def check_headers(self, headers: Headers, request: Request) -> None:
        if not request.meta.get("pages_only"):
            return
        told = {name: _header(headers, name) for name in ("content-type", "content-disposition")}
        if not may_be_readable(told, request.url):
            raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if "download_stopped" in response.flags and 200 <= response.status < 300:
            media_type = _header(response.headers, "content-type").partition(";")[0]
            raise FetchError("not-a-page", f"not a page: {media_type[:100]}")
        if request.meta.get("pages_only") and request.method == "HEAD":
            return request.replace(method="GET")
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        dropped = isinstance(exception, FetchError) and exception.kind == "connection"
        if dropped and request.meta.get("pages_only") and request.method == "HEAD":
            return request.replace(method="GET")
        return None


def _header(headers: Headers, name: str) -> str:
    return (headers.get(name) or b"").decode("latin-1")
