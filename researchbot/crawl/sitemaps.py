"""Reading a sitemap: XML, an index of others or a plain list, gzipped or not."""

import zlib
from datetime import datetime, timedelta
from typing import NamedTuple

from lxml import etree

from researchbot.errors import ResearchbotError
from researchbot.times import as_utc

MAX_SITEMAP_BYTES = 64 * 1024 * 1024


class Sitemap(NamedTuple):
    pages: list[tuple[str, datetime | None]]
    """Each URL with the time that it last changed."""
    sitemaps: list[str]


def read_sitemap(body: bytes) -> Sitemap:
    if body.startswith(b"\x1f\x8b"):
        body = _unzip(body)
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not body.startswith(b"<"):
        lines = body.decode(errors="replace").split()
        return Sitemap([(line, None) for line in lines if line.startswith("http")], [])
    root = etree.fromstring(body, etree.XMLParser(recover=True, resolve_entities=False))
    if root is None:
        return Sitemap([], [])
    pages = [
        (url, _modified(node.findtext("{*}lastmod", "").strip()))
        for node in root.iterchildren("{*}url")
        if (url := node.findtext("{*}loc", "").strip())
    ]
    others = (node.findtext("{*}loc", "").strip() for node in root.iterchildren("{*}sitemap"))
    return Sitemap(pages, [url for url in others if url])


def _unzip(body: bytes) -> bytes:
    try:
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_SITEMAP_BYTES + 1)
    except zlib.error:
        raise ResearchbotError("its gzip data is damaged") from None
    if len(body) > MAX_SITEMAP_BYTES:
        raise ResearchbotError(f"it unpacks to more than {MAX_SITEMAP_BYTES >> 20} MiB")
    return body


def _modified(text: str) -> datetime | None:
    """A bare day stands for its end: the change may have come after that day's crawl."""
    try:
        return as_utc(datetime.fromisoformat(text)) + timedelta(days=len(text) == len("2026-01-01"))
    except (ValueError, OverflowError):
        return None
