"""What a crawl writes in its source's file."""

from typing import Any

from researchbot.archive.registry import Entry
from researchbot.sources.collection import Source, Sources
from researchbot.store.folder import Archive
from researchbot.urls import url_key


def register_acquisition(
    archive: Archive, source: Source, start: Entry, pages: int, options: dict[str, Any]
) -> Source:
    """Register the source if it is new, and note what is held. `start` is its own page."""
    sources = Sources(archive)
    if source.path is None:
        source = sources.add(source)
    changes = options | {"total_pages_acquired": pages}
    if url_key(start.url) not in map(url_key, (source.url, *source.aliases)):
        changes["aliases"] = [*source.aliases, start.url]
    if source.last_content_hash is None:
        # From here on these belong to the monitor: a later crawl must not move its baseline.
        changes |= {
            "last_content_hash": start.content_hash,
            "last_etag": start.etag,
            "last_modified_header": start.last_modified,
            "acquired_path": start.path,
        }
    return sources.update(source, **changes)
