"""A page's lines, joined into whole rules and the frames that they form."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from researchbot.reading.documents.pdf.geometry import Area, Ruling

SNAP = 3.0
"""Lines closer than this are one, as are the two strokes of a double border."""


def level_and_upright(lines: list[Area]) -> tuple[list[Ruling], list[Ruling]]:
    level, upright = [], []
    for line in lines:
        if line.width > line.height:
            level.append(Ruling((line.top + line.bottom) / 2, line.left, line.right))
        else:
            upright.append(Ruling((line.left + line.right) / 2, line.top, line.bottom))
    return _united(level), _united(upright)


def _united(rulings: list[Ruling]) -> list[Ruling]:
    """Join the pieces of each line. The result is sorted."""
    groups: list[list[Ruling]] = []
    for ruling in sorted(rulings):
        if not groups or ruling.at - groups[-1][0].at > SNAP:
            groups.append([])
        groups[-1].append(ruling)
    united: list[Ruling] = []
    for group in groups:
        at = (group[0].at + group[-1].at) / 2
        for _, start, end in sorted(group, key=lambda ruling: ruling.start):
            if united and united[-1].at == at and start <= united[-1].end + SNAP:
                united[-1] = Ruling(at, united[-1].start, max(end, united[-1].end))
            else:
                united.append(Ruling(at, start, end))
    return [ruling for ruling in united if ruling.end - ruling.start > 2 * SNAP]


def frames(
    level: list[Ruling], upright: list[Ruling]
) -> Iterator[tuple[list[Ruling], list[Ruling]]]:
    """Yield each set of lines that touch one another."""
    places = [ruling.at for ruling in upright]
    crossed: dict[Ruling, list[Ruling]] = {}
    crossing: dict[Ruling, list[Ruling]] = defaultdict(list)
    for one in level:
        near = upright[bisect_left(places, one.start - SNAP) : bisect_right(places, one.end + SNAP)]
        crossed[one] = [other for other in near if other.start - SNAP <= one.at <= other.end + SNAP]
        for other in crossed[one]:
            crossing[other].append(one)
    for first in level:
        across, down, waiting = [], [], [first]
        while waiting:
            one = waiting.pop()
            if one not in crossed:
                continue
            across.append(one)
            for other in crossed.pop(one):
                if other in crossing:
                    down.append(other)
                    waiting += crossing.pop(other)
        if len(across) > 1 and down:
            yield across, down
