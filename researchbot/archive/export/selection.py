"""Which pages an export holds, and which version of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from researchbot.archive.checks import Versions
from researchbot.archive.history import Histories, History, Span
from researchbot.archive.registry import Change

GONE = ("removed", "moved", "dropped")


class Exported(NamedTuple):
    span: Span
    """What the site serves, or if the page has gone, what it served last."""
    change: Change | None = None
    before: Span | None = None
    """What this URL served at the export's `since`."""

    @property
    def url(self) -> str:
        return self.span.url

    @property
    def path(self) -> str:
        return self.span.period.reading.path

    @property
    def is_gone(self) -> bool:
        return self.change in GONE

    @property
    def news_at(self) -> datetime:
        return (self.is_gone and self.span.until) or self.span.period.seen[0]


@dataclass(frozen=True)
class Selection:
    """The pages as they stood `at` a moment, or only those that differ from what stood `since`."""

    histories: Histories
    sources: Sequence[str] | None = None
    since: datetime | None = None
    at: datetime | None = None

    @property
    def versions(self) -> Versions:
        return Versions(self.histories.archive)

    def __iter__(self) -> Iterator[Exported]:
        for history in self.histories.all(self.sources):
            yield from self.of(history)

    def of(self, history: History) -> Iterator[Exported]:
        current = history.span_at(self.at)
        if self.since:
            yield from self._changes(history, current, self.since)
        elif current:
            yield Exported(current)

    def _changes(
        self, history: History, current: Span | None, since: datetime
    ) -> Iterator[Exported]:
        """An export in between may have seen any of these spans, so each URL's end is told."""
        before, last = history.span_at(since), history.latest_span(self.at)
        if last is None or before is current is not None:
            return
        spans = history.spans[: next(n for n, s in enumerate(history.spans, 1) if s is last)]
        ended = {span.url: span for span in spans if span.until and span.until >= since}
        for url, span in ended.items():
            if current is None or url != current.url:
                was = before if before and before.url == url else None
                yield Exported(span, span.ending or "moved", was)
        if current and before and before.url == current.url:
            yield Exported(
                current, "added" if before.period is current.period else "changed", before
            )
        elif current:
            yield Exported(current, "added")

    def markdown(self, page: Exported) -> str:
        return self.versions.markdown(page.path)

    def title(self, page: Exported) -> str:
        return self.histories.title_of(page.span.period.reading)
