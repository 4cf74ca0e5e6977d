"""Scrapy's HTTP cache, which the HTTPCACHE_* settings govern."""

from typing import Any

from scrapy import Spider
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.http import Request, Response

from researchbot.network.captures import is_secret


class CacheMiddleware(HttpCacheMiddleware):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.storage = _CarefulStorage(self.storage)


class _CarefulStorage:
    """The stock ones write tokens and cookies to disk, and would serve a 304 as the page."""

    def __init__(self, storage: Any) -> None:
        self._storage = storage

    def __getattr__(self, name: str) -> Any:
        return getattr(self._storage, name)

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        for_a_cookie = "Location" in response.headers and "Set-Cookie" in response.headers
        if for_a_cookie or response.status in (304, 412) or "download_stopped" in response.flags:
            return
        self._storage.store_response(
            spider,
            request.replace(headers=_public_headers(request, request)),
            response.replace(headers=_public_headers(response, request)),
        )


def _public_headers(message: Request | Response, request: Request) -> dict[bytes, list[bytes]]:
    headers = message.headers.items()
    return {name: values for name, values in headers if not is_secret(name, values, request)}
