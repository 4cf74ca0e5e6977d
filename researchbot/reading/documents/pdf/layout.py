"""A page's words as tables and paragraphs, in reading order."""

from collections.abc import Iterator
from itertools import groupby

from researchbot.reading.documents.pdf.geometry import (
    Area,
    PdfTable,
    PdfWord,
    Phrase,
    Ruling,
    lines_of,
    phrase_of,
    phrases_of,
)
from researchbot.reading.documents.pdf.prose import Paragraph, paragraphs
from researchbot.reading.documents.pdf.reading_order import regions
from researchbot.reading.documents.pdf.ruled import ruled_tables
from researchbot.reading.documents.pdf.sheet import PdfSheet
from researchbot.reading.documents.pdf.unruled import tables_and_lines

GUTTER = 0.75
"""The narrowest space between two columns of prose, in text heights."""

Part = PdfTable | Paragraph


def lay_out(sheet: PdfSheet) -> list[Part]:
    tables, rest = ruled_tables(sheet.words + sheet.turned, sheet.level, sheet.upright)
    turned = set(sheet.turned)
    words = [word for word in rest if word not in turned]
    areas: list[Area] = [phrase for line in lines_of(words) for phrase in phrases_of(line, GUTTER)]
    parts: list[Part] = []
    for region in regions([*areas, *tables], sheet.level):
        found = _tables_and_lines(region, sheet.level)
        for is_text, group in groupby(found, lambda one: isinstance(one, Phrase)):
            run = list(group)
            if is_text:
                parts += paragraphs([line for line in run if isinstance(line, Phrase)])
            else:
                parts += [table for table in run if isinstance(table, PdfTable)]
    return parts + [Paragraph([phrase_of([word])]) for word in rest if word in turned]


def _tables_and_lines(region: list[Area], level: list[Ruling]) -> Iterator[PdfTable | Phrase]:
    words: list[PdfWord] = []
    for area in sorted(region, key=lambda area: area.top):
        if isinstance(area, Phrase):
            words += area.words
        elif isinstance(area, PdfTable):
            yield from tables_and_lines(lines_of(words), level)
            yield area
            words = []
    yield from tables_and_lines(lines_of(words), level)
