"""Scrapy's HTTP cache, which the HTTPCACHE_* settings govern."""

from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.http import Request, Response
from scrapy.settings import Settings
from scrapy.utils.conf import closest_scrapy_cfg

from researchbot.network.captures import is_secret


class CacheMiddleware(HttpCacheMiddleware):
    def __init__(self, settings: Settings, stats: Any) -> None:
        if not closest_scrapy_cfg():  # With SCRAPY_SETTINGS_MODULE, Scrapy would keep no cache.
            folder = Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute()
            settings = Settings(settings.copy_to_dict() | {"HTTPCACHE_DIR": str(folder)})
        super().__init__(settings, stats)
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
