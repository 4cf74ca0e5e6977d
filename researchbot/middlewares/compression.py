"""Unpacks compressed bodies. A damaged one fails its own URL."""

import zlib
from typing import Any

from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Request, Response

from researchbot.network.failures import FetchError, too_large


class CompressionMiddleware(HttpCompressionMiddleware):
    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if not response.body:
            return response
        try:
            unpacked: Any = super().process_response(request, response)
            if response.body.startswith(b"\x1f\x8b") and unpacked.body is not response.body:
                _require_whole(response.body, len(unpacked.body))
        except IgnoreRequest:
            raise too_large() from None
        except Exception:  # Each codec has errors of its own.
            if response.status >= 300:
                return response.replace(body=b"")
            raise FetchError("server", "the compressed body is damaged or cut short") from None
        return unpacked


def _require_whole(packed: bytes, size: int) -> None:
    """Scrapy returns the first half of a gzip stream as if it were all."""
    if int.from_bytes(packed[-4:], "little") != size:  # Or else it has several members, or padding.
        stream = zlib.decompressobj(wbits=31)
        stream.decompress(packed, size + 1)
        if not stream.eof:
            raise EOFError
