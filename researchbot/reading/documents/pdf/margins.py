"""Running heads and page numbers, which would else stand in the text on every page."""

import re
from collections import defaultdict

from researchbot.reading.documents.pdf.geometry import PdfWord, lines_of
from researchbot.reading.documents.pdf.sheet import PdfSheet

MARGIN = 0.12
"""The share of a page's height, at its top and at its bottom."""

_NUMBER = re.compile(r"\d{1,6}")


def drop_repeats(sheets: list[PdfSheet]) -> None:
    """Keep only the first of the outermost lines that differ in nothing but the page's number."""
    alike: dict[tuple[int, str], list[tuple[PdfSheet, list[PdfWord]]]] = defaultdict(list)
    for sheet in sheets:
        for line in _outermost(sheet):
            for form in _forms(" ".join(word.text for word in line), sheet.number):
                alike[round(line[0].y / 10), form].append((sheet, line))
    for found in alike.values():
        if len(found) >= max(2, 0.3 * len(sheets)):
            is_number = len(found[0][1]) == 1 and found[0][1][0].text.isdigit()
            for sheet, line in found if is_number else found[1:]:
                repeated = set(line)
                sheet.words = [word for word in sheet.words if word not in repeated]


def _outermost(sheet: PdfSheet) -> list[list[PdfWord]]:
    """The first and last line, if they lie in the margin and apart from the text."""
    top = lines_of(word for word in sheet.words if word.y < MARGIN * sheet.height)
    bottom = lines_of(word for word in sheet.words if word.y > (1 - MARGIN) * sheet.height)
    return [line for line in top[:1] + bottom[-1:] if _stands_apart(line, sheet)]


def _stands_apart(line: list[PdfWord], sheet: PdfSheet) -> bool:
    y, reach = line[0].y, 2 * line[0].height
    if any(ruling.start < y < ruling.end for ruling in sheet.upright):
        return False  # It is a row of a table.
    near = sum(y - reach < word.y < y + reach for word in sheet.words)
    return near == len(line) < len(sheet.words)


def _forms(text: str, page: int) -> list[str]:
    """The line as it is, and with each number in turn told by its distance from the page's."""
    numbers = list(_NUMBER.finditer(text))
    return [text] + [
        f"{text[: match.start()]}\0{int(match[0]) - page}{text[match.end() :]}"
        for match in numbers[:1] + numbers[1:][-2:]
        if abs(int(match[0]) - page) < 1000
    ]
