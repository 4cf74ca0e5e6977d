"""A PDF's paragraphs and tables as Markdown, under page markers."""

import re
from collections import Counter

from researchbot.reading.documents.pdf.geometry import (
    Cell,
    PdfTable,
    Phrase,
    is_bold,
    is_figure,
    lines_of,
)
from researchbot.reading.documents.pdf.layout import Part, lay_out
from researchbot.reading.documents.pdf.prose import Paragraph, pieces
from researchbot.reading.documents.pdf.sheet import PdfSheet
from researchbot.reading.documents.writer import DocumentWriter, NumberedRow, Wording, joined

HEADING_LEVELS = 4

_ORDINAL = re.compile(r"[0-9]{1,2}[.)]")


class PdfWriter:
    def __init__(self, writer: DocumentWriter, sheets: list[PdfSheet]) -> None:
        self._writer = writer
        self._pages = {sheet.number: lay_out(sheet) for sheet in sheets}
        self._scans = {sheet.number: sheet.scan for sheet in sheets}
        texts = [
            one for parts in self._pages.values() for one in parts if isinstance(one, Paragraph)
        ]
        usual = _usual_line([line for text in texts for line in text.lines])
        self._roles = {text: text.role(usual or text.lines[0]) for text in texts}
        headings = [text for text in texts if self._roles[text] == "heading"]
        on_top = [text for text in texts[:5] if text in headings[:1]]
        self._sizes = sorted({round(text.size) for text in headings}, reverse=True)
        self._title = next((one.lines[0].text for one in [*on_top, *texts]), "")
        self._head: list[Cell] = []
        self._rows_written = 0

    def write(self) -> str:
        """Write every page, and return the line that passes for the title."""
        last: Part | None = None
        for number, parts in self._pages.items():
            self._writer.comment(f"page {number}{'' if parts else ': no text'}")
            if scan := self._scans[number]:
                self._writer.unseen(f"scanned page, SHA-256 {scan[:16]}", "digest")
            # A running head, or the end of a cell, may stand over the rest of a table.
            opening = next((one for one in parts[:3] if isinstance(one, PdfTable)), None)
            for part in parts:
                if isinstance(part, Paragraph):
                    self._paragraph(part)
                else:
                    self._table(part, part is opening and _is_rest_of(last, part))
            # A page's number or a note may stand under the first part of a table.
            last = next((one for one in parts[:-3:-1] if isinstance(one, PdfTable)), None)
        return self._title

    def _paragraph(self, paragraph: Paragraph) -> None:
        role = self._roles[paragraph]
        words = pieces([line.words for line in paragraph.lines], mend=True)
        if role == "code":
            self._writer.code(paragraph.as_code())
        elif role == "item":
            self._writer.item(joined(words[1:]))
        elif role == "heading":
            level = min(self._sizes.index(round(paragraph.size)) + 1, HEADING_LEVELS)
            self._writer.heading(level, joined(words))
        elif len(words) > 1 and _ORDINAL.fullmatch(marker := words[0][0].strip()):
            self._writer.item(joined(words[1:]), marker)
        else:
            self._writer.paragraph(joined(words))

    def _table(self, table: PdfTable, goes_on: bool) -> None:
        """A table that goes on from the page before keeps that one's columns and row numbers."""
        rows = table.rows
        if goes_on and _texts(rows[0]) == _texts(self._head):
            self._writer.table(_row(0, rows[0]), self._numbered(rows[1:]), _texts(self._head))
        elif goes_on and _is_data(rows[0], self._head):
            self._writer.table(None, self._numbered(rows), _texts(self._head))
        else:
            self._head, self._rows_written = rows[0], 0
            head, *body = self._numbered(rows)
            self._writer.table(head, body, _texts(self._head))

    def _numbered(self, rows: list[list[Cell]]) -> list[NumberedRow]:
        first, self._rows_written = self._rows_written + 1, self._rows_written + len(rows)
        return [_row(number, row) for number, row in enumerate(rows, first)]


def _usual_line(lines: list[Phrase]) -> Phrase | None:
    """Return a line in the size and font that most of the text has."""
    amounts: Counter[tuple[int, str]] = Counter()
    samples = {}
    for line in lines:
        style = round(line.size), line.words[0].font
        amounts[style] += len(line.words)
        samples[style] = line
    return samples[amounts.most_common(1)[0][0]] if lines else None


def _is_rest_of(last: Part | None, table: PdfTable) -> bool:
    return isinstance(last, PdfTable) and len(last.rows[0]) == len(table.rows[0])


def _is_data(row: list[Cell], head: list[Cell]) -> bool:
    """Tell a row of values from the header of another table."""
    words, headings = ([word for cell in cells for word in cell] for cells in (row, head))
    if is_bold(headings):
        return not is_bold(words)
    return sum(map(is_figure, _texts(row))) > sum(map(is_figure, _texts(head)))


def _wording(cell: Cell) -> Wording:
    return joined(pieces(lines_of(cell) if len(cell) > 1 else [cell] if cell else [], mend=False))


def _row(number: int, cells: list[Cell]) -> NumberedRow:
    return NumberedRow(number, list(map(_wording, cells)))


def _texts(cells: list[Cell]) -> list[str]:
    return [_wording(cell).text for cell in cells]
