"""An example row names columns. The list itself is found as it is without one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from researchbot.extraction.dom.document import Document, collector_paused
from researchbot.extraction.lists.choosing import listings_of
from researchbot.extraction.lists.meaning import Pairings
from researchbot.extraction.lists.model import Cell, Column, PageList
from researchbot.extraction.lists.remembered import cut_column, locator_of
from researchbot.extraction.lists.typed import read_cell, shows_no_price_to_pay
from researchbot.extraction.lists.weights import weighed
from researchbot.extraction.lists.wishes import Wish
from researchbot.extraction.models import Locator, Origin, Rule
from researchbot.extraction.values import read_value, value_key
from researchbot.extraction.words import name_key

MAX_TRIED = 12
MAX_AFFIX_CHARS = 60
PRIOR = 0.96


@dataclass
class _Find:
    """A column that has an example's value in one row."""

    column: Column
    prefix: str = ""
    suffix: str = ""

    @property
    def is_whole(self) -> bool:
        return not (self.prefix or self.suffix)


Finds = dict[Wish, list[_Find]]


@collector_paused()
def rules_from_example(
    document: Document,
    values: Mapping[str, str],
    wishes: Sequence[Wish],
    origin: Origin,
    rows: str | None = None,
) -> list[Rule]:
    """A rule for each value that stands in the row which has most of them."""
    wanted = {wish: values[wish.spec.name] for wish in wishes if wish.spec.name in values}
    best: tuple[float, PageList, Finds] | None = None
    for odds, listing in _holding(document, wanted, rows):
        finds = _best_row(document, listing, wanted)
        merit = odds + sum(12 if any(f.is_whole for f in own) else 9 for own in finds.values())
        if finds and (best is None or merit > best[0]):
            best = merit, listing, finds
        if best and best[0] >= odds + 12 * len(wanted):
            break
    if best is None:
        return []
    _, listing, finds = best
    pairings = Pairings(document, listing)
    rules = []
    for wish, own in finds.items():
        find = max(own, key=lambda each: _merit(document, pairings, wish, each))
        locator = locator_of(listing, find.column, find.prefix, find.suffix)
        if wish.sort == "price" and shows_no_price_to_pay(document, find.column):
            locator = locator.model_copy(update={"sidelined": True})
        seen = {document.url: wanted[wish]}
        as_text = wish.target.type != wish.spec.value_type
        rule = Rule(field=wish.spec.name, locator=locator, origin=origin, prior=PRIOR, seen=seen)
        rules.append(rule.model_copy(update={"as_text": as_text}))
    return rules


def _holding(
    document: Document, wanted: dict[Wish, str], rows: str | None
) -> list[tuple[float, PageList]]:
    """The lists worth a closer look: those whose text has one of the values, then the best."""
    keys = [key for value in wanted.values() if len(key := name_key(value)) > 2]
    places = [t.index for t in document.texts if any(key in name_key(t.text) for key in keys)][:50]

    def holds(listing: PageList) -> bool:
        return any(row.start <= at < row.end for row in listing.rows for at in places)

    ranked = listings_of(document, rows, with_lone=True)
    kept = [pair for rank, pair in enumerate(ranked) if rank < 4 or holds(pair[1])]
    return [*kept[:MAX_TRIED], *(pair for pair in ranked if not pair[1].rows[0].roots)]


def _best_row(document: Document, listing: PageList, wanted: dict[Wish, str]) -> Finds:
    by_row: dict[int, Finds] = {}
    # Texts are quick to compare, and leave few rows in which to read dates and amounts.
    for wish in sorted(wanted, key=lambda wish: wish.target.type != "text"):
        test = _Test(document, wish, wanted[wish])
        is_narrowed = by_row and wish.target.type != "text"
        for number in list(by_row) if is_narrowed else range(len(listing.rows)):
            cells = ((column, column.cells[number]) for column in listing.columns)
            if finds := [find for col, cell in cells if cell and (find := test.find(col, cell))]:
                by_row.setdefault(number, {})[wish] = finds

    def merit(number: int) -> tuple[int, int]:
        return sum(3 + any(f.is_whole for f in own) for own in by_row[number].values()), -number

    return by_row[max(by_row, key=merit)] if by_row else {}


class _Test:
    """Tells whether a cell gives an example's value."""

    def __init__(self, document: Document, wish: Wish, value: str) -> None:
        self._document, self._target = document, wish.target
        self._written = value = " ".join(value.split())
        typed = read_value(value, wish.target.type, document, machine=True)
        self._key = value_key(typed.text if typed else value, wish.target.type)
        self._inside = re.compile(rf"(?<!\w){re.escape(value)}(?!\w|[.,]\d)", re.IGNORECASE)
        self._opening = name_key(value)[:12]

    def find(self, column: Column, cell: Cell) -> _Find | None:
        if self._gives(column, cell):
            return _Find(column)
        match = self._inside.search(cell.text) if column.level != "attribute" else None
        if match is None:
            return None
        prefix, suffix = cell.text[: match.start()], cell.text[match.end() :]
        return _Find(column, prefix[-MAX_AFFIX_CHARS:], suffix[:MAX_AFFIX_CHARS])

    def _gives(self, column: Column, cell: Cell) -> bool:
        type_ = self._target.type
        # The start of the value is in any text that gives it, even one that is cut short.
        if type_ == "text" and self._opening not in name_key(cell.text[:200]):
            return False
        value = read_cell(self._document, column, cell, self._target)
        texts = [value.text, *([cell.text] if type_ == "text" else [])] if value else []
        return any(value_key(text, type_) == self._key for text in texts)


def _merit(document: Document, pairings: Pairings, wish: Wish, find: _Find) -> float:
    """Of columns that agree in the example's row, the one most likely meant in the others."""
    column = find.column
    if not find.is_whole:
        cut = cut_column(column, Locator(kind="column", prefix=find.prefix, suffix=find.suffix))
        return (cut.fill if cut else 0) * 8 - 20 - len(find.prefix + find.suffix) / 20
    features = pairings.of(wish, column)
    odds = weighed("column", features) if features else -5.0
    read = fmean(read_cell(document, column, cell, wish.target) is not None for cell in column.few)
    depth = sum(1 for _ in column.lineage())
    return 8 * column.fill * read + 0.3 * (odds - depth) - 3 * (column.level == "attribute")
