"""One reading of a response."""

from collections.abc import Mapping

from researchbot.reading.documents.formats import Format
from researchbot.reading.documents.other import read_other
from researchbot.reading.documents.pdf.ocr_languages import ocr_languages
from researchbot.reading.documents.served import Served
from researchbot.reading.escaping import fenced
from researchbot.reading.links import Resolver, refresh_target
from researchbot.reading.media import format_of
from researchbot.reading.metadata import language_tag
from researchbot.reading.page import (
    READER_VERSION,
    Block,
    Link,
    NotAPageError,
    Page,
    ReadOptions,
    UnreadableError,
)
from researchbot.reading.selectors import written_in, xml_parts

MAX_BYTES = 64 * 2**20

_DEFAULTS = ReadOptions()


def read_page(
    body: bytes,
    headers: Mapping[str, str],
    url: str,
    options: ReadOptions = _DEFAULTS,
    *,
    blocks: bool = False,
    any_file: bool = False,
) -> Page:
    """Read a response. Header names are lower-case.

    Raise NotAPageError for an image, a stylesheet or the like, unless `any_file` asks for a page
    that gives its hash. Raise UnreadableError for a document that is damaged or past a limit.
    """
    served = Served(body, headers, url, options, blocks)
    try:
        page = _read(served)
    except NotAPageError:
        if not any_file or "html" in served.media:  # Garbled in transit, and no file.
            raise
        return read_other(served)
    page.language = page.language or language_tag(headers.get("content-language"))
    if reference := refresh_target(headers.get("refresh", "")):
        target = Resolver(url).web(reference)
        if target and all(link.url != target for link in page.links):
            page.links.insert(0, Link(target, ""))
    return page


def reader_name() -> str:
    """Name what decides a reading besides its arguments, so that a change has pages read anew."""
    languages = ocr_languages()
    return f"{READER_VERSION}+{languages}" if languages else str(READER_VERSION)


def _read(served: Served) -> Page:
    format = format_of(served)
    if format.kind != "pdf" and len(served.body) > MAX_BYTES:
        raise UnreadableError(f"the document is over {MAX_BYTES >> 20} MiB")
    if format.kind in ("feed", "text") and served.root and written_in("XPath", served.options.keep):
        return _read_parts(served, format)
    return format.read(served)


def _read_parts(served: Served, format: Format) -> Page:
    """Read what the source's XPaths select in an XML document, or all of it if that is nothing."""
    found = {one: xml_parts(served.text, one) for one in written_in("XPath", served.options.keep)}
    if text := "\n".join(part for parts in found.values() for part in parts):
        lines = filter(None, map(str.strip, text.splitlines()))
        page = Page(served.url, "text", fenced(text, "xml") + "\n")
        page.blocks = [Block(line, True, tag="tr") for line in lines if served.blocks]
    else:
        page = format.read(served)
        page.flags.append("selector-missing")
    page.unmatched = [selector for selector, parts in found.items() if not parts]
    return page
