"""Sends a source's own headers, which often hold a token, to its origin only."""

from scrapy.http import Request

from researchbot.urls import origin_of


class SourceHeadersMiddleware:
    def process_request(self, request: Request) -> None:
        for name, value in request.meta.get("private_headers", {}).items():
            if origin_of(request.url) == origin_of(request.meta["source"].url):
                request.headers[name] = value
            elif request.headers.get(name) == value.encode():
                del request.headers[name]  # A redirect copied it.
