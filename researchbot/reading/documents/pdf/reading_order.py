"""Reading order: a page cut into its columns of prose."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

from researchbot.reading.documents.pdf.geometry import (
    Area,
    Phrase,
    Ruling,
    bounds,
    is_figure,
    is_right_to_left,
    stanzas,
)

MIN_LINES = 3
MIN_COLUMN = 8
"""The narrowest column of prose, in heights of its text."""
MAX_DEPTH = 12
_TRIED = 8


def regions(parts: list[Area], level: list[Ruling], depth: int = 0) -> Iterator[list[Area]]:
    """Yield the phrases and tables of each column, in reading order."""
    cut = _best_cut(parts, level) if depth < MAX_DEPTH else None
    if cut is None:
        if parts:
            yield parts
        return
    gutter, top, bottom = cut
    pieces: list[list[Area]] = [[], [], [], []]
    above, left, right, below = pieces
    for part in parts:
        middle = (part.top + part.bottom) / 2
        beside = left if part.left < gutter else right
        (above if middle < top else below if middle > bottom else beside).append(part)
    if is_right_to_left([word for one in right if isinstance(one, Phrase) for word in one.words]):
        pieces = [above, right, left, below]
    for piece in pieces:
        yield from regions(piece, level, depth + 1)


def _best_cut(parts: list[Area], level: list[Ruling]) -> tuple[float, float, float] | None:
    """Find the gutter that runs beside the most lines, with its top and bottom."""
    best, most = None, 0
    for gutter in _gutters(parts):
        for band in _bands(parts, level, gutter):
            left = [part for part in band if part.left < gutter]
            right = [part for part in band if part.left >= gutter]
            if len(band) > most and left and right and _are_columns(left, right, level):
                top = _top(left, right)
                best, most = (gutter, top, max(part.bottom for part in band)), len(band)
    return best


def _gutters(parts: list[Area]) -> list[int]:
    """Just before where long lines or a table start, and just after where long lines end."""
    votes: Counter[int] = Counter()
    for part in parts:
        if not isinstance(part, Phrase):
            votes.update({int(part.left) - 2: MIN_LINES, int(part.right) + 2: MIN_LINES})
        elif part.right - part.left > MIN_COLUMN * part.size:
            votes[int(part.left) - 2] += 1
            votes[int(part.right / 4) * 4 + 6] += 1
    if not votes:
        return []
    first, last = min(part.right for part in parts), max(part.left for part in parts)
    inner = [x for x, count in votes.most_common() if count > 1 and first < x < last]
    return inner[:_TRIED]


def _bands(parts: list[Area], level: list[Ruling], gutter: float) -> list[list[Area]]:
    """Group what lies between one thing that crosses the gutter and the next."""
    bars = [(part.top + part.bottom) / 2 for part in parts if part.left < gutter < part.right]
    bars += [ruling.at for ruling in level if ruling.start < gutter - 10 < ruling.end - 20]
    bars.sort()
    bands: dict[int, list[Area]] = defaultdict(list)
    for part in parts:
        if not part.left < gutter < part.right:
            bands[bisect(bars, (part.top + part.bottom) / 2)].append(part)
    return [band for band in bands.values() if len(band) > MIN_LINES]


def _top(left: list[Area], right: list[Area]) -> float:
    """What only the right side has above both columns, such as a date, comes before them."""
    first = min(left, key=lambda part: part.top)
    alone = [part for part in right if part.bottom < first.top]
    return first.top if len(alone) == 1 else min(part.top for part in (first, *right))


def _are_columns(left: list[Area], right: list[Area], level: list[Ruling]) -> bool:
    """One side is prose, and the other is too wide to be just the labels of its paragraphs."""
    if _are_rows(left, right, level):
        return False
    for one, other in ((left, right), (right, left)):
        if not (lines := _prose_lines(one)):
            continue
        width = max(part.right for part in other) - min(part.left for part in other)
        if width < MIN_COLUMN * lines[0].size:
            continue
        if _prose_lines(other) or (len(lines) > 2 * MIN_LINES and not _are_labels(other, lines)):
            return True
        if any(not isinstance(part, Phrase) for part in other):
            return True
    return False


def _are_rows(left: list[Area], right: list[Area], level: list[Ruling]) -> bool:
    """Cells of prose are a few lines between two rules, or break off together again and again."""
    start, top, end, bottom = bounds(left + right)
    line = min(part.height for part in left + right)
    across = [one.at for one in level if one.start < start + line and one.end > end - line]
    is_ruled = [any(abs(at - edge) < 1.5 * line for at in across) for edge in (top, bottom)]
    if all(is_ruled) and bottom - top < 12 * line:
        return True
    own = set(left)
    groups = stanzas(left + right)
    shared = [group for group in groups if 0 < len(own.intersection(group)) < len(group)]
    wrapped = sum(bounds(group)[3] - bounds(group)[1] > 1.8 * line for group in shared)
    return len(shared) > MIN_LINES and 2 * wrapped > len(groups)


def _are_labels(parts: list[Area], lines: list[Phrase]) -> bool:
    """Cells of a table start level with the prose that they belong to."""
    tops = {round(line.top) for line in lines}
    level = sum(not tops.isdisjoint(range(int(part.top) - 1, int(part.top) + 2)) for part in parts)
    return level > 0.7 * len(parts)


def _prose_lines(parts: list[Area]) -> list[Phrase]:
    """Return the lines that fill the column, if most of its text is in such lines."""
    phrases = [part for part in parts if isinstance(part, Phrase)]
    long = [one for one in phrases if one.right - one.left > MIN_COLUMN * one.size]
    if len(long) < MIN_LINES - 1:
        return []
    usual = median(one.right - one.left for one in long)
    full = [one for one in long if one.width > 0.8 * usual and not is_figure(one.words[0].text)]
    flowing = sum(not one.words[0].text[0].isupper() for one in full)
    share = sum(one.width for one in full) / sum(one.width for one in phrases)
    return full if share > 0.5 and flowing >= max(2, 0.4 * len(full)) else []
