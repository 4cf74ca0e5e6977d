"""Columns from the headings that stand above rows: a day, a category, a letter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from researchbot.extraction.dates import date_span
from researchbot.extraction.dom.document import HEADINGS, Document, joined
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.lists.cuts import cut_up
from researchbot.extraction.lists.lines import trimmed
from researchbot.extraction.lists.model import Cell, Column, ListRow
from researchbot.extraction.lists.places import BOLD, block_of, is_inside, shown_texts
from researchbot.extraction.traits import CHROME, traits

LOOK_BACK = 40
"""How many texts before a row may hold its headings."""
MAX_HEADING_CHARS = 150
DATED = "heading with a date"
_HEADING_NAMES = frozenset({"header", "heading", "title", "head", "group", "category"})


@dataclass
class _Heading:
    sort: str
    cell: Cell
    row: int
    """The first row below it."""
    end: int
    """Where the element ends that holds both it and that row."""


def section_columns(document: Document, rows: Sequence[ListRow]) -> list[Column]:
    """A column for each sort of heading, outermost first."""
    found: list[_Heading] = []
    reached = 0
    for number, row in enumerate(rows):
        if row.start > reached:
            found += _headings(document, max(reached, row.start - LOOK_BACK), row, number)
        reached = max(reached, row.end)
    between = {heading.sort for heading in found if heading.row}
    above = [heading for heading in found if not heading.row]
    # What comes between rows but not before the first may belong to the row above it.
    sorts = between & ({heading.sort for heading in above} | HEADINGS | {"row"})
    sorts |= {heading.sort for heading in above if heading.sort == DATED or heading is above[-1]}
    found = [heading for heading in found if heading.sort in sorts]
    order = list(dict.fromkeys(heading.sort for heading in found))[:6]
    return [_column(sort, found, rows) for sort in order]


def _headings(document: Document, start: int, row: ListRow, number: int) -> Iterator[_Heading]:
    texts = shown_texts(document, start, row.start, row.roots[0])
    lines = [list(line) for _, line in groupby(texts, key=lambda text: text.line)]
    for at, line in enumerate(lines):
        text, first = trimmed(joined(line)), line[0].parent
        block = block_of(first, None)
        if not text or len(text) > MAX_HEADING_CHARS or _is_among_cells(block, row):
            continue
        if traits(first) & CHROME & ~traits(row.roots[0]) or first.tag == "option":
            continue
        sort = _sort(block, all(is_inside(each.parent, BOLD) for each in line), row)
        if date_span(text) and (sort or len(lines) - at <= 2 or len(text) < 40):
            sort = DATED
        if sort:
            box = next(e for e in block.lineage() if e.end >= row.end or e.parent is None)
            yield _Heading(sort, Cell(text, block, line), number, _scope(box).end)


def _scope(box: Element) -> Element:
    """Old pages open and close <font> anywhere, so it bounds nothing."""
    box = block_of(box, None)
    return box.parent if box.tag in ("tbody", "thead") and box.parent else box


def _is_among_cells(block: Element, row: ListRow) -> bool:
    """Whether it is one of several short cells side by side, as a column's heading is."""
    cell = next((e for e in islice(block.lineage(), 3) if e.tag in ("td", "th")), None)
    if (
        cell is None
        or cell.parent is None
        or cell.end - cell.start > 4
        or cell.parent.end > row.start
    ):
        return False
    return cell.parent.end - cell.parent.start > cell.end - cell.start


def _sort(block: Element, is_bold: bool, row: ListRow) -> str:
    """What headings of one rank have in common, or nothing if the line is no heading."""
    near = list(islice(block.lineage(), 3))
    if heading := next((e for e in near if e.tag in HEADINGS or e.tag == "caption"), None):
        return heading.tag
    if row.roots[0].tag in ("td", "th") and any(e.tag == "tr" for e in near):
        return "row"
    if is_bold or block.tag == "button":
        return "bold"
    return "title" if not _HEADING_NAMES.isdisjoint(block.names) else ""


def _column(sort: str, headings: list[_Heading], rows: Sequence[ListRow]) -> Column:
    changes: dict[int, _Heading | None] = {}
    for heading in headings:
        if heading.sort == sort:
            changes[heading.row] = heading
        elif {sort, heading.sort} <= HEADINGS and heading.sort < sort:
            changes[heading.row] = None
    cells: list[Cell | None] = []
    current = None
    for number, row in enumerate(rows):
        current = changes.get(number, current)
        cells.append(current.cell if current and row.start < current.end else None)
    column = Column(f"{sort} above", "section", cells)
    cut_up(column)
    return column
