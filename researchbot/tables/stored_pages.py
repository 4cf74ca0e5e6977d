"""Keeps the pages that a table's rows came from."""

from collections.abc import Iterable

from researchbot.archive.evidence import Capture, Evidence, sha256
from researchbot.archive.table_pages import TablePage, TablePages
from researchbot.reading import read_page
from researchbot.sources.collection import Source
from researchbot.store.folder import Archive
from researchbot.store.serials import next_serial


def keep_pages(
    archive: Archive, source: Source, captures: Iterable[Capture]
) -> dict[str, TablePage]:
    """Store the pages that are not as they were last stored. Return each page by its URL."""
    evidence, log = Evidence(archive), TablePages(archive, source.source_hash)
    latest = {page.url: page for page in log}
    kept = {}
    for capture in captures:
        page = latest.get(capture.url)
        is_same = page and page.original_hash == sha256(capture.body)
        if page is None or not is_same or not evidence.is_whole(page.path):
            page = _store(archive, source, capture)
            log.append(page)
        kept[capture.url] = page
    return kept


def _store(archive: Archive, source: Source, capture: Capture) -> TablePage:
    read = read_page(capture.body, capture.headers, capture.url, source.read_options())
    path, metadata = Evidence(archive).store(source.source_hash, capture, read)
    return TablePage(
        url=capture.url,
        title=read.title,
        fetched_at=capture.fetched_at,
        serial=next_serial(archive),
        content_hash=metadata.content_hash,
        original_hash=metadata.original_hash,
        path=path,
    )
