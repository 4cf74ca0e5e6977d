"""Changes: those that the monitor reported, those that crawls found, and their words."""

from datetime import datetime
from typing import Literal, Self

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from researchbot.archive.history import VersionDiff, WordPassage, page_history
from researchbot.archive.registry import Change, Entry
from researchbot.changes import Noise
from researchbot.notify.issues import Issue
from researchbot.sources.collection import Source
from researchbot.web.context import Limit, Offset, Paged, Shared
from researchbot.web.views.versions import (
    VersionName,
    difference,
    source_at,
    version_of,
)

router = APIRouter()

_NOISE_SHOWN = 50


class ChangeRow(BaseModel):
    kind: Change | Literal["site"]
    title: str
    url: str | None
    at: datetime
    issue: str | None = None
    comparable: bool = False
    github_url: str | None = None

    @classmethod
    def reported(cls, issue: Issue) -> Self:
        return cls(
            kind="changed" if issue.versions else "site",
            title=issue.title.partition(": ")[2] or issue.title,
            url=issue.source_url,
            at=issue.created_at,
            issue=issue.key,
            comparable=len(issue.versions) == 2,
            github_url=issue.delivery.url if issue.delivery else None,
        )

    @classmethod
    def crawled(cls, entry: Entry) -> Self:
        gone = entry.change_since(entry.gone_at) if entry.gone_at else None
        return cls(
            kind=gone or "changed",
            title=entry.title or entry.url,
            url=entry.url,
            at=entry.gone_at or entry.versions[-1].fetched_at,
            comparable=entry.gone_at is None,
        )


class Difference(Paged[WordPassage]):
    verdict: str
    before_at: datetime
    after_at: datetime
    noise: list[Noise]
    noise_count: int

    @classmethod
    def of(cls, diff: VersionDiff, offset: int, limit: int) -> Self:
        return cls(
            **diff.model_dump(include={"verdict", "before_at", "after_at"}),
            items=diff.passages[offset : offset + limit],
            total=len(diff.passages),
            noise=diff.noise[:_NOISE_SHOWN],
            noise_count=len(diff.noise),
        )


@router.get("/changes")
def list_changes(
    context: Shared,
    show: Literal["reported", "crawled"] = "reported",
    offset: Offset = 0,
    limit: Limit = 10,
) -> Paged[ChangeRow]:
    if show == "crawled":
        listed, total = context.catalogue.entries(None, "changed", limit=limit, offset=offset)
        return Paged(items=[ChangeRow.crawled(each.entry) for each in listed], total=total)
    issues, problems = context.listings.changes()
    rows = [ChangeRow.reported(issue) for issue in issues[offset : offset + limit]]
    return Paged(items=rows, total=len(issues), problems=problems)


@router.get("/changes/{key}")
def read_change(key: str, context: Shared, offset: Offset = 0, limit: Limit = 50) -> Difference:
    issue = next((issue for issue in context.listings.changes()[0] if issue.key == key), None)
    if issue is None or issue.source_url is None or len(issue.versions) != 2:
        raise HTTPException(404, "no issue with two versions has this key")
    url = issue.source_url
    source = source_at(context.listings.sources()[0], url) or Source(url=url)
    return Difference.of(difference(context.archive, source, *issue.versions), offset, limit)


@router.get("/diff")
def compare_versions(
    url: str,
    context: Shared,
    before: VersionName = None,
    after: VersionName = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Difference:
    """By default, this is the last change."""
    history = page_history(context.archive, url)
    new = version_of(history, after)
    old = version_of(history, before or str(max(history.number(new) - 1, 1)))
    diff = difference(context.archive, history.source, old.path, new.path)
    return Difference.of(diff, offset, limit)
