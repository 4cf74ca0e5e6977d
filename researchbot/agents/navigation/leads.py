"""A visit as the navigator keeps it: with the way that led to it, and what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

from researchbot.agents.pages import Visit, VisitKind

_TOLD = [each.name for each in fields(Visit)]


@dataclass(eq=False)
class Lead(Visit):
    prior: float = 1.0
    """The score that its looks alone give it."""
    parent: "Lead | None" = None
    depth: int = 0
    item: bool = False
    """A list or a search offers it as one of its entries."""
    useful: bool = False
    gave_rows: bool = False
    size: int = 0
    """The records or cards on the page, once it is read."""
    listing: int = 0
    """Their hash."""

    @classmethod
    def of(cls, visit: Visit, parent: "Lead | None" = None) -> Self:
        return cls(**_told(visit), prior=visit.score, parent=parent, item=visit.kind == "result")

    def visit(self) -> Visit:
        """Return what the other roles are told of it."""
        return Visit(**_told(self))

    def lead(self, url: str, kind: VisitKind, reason: str, prior: float, route: str = "") -> "Lead":
        further = kind == "page"
        return Lead(
            url,
            self.start,
            kind,
            reason,
            score=prior,
            route=route,
            narrow=self.narrow,
            found_on=self.url,
            after_rows=self.gave_rows,
            first_page=(self.first_page or self.key) if further else "",
            prior=prior,
            parent=self,
            depth=self.depth + (not further),
        )

    def lineage(self) -> Iterator["Lead"]:
        lead: Lead | None = self
        while lead is not None:
            yield lead
            lead = lead.parent


def _told(visit: Visit) -> dict[str, Any]:
    return {name: getattr(visit, name) for name in _TOLD}
