"""What a crawl hands to a user's pipelines and feeds."""

from typing import Self

from pydantic import BaseModel, PrivateAttr

from researchbot.archive.evidence import Evidence
from researchbot.archive.registry import Entry, Status
from researchbot.store.folder import Archive


class CrawledPage(BaseModel):
    """A URL once it is recorded. This is the row that `scrapy crawl site -O FILE` writes."""

    url: str
    status: Status
    reason: str
    depth: int
    title: str
    content_hash: str | None
    path: str | None
    _archive: Archive = PrivateAttr()

    @classmethod
    def of(cls, entry: Entry, archive: Archive) -> Self:
        page = cls.model_validate(entry, from_attributes=True)
        page._archive = archive
        return page

    @property
    def markdown(self) -> str | None:
        """The page's last good text. It is no field, so that feeds stay small."""
        return Evidence(self._archive).markdown(self.path) if self.path else None
