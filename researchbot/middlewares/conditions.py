"""Conditional requests to servers that get them wrong."""

import re

from scrapy.http import Request, Response

from researchbot.urls import origin_of

_CONDITIONS = (b"If-None-Match", b"If-Modified-Since")
_CODED_TAG = re.compile(rb'((?:W/)?"[^"]*)-(?:gzip|br|zstd|deflate)"')


class ConditionsMiddleware:
    """Apache sends a compressed page's tag as "abc-gzip", but compares with "abc", so we give both.

    A server that turns out to read no list of tags gets the one that it sent from then on.
    """

    def __init__(self) -> None:
        self._reads_no_lists: set[str] = set()

    def process_request(self, request: Request) -> None:
        coded = _CODED_TAG.fullmatch(request.headers.get("If-None-Match") or b"")
        if coded and origin_of(request.url) not in self._reads_no_lists:
            request.headers["If-None-Match"] = b'%s", %s' % (coded[1], coded[0])

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status == 412 and any(name in request.headers for name in _CONDITIONS):
            plain = {k: v for k, v in request.headers.items() if k not in _CONDITIONS}
            return request.replace(headers=plain)
        sent, tag = request.headers.get("If-None-Match"), response.headers.get("ETag")
        if response.status == 200 and sent and tag and sent.endswith(b", " + tag):
            self._reads_no_lists.add(origin_of(request.url))
        return response
