"""Crawls: how far each has come, and what became of its URLs."""

from datetime import datetime
from typing import Self

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from researchbot.archive.catalogue import Listed, Showing
from researchbot.archive.crawl_state import CrawlState, is_crawling
from researchbot.archive.registry import Change
from researchbot.web.context import Context, Limit, Offset, Paged, Shared, Words

router = APIRouter()


class CrawlRow(BaseModel):
    source_hash: str
    url: str
    status: str
    stop_reason: str | None
    updated_at: datetime
    visited_count: int
    redirected_count: int
    skipped_count: int
    failed_count: int
    out_of_scope_count: int
    page_count: int
    left: int

    @classmethod
    def of(cls, context: Context, state: CrawlState) -> Self:
        row = cls.model_validate(state, from_attributes=True)
        if row.status == "crawling" and not is_crawling(context.archive, row.source_hash):
            row.status, row.stop_reason = "paused", "killed"
        return row


class EntryRow(BaseModel):
    url: str
    title: str
    status: str | None
    reason: str
    found_on: str | None
    redirects_to: str | None
    gone: Change | None
    stored_at: datetime | None
    versions: int

    @classmethod
    def of(cls, listed: Listed) -> Self:
        entry, versions = listed.entry, listed.entry.versions
        stored_at = versions[-1].fetched_at if versions else None
        gone = entry.change_since(entry.gone_at) if entry.gone_at else None
        own = {"stored_at": stored_at, "versions": len(versions), "gone": gone}
        return cls(**dict(entry) | own)


class CrawlDetail(Paged[EntryRow]):
    crawl: CrawlRow


def latest_first(context: Context) -> tuple[list[CrawlState], list[str]]:
    states, problems = context.listings.crawls()
    return sorted(states, key=lambda state: -state.updated_at.timestamp()), problems


@router.get("/crawls")
def list_crawls(
    context: Shared, q: Words = "", offset: Offset = 0, limit: Limit = 50
) -> Paged[CrawlRow]:
    states, problems = latest_first(context)
    found = [state for state in states if q.strip().casefold() in state.url.casefold()]
    rows = [CrawlRow.of(context, state) for state in found[offset : offset + limit]]
    return Paged(items=rows, total=len(found), problems=problems)


@router.get("/crawls/{source_hash}")
def read_crawl(
    source_hash: str,
    context: Shared,
    show: Showing = "fetched",
    q: Words = "",
    offset: Offset = 0,
    limit: Limit = 50,
) -> CrawlDetail:
    states = context.listings.crawls()[0]
    state = next((state for state in states if state.source_hash == source_hash), None)
    if state is None:
        raise HTTPException(404, "this source has not been crawled yet")
    listed, total = context.catalogue.entries(
        source_hash, show, q.strip(), limit=limit, offset=offset
    )
    return CrawlDetail(
        crawl=CrawlRow.of(context, state),
        items=[EntryRow.of(each) for each in listed],
        total=total,
        problems=context.catalogue.faults(source_hash),
    )
