"""A page's versions and their differences, for the dashboard."""

from functools import lru_cache
from typing import Annotated

from fastapi import Query

from researchbot.archive.history import (
    History,
    Period,
    VersionDiff,
    diff_versions,
)
from researchbot.sources.collection import Source
from researchbot.store.folder import Archive
from researchbot.urls import url_key

VersionName = Annotated[str | None, Query(pattern="^([1-9][0-9]{0,5}|[0-9a-f]{12})$")]


def source_at(sources: list[Source], url: str) -> Source | None:
    key = url_key(url)
    return next((s for s in sources if key in map(url_key, (s.url, *s.aliases))), None)


def version_of(history: History, name: str | None) -> Period:
    """Return the version with this id, or this number from 1, or else the latest."""
    if name is None:
        return history.periods[-1]
    if name.isdecimal() and int(name) <= len(history.periods):
        return history.periods[int(name) - 1]
    return history.period_named(name)


def difference(archive: Archive, source: Source, before: str, after: str) -> VersionDiff:
    """Stored versions never change, so the result holds until the source's options do."""
    options = source.model_dump_json(
        include={"url", "content", "keep", "drop", "ignore", "ignore_order"}
    )
    return _difference(archive, options, before, after)


@lru_cache(maxsize=64)
def _difference(archive: Archive, source: str, before: str, after: str) -> VersionDiff:
    return diff_versions(archive, Source.model_validate_json(source), before, after)
