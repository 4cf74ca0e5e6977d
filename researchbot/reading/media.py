"""Which kind of document a response is."""

import re
from collections.abc import Mapping
from typing import Literal

from researchbot.reading.page import Kind, NotAPageError
from researchbot.reading.parsing import decode

_PAGE_TYPES = frozenset(
    {
        "",
        "application/octet-stream",
        "binary/octet-stream",
        "application/download",
        "application/force-download",
        "application/x-download",
        "application/pdf",
        "application/x-pdf",
        "application/json",
        "application/xml",
    }
)
_ASSET_TYPES = frozenset(
    {
        "text/css",
        "text/javascript",
        "text/ecmascript",
        "text/x-javascript",
        "text/cache-manifest",
        "text/event-stream",
        "application/manifest+json",
        "application/x-web-app-manifest+json",
    }
)
_OPENING = 4096
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PROLOGUE = r"\s++|<\?[^>]*+>|<!--.*?-->|<!\w[^>\[]*+(?:\[[^\]]*+\])?\s*+>"
_ROOT = re.compile(rf"(?:{_PROLOGUE})*+<(?:\w+:)?([\w-]+)", re.DOTALL)
_HTML_ROOTS = frozenset(
    "html head body title meta link script style div p h1 h2 table a b br ul pre main article"
    " section center font frameset".split()
)
_ASSET_NAMES = (".css", ".js", ".mjs", ".map", ".webmanifest", ".svg")


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def is_page_type(content_type: str) -> bool:
    """Tell whether a response of this Content-Type may be worth downloading."""
    media = media_type(content_type)
    if media in _ASSET_TYPES:
        return False
    return (
        media in _PAGE_TYPES
        or "/" not in media
        or media.startswith("text/")
        or (media.startswith("application/") and media.endswith(("+xml", "+json")))
    )


def document_kind(body: bytes, headers: Mapping[str, str], url: str) -> Kind | Literal["xml"]:
    """Name the kind by the declared type, or by the content where the type is vague or wrong."""
    content_type = headers.get("content-type", "")
    media = media_type(content_type)
    if not is_page_type(content_type):
        raise NotAPageError(f"not a page: {media}")
    if body[:_OPENING].lstrip().startswith(b"%PDF-"):
        return "pdf"
    opening = decode(body[:_OPENING], headers)
    root = match[1].lower() if (match := _ROOT.match(opening)) else ""
    if "pdf" in media and root not in _HTML_ROOTS:
        return "pdf"
    # A stray control character does not make a page binary.
    if not root and len(_CONTROLS.findall(opening)) * 50 > len(opening):
        raise NotAPageError(f"not a page: binary data served as {media or 'no type'}")
    if root in ("rss", "feed", "rdf"):
        return "feed"
    if "html" in media:
        return "html"
    name = url.partition("#")[0].partition("?")[0].lower()
    if "json" in media:
        return "json"
    if "markdown" in media or name.endswith((".md", ".markdown")):
        return "markdown"
    if root == "svg" or name.endswith(_ASSET_NAMES):
        raise NotAPageError(f"not a page: a script, style or image served as {media or 'no type'}")
    if opening.lstrip().startswith(("{", "[")):
        return "json"
    if media.startswith("text/") and "xml" not in media:
        return "text"
    if root == "html" or (root in _HTML_ROOTS and "xml" not in media):
        return "html"
    return "xml" if root else "text"
