"""What the model sees of each unit. Changing anything here means training it again."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from researchbot.reading.content.lexicon import Lexicon, text_words
from researchbot.reading.content.units import PageUnits, Unit, running
from researchbot.reading.outline import HEADINGS, Box

Row = list[float]

_TAGS = {
    tag: number
    for number, tag in enumerate("select ul ol dl table pre p h6 h5 h4 h3 h2 h1".split())
}
_LANDMARKS = [
    re.compile(pattern)
    for pattern in (
        r"^nav |^\w+ navigation\b",
        r"^header |^\w+ banner\b",
        r"^footer |^\w+ contentinfo\b",
        r"^aside |^\w+ complementary\b",
        r"^main |^\w+ main\b",
        r"^article |articleBody",
        r"^(?:form|button|dialog) |^\w+ dialog\b",
        r"^li ",
        r"^(?:figure|blockquote) ",
        r" hidden$",
        r"^noscript ",
        r"(?i:comment(?!ary)|review|repl(?:y|ies))",
    )
]
_MAIN, _ARTICLE = 4, 5
_KINDS = ("article", "product", "discussion", "collection", "itemlist", "faq")
PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?€")
_PROSE = 80
_SENTENCE_ENDS = tuple('.!?:。”"')
_LEVELS = 4


class Hints(NamedTuple):
    """What a page says about itself outside its body."""

    title: str
    description: str
    kinds: str
    """Its Open Graph and schema.org types, in lower case."""
    path: str


class _Place(NamedTuple):
    """What a box's ancestors, and the box itself, say about the units in it."""

    landmarks: tuple[float, ...]
    """For each landmark, the share of the page's text that the nearest one holds."""
    low: float
    high: float
    total: float
    near: float
    depth: int


def feature_rows(
    layout: PageUnits, hints: Hints, declared: list[bool], lexicon: Lexicon
) -> Iterator[Row]:
    """Describe each unit by its text, its neighbours, the boxes around it and the page."""
    units, sizes, offsets = layout.units, layout.sizes, layout.offsets
    count, total = len(units), offsets[-1]
    wording = [lexicon.of_text(unit.text) for unit in units]
    links = running(unit.linked for unit in units)
    prose = running(map(_prose, units))
    scores = running(words[0] * size for words, size in zip(wording, sizes, strict=True))
    prices = running(PRICE.search(unit.text, 0, 200) is not None for unit in units)
    pictures = running(any(piece[3] for piece in run.pieces) for run in layout.outline.runs)
    all_prose = prose[-1] + 1
    title = set(text_words(hints.title))
    topic = title | set(text_words(hints.description))
    top = _headline(units, title)
    places = _places(layout, lexicon)
    chains = _enclosures(layout)
    alike = Counter((box.parent, box.tag, box.names[-24:]) for box in layout.spans)
    around: dict[Box, Row] = {}
    for box in {box for chain in chains for box in chain}:
        start, end = layout.spans[box]
        size = offsets[end] - offsets[start]
        around[box] = [
            size / total,
            (links[end] - links[start]) / size,
            (prose[end] - prose[start]) / all_prose,
            size / (end - start),
            (scores[end] - scores[start]) / size,
            (prices[end] - prices[start]) / (end - start),
            (pictures[box.end] - pictures[box.start]) / (end - start),
            start <= top < end,
            alike[box.parent, box.tag, box.names[-24:]],
        ]
    page = [
        total,
        links[-1] / total,
        prose[-1] / total,
        max(place.landmarks[_MAIN] for place in places.values()),
        max(place.landmarks[_ARTICLE] for place in places.values()),
        prices[-1],
        sum(compress(sizes, declared)),
        hints.path.rstrip("/").count("/"),
        *(kind in hints.kinds for kind in _KINDS),
    ]
    brief = [
        (size, unit.linked / size, _TAGS.get(unit.tag, 0), words[0])
        for unit, size, words in zip(units, sizes, wording, strict=True)
    ]
    brief.append((0, 0, 0, 0))
    repeats = Counter(unit.text for unit in units)
    styles: Counter[tuple[str, ...]] = Counter()
    looks = list(map(_style, units))
    for look, size in zip(looks, sizes, strict=True):
        styles[look] += size
    members = Counter(looks)
    seen: set[str] = set()
    heading = -1
    for index, (unit, look) in enumerate(zip(units, looks, strict=True)):
        text, size, place = unit.text, sizes[index], places[unit.box]
        if unit.tag in HEADINGS:
            heading = index
        words, opening = set(text_words(text)), text[:200]
        back, ahead = max(0, index - 5), min(count, index + 6)
        row: Row = [
            *brief[index],
            *wording[index][1:],
            size / total,
            size / len(unit.runs),
            (text.count(". ") + text.count(", ")) / size,
            text.endswith(_SENTENCE_ENDS) - text.endswith(("…", "...")) * 2,
            sum(map(opening.count, "0129")) / len(opening),
            opening.istitle() + 2 * opening.isupper(),
            len(words & topic) / (len(words) + 1),
            repeats[text],
            text in seen,
            styles[look] / total,
            styles[look] / members[look],
            members[look],
            declared[index],
            prices[index + 1] - prices[index],
            offsets[index] / total,
            prose[index] / all_prose,
            index - top,
            offsets[index] - offsets[top],
            index - heading,
            *brief[heading],
            *brief[index - 1],
            *brief[index + 1],
            prose[index] - prose[back],
            prose[ahead] - prose[index + 1],
            (links[ahead] - links[back]) / (offsets[ahead] - offsets[back]),
            *place.landmarks,
            *place[1:],
            *page,
        ]
        for box in chains[index]:
            row += around[box]
        seen.add(text)
        yield row


def _style(unit: Unit) -> tuple[str, ...]:
    """Units that are marked up alike, such as the posts of a thread, tend to go together."""
    box = unit.box
    parent = box.parent or box
    return box.tag, box.names[-24:], parent.tag, parent.names[-24:]


def _prose(unit: Unit) -> int:
    size = len(unit.text) - unit.linked
    return size if size >= _PROSE * len(unit.runs) or unit.tag == "pre" else 0


def _headline(units: list[Unit], title: set[str]) -> int:
    """Return the position of the heading that is most like the page's title."""
    best, position = 0.0, 0
    for index, unit in enumerate(units):
        if unit.tag in ("h1", "h2", "h3"):
            words = set(text_words(unit.text))
            score = len(words & title) / (len(words | title) + 1) + (unit.tag == "h1") / 2
            if score > best:
                best, position = score, index
    return position


def _places(layout: PageUnits, lexicon: Lexicon) -> dict[Box, _Place]:
    places: dict[Box, _Place] = {}
    known: dict[tuple[str, str], tuple[float, float, list[int]]] = {}
    total = layout.offsets[-1]
    for box in layout.spans:
        if box.parent is None:
            places[box] = _Place((0.0,) * len(_LANDMARKS), 0, 0, 0, 0, 0)
            continue
        key = box.tag, box.names
        if key not in known:
            label = f"{box.tag} {box.names}"
            found = [number for number, mark in enumerate(_LANDMARKS) if mark.search(label)]
            known[key] = (*lexicon.of_box(*key), found)
        low, high, found = known[key]
        above, share = places[box.parent], layout.size(box) / total
        landmarks = above.landmarks
        if found:
            landmarks = tuple(share if n in found else old for n, old in enumerate(landmarks))
        # A name on a wrapper of the whole page, such as `has-sidebar`, says little of one unit.
        low *= 1 - share
        places[box] = _Place(
            landmarks,
            min(above.low, low),
            max(above.high, high),
            above.total + low + high * (1 - share),
            above.near * 0.6 + low + high,
            above.depth + 1,
        )
    return places


def _enclosures(layout: PageUnits) -> list[tuple[Box, ...]]:
    """For each unit, the nearest boxes that each add text to it, then its region of the page."""
    chains: dict[Box, tuple[Box, ...]] = {}
    spans, half = layout.spans, layout.offsets[-1] / 2
    for box, span in spans.items():
        if box.parent is None:
            chains[box] = (box,) * (_LEVELS + 1)
        elif span == spans[box.parent] or span[1] - span[0] == 1:
            chains[box] = chains[box.parent]
        else:
            *near, region = chains[box.parent]
            chains[box] = (box, *near[:-1], box if layout.size(region) > half else region)
    return [chains[unit.box] for unit in layout.units]
