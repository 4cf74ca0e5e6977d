"""Lists in tables. Tables that continue each other are one list."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from researchbot.extraction.dom.document import INLINE, Document
from researchbot.extraction.dom.nodes import Element, Text
from researchbot.extraction.lists.grids import Line, Sheet, headings_of, read_sheet
from researchbot.extraction.lists.lines import written
from researchbot.extraction.lists.model import Cell, Column, ListRow, PageList
from researchbot.extraction.lists.parts import divide
from researchbot.extraction.lists.places import (
    first_link,
    in_full,
    is_footnote_mark,
    leads_up,
    shown_texts,
)
from researchbot.extraction.lists.sections import section_columns
from researchbot.extraction.words import name_key

ROWS, COLUMNS = "table row", "table column"
MAX_TURNED_ROWS = 60
MAX_COMPARED = 30
"""With how many earlier lists a table's headings are compared, when none is the same."""


def table_listings(document: Document) -> Iterator[PageList]:
    sheets = [read_sheet(document, table) for table in document.select("table")]
    for group in _continuing(document, sheets):
        if any(sheet.lines for sheet in group):
            yield table_listing(document, group)
        if len(group) == 1:
            yield from _other_readings(document, group[0])


def _continuing(document: Document, sheets: list[Sheet]) -> list[list[Sheet]]:
    """Group tables by their headings. One without any may take those of the table before it."""
    groups: dict[object, list[Sheet]] = {}
    last_headed: dict[int, Sheet] = {}
    for sheet in sheets:
        width = len(sheet.headings)
        before = last_headed.get(width)
        if not any(sheet.headings) and before and _goes_on(before, sheet):
            sheet.headings = before.headings
        if any(sheet.headings):
            last_headed[width] = sheet
            key: object = _nearly(frozenset(map(name_key, filter(None, sheet.headings))), groups)
        elif _has_captions_down_the_side(document, sheet):
            # Each such table is one record, which is found as a card.
            key = sheet.table
        else:
            key = width, _way_to(sheet.table)
        groups.setdefault(key, []).append(sheet)
    return list(groups.values())


def _has_captions_down_the_side(document: Document, sheet: Sheet) -> bool:
    firsts = [line[0] for line in sheet.lines[:20] if line[0]]
    is_caption = (cell.tag == "th" or document.text_of(cell).endswith(":") for cell in firsts)
    return len(sheet.headings) == 2 and all(is_caption)


def _way_to(table: Element) -> tuple[str, ...]:
    return tuple(each.tag for each in table.lineage() if each.tag not in INLINE)


def _goes_on(before: Sheet, sheet: Sheet) -> bool:
    """Whether a table is the body below a fixed header, or the next stretch of a long table."""
    gap = sheet.table.start - before.table.end
    if not before.lines:
        return 0 <= gap <= 1
    is_alike = sheet.table.get("class") == before.table.get("class")
    is_near = 0 <= gap <= 6 and len(sheet.headings) > 2
    return is_alike and is_near and _way_to(sheet.table) == _way_to(before.table)


def _nearly(names: frozenset[str], groups: dict[object, list[Sheet]]) -> object:
    """The key of the group with these headings, give or take one in four."""
    if names not in groups:
        for key in islice(reversed(groups), MAX_COMPARED):
            if isinstance(key, frozenset) and 4 * len(names & key) >= 3 * len(names | key):
                return key
    return names


def _other_readings(document: Document, sheet: Sheet) -> Iterator[PageList]:
    """With a first row of plain words as its headings, and with its records in columns."""
    readings = []
    if not any(sheet.headings) and len(sheet.lines) > 1:
        readings.append((ROWS, sheet.lines))
    lines = sheet.grid
    if 1 < len(lines) <= MAX_TURNED_ROWS:
        readings.append((COLUMNS, [list(column) for column in zip(*lines, strict=False)]))
    for name, (first, *rest) in readings:
        if rest:
            turned = Sheet(sheet.table, headings_of(document, [first]), rest)
            yield replace(table_listing(document, [turned]), name=name, needs_names=True)


def table_listing(document: Document, sheets: list[Sheet]) -> PageList:
    keys: dict[str, str] = {}
    records: list[dict[str, Element | None]] = []
    for sheet in sheets:
        own = _keys(sheet.headings)
        keys |= {k: h for k, h in zip(own, sheet.headings, strict=True) if k not in keys}
        records += [dict(zip(own, _once(line, sheet), strict=False)) for line in sheet.lines]
    records = [record for record in records if any(record.values())]
    rows = [_row(record) for record in records]
    if len(rows) > 1 and leads_up(document, first_link(e for r in rows[0].roots for e in r.walk())):
        del rows[0], records[0]

    def cut(numbers: Sequence[int]) -> list[Column]:
        columns = []
        for key, heading in keys.items():
            cells = [_cell(document, records[at].get(key), heading) for at in numbers]
            columns.append(divide(Column(key, "cell", cells, heading)))
        return columns

    return PageList(
        ROWS,
        "table",
        rows,
        cut,
        headings=list(filter(None, keys.values())),
        left_out=sum(sheet.hidden for sheet in sheets),
        sections=lambda: section_columns(document, rows),
    )


def _keys(headings: list[str]) -> list[str]:
    met: Counter[str] = Counter()
    keys = []
    for number, heading in enumerate(headings, 1):
        met[heading] += 1
        suffix = f" #{met[heading]}" if met[heading] > 1 else ""
        keys.append(heading + suffix if heading else str(number))
    return keys


def _once(line: Line, sheet: Sheet) -> Line:
    """A merged cell is the value of every heading over it, but not twice of the same one."""
    headings = sheet.headings
    return [
        None if at and cell is line[at - 1] and headings[at] == headings[at - 1] else cell
        for at, cell in enumerate(line[: len(headings)])
    ]


def _row(record: dict[str, Element | None]) -> ListRow:
    cells = [cell for cell in dict.fromkeys(record.values()) if cell]
    return ListRow(cells, min(cell.start for cell in cells), max(cell.end for cell in cells))


def _cell(document: Document, element: Element | None, heading: str) -> Cell | None:
    if element is None:
        return None
    texts = document.texts[element.start : element.end]
    if len(texts) > 1 or (texts and element.children[1:]):
        texts = shown_texts(document, element.start, element.end, element)
        texts = [text for text in texts if not _points_to_a_note(text)] or texts
    # For narrow screens, some tables put the heading into every cell.
    if len(texts) > 1 and heading and texts[0].text.rstrip(":") == heading:
        del texts[0]
    text = texts[0].text if len(texts) == 1 else written(texts) or _stand_in(document, element)
    if text.endswith("..>"):
        text = in_full(text, first_link(element.walk()))
    return Cell(text, element, texts) if text else None


def _points_to_a_note(text: Text) -> bool:
    """Such a mark is no part of the value, and is renumbered when a note is added above it."""
    return is_footnote_mark(text.parent) and not first_link(islice(text.parent.lineage(), 2))


def _stand_in(document: Document, cell: Element) -> str:
    """What a cell without text shows: a link's address, what a picture says, or a typed value."""
    inside = list(islice(cell.walk(), 30))
    said = [e.get("alt").strip() for e in inside if e.tag == "img" and e.get("alt").strip()]
    address = document.absolute(link) if (link := first_link(inside)) else None
    # A flag that links to its country says more than the link, and an icon for a file less.
    if address and (not said or _is_file(address)):
        return address
    said += [e.get("value") for e in inside if e.tag == "input" and e.get("type") in _TYPED]
    said += [e.get("aria-label") or e.get("title") for e in inside[1:] if e.tag != "input"]
    if icon := cell.node.css_first("svg"):
        said += [icon.attributes.get("aria-label") or icon.text(strip=True)]
    return next(filter(None, said), "") or document.text_of(cell)


_TYPED = ("", "text", "number", "date")


def _is_file(address: str) -> bool:
    ending = address.partition("?")[0].rpartition("/")[2].rpartition(".")[2].lower()
    return ending in ("pdf", "doc", "docx", "xls", "xlsx", "csv", "zip", "mp3")
