"""CSV, with whichever separator the file has."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from researchbot.reading.documents.served import Served
from researchbot.reading.documents.sheets.workbook import (
    MAX_CELLS,
    TooManyCellsError,
    WorkbookWriter,
    Worksheet,
)
from researchbot.reading.documents.text import read_text
from researchbot.reading.page import Page

_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r"sep=([^\r\n\"])\r?\n")
"""Excel's way of naming the separator."""


def read_csv(served: Served) -> Page:
    """Read a table. A file that is too large for one, or that is no CSV, is read as text."""
    text = served.text.replace("\0", "")
    try:
        declared = _DECLARED.match(text)
        separator = declared[1] if declared else max(_SEPARATORS, key=lambda one: _fit(text, one))
        if not 0 < text.count(separator) < MAX_CELLS:
            return read_text(served)
        writer, sheet = WorkbookWriter(served, "csv"), Worksheet("")
        for number, row in enumerate(
            _rows(text[declared.end() if declared else 0 :], separator), 1
        ):
            for column, value in enumerate(row, 1):
                writer.put(sheet, number, column, value)
        return writer.write([sheet])
    except (csv.Error, TooManyCellsError):
        return read_text(served)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _fit(text: str, separator: str) -> int:
    """Count the first rows that a separator cuts into the same number of cells."""
    widths = Counter(len(row) for row in islice(_rows(text[:65_536], separator), 50))
    return max((count for width, count in widths.items() if width > 1), default=0)
