"""One reading of a response."""

from collections.abc import Mapping

from researchbot.reading.documents.served import Served
from researchbot.reading.links import Resolver, refresh_target
from researchbot.reading.media import format_of
from researchbot.reading.metadata import language_tag
from researchbot.reading.page import Link, Page, ReadOptions, UnreadableError

MAX_BYTES = 64 * 2**20

_DEFAULTS = ReadOptions()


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
    page = _read(Served(body, headers, url, options, blocks))
    page.language = page.language or language_tag(headers.get("content-language"))
    if reference := refresh_target(headers.get("refresh", "")):
        target = Resolver(url).web(reference)
        if target and all(link.url != target for link in page.links):
            page.links.insert(0, Link(target, ""))
    return page


def _read(served: Served) -> Page:
    format = format_of(served)
    if format.kind != "pdf" and len(served.body) > MAX_BYTES:
        raise UnreadableError(f"the document is over {MAX_BYTES >> 20} MiB")
    return format.read(served)
