"""Sources: listing them, one's checks, and adding one."""

from collections import deque
from datetime import datetime
from typing import Literal, Self

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool

from researchbot.archive.checks import Check, Checks
from researchbot.monitoring.managing import add_source
from researchbot.monitoring.overview import Health, SourceStatus, source_status
from researchbot.sources.collection import Frequency, Source
from researchbot.sources.scope import ScopeKind
from researchbot.web.context import Context, Limit, Offset, Paged, Shared, Words
from researchbot.web.private import require_public

router = APIRouter()

_WORST_FIRST = ("degraded", "failing", "unacquired", "unchecked", "ok", "inactive")


class SourceRow(BaseModel):
    source_hash: str
    url: str
    name: str
    status: str
    source_type: str
    update_frequency: str
    crawlable: bool
    total_pages_acquired: int
    health: Health
    overdue: bool
    check_failures: int
    last_check: Check | None
    next_check: datetime | None
    warnings: list[str]

    @classmethod
    def of(cls, status: SourceStatus) -> Self:
        return cls.model_validate(status, from_attributes=True)


class SourceDetail(Paged[Check]):
    source: SourceRow


class NewSource(BaseModel):
    """Fewer keys than a file has. With `headers`, a request could send the environment anywhere."""

    model_config = ConfigDict(extra="forbid")

    url: str
    name: str = Field("", max_length=200)
    source_type: Literal["primary", "derived", "reference"] = "derived"
    update_frequency: Frequency = "unknown"
    scope: ScopeKind | None = None
    max_pages: int | None = Field(None, ge=1, le=10**9)


def needs_attention(status: SourceStatus) -> bool:
    return status.overdue or status.health in ("failing", "degraded")


def by_urgency(context: Context) -> tuple[list[SourceStatus], list[str]]:
    sources, problems = context.listings.sources()
    statuses = context.health.of(sources)
    statuses.sort(
        key=lambda s: (not needs_attention(s), _WORST_FIRST.index(s.health), s.name.casefold())
    )
    return statuses, problems


@router.get("/sources")
def list_sources(
    context: Shared,
    q: Words = "",
    show: Literal["all", "attention", "unacquired", "inactive"] = "all",
    offset: Offset = 0,
    limit: Limit = 50,
) -> Paged[SourceRow]:
    statuses, problems = by_urgency(context)
    wanted = q.strip().casefold()
    found = [
        status
        for status in statuses
        if wanted in f"{status.name}\n{status.url}".casefold()
        and (needs_attention(status) if show == "attention" else show in ("all", status.health))
    ]
    rows = [SourceRow.of(status) for status in found[offset : offset + limit]]
    return Paged(items=rows, total=len(found), problems=problems)


@router.get("/sources/{source_hash}")
def read_source(
    source_hash: str, context: Shared, offset: Offset = 0, limit: Limit = 50
) -> SourceDetail:
    source = _registered(context, source_hash)
    latest = deque(enumerate(Checks(context.archive, source.source_hash), 1), offset + limit)
    return SourceDetail(
        source=SourceRow.of(source_status(context.archive, source)),
        items=[check for _, check in reversed(latest)][offset:],
        total=latest[-1][0] if latest else 0,
    )


@router.post("/sources")
async def create_source(body: NewSource, context: Shared) -> SourceRow:
    values = body.model_dump(exclude_unset=True, exclude_none=True)
    if not context.options.allow_private:
        await require_public(body.url)
        values["public_only"] = True  # The monitor fetches it later, when its name may have moved.
    source, changed = await run_in_threadpool(add_source, context.archive, values)
    if not changed:
        raise HTTPException(409, f"{source.url} is a source already, named {source.name!r}")
    return SourceRow.of(source_status(context.archive, source))


def _registered(context: Context, source_hash: str) -> Source:
    for source in context.listings.sources()[0]:
        if source.source_hash == source_hash:
            return source
    raise HTTPException(404, "there is no such source")
