"""Sends and keeps each source's cookies. Scrapy's own middleware downloads the suffix list."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Request, Response

from researchbot.network.downloader import downloader_of
from researchbot.network.failures import FetchError


class CookieMiddleware:
    """A request keeps its `meta["jars"]` through redirects, but never the header."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if "jars" not in request.meta:
            request.meta["jars"] = downloader_of(self._crawler).visitor_of(request).jars
        jars, meta = request.meta["jars"], request.meta
        if meta.get("dont_sign_in") and request.body and not jars.is_own(request.url):
            raise FetchError("login", "can't sign in: the form is redirected to another site")
        jar = jars.jar_for(request)
        if request.cookies:  # From someone else's component.
            jar.extract_cookies(_setting_cookies(request), request)
            request.cookies = {}  # Or a redirect would carry them to another site.
        if len(jar):
            given = meta["cookies_given"] = request.headers.pop("Cookie", [])
            jar.add_cookie_header(request)
            if both := [*given, *request.headers.getlist("Cookie")]:
                request.headers["Cookie"] = b"; ".join(both)

    def process_response(self, request: Request, response: Response) -> Response:
        _restore_header(request)
        if "Set-Cookie" in response.headers and "jars" in request.meta:
            request.meta["jars"].jar_for(request).extract_cookies(response, request)
            request.meta["got_cookie"] = True
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        _restore_header(request)


def _setting_cookies(request: Request) -> Response:
    """Return a response that sets the request's `cookies`, which come in either of two forms."""
    given = request.cookies
    pairs = given.items() if isinstance(given, dict) else [(c["name"], c["value"]) for c in given]
    lines = [f"{_text(name)}={_text(value)}; Path=/" for name, value in pairs]
    return Response(request.url, headers={"Set-Cookie": lines})


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _restore_header(request: Request) -> None:
    if (given := request.meta.pop("cookies_given", None)) is not None:
        request.headers.pop("Cookie", None)
        if given:
            request.headers.setlist("Cookie", given)
