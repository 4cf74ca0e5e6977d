"""What the model sees of each unit. Changing anything here means training it again."""

import re
from collections import Counter
from itertools import compress
from typing import NamedTuple

from researchbot.reading.content import surroundings
from researchbot.reading.content.lexicon import Lexicon, text_words
from researchbot.reading.content.units import PageUnits, Unit, running
from researchbot.reading.outline import HEADINGS, Box

Row = tuple[float, ...]

PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?€")

_TAGS = {
    tag: number
    for number, tag in enumerate("select ul ol dl table pre p h6 h5 h4 h3 h2 h1".split())
}
_KINDS = ("article", "product", "discussion", "collection", "itemlist", "faq")
_PROSE = 80
_SENTENCE_ENDS = tuple('.!?:。”"')
_WINDOW = 5


class Hints(NamedTuple):
    """What a page says about itself outside its body."""

    title: str
    description: str
    kinds: str
    """Its Open Graph and schema.org types, in lower case."""
    path: str


class Features:
    """A unit's row has three parts: the page's, that of the boxes around it, and its own.

    Many units share the first two, so those are worked out and judged only once.
    """

    def __init__(
        self, layout: PageUnits, hints: Hints, declared: list[bool], lexicon: Lexicon
    ) -> None:
        self._layout, self._hints, self._declared = layout, hints, declared
        units, sizes = layout.units, layout.sizes
        self._words = [text_words(unit.text) for unit in units]
        self._wording = list(map(lexicon.of_words, self._words))
        self._links = running(unit.linked for unit in units)
        self._prose = running(map(_prose, units))
        self._scores = running(mean * n for (mean, _), n in zip(self._wording, sizes, strict=True))
        self._prices = running(PRICE.search(unit.text, 0, 200) is not None for unit in units)
        self._pictures = running(any(p[3] for p in run.pieces) for run in layout.outline.runs)
        self._headings = running(unit.tag in HEADINGS for unit in units)
        title = set(text_words(hints.title))
        self._topic = title | set(text_words(hints.description))
        self._top = _headline(units, title)
        self._ancestries = surroundings.ancestries(layout, lexicon)
        self.chains = surroundings.enclosures(layout)
        """For each unit, what `of_boxes` takes."""
        self._own_text = surroundings.own_text(layout, self.chains)
        [(self._body, self._body_size)] = self._own_text.most_common(1)
        self._with_body = surroundings.meetings(layout, self._body)
        self._with_top = surroundings.meetings(layout, units[self._top].box)
        self._boxes: dict[Box, Row] = {}
        self._compare_units()

    def _compare_units(self) -> None:
        units = self._layout.units
        self._brief = [
            (len(unit.text), unit.linked / len(unit.text), _TAGS.get(unit.tag, 0), mean)
            for unit, (mean, _) in zip(units, self._wording, strict=True)
        ]
        self._brief.append((0, 0, 0, 0))
        self._styles = list(map(_style, units))
        self._style_counts = Counter(self._styles)
        self._style_sizes: Counter[tuple[str, ...]] = Counter()
        self._firsts: dict[str, int] = {}
        self._last_headings, heading = [], -1
        for index, unit in enumerate(units):
            self._style_sizes[self._styles[index]] += len(unit.text)
            self._firsts.setdefault(unit.text[:_PROSE], index)
            heading = index if unit.tag in HEADINGS else heading
            self._last_headings.append(heading)

    def of_page(self) -> Row:
        layout, path = self._layout, self._hints.path
        total, places = layout.offsets[-1], self._ancestries.values()
        return (
            total,
            self._links[-1] / total,
            self._prose[-1] / total,
            self._body_size / total,
            max(place.landmarks[surroundings.MAIN] for place in places),
            max(place.landmarks[surroundings.ARTICLE] for place in places),
            self._prices[-1],
            self._headings[-1],
            sum(unit.tag in HEADINGS and unit.linked > 0 for unit in layout.units),
            sum(unit.tag == "pre" for unit in layout.units),
            sum(compress(layout.sizes, self._declared)),
            path.rstrip("/").count("/"),
            path.count("-"),
            len(path),
            *(kind in self._hints.kinds for kind in _KINDS),
        )

    def of_boxes(self, chain: tuple[Box, ...]) -> Row:
        nearest = chain[0]
        depth = self._ancestries[nearest].depth
        shared = self._ancestries[self._with_body[nearest]].depth
        row: Row = (
            self._own_text[nearest] / (self._body_size + 1),
            nearest is self._body,
            self._ancestries[self._body].depth - shared,
            depth - shared,
            self._layout.size(self._with_top[nearest]) / self._layout.offsets[-1],
        )
        for box in chain:
            if box not in self._boxes:
                self._boxes[box] = self._of_box(box)
            row += self._boxes[box]
        return row

    def _of_box(self, box: Box) -> Row:
        start, end = self._layout.spans[box]
        size, count = self._layout.size(box), end - start
        return (
            size / self._layout.offsets[-1],
            (self._links[end] - self._links[start]) / size,
            (self._prose[end] - self._prose[start]) / (self._prose[-1] + 1),
            size / count,
            (self._scores[end] - self._scores[start]) / size,
            (self._prices[end] - self._prices[start]) / count,
            (self._pictures[box.end] - self._pictures[box.start]) / count,
            start <= self._top < end,
        )

    def of_unit(self, index: int) -> Row:
        unit = self._layout.units[index]
        text, size, words = unit.text, len(unit.text), set(self._words[index])
        style, place = self._styles[index], self._ancestries[unit.box]
        total = self._layout.offsets[-1]
        return (
            *self._brief[index],
            self._wording[index][1],
            size / total,
            size / len(unit.runs),
            (text.count(". ") + text.count(", ")) / size,
            text.endswith(_SENTENCE_ENDS) - text.endswith(("…", "...")) * 2,
            len(words & self._topic) / (len(words) + 1),
            self._firsts[text[:_PROSE]] < index,
            unit.box.tag in ("p", "li", "blockquote"),
            self._style_sizes[style] / total,
            self._style_sizes[style] / self._style_counts[style],
            self._style_counts[style],
            self._declared[index],
            *self._position(index),
            *place.landmarks,
            *place.card,
            *place[2:],
        )

    def _position(self, index: int) -> Row:
        """Where a unit lies, and what is beside it."""
        offsets, prose, top = self._layout.offsets, self._prose, self._top
        back, ahead = max(0, index - _WINDOW), min(len(self.chains), index + _WINDOW + 1)
        start, end = self._layout.spans[self._body]
        heading = self._last_headings[index]
        return (
            offsets[index] / offsets[-1],
            prose[index] / (prose[-1] + 1),
            index - top,
            offsets[index] - offsets[top],
            self._headings[index] - self._headings[top],
            index - end + 1 if index >= end else min(0, index - start),
            index - heading,
            *self._brief[heading],
            *self._brief[index - 1],
            *self._brief[index + 1],
            prose[index] - prose[back],
            prose[ahead] - prose[index + 1],
            (self._links[ahead] - self._links[back]) / (offsets[ahead] - offsets[back]),
        )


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
