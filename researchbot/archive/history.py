"""What a page said when: the versions that crawls stored, joined with the monitor's log."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from researchbot.archive.checks import Checks, Versions
from researchbot.archive.judging import Judge
from researchbot.archive.lookup import find_page
from researchbot.archive.registry import Entry, Registry
from researchbot.changes import Comparison, Noise, Passage, Verdict, compare
from researchbot.changes.words import WordRun, abridge, word_diff
from researchbot.errors import ResearchbotError
from researchbot.reading import Block, Page, UnreadableError
from researchbot.sources.collection import Source, Sources
from researchbot.store.files import DamagedError
from researchbot.store.folder import Archive
from researchbot.times import show_time
from researchbot.urls import typed_url


class Period(BaseModel):
    """A stretch of time in which a page was only ever seen to say one thing."""

    path: str
    seen: list[datetime]
    """Each time that it was fetched or confirmed, oldest first."""


class WordPassage(Passage):
    words: list[WordRun]
    """Runs of words as `(kind, text)`, where the kind is same, removed or added."""


class VersionDiff(BaseModel):
    url: str
    before: str
    after: str
    before_at: datetime
    after_at: datetime
    verdict: Verdict
    passages: list[WordPassage]
    """Empty though the verdict is `changed` for documents that have no text."""
    noise: list[Noise]


class _Sighting(NamedTuple):
    at: datetime
    path: str


@dataclass
class History:
    url: str
    source: Source
    periods: list[Period]
    gone_at: datetime | None = None

    def index_at(self, moment: datetime) -> int:
        """Which period a moment falls in, or follows."""
        begun = sum(period.seen[0] <= moment for period in self.periods)
        if not begun:
            first = show_time(self.periods[0].seen[0])
            raise ResearchbotError(f"the first stored version of {self.url} is from {first}")
        return begun - 1


class NotStoredError(ResearchbotError):
    """No version of the page is in the archive."""


def page_history(archive: Archive, url: str) -> History:
    """Raise ResearchbotError unless some version of the page is stored."""
    url = typed_url(url)
    sources = Sources(archive)
    watched = sources.find(url)
    found = find_page(archive, url)
    entry = found[1] if found else None
    if entry and not watched:
        watched = sources.find(entry.url)
    if watched and not (entry and entry.versions):
        entry = Registry(archive, watched.source_hash).start_page() or entry
    source = watched or (found and _owner(archive, found[0])) or Source(url=url)
    return history_from(archive, url, source, entry, watched=watched is not None)


def history_from(
    archive: Archive, url: str, source: Source, entry: Entry | None, *, watched: bool
) -> History:
    """Join a crawl's versions of a page with the monitor's, if it is the source's own page."""
    sightings = [_Sighting(v.fetched_at, v.path) for v in entry.versions] if entry else []
    gone_at = entry.gone_at if entry else None
    for check in Checks(archive, source.source_hash) if watched else ():
        if check.version:
            sightings.append(_Sighting(check.at, check.version))
            gone_at = None if gone_at and gone_at < check.at else gone_at
        elif check.cause == "gone":
            gone_at = gone_at or check.at
    if not sightings:
        raise NotStoredError(_why_not(url, entry))
    periods = _periods(archive, source, sorted(sightings))
    return History(entry.url if entry else url, source, periods, gone_at)


def _why_not(url: str, entry: Entry | None) -> str:
    if entry is None:
        return f"{url} is not in the archive"
    return f"{entry.url} was not stored ({entry.status}: {entry.reason})"


def _owner(archive: Archive, source_hash: str) -> Source | None:
    try:
        return Sources(archive).require(source_hash)
    except ResearchbotError:
        return None


def _periods(archive: Archive, source: Source, sightings: list[_Sighting]) -> list[Period]:
    periods: list[Period] = []
    alike: dict[tuple[str, str], bool] = {}
    for at, path in sightings:
        pair = (periods[-1].path if periods else "", path)
        if pair not in alike:
            alike[pair] = bool(periods) and say_the_same(archive, source, *pair)
        if alike[pair]:
            periods[-1].seen.append(at)
        else:
            periods.append(Period(path=path, seen=[at]))
    return periods


def say_the_same(archive: Archive, source: Source, one: str, other: str) -> bool:
    """A crawl and the monitor each keep their own copy of a change."""
    if one == other:
        return True
    try:
        first, second = (Versions(archive).metadata(path) for path in (one, other))
        if first.original_hash == second.original_hash:
            return True
        copies = one.startswith("evidence/") != other.startswith("evidence/")
        return copies and not _compare(archive, source, one, other).changed
    except DamagedError:
        return False


def _compare(archive: Archive, source: Source, before: str, after: str) -> Comparison:
    versions = Versions(archive)
    try:
        judge = Judge(versions, source.read_options(), source.rules())
        changed, comparison = judge.between(before, after)
    except (DamagedError, UnreadableError):
        # An original is lost, which leaves the Markdown.
        lines = (filter(None, versions.markdown(path).splitlines()) for path in (before, after))
        old, new = (Page("", "text", "", blocks=[Block(t, True) for t in side]) for side in lines)
        return compare(old, new, source.rules())
    return comparison or Comparison(verdict="changed" if changed else "unchanged", changed=changed)


def diff_versions(archive: Archive, source: Source, before: str, after: str) -> VersionDiff:
    """The word-level differences between two stored versions, given by their folders."""
    comparison = _compare(archive, source, before, after)
    old, new = (Versions(archive).metadata(path) for path in (before, after))
    return VersionDiff(
        url=new.url,
        before=before,
        after=after,
        before_at=old.fetched_at,
        after_at=new.fetched_at,
        verdict=comparison.verdict,
        passages=[
            WordPassage(**dict(one), words=abridge(word_diff(one.before, one.after)))
            for one in comparison.passages
        ],
        noise=comparison.noise,
    )


def diff_page(
    archive: Archive, url: str, since: datetime | None = None, until: datetime | None = None
) -> VersionDiff | None:
    """What changed between two moments; by default, the last change. None if nothing did."""
    history = page_history(archive, url)
    periods = history.periods
    last = history.index_at(until) if until else len(periods) - 1
    first = history.index_at(max(since, periods[0].seen[0])) if since else last - 1
    if not 0 <= first < last:
        return None
    diff = diff_versions(archive, history.source, periods[first].path, periods[last].path)
    diff.before_at, diff.after_at = periods[first].seen[0], periods[last].seen[0]
    return diff
