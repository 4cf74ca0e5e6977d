"""How every source is doing, without reading a thousand logs for each request."""

import time
from collections.abc import Iterable

from researchbot.monitoring.overview import SourceStatus, source_status
from researchbot.sources.collection import Source
from researchbot.store.folder import Archive

_KEEP_SECONDS = 120


class HealthCache:
    """A status is good until its source's file changes or, as it may fall overdue, for a while."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._known: dict[str, tuple[Source, float, SourceStatus]] = {}

    def of(self, sources: Iterable[Source]) -> list[SourceStatus]:
        now, known = time.monotonic(), {}
        for source in sources:
            kept = self._known.get(source.source_hash)
            if kept is None or kept[0] is not source or now - kept[1] > _KEEP_SECONDS:
                kept = source, now, source_status(self._archive, source)
            known[source.source_hash] = kept
        self._known = known
        return [status for _, _, status in known.values()]
