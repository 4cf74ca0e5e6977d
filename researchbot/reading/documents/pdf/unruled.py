"""Tables that only the spaces between their columns show."""

import re
from collections.abc import Iterator
from itertools import pairwise

from researchbot.reading.documents.pdf.aligning import table_rows
from researchbot.reading.documents.pdf.geometry import (
    Cell,
    PdfTable,
    PdfWord,
    Phrase,
    Ruling,
    bounds,
    is_figure,
    is_fixed_width,
    phrase_of,
    phrases_of,
)

CELL_GAP = 0.9
"""A line is taken for a row if it has a space of this many text heights."""
MAX_LOOSE_LINES = 4
"""The most lines with one cell, such as subheadings, that may stand between two rows."""
MAX_WRAPPED_LINES = 15
MAX_ROW_GAP = 2.5

MARKER = re.compile(r"[^\w\s]|o|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{1,4})[.)]|\[\w+\]")
"""What a list item or a numbered section starts with."""

Line = list[Phrase]


def tables_and_lines(
    lines: list[list[PdfWord]], level: list[Ruling]
) -> Iterator[PdfTable | Phrase]:
    """Yield, from the top down, the tables in a column and its other lines."""
    cut = [phrases_of(_without_leaders(line)) for line in lines]
    done = 0
    for first, last in _runs(cut):
        first, last = _widened(cut, first, last, done)
        rows = table_rows(cut[first : last + 1], level)
        if _is_table(rows):
            yield from map(phrase_of, lines[done:first])
            yield PdfTable(*bounds([one for line in cut[first : last + 1] for one in line]), rows)
            done = last + 1
    yield from map(phrase_of, lines[done:])


def _without_leaders(line: list[PdfWord]) -> list[PdfWord]:
    """Rows of dots only lead the eye to the next cell."""
    dots = [word for word in line if word.text[0] in ".…·_" and not word.text.strip(".…·_")]
    if not dots or sum(len(word.text) for word in dots) < 5:
        return line
    leaders = {word for word in dots if len(word.text) not in (2, 3)}
    return [word for word in line if word not in leaders] or line


def _is_row(line: Line) -> bool:
    if len(line) > 1 and len(line[0].words) == 1 and MARKER.fullmatch(line[0].text):
        line = line[1:]
    gaps = [(b.left - a.right) / b.size for a, b in pairwise(line)]
    return bool(gaps) and (max(gaps) > CELL_GAP or sum(is_figure(one.text) for one in line) > 1)


def _runs(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Yield the first and last index of each series of rows."""
    run: list[int] = []
    for index, line in enumerate(lines):
        is_row = _is_row(line) or bool(run and _lines_up(line, lines[run[-1]]))
        if run and _ends_run(lines, run, index, is_row):
            if len(run) > 1:
                yield run[0], run[-1]
            run = []
        if is_row:
            run.append(index)
    if len(run) > 1:
        yield run[0], run[-1]


def _lines_up(line: Line, row: Line) -> bool:
    """Full cells leave little space between them, but start where those above do."""
    return any(abs(one.left - above.left) < 1 for one in line[1:] for above in row[1:])


def _ends_run(lines: list[Line], run: list[int], index: int, is_row: bool) -> bool:
    line = lines[index]
    if _gap(lines[index - 1], line) > MAX_ROW_GAP:
        return True
    if is_row:
        return False
    is_wrapped = index - run[-1] < MAX_WRAPPED_LINES and line[0].left > lines[run[0]][0].right
    is_far = index - run[-1] > MAX_LOOSE_LINES and not is_wrapped
    return is_far or _runs_across(line, lines[run[-1]])


def _gap(upper: Line, lower: Line) -> float:
    return (lower[0].top - upper[0].bottom) / max(upper[0].size, lower[0].size)


def _runs_across(line: Line, row: Line) -> bool:
    """Tell whether a line goes from a row's first cell over the next, as prose does."""
    starts_in_first = line[0].left < row[0].right
    return starts_in_first and line[-1].right > (row[1].left + row[1].right) / 2


def _widened(lines: list[Line], first: int, last: int, done: int) -> tuple[int, int]:
    """Take in headings over some of the columns, and the rest of a last cell that wraps."""
    top, end = lines[first], lines[last]
    first = max(first, done)
    second_column = min(line[0].right for line in lines[first : last + 1] if len(line) > 1)
    left = min(line[0].left for line in lines[first : last + 1])
    middle = (left + max(line[-1].right for line in lines[first : last + 1])) / 2
    while first > done and _gap(lines[first - 1], lines[first]) < 0.8:
        line = lines[first - 1]
        is_centred = abs((line[0].left + line[-1].right) / 2 - middle) < line[0].size
        if line[0].left < second_column or is_centred or line[0].size > 1.15 * top[0].size:
            break
        first -= 1
    while last + 1 < len(lines) and _gap(lines[last], lines[last + 1]) < 0.3:
        line = lines[last + 1]
        is_rest = line[0].left > end[0].right or line[0].text[0].islower()
        if not is_rest or _is_row(line) or _runs_across(line, end):
            break
        last += 1
    return first, last


def _is_axis(column: tuple[Cell, ...]) -> bool:
    """A chart's scale falls in equal steps."""
    texts = (re.sub(r"[,.%]", "", word.text) for cell in column for word in cell)
    values = [int(text) for text in texts if text.isdecimal() and len(text) < 12]
    steps = [upper - lower for upper, lower in pairwise(values)]
    return any(a == b == c > 1 for a, b, c in zip(steps, steps[1:], steps[2:], strict=False))


def _is_table(rows: list[list[Cell]]) -> bool:
    filled = [len({id(cell) for cell in row if cell}) for row in rows]
    whole = sum(count > 1 for count in filled)
    if whole < 2:
        return False
    width, words = len(rows[0]), [word for row in rows for cell in row for word in cell]
    if is_fixed_width(words) and sum(is_figure(word.text) for word in words) < 0.3 * len(words):
        return False  # Code lines up too.
    if rows[0][0] and rows[0][0][0].text == "•":
        return False  # So do the wide spaces of a justified list item.
    if sum(filled) < 0.7 * len(rows) * width and any(map(_is_axis, zip(*rows, strict=True))):
        return False
    if whole < 3 and (width < 3 or min(filled) < width - 1):
        return False
    return sum(count for count in filled if count > 1) >= 0.55 * whole * width
