"""What the boxes around a unit say about it, as numbers for the model."""

import re
from collections import Counter
from typing import NamedTuple

from researchbot.reading.content.lexicon import Lexicon
from researchbot.reading.content.units import PageUnits, lineage
from researchbot.reading.outline import Box

LEVELS = 4
MAIN, ARTICLE = 0, 1
"""Positions among the landmarks."""

_LANDMARKS = [
    re.compile(pattern)
    for pattern in (
        r"^main |^\w+ main\b",
        r"^article |articleBody",
        r"^nav |^\w+ navigation\b",
        r"^header |^\w+ banner\b",
        r"^footer |^\w+ contentinfo\b",
        r"^(?:form|button|dialog) |^\w+ dialog\b",
        r"^li ",
        r"^(?:figure|blockquote) ",
        r" hidden$",
        r"(?i:comment(?!ary)|review|repl(?:y|ies))",
    )
]
_MIN_CARDS = 3


class Ancestry(NamedTuple):
    """What a box's ancestors, and the box itself, say about the units in it."""

    landmarks: tuple[float, ...]
    """For each landmark, the share of the page's text that the nearest one holds."""
    card: tuple[float, ...]
    """Of the nearest box that is one of a series: their number, its position and its size."""
    low: float
    high: float
    total: float
    near: float
    depth: int


def ancestries(layout: PageUnits, lexicon: Lexicon) -> dict[Box, Ancestry]:
    found: dict[Box, Ancestry] = {}
    known: dict[tuple[str, str], tuple[float, float, list[int]]] = {}
    cards, total = _cards(layout), layout.offsets[-1]
    for box in layout.spans:
        if box.parent is None:
            found[box] = Ancestry((0.0,) * len(_LANDMARKS), (0, 0, 0), 0, 0, 0, 0, 0)
            continue
        key = box.tag, box.names
        if key not in known:
            label = f"{box.tag} {box.names}"
            marks = [number for number, mark in enumerate(_LANDMARKS) if mark.search(label)]
            known[key] = (*lexicon.of_box(*key), marks)
        low, high, marks = known[key]
        above, share = found[box.parent], layout.size(box) / total
        landmarks = above.landmarks
        if marks:
            landmarks = tuple(share if n in marks else old for n, old in enumerate(landmarks))
        # A name on a wrapper of the whole page, such as `has-sidebar`, says little of one unit.
        low *= 1 - share
        found[box] = Ancestry(
            landmarks,
            cards.get(box, above.card),
            min(above.low, low),
            max(above.high, high),
            above.total + low + high * (1 - share),
            above.near * 0.6 + low + high,
            above.depth + 1,
        )
    return found


def _cards(layout: PageUnits) -> dict[Box, tuple[float, ...]]:
    """Find the boxes of several units that stand among others like them: posts, teasers, goods."""
    series: dict[tuple[object, ...], list[Box]] = {}
    for box, (start, end) in layout.spans.items():
        if end - start > 1:
            series.setdefault((box.parent, box.tag, box.names[:16]), []).append(box)
    return {
        box: (len(boxes), position, layout.size(box))
        for boxes in series.values()
        if len(boxes) >= _MIN_CARDS
        for position, box in enumerate(boxes)
    }


def enclosures(layout: PageUnits) -> list[tuple[Box, ...]]:
    """For each unit, the nearest boxes that each add text to it, then its region of the page."""
    chains: dict[Box, tuple[Box, ...]] = {}
    spans, half = layout.spans, layout.offsets[-1] / 2
    for box, span in spans.items():
        if box.parent is None:
            chains[box] = (box,) * (LEVELS + 1)
        elif span == spans[box.parent] or span[1] - span[0] == 1:
            chains[box] = chains[box.parent]
        else:
            *near, region = chains[box.parent]
            chains[box] = (box, *near[:-1], box if layout.size(region) > half else region)
    return [chains[unit.box] for unit in layout.units]


def own_text(layout: PageUnits, chains: list[tuple[Box, ...]]) -> Counter[Box]:
    """How much unlinked text each box holds itself. An article's body holds the most."""
    sizes: Counter[Box] = Counter()
    for unit, chain in zip(layout.units, chains, strict=True):
        sizes[chain[0]] += len(unit.text) - unit.linked
    return sizes


def meetings(layout: PageUnits, target: Box) -> dict[Box, Box]:
    """For each box, the smallest one that holds both it and the target."""
    met = {box: box for box in lineage(target)}
    for box in layout.spans:
        if box not in met and box.parent is not None:
            met[box] = met[box.parent]
    return met
