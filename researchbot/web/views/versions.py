"""A page's versions and their differences, found through the indexes instead of by a scan."""

import threading
from functools import lru_cache

from fastapi import HTTPException

from researchbot.archive.history import (
    History,
    NotStoredError,
    VersionDiff,
    diff_versions,
    history_from,
)
from researchbot.sources.collection import Source
from researchbot.store.folder import Archive
from researchbot.urls import typed_url, url_key
from researchbot.web.context import Context

# Comparing reads both originals again, and the PDF library is for one thread at a time.
_reading = threading.Lock()


def source_at(sources: list[Source], url: str) -> Source | None:
    key = url_key(url)
    return next((s for s in sources if key in map(url_key, (s.url, *s.aliases))), None)


def history_of(context: Context, url: str) -> History:
    """Return the versions that crawls and the monitor stored, as `page_history` does."""
    url, sources = typed_url(url), context.listings.sources()[0]
    found = context.catalogue.find(url)
    watched = source_at(sources, url) or (source_at(sources, found.entry.url) if found else None)
    if watched and not (found and found.entry.versions):
        found = context.catalogue.start_page(watched.source_hash) or found
    owners = (source for source in sources if found and source.source_hash == found.source_hash)
    source = watched or next(owners, None) or Source(url=url)
    entry = found.entry if found else None
    try:
        with _reading:
            return history_from(context.archive, url, source, entry, watched=watched is not None)
    except NotStoredError as error:
        raise HTTPException(404, str(error)) from None


def difference(archive: Archive, source: Source, before: str, after: str) -> VersionDiff:
    """Stored versions never change, so the result holds until the source's options do."""
    options = source.model_dump_json(
        include={"url", "content", "keep", "drop", "ignore", "ignore_order"}
    )
    with _reading:
        return _difference(archive, options, before, after)


@lru_cache(maxsize=64)
def _difference(archive: Archive, source: str, before: str, after: str) -> VersionDiff:
    return diff_versions(archive, Source.model_validate_json(source), before, after)
