"""Stops a public site from leading us to a private address, by link, redirect or DNS."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.http import Request

from researchbot.network.addresses import Reach
from researchbot.network.downloader import downloader_of
from researchbot.network.failures import FetchError
from researchbot.urls import host_of, url_key

SOURCE_META = ("source", "private_headers")
"""What a request knows of its source, and passes on to the requests that it causes."""


class AddressGuardMiddleware:
    """Lets a request reach a private address only if its source is on one too."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._allow_private = crawler.settings.getbool("ALLOW_PRIVATE_ADDRESSES")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        proxied = bool(request.meta.get("proxy"))
        reach = await self._reach(request.url, may_be_unknown=proxied)
        if reach == "public":
            return
        host = host_of(request.url)
        if not self._allow_private:
            remedy = "--allow-private on the server, or ALLOW_PRIVATE_ADDRESSES"
            raise FetchError("private", f"{host} is a private address, which needs {remedy}")
        if request.meta["source"].public_only:
            raise FetchError("private", f"{host} is a private address, and public_only is set")
        typed = await self._reach(request.meta["source"].url, may_be_unknown=True)
        # Cloud machines keep their credentials at a link-local address, so it is a class apart.
        if typed != reach:
            raise FetchError("private", f"{host} is a {reach} address, and the source is not")

    async def _reach(self, url: str, *, may_be_unknown: bool) -> Reach:
        try:
            return await downloader_of(self._crawler).addresses.reach(host_of(url_key(url)))
        except FetchError:
            if may_be_unknown:  # Behind a proxy, often only the proxy can look names up.
                return "public"
            raise
