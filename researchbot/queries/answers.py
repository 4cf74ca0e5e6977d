"""What the queries return. These names are public, as JSON."""

from collections.abc import Sequence
from datetime import datetime
from typing import Generic, Self, TypeVar

from pydantic import BaseModel, Field

from researchbot.archive.search import Hit
from researchbot.monitoring.overview import Health

T = TypeVar("T")


class Items(BaseModel, Generic[T]):
    items: list[T]
    next_offset: int | None = Field(description="The offset that gives more, or null at the end.")
    problems: list[str] = Field([], description="A message for each file that can't be read.")

    @classmethod
    def of(cls, rest: Sequence[T], offset: int, limit: int, problems: Sequence[str] = ()) -> Self:
        """`rest` begins at the offset, and has more than `limit` items if there are more."""
        following = offset + limit if len(rest) > limit else None
        return cls(items=list(rest[:limit]), next_offset=following, problems=list(problems))


class SectionHit(Hit):
    link: str = Field(description="The URL of the section that matches best. Cite this.")
    headings: list[str]
    passage: str = Field(description="The Markdown there.")


class SectionLink(BaseModel):
    headings: list[str]
    link: str


class PagePart(BaseModel):
    url: str
    title: str
    version: str
    fetched_at: datetime
    gone_at: datetime | None = Field(description="When the page was found gone, if it was by then.")
    part: int
    parts: int
    sections: list[SectionLink] = Field(description="Those that this part has text of.")
    markdown: str


class WatchedSource(BaseModel):
    """Less than a source's file has, which may name logins and where alerts go."""

    source_hash: str
    url: str
    name: str
    status: str
    health: Health
    update_frequency: str
    crawlable: bool
    total_pages_acquired: int
    last_checked: datetime | None
    next_check: datetime | None
