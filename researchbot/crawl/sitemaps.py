"""Reading a sitemap: XML, an index of others, a feed or a plain list, gzipped or not."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from lxml import etree
from w3lib.encoding import read_bom

from researchbot.errors import ResearchbotError
from researchbot.sources.spelling import decode_text
from researchbot.times import as_utc
from researchbot.urls import web_url

MAX_SITEMAP_BYTES = 64 * 1024 * 1024

_LONGEST_PREAMBLE = 4096
_DECLARATION = re.compile(rb"<\?xml\s[^<>]*>")
# After one bare "&", the parser's recovery drops every later entity too.
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.DOTALL
)


class Sitemap(NamedTuple):
    pages: list[tuple[str, datetime | None]]
    """Each URL with the time that it last changed."""
    sitemaps: list[str]


def read_sitemap(body: bytes, url: str) -> Sitemap:
    """Raise ResearchbotError for a body that is no sitemap."""
    if body.startswith(b"\x1f\x8b"):
        body = _unzip(body)
    if read_bom(body)[0]:  # It outranks what the declaration says.
        body = _DECLARATION.sub(b"", decode_text(body).encode(), count=1)
    if declared := _DECLARATION.search(body, 0, _LONGEST_PREAMBLE):
        body = body[declared.start() :]  # A script may print its warnings first.
    body = body.lstrip()
    if body.startswith(b"<"):
        body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
        root = etree.fromstring(body, etree.XMLParser(recover=True, resolve_entities=False))
        if root is None or root.tag.lower().endswith("html"):
            raise ResearchbotError("it is not XML")
        listed = list(_pages(root))
        others = [_text(node, "loc") for node in root.iterchildren("{*}sitemap")]
    else:
        lines = body.decode(errors="replace").split()
        listed, others = [(line, "") for line in lines if line.startswith("http")], []
        if lines and not listed:
            raise ResearchbotError("it is neither XML nor a list of URLs")
    pages = [
        (page, _modified(day)) for link, day in listed if link and (page := web_url(url, link))
    ]
    return Sitemap(pages, [other for other in others if other])


def _pages(root: etree._Element) -> Iterator[tuple[str, str]]:
    """Yield the link and the date of each entry of a urlset, an RSS feed or an Atom feed."""
    for node in root.iterchildren("{*}url"):
        yield _text(node, "loc"), _text(node, "lastmod")
    for node in root.iter("{*}item"):
        is_link = node.find("guid[@isPermaLink='false']") is None
        guid = _text(node, "guid") if is_link else ""
        yield _text(node, "link") or guid, _text(node, "pubDate")
    for node in root.iterchildren("{*}entry"):
        for link in node.iterchildren("{*}link"):
            if link.get("rel", "alternate") == "alternate":
                yield link.get("href", ""), _text(node, "updated")


def _text(node: etree._Element, name: str) -> str:
    texts = ((child.text or "").strip() for child in node.iterchildren(f"{{*}}{name}"))
    return next(filter(None, texts), "")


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
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if text else ():
        with suppress(ValueError, OverflowError):
            return as_utc(parse(text)) + timedelta(days=len(text) == len("2026-01-01"))
    return None
