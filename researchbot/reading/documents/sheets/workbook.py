"""A sheet's cells, written as the tables that they form and the titles and notes around those."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from researchbot.reading.documents.served import Served
from researchbot.reading.documents.writer import (
    NOTHING,
    DocumentWriter,
    NumberedRow,
    Wording,
    wording,
)
from researchbot.reading.page import Kind, Page, UnreadableError

MAX_CELLS = 1_000_000
"""Filled cells in a workbook. Its tables may have three times as many, with the empty ones."""

MAX_PREAMBLE = 10

Merge = tuple[int, int, int, int]
"""The first column and row, and the last. All count from 1."""

_NUMERIC = re.compile(r"\W{0,3}\d")


class TooManyCellsError(UnreadableError):
    def __init__(self, message: str = f"the workbook has over {MAX_CELLS:,} cells") -> None:
        super().__init__(message)


@dataclass
class Worksheet:
    name: str
    rows: dict[int, dict[int, Wording]] = field(default_factory=dict)
    """The filled cells, by row and column in rising order."""
    merges: list[Merge] = field(default_factory=list)


class WorkbookWriter:
    def __init__(self, served: Served, kind: Kind) -> None:
        self._writer = DocumentWriter(served, kind)
        self._name = served.name
        self._filled = self._positions = 0

    def put(self, sheet: Worksheet, row: int, column: int, text: str, link: str = "") -> None:
        cell = wording(text, link and self._writer.target(link))
        if cell.text:
            sheet.rows.setdefault(row, {})[column] = cell
            self._filled += 1
            if self._filled > MAX_CELLS:
                raise TooManyCellsError

    def write(self, sheets: Iterable[Worksheet]) -> Page:
        for sheet in sheets:
            if sheet.rows:
                self._writer.heading(2, wording(sheet.name))
                self._sheet(sheet)
        page = self._writer.finish()
        page.title = self._name
        return page

    def _sheet(self, sheet: Worksheet) -> None:
        groups = list(_groups(sheet.rows))
        filled = {number: dict(row) for number, row in sheet.rows.items()} if sheet.merges else {}
        self._spread(sheet, filled)
        for numbers in groups:
            if len(numbers) == 1 and len(row := sheet.rows[numbers[0]]) == 1:
                [(column, cell)] = row.items()
                self._writer.lone_cell(cell, sheet.name, numbers[0], column_letters(column))
            else:
                self._table(sheet, numbers, filled or sheet.rows)

    def _spread(self, sheet: Worksheet, rows: dict[int, dict[int, Wording]]) -> None:
        """Repeat a merged cell at each of its positions that a table will show."""
        last_row = max(sheet.rows)
        last_column = max(max(row) for row in sheet.rows.values())
        for left, top, right, bottom in sheet.merges:
            if cell := sheet.rows.get(top, {}).get(left):
                across = range(left, min(right, last_column) + 1)
                down = range(top, min(bottom, last_row) + 1)
                self._count(len(across) * len(down))
                for number in filter(rows.__contains__, down):
                    rows[number].update(dict.fromkeys(across, cell))

    def _table(
        self, sheet: Worksheet, numbers: list[int], cells: dict[int, dict[int, Wording]]
    ) -> None:
        columns = sorted({column for number in numbers for column in sheet.rows[number]})
        self._count(len(columns) * len(numbers))
        head, *rows = (
            NumberedRow(number, [cells[number].get(column, NOTHING) for column in columns])
            for number in numbers
        )
        names = [
            column_letters(column) if not cell.text or head.cells.count(cell) > 1 else cell.text
            for column, cell in zip(columns, head.cells, strict=True)
        ]
        self._writer.table(head, rows, names, sheet.name)

    def _count(self, positions: int) -> None:
        self._positions += positions
        if self._positions > 3 * MAX_CELLS:
            raise TooManyCellsError


def _groups(rows: dict[int, dict[int, Wording]]) -> Iterator[list[int]]:
    """Yield the row numbers of each table, and of each lone cell outside the tables."""
    if all(len(row) == 1 for row in rows.values()) and len({min(r) for r in rows.values()}) == 1:
        yield list(rows)
        return
    table: list[int] = []
    lone: list[int] = []
    for number, row in rows.items():
        follows = bool(table) and table[-1] == number - 1
        is_young = len(table) < MAX_PREAMBLE
        if follows and not (is_young and _ends_preamble(row, [rows[one] for one in table])):
            table.append(number)
        elif len(row) == 1:
            lone.append(number)
        elif table and not follows and not _is_header(row, rows[table[0]], rows[table[-1]]):
            table += [*lone, number]
            lone = []
        else:
            yield from filter(None, [table, *([one] for one in lone)])
            table, lone = [number], []
    yield from filter(None, [table, *([one] for one in lone)])


def _ends_preamble(row: dict[int, Wording], above: list[dict[int, Wording]]) -> bool:
    """An export may start with pairs such as "Printed", "1 May" right above its real header."""
    are_pairs = len(row) > 2 and all(max(one) <= min(row) + 1 for one in above)
    return are_pairs and not any(_NUMERIC.match(cell.text) for cell in row.values())


def _is_header(row: dict[int, Wording], head: dict[int, Wording], last: dict[int, Wording]) -> bool:
    """After an empty row a table goes on, unless the next row has other columns or no figures."""
    known = head.keys() | last.keys()
    if row == head or not row.keys() <= known:
        return True
    has_figures = (any(_NUMERIC.match(cell.text) for cell in one.values()) for one in (last, row))
    return tuple(has_figures) == (True, False)


def column_letters(column: int) -> str:
    letters = ""
    while column:
        column, rest = divmod(column - 1, 26)
        letters = chr(ord("A") + rest) + letters
    return letters
