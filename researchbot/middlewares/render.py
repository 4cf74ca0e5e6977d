"""Replaces a page's HTML with its DOM after its scripts have run."""

import asyncio
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Request, Response

from researchbot.middlewares.guard import SOURCE_META
from researchbot.network.browser import Browser
from researchbot.network.failures import FetchError
from researchbot.protocols import Running, spider_of
from researchbot.sources.scope import Scope
from researchbot.urls import host_of, origin_of, url_key

MAX_REQUESTS_A_PAGE = 200
_SCRIPTS_KEPT = 100
_NEEDED = ("script", "xhr", "fetch")


class PageHosts:
    """Where a page may load anything from: the scope's hosts, and RENDER_HOSTS."""

    def __init__(self, page: Request, others: list[str]) -> None:
        self._origin = origin_of(page.url)
        self._scope = Scope(page.meta["source"].url, page.meta["scope_kind"])
        self._others = [host.strip().lower() for host in others]

    def __contains__(self, url: str) -> bool:
        listed = "*" in self._others or host_of(url) in self._others
        return listed or origin_of(url) == self._origin or self._scope.has_host(url)


class RenderMiddleware:
    """Acts on requests with `meta["render"]`. A script that leaves the page becomes a redirect."""

    def __init__(self, crawler: Crawler) -> None:
        self._spider = spider_of(crawler, Running)
        self._browser = Browser(crawler)
        self._others = crawler.settings.getlist("RENDER_HOSTS")
        self._scripts: dict[str, asyncio.Task[Response | None]] = {}
        self.refused_hosts: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler)
        crawler.signals.connect(middleware._browser.close, signals.spider_closed)
        return middleware

    async def process_response(self, request: Request, response: Response) -> Response:
        wanted = request.meta.get("render") and request.method != "HEAD"
        if not (wanted and response.status == 200 and isinstance(response, HtmlResponse)):
            return response
        hosts = PageHosts(request, self._others)
        asked: list[str] = []
        moves: list[str] = []

        async def answer(wish: Any) -> Response | None:
            asked.append(wish.url)
            if len(asked) == 1:
                return response
            if wish.is_navigation_request():
                if wish.frame.parent_frame is None and wish.url.startswith("http"):
                    moves.append(wish.url)
                return Response(wish.url, status=204)  # The browser stays where it is.
            if wish.resource_type not in _NEEDED or len(asked) > MAX_REQUESTS_A_PAGE:
                return None
            return await self._load(wish, request, hosts)

        dom = await self._browser.render(response.url, answer)
        if moves and url_key(moves[0]) != url_key(response.url.partition("#")[0]):
            # The empty fragment keeps the page's route from being carried along.
            return Response(response.url, status=302, headers={"Location": f"{moves[0]}#"})
        headers = response.headers.copy()
        headers["Content-Type"] = "text/html; charset=utf-8"
        headers.pop("Content-Length", None)
        flags = [*response.flags, "rendered"]
        return response.replace(body=dom, headers=headers, encoding="utf-8", flags=flags)

    async def _load(self, wish: Any, page: Request, hosts: PageHosts) -> Response | None:
        if wish.url not in hosts:
            self.refused_hosts.add(host_of(wish.url))
            return None
        if wish.resource_type != "script":
            return await self._fetch(wish, page, hosts)
        # A site's pages share their scripts, and each request costs a turn at the host.
        task = self._scripts.pop(wish.url, None)
        if task is None or (task.done() and task.result() is None):
            task = asyncio.create_task(self._fetch(wish, page, hosts))
        self._scripts[wish.url] = task
        if len(self._scripts) > _SCRIPTS_KEPT:
            del self._scripts[next(iter(self._scripts))]
        return await asyncio.shield(task)

    async def _fetch(self, wish: Any, page: Request, hosts: PageHosts) -> Response | None:
        if wish.method not in ("GET", "POST"):
            return None
        meta = {key: page.meta[key] for key in SOURCE_META} | {"scope": hosts}
        headers = {k: v for k, v in wish.headers.items() if not k.startswith(("sec-", "cookie"))}
        body = wish.post_data_buffer
        request = Request(wish.url, method=wish.method, headers=headers, body=body, meta=meta)
        try:
            return await self._spider.fetch(request)
        except FetchError:
            return None
