"""The state of the monitor, for `status`, `sources` and the dashboard. It only reads."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from researchbot.archive.checks import Check, Checks
from researchbot.monitoring.schedule import DEGRADED_AFTER, OVERDUE_AFTER, next_check
from researchbot.monitoring.selection import planned_check
from researchbot.sources.collection import Source, Sources
from researchbot.store.folder import Archive
from researchbot.times import now

Health = Literal["ok", "unchecked", "unacquired", "failing", "degraded", "inactive"]


class SourceStatus(Source):
    """A source with how its checks are going."""

    file: str = ""
    health: Health = "unchecked"
    last_check: Check | None = None
    next_check: datetime | None = None
    """None for an active source means at the next run."""
    overdue: bool = False
    warnings: list[str] = []


class Overview(BaseModel):
    sources: list[SourceStatus]
    errors: list[str]
    """One for each file that can't be read."""


def overview(archive: Archive) -> Overview:
    """Every source, by name."""
    sources, errors = Sources(archive).load()
    sources.sort(key=lambda source: source.name.casefold())
    statuses = [source_status(archive, source) for source in sources]
    return Overview(sources=statuses, errors=list(map(str, errors)))


def source_status(archive: Archive, source: Source) -> SourceStatus:
    last = Checks(archive, source.source_hash).last()
    active = source.status == "active"
    planned = planned_check(source) if active and source.last_content_hash else None
    # A source that waits to be acquired has had all that the monitor can do for it.
    waiting = not source.last_content_hash and last is not None
    return SourceStatus.model_construct(
        **dict(source),
        file=str(source.path),
        health=_health(source, last),
        last_check=last,
        next_check=planned,
        overdue=active and not waiting and now() - (planned or _expected(source)) > OVERDUE_AFTER,
        warnings=source.doubts(),
    )


def _health(source: Source, last: Check | None) -> Health:
    if source.status != "active":
        return "inactive"
    if not source.last_content_hash:
        return "unacquired"
    if source.check_failures:
        return "degraded" if source.check_failures >= DEGRADED_AFTER else "failing"
    return "ok" if source.last_checked or last else "unchecked"


def _expected(source: Source) -> datetime:
    """When a source with no planned check should have had one."""
    written = datetime.fromtimestamp(source.path.stat().st_mtime, UTC) if source.path else now()
    since = source.last_checked or source.added_at or written
    return min(next_check(since, source.update_frequency), next_check(since, "daily"))
