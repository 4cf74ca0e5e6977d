"""What spiders yield and pipelines pass on."""

from dataclasses import dataclass

from pydantic import BaseModel

from researchbot.archive.evidence import Capture
from researchbot.archive.registry import Entry, Status
from researchbot.network.failures import FetchError


@dataclass(repr=False)
class Download:
    """A URL of a crawl with what its request brought: a response, a redirect or an error."""

    entry: Entry
    capture: Capture | None = None
    redirects_to: str | None = None
    error: FetchError | None = None


class CrawledPage(BaseModel):
    """A visit once it is stored. This is the row that `scrapy crawl site -O FILE` writes."""

    url: str
    status: Status
    reason: str
    depth: int
    title: str
    content_hash: str | None
    path: str | None
