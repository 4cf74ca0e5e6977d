"""Follows redirects, one checked request a hop."""

from string import punctuation
from typing import Self
from urllib.parse import quote, urlsplit

from scrapy.crawler import Crawler
from scrapy.http import Request, Response

from researchbot.compat import PROXY_META
from researchbot.network.failures import FetchError
from researchbot.urls import MAX_URL_LENGTH, WEB, resolve, route_of, url_key

REDIRECT_STATUSES = (301, 302, 303, 307, 308)


def redirect_target(response: Response) -> str | None:
    """Return where the response redirects to. Raise FetchError if that can't be fetched."""
    location = response.headers.get("Location")
    if response.status not in REDIRECT_STATUSES or not location:
        return None
    # A browser passes on the header's bytes, whatever their encoding.
    moved = resolve(response.url, quote(location, punctuation + " "))
    target = moved.partition("#")[0]
    if target and (route := route_of(response.url)):
        target += route_of(moved) if "#" in moved else route
    try:
        if not target:
            raise ValueError(location)
        url_key(target)
    except ValueError:
        raise FetchError("redirects", "redirects to a malformed URL") from None
    if not target.startswith(WEB) or "@" in urlsplit(target).netloc:
        raise FetchError("redirects", "redirects to something other than a plain http(s) URL")
    if len(target) > MAX_URL_LENGTH:
        raise FetchError("redirects", f"redirects to a URL of over {MAX_URL_LENGTH:,} characters")
    return target


class RedirectMiddleware:
    """Keeps the hops in `meta["redirect_urls"]` and their statuses in `meta["redirect_reasons"]`.

    With `meta["dont_redirect"]`, it follows only a redirect to another spelling of the same URL.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings.getint("REDIRECT_MAX_TIMES"))

    def process_response(self, request: Request, response: Response) -> Request | Response:
        target = redirect_target(response)
        if target is None:
            return response
        if request.meta.get("dont_redirect") and url_key(target) != url_key(request.url):
            return response
        hops = [*request.meta.get("redirect_urls", ()), request.url]
        # A site may send us back to where we were, now that we have its cookie.
        returns = 1 if request.meta.get("got_cookie") or request.method == "POST" else 0
        if hops.count(target) > returns:
            raise FetchError("redirects", "redirects in a loop")
        if len(hops) > self._limit:
            raise FetchError("redirects", f"more than {self._limit} redirects")
        statuses = [*request.meta.get("redirect_reasons", ()), response.status]
        meta = request.meta | {"redirect_urls": hops, "redirect_reasons": statuses, "sent": False}
        following = request.replace(url=target, meta=meta, dont_filter=True)
        # The proxy is chosen again, as the scheme or NO_PROXY may call for another.
        for key in PROXY_META:
            following.meta.pop(key, None)
        following.headers.pop("Proxy-Authorization", None)
        if request.method == "POST" and response.status not in (307, 308):
            following = following.replace(method="GET", body=b"")
            following.headers.pop("Content-Type", None)
        return following
