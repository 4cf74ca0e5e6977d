"""XLSX, by openpyxl."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.cell import range_boundaries

from researchbot.reading.documents.office.package import OfficePackage, read_package
from researchbot.reading.documents.served import Served
from researchbot.reading.documents.sheets.number_formats import shown
from researchbot.reading.documents.sheets.workbook import (
    MAX_CELLS,
    TooManyCellsError,
    WorkbookWriter,
    Worksheet,
)
from researchbot.reading.page import Page

# Only openpyxl's streaming mode is bounded in memory, and that passes over merges and links.
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_LINK = re.compile(rb"<(?:\w+:)?hyperlink ([^<>]*)>")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>|</c>)")


def read_xlsx(served: Served) -> Page:
    def read(package: OfficePackage) -> Page:
        writer = WorkbookWriter(served, "xlsx")
        return writer.write(_sheets(served.body, package, writer))

    return read_package(served, "xlsx", read)


def _sheets(body: bytes, package: OfficePackage, writer: WorkbookWriter) -> Iterator[Worksheet]:
    parts = _sheet_parts(package)
    if sum(package.read(part).count(b"</c>") for part in parts.values()) > MAX_CELLS:
        raise TooManyCellsError
    results, formulas = _open(body, data_only=True), None
    for source in results.worksheets:
        sheet, part = Worksheet(source.title), parts[source.title]
        xml = package.read(part)
        links, texts = _links(xml, package.targets(part)), {}
        if _NO_RESULT.search(xml):  # Written by a program that doesn't calculate.
            formulas = formulas or _open(body, data_only=False)
            texts = {at: text for at, text in _cells(formulas[source.title]) if text[:1] == "="}
        cells = texts | dict(_cells(source))
        for at in sorted(cells):
            writer.put(sheet, *at, cells[at], links.get(at, ""))
        sheet.merges = [range_boundaries(found.decode()) for found in _MERGE.findall(xml)]
        yield sheet


def _open(body: bytes, *, data_only: bool) -> Any:
    return load_workbook(BytesIO(body), read_only=True, data_only=data_only, keep_links=False)


def _cells(source: Any) -> Iterator[tuple[tuple[int, int], str]]:
    source.reset_dimensions()  # The size that a sheet declares is often wrong.
    for row in source.iter_rows():
        for cell in row:
            if cell.value is not None:
                value = getattr(cell.value, "text", cell.value)  # An array formula has one.
                yield (cell.row, cell.column), shown(value, cell.number_format)


def _sheet_parts(package: OfficePackage) -> dict[str, str]:
    targets = package.targets("xl/workbook.xml")
    return {
        sheet.get("name"): targets.get(value, "")
        for sheet in package.xml("xl/workbook.xml").iter("{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _links(xml: bytes, targets: dict[str, str]) -> dict[tuple[int, int], str]:
    links = {}
    for found in _LINK.findall(xml):
        told = dict(_ATTRIBUTE.findall(found.decode()))
        column, row, _, _ = range_boundaries(told["ref"])
        links[row, column] = targets.get(told.get("id", ""), "")
    return links
