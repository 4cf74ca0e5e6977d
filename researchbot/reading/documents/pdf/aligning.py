"""The lines of a table without rules, sorted into columns and rows."""

from itertools import pairwise

from researchbot.reading.documents.pdf.geometry import (
    BLANK_STRIP,
    Cell,
    PdfWord,
    Phrase,
    Ruling,
    is_figure,
    phrase_of,
    stanzas,
)

MAX_HEADER_LINES = 8

Line = list[Phrase]
Span = list[float]
"""A column's left and right edge."""


def table_rows(lines: list[Line], level: list[Ruling]) -> list[list[Cell]]:
    ruled = [False] + [_is_ruled_off(*pair, level) for pair in pairwise(lines)]
    head = _header_length(lines, ruled)
    columns = _columns(lines[head:], lines[:head])
    if len(columns) < 2:
        return []
    placed = [_placed(line, columns) for line in lines]
    for line, cells in zip(lines[:head], placed, strict=False):
        _spread_over_underlines(line, cells, columns, level)
    return _header(placed[:head]) + _body(placed[head:], lines[head:], ruled[head:])


def _between(upper: Line, lower: Line, level: list[Ruling]) -> list[Ruling]:
    top, bottom = upper[0].words[0].y, lower[0].words[0].y
    return [ruling for ruling in level if top < ruling.at < bottom]


def _is_ruled_off(upper: Line, lower: Line, level: list[Ruling]) -> bool:
    left, right = min(upper[0].left, lower[0].left), max(upper[-1].right, lower[-1].right)
    rulings = _between(upper, lower, level)
    drawn = sum(max(0, min(right, one.end) - max(left, one.start)) for one in rulings)
    return drawn > 0.85 * (right - left)


def _header_length(lines: list[Line], ruled: list[bool]) -> int:
    """The header ends at the first line that starts at the left edge, under a rule or with values.

    Without a rule, only one line of the header can start there, or it might swallow rows of text.
    """
    reach = min(line[0].left for line in lines) + 4 * lines[0][0].size
    top = range(1, min(MAX_HEADER_LINES + 1, len(lines) - 1))
    at_edge = int(lines[0][0].left <= reach)
    if at_edge and _has_values(lines[0]) and not any(ruled[2:4]):
        return 1
    for index in (index for index in top if lines[index][0].left <= reach):
        line = lines[index]
        if ruled[index] and at_edge <= 3:
            return index
        is_last_heading = not at_edge and index + 1 in top and ruled[index + 1]
        is_label = len(line) == 1 and not any(ruled[index : MAX_HEADER_LINES + 1])
        if at_edge <= 1 and not is_last_heading and (is_label or _has_values(line)):
            return index
        at_edge += 1
    first = stanzas([phrase for line in lines for phrase in line])[0]
    wrapped = [line for line in lines[1 : top.stop] if line[0] in first]
    is_one_row = len(wrapped) < len(top) and all(line[0].text[0].islower() for line in wrapped)
    return 1 + len(wrapped) if is_one_row else 1


def _has_values(line: Line) -> bool:
    return 0 < len(line) - 1 <= 2 * sum(is_figure(phrase.text) for phrase in line[1:])


def _columns(body: list[Line], head: list[Line]) -> list[Span]:
    """The fullest lines are laid down first, so a cell that spans columns can't join them."""
    columns: list[Span] = []
    for line in sorted(body, key=len, reverse=True) + head[-1:]:
        for phrase in line:
            under = _under(phrase, columns)
            if not under:
                columns.append([phrase.left, phrase.right])
                columns.sort()
            elif len(under) == 1 and len(line) > 1:
                span = columns[under[0]]
                span[:] = min(span[0], phrase.left), max(span[1], phrase.right)
    return _without_strays(columns, head[-1:] + body)


def _under(phrase: Phrase | PdfWord, columns: list[Span]) -> list[int]:
    left, right = phrase.left, phrase.right
    return [index for index, span in enumerate(columns) if span[0] < right and left < span[1]]


def _without_strays(columns: list[Span], lines: list[Line]) -> list[Span]:
    """Join neighbours that no line fills both of, such as a heading that is aligned otherwise."""
    users: list[set[int]] = [set() for _ in columns]
    for number, line in enumerate(lines):
        for phrase in line:
            for index in _under(phrase, columns):
                users[index].add(number)
    while True:
        pairs = [i for i in range(len(columns) - 1) if users[i].isdisjoint(users[i + 1])]
        if not pairs:
            return columns
        i = min(pairs, key=lambda i: columns[i + 1][0] - columns[i][1])
        columns[i : i + 2] = [[columns[i][0], columns[i + 1][1]]]
        users[i : i + 2] = [users[i] | users[i + 1]]


def _placed(line: Line, columns: list[Span]) -> list[Cell]:
    cells: list[Cell] = [[] for _ in columns]
    for whole in line:
        under = _under(whole, columns)
        for phrase in _parted(whole, columns) if len(under) > 1 and len(line) > 1 else [whole]:
            own = under if phrase is whole else _under(phrase, columns)
            first, *others = own or [_nearest(phrase, columns)]
            cells[first] += phrase.words
            for index in others:
                cells[index] = cells[first]
    return cells


def _nearest(phrase: Phrase, columns: list[Span]) -> int:
    distances = [max(left - phrase.right, phrase.left - right) for left, right in columns]
    return distances.index(min(distances))


def _parted(phrase: Phrase, columns: list[Span]) -> list[Phrase]:
    """Cut a phrase between columns, where its words are figures or stand apart."""
    groups = [[phrase.words[0]]]
    for last, word in pairwise(phrase.words):
        is_apart = word.left - last.right > 0.33 * phrase.size or is_figure(word.text)
        before, after = _under(last, columns), _under(word, columns)
        if is_apart and before and after and before[-1] < after[0]:
            groups.append([])
        groups[-1].append(word)
    return list(map(phrase_of, groups))


def _spread_over_underlines(
    line: Line, cells: list[Cell], columns: list[Span], level: list[Ruling]
) -> None:
    """A heading with a rule of its own under it spans the columns that the rule does."""
    for ruling in level:
        if not line[0].words[0].y < ruling.at < line[0].bottom + 0.7 * line[0].size:
            continue
        under = [i for i, span in enumerate(columns) if ruling.start < sum(span) / 2 < ruling.end]
        above = {id(cells[index]): cells[index] for index in under if cells[index]}
        if len(above) == 1 and len(under) < len(columns):
            cells[under[0] : under[-1] + 1] = list(above.values()) * len(under)


def _header(lines: list[list[Cell]]) -> list[list[Cell]]:
    """Join the lines of each heading. One that spans columns stays a row above theirs."""
    stacks: list[list[Cell]] = [[] for _ in lines[0]]
    spans: list[list[int]] = [[] for _ in stacks]
    for line in lines:
        for cell in {id(cell): cell for cell in line if cell}.values():
            span = [index for index, other in enumerate(line) if other is cell]
            if all(spans[index] == span for index in span):
                stacks[span[0]][-1] += cell
                continue
            for index in span:
                stacks[index].append(cell)
                spans[index] = span
    depth = max(map(len, stacks))
    return [
        [stack[min(row, len(stack) - 1)] if stack else [] for stack in stacks]
        for row in range(depth)
    ]


def _body(placed: list[list[Cell]], lines: list[Line], ruled: list[bool]) -> list[list[Cell]]:
    rows = [placed[0]]
    for cells, is_ruled, is_close in zip(
        placed[1:], ruled[1:], _closeness(placed, lines, ruled), strict=True
    ):
        if is_ruled or not _goes_on(rows[-1], cells, is_close):
            rows.append(cells)
            continue
        for index, cell in enumerate(cells):
            if cell and (index == 0 or cell is not cells[index - 1]):
                rows[-1][index] += cell
    return rows


def _closeness(placed: list[list[Cell]], lines: list[Line], ruled: list[bool]) -> list[bool | None]:
    """For each line but the first: is it in the row above? None if rules and spacing don't say."""
    is_whole = [bool(cells[0]) and any(cells[1:]) for cells in placed]
    labelled = [cells for cells, whole in zip(placed, is_whole, strict=True) if whole]
    count = sum(not cells[0][0].text[0].islower() for cells in labelled)
    # Rules or wide gaps part the rows only if there are nearly as many of them as of labels.
    starts = max(2, 0.6 * ((count or len(labelled)) - 1))
    if sum(ruled[1:]) >= starts:
        return [True] * (len(lines) - 1)
    gaps = [
        (min(one.top for one in lower) - max(one.bottom for one in upper)) / lower[0].size
        for upper, lower in pairwise(lines)
    ]
    tight = max(min(gaps, default=0), 0) + BLANK_STRIP * 0.7
    if starts <= sum(gap > tight for gap in gaps):
        return [gap <= tight for gap in gaps]
    return [None] * len(gaps)


def _goes_on(row: list[Cell], line: list[Cell], is_close: bool | None) -> bool:
    """Tell whether a line is the rest of the row above."""
    both = [(old, new) for old, new in zip(row, line, strict=True) if old and new]
    if is_close is False or any(_is_figure(old) and _is_figure(new) for old, new in both):
        return False
    if not line[0]:
        return True
    if row[0] and line[0][0].left < row[0][0].left - 2:
        return False  # A subheading, to the left of the rows above it.
    if is_close:
        return True
    is_partial = not any(row[1:]) or not any(line[1:])
    is_unfinished = bool(row[0]) and row[0][-1].text[-1] in ",/-&"
    return is_partial and (line[0][0].text.lstrip("(")[:1].islower() or is_unfinished)


def _is_figure(cell: Cell) -> bool:
    return is_figure("".join([word.text for word in cell]))
