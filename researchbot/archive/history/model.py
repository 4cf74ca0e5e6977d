"""A page's history: its versions, and when each was served."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from researchbot.errors import ResearchbotError, UsageError
from researchbot.sources.collection import Source
from researchbot.times import parse_time, show_time

Ending = Literal["removed", "moved", "dropped"]
Witness = tuple[str, str | None, bool]
"""A registry entry or a log, which has its own sightings in their true order."""
When = datetime | str | None
"""A moment, a version's id, or None for no limit."""

_VERSION_ID = re.compile("[0-9a-f]{12}")
_MINUTE = re.compile(r"20\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d")


class Sighting(NamedTuple):
    """A moment at which a crawl or the monitor found a page, or found it gone."""

    source_hash: str
    key: str | None
    """The URL's key. None for a check, which is of whichever page its source leads to."""
    url: str | None
    kind: Literal["new", "same"] | Ending
    """`same` confirms what this crawl or log last saw."""
    at: datetime
    serial: int | None
    """None if the time alone says where it belongs."""
    path: str
    id: str
    title: str | None
    is_excerpt: bool
    """Whether the source keeps only chosen parts of the page."""
    is_crawled: bool
    """Whether a registry records it, and not a log."""

    @property
    def witness(self) -> Witness:
        return self.source_hash, self.key, self.is_crawled


@dataclass
class Period:
    """One version: a stretch of time in which a page was only ever seen to say one thing."""

    url: str
    copies: list[Sighting]
    """Each crawl and the monitor keep their own copy. The first is the one to cite."""
    seen: list[datetime]
    """Each time that it was fetched or confirmed."""

    @property
    def id(self) -> str:
        return self.copies[0].id

    @property
    def path(self) -> str:
        return self.copies[0].path

    @property
    def reading(self) -> Sighting:
        """The copy with the best text. A crawl's follows the reader and options of today."""
        return min(self.copies, key=lambda copy: (copy.is_excerpt, not copy.is_crawled))


@dataclass
class Span:
    """A time in which one URL served one version. A move or an absence begins another."""

    url: str
    period: Period
    since: datetime
    until: datetime | None = None
    ending: Ending | None = None
    """How it went, if no other span followed at once."""

    def gone_by(self, when: When) -> datetime | None:
        """Return when the page was found gone, if it had been by then."""
        if not self.ending or not self.until or (isinstance(when, datetime) and when < self.until):
            return None
        return self.until


@dataclass
class History:
    periods: list[Period]
    spans: list[Span]
    sources: list[str]
    """The hashes of the sources that have seen the page, the latest to do so first."""
    source: Source
    """The one by whose rules the versions are compared."""

    @property
    def url(self) -> str:
        return self.spans[-1].url

    @property
    def gone_at(self) -> datetime | None:
        return self.spans[-1].until

    def latest_span(self, moment: datetime | None) -> Span | None:
        """Return the last span that had begun by then, or with no moment the last of all."""
        return next((s for s in reversed(self.spans) if not moment or s.since <= moment), None)

    def span_at(self, moment: datetime | None) -> Span | None:
        """Return what the site served then, or with no moment what it serves now."""
        span = self.latest_span(moment)
        is_over = span and span.until and (moment is None or span.until <= moment)
        return None if is_over else span

    def span_for(self, when: When) -> Span:
        """Return the span that a moment falls in or follows, or the last of a version."""
        if isinstance(when, str):
            period = self.period_named(when)
            return next(span for span in reversed(self.spans) if span.period is period)
        span = self.latest_span(when)
        if span is None:
            first = show_time(self.spans[0].since)
            raise NotStoredError(f"the first stored version of {self.url} is from {first}")
        return span

    def period_named(self, version_id: str) -> Period:
        for period in self.periods:
            if any(copy.id == version_id for copy in period.copies):
                return period
        raise NotStoredError(f"there is no version {version_id} of {self.url}")

    def between(self, since: When, until: When) -> list[Period]:
        """Return the versions from the one that was current at `since` to that at `until`."""
        if isinstance(since, datetime) and isinstance(until, datetime) and since > until:
            raise UsageError("--from is later than --to")
        last = self.number(self.span_for(until).period)
        is_early = isinstance(since, datetime) and not self.latest_span(since)
        first = 1 if since is None or is_early else self.number(self.span_for(since).period)
        if first > last:
            raise UsageError("--from is later than --to")
        return self.periods[first - 1 : last]

    def number(self, period: Period) -> int:
        """Return a version's place, from 1. Unlike its id, that can change."""
        return next(n for n, each in enumerate(self.periods, 1) if each is period)


class NotStoredError(ResearchbotError):
    """The archive doesn't have the page, or not that version of it."""


def version_or_date(typed: str | None, *, end_of_day: bool = False) -> When:
    if not typed:
        return None
    name = typed.strip().lower()
    if _VERSION_ID.fullmatch(name) and not _MINUTE.fullmatch(name):
        return name
    return parse_time(typed, end_of_day=end_of_day)
