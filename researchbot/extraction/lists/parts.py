"""Finds the columns inside a column: its lines, their pieces, and stretches of their text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from researchbot.extraction.lists.alignment import Slot, align
from researchbot.extraction.lists.cuts import cut_up
from researchbot.extraction.lists.kinds import WORD
from researchbot.extraction.lists.lines import Part, labels_in, lines_of, pieces_of
from researchbot.extraction.lists.model import Cell, Column, Level
from researchbot.extraction.lists.places import BOLD, is_inside

DENSE = 0.7
"""The share of rows in which a part must stand to be one of the usual ones."""


def divide(column: Column) -> Column:
    """Fill in the parts of a column of cards or of a table's cells."""
    labels = labels_in(column.few)
    is_plain = not labels and all(len(cell.texts) < 2 for cell in column.filled)
    if column.level == "cell" and is_plain:
        cut_up(column)
        return column
    rows = [lines_of(cell, labels) if cell else [] for cell in column.cells]
    lines = _with_paragraphs_joined(_aligned(column, "line", rows))
    for line in lines:
        _divide_line(line)
    column.parts = _with_captions(lines)
    if column.level == "cell" and len(lines) == 1 and not lines[0].heading:
        _adopt(column, lines[0])
    else:
        column.is_compound = column.level == "row" or _has_usual_parts(column)
    return column


def leaves(column: Column) -> list[Column]:
    """The smallest parts that the markup sets apart in most rows."""
    if not column.is_compound:
        return [column]
    parts = (part for part in column.parts if part.level != "attribute")
    return [leaf for part in parts for leaf in leaves(part)]


def _with_paragraphs_joined(lines: list[Column]) -> list[Column]:
    """A further definition or paragraph that only some rows have is more of the one before."""
    kept: list[Column] = []
    for line in lines:
        if not kept or not _goes_on(kept[-1], line):
            kept.append(line)
            continue
        cells = zip(kept[-1].cells, line.cells, strict=True)
        both = [Cell(f"{a.text} {b.text}", a.element) if a and b else a or b for a, b in cells]
        kept[-1] = replace(kept[-1], cells=both)
    return kept


def _goes_on(first: Column, second: Column) -> bool:
    if first.key != second.key or first.heading or second.fill >= DENSE:
        return False
    is_text = all(each.profile.share("words", "prose") > 0.8 for each in (first, second))
    return is_text and (first.key.endswith("dd") or first.profile.length > 60)


def _divide_line(line: Column) -> None:
    rows = [pieces_of(cell) if cell else [] for cell in line.cells]
    if all(len(pieces) < 2 for pieces in rows):
        # Known by its one piece, it keeps its key on a page where that piece has company.
        places = Counter(pieces[0][0].place for pieces in rows if pieces)
        if places and not line.heading:
            line.key = _key(line.key, places.most_common(1)[0][0])
        cut_up(line)
        return
    pieces = _aligned(line, "piece", rows)
    for piece in pieces:
        cut_up(piece)
    line.parts = _with_captions(pieces)
    line.is_compound = _is_regular(line, rows)
    if not line.is_compound:
        cut_up(line)
        line.parts = list(dict.fromkeys([*line.parts, *pieces]))


def _is_regular(line: Column, rows: list[list[Part]]) -> bool:
    """Whether a line's pieces are fields, and not the links and emphasis of a sentence."""
    patterns = Counter(tuple(token.place for token, _ in pieces) for pieces in rows if pieces)
    if len(line.filled) > 2 and not line.profile.variety and line.profile.kind == "words":
        return False
    pattern, count = patterns.most_common(1)[0]
    if len(pattern) > 1 and count >= DENSE * patterns.total():
        return len(set(pattern)) > 1 or len(patterns) == 1
    if line.profile.share("money") > 0.5 or line.profile.share("prose") > 0.5:
        return False
    usual = [part for part in line.parts if len(part.filled) >= DENSE * len(line.filled)]
    others = [part for part in line.parts if part not in usual]
    if len(others) > len(usual) + 2 or all(part.key.endswith("text") for part in usual):
        return False
    # One usual piece may have company of another kind, as a name has its price.
    kinds = {part.profile.kind for part in line.parts}
    is_all_marked = not any(part.key.endswith("text") for part in line.parts)
    is_varied = len({part.key for part in (line.parts if is_all_marked else usual)}) > 1
    return is_varied or len(kinds) > 1


def _has_usual_parts(column: Column) -> bool:
    usual = [part for part in column.parts if len(part.filled) >= DENSE * len(column.filled)]
    return len(usual) > 1 or any(part.heading or part.is_compound for part in usual)


def _adopt(column: Column, only: Column) -> None:
    column.parts, column.is_compound = only.parts, only.is_compound
    for part in only.parts:
        part.parent = column


def _aligned(parent: Column, level: Level, rows: Sequence[list[Part]]) -> list[Column]:
    patterns = [tuple(token for token, _ in parts) for parts in rows]
    slots, placed = align(patterns)
    cells: dict[Slot, list[Cell | None]] = {slot: [None] * len(rows) for slot in slots}
    for number, (pattern, parts) in enumerate(zip(patterns, rows, strict=True)):
        for slot, (_, cell) in zip(placed[pattern], parts, strict=True):
            if slot is not None:
                cells[slot][number] = cell
    columns = []
    for slot in slots:
        token = slot.token
        steps = (f"{token.label}:",) if token.label else token.place
        is_bare = not steps and (level == "piece" or not parent.key)
        key = _key(parent.key, ("text",) if is_bare else steps)
        columns.append(Column(key, level, cells[slot], token.label, parent))
    return columns


def _key(parent: str, steps: Sequence[str]) -> str:
    return " > ".join(filter(None, (parent, *steps[-3:])))


def _with_captions(columns: list[Column]) -> list[Column]:
    """A text that is the same in every row, and shares a box with the next, may be its caption."""
    pairs = [(first, second) for first, second in pairwise(columns) if _may_name(first, second)]
    captions = set()
    for first, second in pairs:
        # A lone plain word, such as "In stock", is more often a value.
        if len(pairs) > 1 or is_inside(first.filled[0].texts[0].parent, BOLD | {"td"}, 2):
            second.heading = first.filled[0].text
            captions.add(first)
    return [column for column in columns if column not in captions]


def _may_name(first: Column, second: Column) -> bool:
    if first.heading or second.heading or len(first.filled) < 3 or first.profile.variety:
        return False
    both = [(a, b) for a, b in zip(first.cells, second.cells, strict=True) if a and b]
    if len(both) < len(second.filled) or not both or not second.profile.variety:
        return False
    caption, value = both[0]
    if (
        not (caption.texts and value.texts)
        or len(caption.text) > 30
        or not WORD.match(caption.text)
    ):
        return False
    start, end = caption.texts[0].index, value.texts[-1].index + 1
    box = next(each for each in caption.texts[0].parent.lineage() if each.end >= end)
    is_linked = is_inside(caption.texts[0].parent, frozenset({"a", "button"}), 1)
    return not is_linked and (first.level == "piece" or (box.start, box.end) == (start, end))
