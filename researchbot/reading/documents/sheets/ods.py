"""ODS. Each cell carries its text as it was shown."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

from researchbot.reading.documents.office.odf import attributes, body_of, name_of
from researchbot.reading.documents.office.package import OfficePackage, read_package
from researchbot.reading.documents.served import Served
from researchbot.reading.documents.sheets.workbook import (
    MAX_CELLS,
    TooManyCellsError,
    WorkbookWriter,
    Worksheet,
)
from researchbot.reading.page import Page


def read_ods(served: Served) -> Page:
    def read(package: OfficePackage) -> Page:
        writer = WorkbookWriter(served, "ods")
        tables = body_of(package.xml("content.xml")).iterfind("*/{*}table")
        return writer.write(_sheet(table, writer) for table in tables)

    return read_package(served, "ods", read)


def _sheet(table: Element, writer: WorkbookWriter) -> Worksheet:
    sheet, top = Worksheet(attributes(table).get("name", "")), 1
    for row in table.iter("{*}table-row"):
        rows = range(top, top + int(attributes(row).get("number-rows-repeated", 1)))
        cells = list(_cells(row, top, sheet))
        # Empty rows and cells are repeated to the sheet's end, a million rows on.
        if len(rows) * sum(len(columns) for columns, _, _ in cells) > MAX_CELLS:
            raise TooManyCellsError
        for number in rows if cells else ():
            for columns, text, link in cells:
                for column in columns:
                    writer.put(sheet, number, column, text, link)
        top = rows.stop
    return sheet


def _cells(row: Element, top: int, sheet: Worksheet) -> Iterator[tuple[range, str, str]]:
    left = 1
    for cell in row:
        told = attributes(cell)
        columns = range(left, left + int(told.get("number-columns-repeated", 1)))
        text = " ".join("".join(_text(one)) for one in cell.iterchildren("{*}p"))
        text = text.strip() or told.get("value") or told.get("date-value") or ""
        if text.strip() and columns and name_of(cell) == "table-cell":
            across, down = (
                int(told.get(f"number-{way}-spanned", 1)) for way in ("columns", "rows")
            )
            if across * down > 1:
                sheet.merges.append((left, top, left + across - 1, top + down - 1))
            link = cell.find("{*}p//{*}a")
            yield columns, text, "" if link is None else attributes(link).get("href", "")
        left = columns.stop


def _text(node: Element) -> Iterator[str]:
    yield " " if name_of(node) in ("s", "tab", "line-break") else node.text or ""
    for child in node:
        yield from _text(child)
        yield child.tail or ""
