"""Tables whose cells are drawn with lines or shading."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise

from researchbot.reading.documents.pdf.geometry import (
    Area,
    Cell,
    PdfTable,
    PdfWord,
    Ruling,
    is_figure,
    lines_of,
    phrases_of,
    stanzas,
)
from researchbot.reading.documents.pdf.rulings import SNAP, frames

MAX_POSITIONS = 20_000
MIN_FILLED = 0.25
"""A chart's grid lines make cells too, but hardly any holds text."""

Grid = list[list[Cell]]


def ruled_tables(
    words: list[PdfWord], level: list[Ruling], upright: list[Ruling]
) -> tuple[list[PdfTable], list[PdfWord]]:
    """Return the tables, and the words that are in none."""
    tables = []
    # Inner frames first, as a page's border may hold tables.
    for across, down in sorted(frames(level, upright), key=lambda frame: _extent(frame[1])):
        if table := _table(words, across, down):
            tables.append(table)
            taken = {word for row in table.rows for cell in row for word in cell}
            words = [word for word in words if word not in taken]
    return tables, words


def _extent(rulings: list[Ruling]) -> float:
    return max(one.end for one in rulings) - min(one.start for one in rulings)


def _table(words: list[PdfWord], across: list[Ruling], down: list[Ruling]) -> PdfTable | None:
    xs, ys = _edges(down, across), _edges(across, down)
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > MAX_POSITIONS:
        return None
    grid = _cells(xs, ys, across, down)
    frame = Area(xs[0], ys[0], xs[-1], ys[-1])
    for word in words:
        if frame.top <= word.y < frame.bottom and frame.left <= word.x < frame.right:
            grid[bisect(ys, word.y) - 1][bisect(xs, word.x) - 1].append(word)
    drawn = len({id(cell) for row in grid for cell in row})
    rows = _without_captions(_compact(grid))
    rows = _transposed(_compact(_transposed(rows)))
    filled = list({id(cell): cell for row in rows for cell in row if cell}.values())
    if len(filled) < max(3, MIN_FILLED * drawn) or _has_undrawn_columns(filled):
        return None
    if sum(len(_distinct(row)) > 1 for row in rows) < min(2, len(rows)):
        return None
    if len(rows) < 3 and _goes_on_unruled(words, frame, xs):
        return None
    if len(rows) < 3:
        rows = rows[:-1] + _spaced_rows(rows[-1])
    head = rows[:1] if len(rows) > 1 else []
    rows = head + [line for row in rows[len(head) :] for line in _undrawn_rows(row)]
    top = min(word.top for cell in filled for word in cell)
    bottom = max(word.bottom for cell in filled for word in cell)
    return PdfTable(frame.left, top, frame.right, bottom, rows)


def _edges(parallel: list[Ruling], crossing: list[Ruling]) -> list[float]:
    """Where cells begin and end. A table may be open at its sides."""
    edges = sorted({ruling.at for ruling in parallel})
    start, end = min(one.start for one in crossing), max(one.end for one in crossing)
    before = [start] if start < edges[0] - SNAP else []
    return before + edges + ([end] if end > edges[-1] + SNAP else [])


def _cells(xs: list[float], ys: list[float], across: list[Ruling], down: list[Ruling]) -> Grid:
    """Make an empty cell for each position. Those with no line between them share one."""
    walls, floors = _covered(down, ys), _covered(across, xs)
    grid: Grid = []
    for row, y in enumerate(ys[:-1]):
        starts = [0] + [column for column in range(1, len(xs) - 1) if row in walls[xs[column]]]
        line: list[Cell] = []
        for start, end in pairwise([*starts, len(xs) - 1]):
            is_open = row > 0 and floors[y].isdisjoint(range(start, end))
            goes_on = is_open and _spans_just(grid[-1], start, end)
            line += [grid[-1][start] if goes_on else []] * (end - start)
        grid.append(line)
    return grid


def _covered(rulings: list[Ruling], edges: list[float]) -> dict[float, set[int]]:
    """For each line's place, the rows or columns whose middle it passes."""
    middles = [(start + end) / 2 for start, end in pairwise(edges)]
    covered: dict[float, set[int]] = defaultdict(set)
    for at, start, end in rulings:
        covered[at].update(range(bisect(middles, start), bisect(middles, end)))
    return covered


def _spans_just(row: list[Cell], start: int, end: int) -> bool:
    cell = row[start]
    beside = row[max(start - 1, 0) : start] + row[end : end + 1]
    return row[end - 1] is cell and all(other is not cell for other in beside)


def _distinct(row: list[Cell]) -> set[int]:
    return {id(cell) for cell in row if cell}


def _transposed(grid: Grid) -> Grid:
    return [list(column) for column in zip(*grid, strict=True)]


def _compact(grid: Grid) -> Grid:
    """Leave out each row that has no text but what a neighbour shows too."""
    kept: Grid = []
    for row in grid:
        own, last = _distinct(row), _distinct(kept[-1]) if kept else set()
        if kept and last < own:
            kept[-1] = row
        elif not own <= last:
            kept.append(row)
    return kept


def _without_captions(rows: Grid) -> Grid:
    """A title or a note inside the frame is one cell as wide as the table."""
    inner = [index for index, row in enumerate(rows) if not _is_one_wide_cell(row)]
    return rows[inner[0] : inner[-1] + 1] if inner else []


def _is_one_wide_cell(row: list[Cell]) -> bool:
    return len(_distinct(row)) == 1 and sum(map(bool, row)) >= max(2, 0.8 * len(row))


def _has_undrawn_columns(cells: list[Cell]) -> bool:
    """If many lines have several figures in a cell, the spaces say more than the rules."""
    lines = [line for cell in cells for line in lines_of(cell)]
    parted = (phrases_of(line, 1.0) for line in lines if len(line) > 1)
    crowded = sum(
        len(one) > 1 and len(one[0].text) > 1 and is_figure(one[-1].text) for one in parted
    )
    return crowded > max(2, 0.2 * len(lines))


def _goes_on_unruled(words: list[PdfWord], frame: Area, xs: list[float]) -> bool:
    """A shaded header or stripe is only part of a table: text beside it keeps to its columns."""
    inside = [word for word in words if frame.left < word.x < frame.right]
    above = [word for word in inside if 0 < frame.top - word.y < 3 * word.height]
    below = [word for word in inside if 0 < word.y - frame.bottom < 3 * word.height]
    for line in lines_of(above) + lines_of(below):
        spans = [(bisect(xs, one.left), bisect(xs, one.right)) for one in phrases_of(line)]
        if all(start == end for start, end in spans) and spans[-1][0] > 1:
            return True
    return False


def _spaced_rows(row: list[Cell]) -> Grid:
    """Split a table's whole body, if it has upright lines only, where blank strips cross it."""
    groups = [set(group) for group in stanzas([word for cell in row for word in cell])]
    rows = [[[word for word in cell if word in group] for cell in row] for group in groups]
    whole = sum(bool(line[0]) and any(line[1:]) for line in rows)
    return rows if whole >= max(3, 0.7 * len(rows)) else [row]


def _undrawn_rows(row: list[Cell]) -> Grid:
    """Split a row whose cells hold a figure on line after line."""
    if not row[0] or len(labels := lines_of(row[0])) < 2:
        return [row]
    stacks = [lines_of(cell) for cell in row[1:] if cell and cell is not row[0]]
    counts = [sum(is_figure("".join(w.text for w in line)) for line in one) for one in stacks]
    stacked = [
        one for one, count in zip(stacks, counts, strict=True) if count > max(1, len(one) / 2)
    ]
    if not stacked or 2 * len(stacked) < len(stacks):
        return [row]
    figures = max(stacked, key=len)
    if len(labels) < len(figures):
        return [row]
    levels = [line[0].y for line in figures]
    parted: Grid = [[[] for _ in row] for _ in levels]
    for column, cell in enumerate(row):
        if column and cell is row[column - 1]:
            continue
        for line in lines_of(cell):
            parted[_row_of(line, levels)][column] += line
    return parted


def _row_of(line: list[PdfWord], levels: list[float]) -> int:
    """A line between two figures ends the label above if it starts in lower case."""
    word = line[0]
    if word.text[0].islower():
        return max(bisect(levels, word.bottom) - 1, 0)
    return min(bisect(levels, word.top), len(levels) - 1)
