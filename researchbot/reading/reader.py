"""One reading of a response."""

from collections.abc import Mapping

from researchbot.reading.links import Resolver, refresh_target
from researchbot.reading.media import document_kind, media_type
from researchbot.reading.metadata import language_tag
from researchbot.reading.obstacles import text_obstacle
from researchbot.reading.page import Link, Page, ReadOptions, UnreadableError
from researchbot.reading.parsing import decode, parse_html

MAX_TEXT_BYTES = 64 * 2**20

_DEFAULTS = ReadOptions()
_ROW_FORMATS = {"text/csv": "csv", "text/tab-separated-values": "tsv"}


def read_page(
    body: bytes,
    headers: Mapping[str, str],
    url: str,
    options: ReadOptions = _DEFAULTS,
    *,
    blocks: bool = False,
) -> Page:
    """Read a response. Header names are lower-case.

    Raise NotAPageError for an image, a stylesheet or the like, and UnreadableError for a document
    that is damaged or past a limit.
    """
    page = _read(body, headers, url, options, blocks)
    page.language = page.language or language_tag(headers.get("content-language"))
    if reference := refresh_target(headers.get("refresh", "")):
        target = Resolver(url).web(reference)
        if target and all(link.url != target for link in page.links):
            page.links.insert(0, Link(target, ""))
    return page


def _read(
    body: bytes, headers: Mapping[str, str], url: str, options: ReadOptions, blocks: bool
) -> Page:
    # Each reader is imported on first use, to keep start-up fast.
    kind = document_kind(body, headers, url)
    if kind == "pdf":
        from researchbot.reading.documents.pdf import read_pdf

        return read_pdf(body, url, blocks=blocks)
    if len(body) > MAX_TEXT_BYTES:
        raise UnreadableError(f"the document is over {MAX_TEXT_BYTES >> 20} MiB")
    if kind == "html":
        from researchbot.reading.webpage import read_tree

        return read_tree(parse_html(body, headers), url, options, blocks=blocks)
    text = decode(body, headers)
    if kind == "feed":
        from researchbot.reading.documents.feed import read_feed

        return read_feed(text, url, options, blocks=blocks)
    if kind == "json":
        from researchbot.reading.documents.data import read_json

        return read_json(text, url, blocks=blocks)
    from researchbot.reading.documents.text import read_markdown, read_text

    if kind == "markdown":
        return read_markdown(text, url, blocks=blocks)
    media = media_type(headers.get("content-type", ""))
    language = "xml" if kind == "xml" else _ROW_FORMATS.get(media, "")
    page = read_text(text, url, language, blocks=blocks)
    page.obstacle = text_obstacle(text.splitlines())
    return page
