"""Which kind of document a response is."""

from collections.abc import Mapping

from researchbot.reading.documents.formats import BINARY_FORMATS, FORMATS, TEXT_FORMATS, Format
from researchbot.reading.documents.served import Served, media_type
from researchbot.reading.page import Kind, NotAPageError

# Types that say nothing: those of the WHATWG's MIME Sniffing, and what download scripts send.
_VAGUE_TYPES = frozenset(
    """*/* unknown/unknown application/unknown application/octet-stream binary/octet-stream
    application/octetstream application/x-octet-stream application/binary application/download
    application/force-download application/x-download""".split()
)
# RFC 6839 and RFC 9512 name the suffixes. The last three are JSON, a value a line.
_TEXT_SYNTAXES = ("xml", "json", "yaml", "json-seq", "x-ndjson", "jsonl")
# Beginnings of types. RFC 9239 lists the old names of JavaScript.
_ASSET_TYPES = tuple(
    """text/css text/javascript text/ecmascript text/jscript text/livescript text/x-javascript
    text/x-ecmascript text/cache-manifest text/event-stream application/manifest+json
    application/x-web-app-manifest+json""".split()
)
_ASSET_ENDINGS = ("css", "js", "mjs", "map", "webmanifest", "svg")


def is_page_type(content_type: str) -> bool:
    """Tell whether a response of this Content-Type may be worth downloading."""
    media = media_type(content_type)
    if media.startswith(_ASSET_TYPES):
        return False
    family, slash, subtype = media.partition("/")
    return (
        not slash
        or family == "text"
        or media in _VAGUE_TYPES
        or (family == "application" and subtype.rpartition("+")[2] in _TEXT_SYNTAXES)
        or any(format.has_type(media) for format in FORMATS)
    )


def may_be_readable(headers: Mapping[str, str], url: str) -> bool:
    """Judge by the name as well: servers call a Word file a ZIP, or anything else."""
    if is_page_type(headers.get("content-type", "")):
        return True
    ending = Served(b"", headers, url).ending
    return any(format.has_ending(ending) for format in BINARY_FORMATS)


def format_of(served: Served) -> Format:
    """Go by the content first, since the declared type is often vague or wrong."""
    # An error page is often sent under the type or the name of the file that it stands for.
    if not served.starts_like_html and (format := _binary_format(served)):
        return format
    media = served.media or "no type"
    if not is_page_type(served.media):
        raise NotAPageError(f"not a page: {media}")
    if served.is_binary:
        raise NotAPageError(f"not a page: binary data served as {media}")
    if _is_asset(served):
        raise NotAPageError(f"not a page: a script, style or image served as {media}")
    return next(format for format in TEXT_FORMATS if format.shows(served))


def document_kind(body: bytes, headers: Mapping[str, str], url: str) -> Kind:
    return format_of(Served(body, headers, url)).kind


def _binary_format(served: Served) -> Format | None:
    for format in BINARY_FORMATS:
        if format.shows(served):
            return format
    for format in BINARY_FORMATS:
        if format.has_type(served.media) or (format.has_ending(served.ending) and served.is_binary):
            return format
    return None


def _is_asset(served: Served) -> bool:
    if "html" in served.media or "json" in served.media:
        return False
    return served.root == "svg" or served.ending in _ASSET_ENDINGS
