"""A page that is to be read, has been fetched, or has been read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from researchbot.agents.links import Anchor, CardKind, Cards, find_anchors, find_cards, lone_hit
from researchbot.agents.memory.models import Option
from researchbot.archive.evidence import Capture
from researchbot.extraction import Document, Extraction, Options, Record, Rule, template_sketch
from researchbot.text import plural
from researchbot.urls import url_key

VisitKind = Literal["listed", "stored", "example", "link", "card", "page", "result", "form", "hop"]
Mode = Literal["one", "many", "hop"]
"""How a page is read: as one record, as many, or for what another page's record lacks."""


class PageError(Exception):
    """The page can't be had or can't be read. The message says why."""


def site_of(url: str) -> str:
    return urlsplit(url_key(url)).netloc.removeprefix("www.")


@dataclass(eq=False)
class Visit:
    url: str
    start: str
    """The URL that the user named, whose scope and headers apply."""
    kind: VisitKind
    reason: str
    prior: float = 1.0
    route: str = ""
    """The kind of link that led here, in a form that other pages of the site share."""
    parent: "Visit | None" = None
    depth: int = 0
    narrow: bool = False
    """Only results and further pages of results are followed from here."""
    guesses: int = 0
    """How many page numbers in a row were guessed to get here."""
    item: bool = False
    """A list or a search offers it as one of its entries."""
    post: str | None = None
    useful: bool = False
    gave_rows: bool = False
    size: int = 0
    """The records or cards on the page, once it is read."""
    listing: int = 0
    """Their hash."""
    score: float = 1.0
    rivals: list[Option] = field(default_factory=list)
    memory: list[str] = field(default_factory=list)

    @cached_property
    def key(self) -> str:
        return url_key(self.url) + (f" {self.post}" if self.post is not None else "")

    def lead(
        self, url: str, kind: VisitKind, reason: str, prior: float, route: str = ""
    ) -> "Visit":
        depth = self.depth + (kind != "page")
        return Visit(url, self.start, kind, reason, prior, route, self, depth, self.narrow)

    def lineage(self) -> Iterator["Visit"]:
        visit: Visit | None = self
        while visit is not None:
            yield visit
            visit = visit.parent


@dataclass(eq=False)
class ParsedPage:
    visit: Visit
    capture: Capture
    document: Document
    card_kinds: set[CardKind] = field(default_factory=set)
    """Shared by the pages of a site."""

    @property
    def url(self) -> str:
        return self.capture.url

    @property
    def site(self) -> str:
        return site_of(self.visit.start)

    @cached_property
    def anchors(self) -> list[Anchor]:
        return find_anchors(self.document)

    @cached_property
    def cards(self) -> Cards:
        visit, cards = self.visit, find_cards(self.document, self.anchors, self.card_kinds)
        asked, got = urlsplit(visit.url), urlsplit(self.url)
        # A search with one hit may redirect to the record's own page.
        answers = visit.kind == "form" and asked.path.rstrip("/") == got.path.rstrip("/")
        if answers and not (cards.dominant or cards.familiar):
            hit = lone_hit(self.document, self.anchors, visit.post or asked.query)
            if hit and hit.urls.isdisjoint(cards.urls):
                return Cards(cards.urls | hit.urls, cards.texts | hit.texts, familiar=True)
        return cards

    @cached_property
    def sketch(self) -> str:
        return template_sketch(self.document)

    def describe(self) -> str:
        return f'"{self.document.title[:80]}", {plural(len(self.document.texts), "text")}'


@dataclass(eq=False)
class Reading:
    """What one extraction of a page gave, with the rules and options that it had."""

    page: ParsedPage
    mode: Mode
    rules: list[Rule]
    options: Options
    extraction: Extraction

    @property
    def records(self) -> list[Record]:
        return self.extraction.records

    def teach_nothing(self) -> None:
        """Keep this page from adding to the site's rules, or counting for or against them."""
        found = self.extraction
        found.learned, found.relearned, found.outcomes = [], [], {}
