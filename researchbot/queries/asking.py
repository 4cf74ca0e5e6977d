"""The queries. Each method's signature and docstring are its MCP tool's and its route's."""

from typing import Annotated
from urllib.parse import unquote

from pydantic import Field

from researchbot.archive.history import Histories, version_or_date
from researchbot.archive.search import Hit, search
from researchbot.archive.sections import link_to, sections_of
from researchbot.errors import UsageError
from researchbot.monitoring.overview import overview
from researchbot.notify.listing import ReportedChange, reported_changes
from researchbot.queries.answers import Items, PagePart, SectionHit, SectionLink, WatchedSource
from researchbot.queries.passages import best_passage, parts_of
from researchbot.sources.collection import Sources
from researchbot.store.files import DamagedError
from researchbot.store.folder import Archive
from researchbot.times import parse_time

_DATE = "A date such as 2026-03-14, or an age such as 7d."
Date = Annotated[str | None, Field(max_length=100, description=_DATE)]
SourceName = Annotated[
    str | None, Field(description="Only the source with this URL, name or hash.")
]
Limit = Annotated[int, Field(ge=1, le=100, description="The most items to give.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="How many items to skip.")]


class Queries:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def search(
        self,
        query: Annotated[str, Field(description='Words, "a phrase", prefix*, -word, a OR b.')],
        source: SourceName = None,
        at: Date = None,
        all_versions: Annotated[bool, Field(description="Also find text that has gone.")] = False,
        limit: Limit = 10,
        offset: Offset = 0,
    ) -> Items[SectionHit]:
        """Search the archived web pages, best match first.

        A page must have every word, so give a few keywords and not a whole question. Each hit has
        the passage that matches best, and a link to its section.
        """
        hits = search(
            self._archive,
            query,
            limit=limit + 1,
            offset=offset,
            sources=[Sources(self._archive).require(source).source_hash] if source else None,
            at=parse_time(at, end_of_day=True) if at else None,
            all_versions=all_versions,
        )
        located = Histories.read(
            self._archive, lambda histories: [_locate(histories, query, h) for h in hits[:limit]]
        )
        following = offset + limit if len(hits) > limit else None
        return Items[SectionHit](items=located, next_offset=following)

    def read_page(
        self,
        url: str,
        at: Annotated[str | None, Field(description=f"{_DATE} Or a version's id.")] = None,
        part: Annotated[int | None, Field(ge=1, description="Which part, from 1.")] = None,
    ) -> PagePart:
        """Read an archived page as Markdown, as it is now or as it was `at` a date.

        A long page comes in `parts`. Without `part`, this gives the one that the URL's #anchor is
        in, or else the first.
        """
        return Histories.read(self._archive, lambda histories: _read(histories, url, at, part))

    def list_changes(
        self, since: Date = None, source: SourceName = None, limit: Limit = 20, offset: Offset = 0
    ) -> Items[ReportedChange]:
        """List the changes that were reported in the watched sources, newest first."""
        changes, problems = reported_changes(
            self._archive,
            since=parse_time(since) if since else None,
            source=Sources(self._archive).require(source) if source else None,
            limit=offset + limit + 1,
        )
        return Items[ReportedChange].of(changes[offset:], offset, limit, problems)

    def list_sources(self, limit: Limit = 100, offset: Offset = 0) -> Items[WatchedSource]:
        """List the sites and pages that the archive keeps, by name."""
        found = overview(self._archive)
        kept = [source for source in found.sources if source.status != "deprecated"]
        rows = [WatchedSource(**dict(source)) for source in kept[offset : offset + limit + 1]]
        return Items[WatchedSource].of(rows, offset, limit, found.errors)


def _locate(histories: Histories, query: str, hit: Hit) -> SectionHit:
    try:
        found = best_passage(sections_of(histories, hit.source_hash, hit.path), query)
    except DamagedError:
        found = None
    if found is None:
        return SectionHit(**dict(hit), link=hit.url, headings=[], passage="")
    section, text = found
    link = link_to(hit.url, section.anchor)
    return SectionHit(**dict(hit), link=link, headings=section.headings, passage=text)


def _read(histories: Histories, url: str, at: str | None, number: int | None) -> PagePart:
    when, history = version_or_date(at, end_of_day=True), histories.of(url)
    span = history.span_for(when)
    copy = span.period.reading
    page = sections_of(histories, copy.source_hash, copy.path)
    parts = parts_of(page)
    line = page.anchors.lines.get(unquote(url.strip().partition("#")[2]), 0)
    number = number or (sum(part.line <= line for part in parts) if line else 1)
    if number > len(parts):
        raise UsageError(f"there is no part {number} of {span.url}; the last is {len(parts)}")
    return PagePart(
        url=span.url,
        title=histories.title_of(copy),
        version=span.period.id,
        fetched_at=span.period.seen[0],
        gone_at=span.gone_by(when),
        part=number,
        parts=len(parts),
        sections=[
            SectionLink(headings=section.headings, link=link_to(span.url, section.anchor))
            for section in parts[number - 1].sections
        ],
        markdown=parts[number - 1].text,
    )
