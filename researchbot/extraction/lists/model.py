"""A list as it is found on a page: rows, and columns that may have columns inside them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Literal, TypeVar

from researchbot.extraction.dom.nodes import Element, Text
from researchbot.extraction.lists.kinds import Profile, profile_of
from researchbot.extraction.models import Method

PROFILED = 60
"""How many of a column's cells speak for all of it."""

T = TypeVar("T")
Level = Literal["row", "cell", "line", "piece", "cut", "attribute", "section"]
"""What a column's cells are: whole cards, a table's cells, lines in those, elements in a line,
stretches of a text, values of an attribute, or headings above the rows."""


def sample(items: Sequence[T], size: int) -> list[T]:
    """The same few items every time. A fixed stride could fall in step with the page's pattern."""
    if len(items) <= size:
        return list(items)
    return [items[at] for at in sorted(Random(0).sample(range(len(items)), size))]


@dataclass(slots=True)
class ListRow:
    """One record's elements, and the document's texts from `start` up to `end`."""

    roots: list[Element]
    start: int
    end: int


@dataclass(slots=True)
class Cell:
    """What one row has in one column. `element` holds all of `texts`."""

    text: str
    element: Element | None = None
    texts: Sequence[Text] = ()
    link: str = ""
    """The address, where there is no element to take it from."""


@dataclass(eq=False)
class Column:
    """A cell or None for each row. `key` names the column on every page that is built alike."""

    key: str
    level: Level
    cells: list[Cell | None]
    heading: str = ""
    parent: "Column | None" = None
    parts: "list[Column]" = field(default_factory=list)
    is_compound: bool = False
    """Most rows have the same parts, so these are things of their own, not stressed words."""

    @cached_property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def few(self) -> list[Cell]:
        return sample(self.filled, PROFILED)

    @property
    def fill(self) -> float:
        return len(self.filled) / len(self.cells)

    @cached_property
    def profile(self) -> Profile:
        return profile_of([cell.text for cell in self.few])

    @property
    def caption(self) -> str:
        """Its own heading, or that of the column which it is part of."""
        return next((column.heading for column in self.lineage() if column.heading), "")

    def lineage(self) -> Iterator["Column"]:
        column: Column | None = self
        while column is not None:
            yield column
            column = column.parent

    def walk(self) -> Iterator["Column"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def describe(self) -> str:
        return f'column "{self.heading}"' if self.heading else f"column {self.key}"


@dataclass(eq=False)
class PageList:
    """One way to cut a page into records. `name` is what rules remember of it."""

    name: str
    method: Method
    rows: list[ListRow]
    cut: Callable[[Sequence[int]], list[Column]]
    """Makes the columns of the rows with these numbers, so that a sample can be judged cheaply."""
    headings: Sequence[str] = ()
    left_out: int = 0
    """Elements among the rows that are hidden, or built too differently to be rows."""
    needs_names: bool = False
    """An unusual reading of a table, which only fields that match its headings can call for."""
    sections: Callable[[], list[Column]] = list

    @cached_property
    def top_columns(self) -> list[Column]:
        return [*self.sections(), *self.cut(range(len(self.rows)))]

    @cached_property
    def columns(self) -> list[Column]:
        """Every column and part, each with a key of its own. Only a headed one can be empty."""
        every = (each for column in self.top_columns for each in column.walk())
        found = [each for each in every if each.filled or (each.heading and each.level == "cell")]
        met: dict[str, int] = {}
        for column in found:
            met[column.key] = count = met.get(column.key, 0) + 1
            column.key += f" #{count}" if count > 1 else ""
        return found
