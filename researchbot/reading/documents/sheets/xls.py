"""XLS, Excel's format before 2007, by xlrd."""

from io import StringIO
from typing import Any

import xlrd

from researchbot.reading.documents.office.package import faults_as_damage, read_locked
from researchbot.reading.documents.served import Served
from researchbot.reading.documents.sheets.number_formats import shown
from researchbot.reading.documents.sheets.workbook import WorkbookWriter, Worksheet
from researchbot.reading.page import Page


def read_xls(served: Served) -> Page:
    with faults_as_damage("xls"):
        try:
            book = xlrd.open_workbook(
                file_contents=served.body,
                formatting_info=True,
                ragged_rows=True,
                logfile=StringIO(),
            )
        except xlrd.XLRDError as error:
            if "encrypted" not in str(error):
                raise
            return read_locked(served, "xls")
        writer = WorkbookWriter(served, "xls")
        return writer.write(_sheet(book, source, writer) for source in book.sheets())


def _sheet(book: Any, source: Any, writer: WorkbookWriter) -> Worksheet:
    sheet = Worksheet(source.name)
    sheet.merges = [(left + 1, top + 1, end, last) for top, last, left, end in source.merged_cells]
    for row, cells in enumerate(source.get_rows()):
        for column, cell in enumerate(cells):
            link = source.hyperlink_map.get((row, column))
            address = link.url_or_path if link and link.type == "url" else ""
            writer.put(sheet, row + 1, column + 1, _text(book, cell), address)
    return sheet


def _text(book: Any, cell: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_900_000:
        moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
        return shown(moment.time() if cell.value < 1 else moment, None)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return shown(bool(cell.value), None)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    return shown(cell.value, number_format and number_format.format_str)
