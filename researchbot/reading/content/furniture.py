"""What a page's own markup says is content, and whether that can be trusted outright."""

from collections import Counter
from itertools import compress

from researchbot.reading.boilerplate import ADVERTS, FURNITURE, NAVIGATION, PAGING
from researchbot.reading.content.lexicon import name_words
from researchbot.reading.content.units import PageUnits, lineage, running
from researchbot.reading.outline import Box

MAX_CONTROLS = 3
MAX_HIDDEN = 3
MAX_PICTURES = 3
TEXT_PER_PICTURE = 2000
MAX_NAMES = 15
"""Mean length of a paragraph's class names. Page builders and utility classes far exceed it."""
MAX_NAVIGATION_PROSE = 500
SCRAP = 80

_CONTROLS = frozenset({"button", "select", "form"})
_CONTROL_TAGS = {"<nav", "<button", "<select", "<form", "<search", "<dialog"}
_NAVIGATION = NAVIGATION | PAGING | ADVERTS | _CONTROL_TAGS | {"share"}
_FURNITURE = FURNITURE | _CONTROL_TAGS | {"<aside", "<footer", "<noscript", "skip"}
_VAGUE = frozenset({"<aside", "menu", "banner", "sidebar", "social"})
"""Inside the main landmark and with no links, these may be a café's menu or a notice."""
_APPARATUS = frozenset({"toc", "contents", "footnote", "footnotes", "note", "topic"})
_TEXT_TAGS = frozenset({"p", "li", "dt", "dd", "td", "blockquote", "body"})


class Declared:
    """The page's main landmark, or else its body, less boxes that call themselves furniture."""

    def __init__(self, layout: PageUnits) -> None:
        self._layout = layout
        marked = [b for b in layout.spans if b.tag == "main" or b.names.partition(" ")[0] == "main"]
        self._area = max(marked, key=layout.size, default=layout.outline.boxes[0])
        self.has_landmark = bool(marked)
        self._unlinked = running(len(unit.text) - unit.linked for unit in layout.units)
        self._with_tables = {
            box for unit in layout.units if unit.box.headed for box in lineage(unit.box)
        }
        self._vague: set[Box | None] = set()
        self._navigation: set[Box | None] = set()
        self._furniture: set[Box | None] = set()
        for box in layout.spans:
            self._classify(box)
        start, end = layout.spans[self._area]
        self.content = [
            start <= n < end and unit.box not in self._furniture
            for n, unit in enumerate(layout.units)
        ]
        """For each unit, whether it is in the declared content."""

    def _classify(self, box: Box) -> None:
        if box.parent in self._navigation:
            self._navigation.add(box)
        if box.parent in self._vague:
            self._vague.add(box)
        if box.parent in self._furniture:
            self._furniture.add(box)
            return
        words, area = name_words(box.tag, box.names), self._area
        if _FURNITURE.isdisjoint(words) and not self._is_masthead(box, words):
            return
        # A wrapper may be named after its neighbour, and a section's id after its heading.
        if (box.start <= area.start and area.end <= box.end) or box.tag in ("h1", "h2", "h3", "dt"):
            return
        if box.tag == "section" or "section" in words:
            return
        if box in self._with_tables and _FURNITURE.intersection(words) == {"<form"}:
            return  # A list of records, with boxes to tick.
        if self.has_landmark and not _APPARATUS.isdisjoint(words):
            return
        start, end = self._layout.spans[box]
        unlinked = self._unlinked[end] - self._unlinked[start]
        if unlinked < max(self._unlinked[-1] / 2, 2 * SCRAP):
            self._furniture.add(box)
            if unlinked < MAX_NAVIGATION_PROSE and not _NAVIGATION.isdisjoint(words):
                self._navigation.add(box)
            inside = self.has_landmark and area.start <= box.start < area.end
            named = _FURNITURE.intersection(words)
            if inside and named and named <= _VAGUE and unlinked == self._layout.size(box):
                self._vague.add(box)

    def _is_masthead(self, box: Box, words: tuple[str, ...]) -> bool:
        start, end = self._layout.spans[box]
        return (
            start == 0
            and ("<header" in words or "header" in words)
            and not any(unit.tag == "h1" and not unit.linked for unit in self._layout.units[:end])
        )

    def document(self) -> list[bool] | None:
        """Return what to keep of a plain document, such as a manual's page, or None for others.

        A document is text in text elements, with hardly a control or a picture. All of it counts,
        even an index or a table of contents, which the model would take for a menu.
        """
        if not any(self.content) or not self._is_plain():
            return None
        first = self.content.index(True)
        last = len(self.content) - self.content[::-1].index(True)
        # Amid the text, an aside or a "related" box is the author's own.
        return [
            (first <= n < last or unit.box in self._vague) and unit.box not in self._navigation
            for n, unit in enumerate(self._layout.units)
        ]

    def _is_plain(self) -> bool:
        layout, area = self._layout, self._area
        tags = Counter(
            "hidden" if b.names.endswith("hidden") else b.tag for b in layout.outline.boxes
        )
        if sum(tags[tag] for tag in _CONTROLS) > MAX_CONTROLS or tags["hidden"] > MAX_HIDDEN:
            return False
        units = list(compress(layout.units, self.content))
        pictures = {
            run.pieces[0][3]
            for run in layout.outline.runs[area.start : area.end]
            if run.pieces and not run.text and run.box not in self._furniture
        }
        size = sum(compress(layout.sizes, self.content))
        scraps = [u for u in units if u.tag == "p" and u.box.tag not in _TEXT_TAGS]
        unlinked = sum([len(unit.text) - unit.linked for unit in units])
        return (
            len(pictures) <= MAX_PICTURES + size / TEXT_PER_PICTURE
            and sum([len(unit.text) < SCRAP for unit in scraps]) * 3 < len(units) + 3
            and sum([len(unit.box.names) for unit in units]) <= MAX_NAMES * (len(units) + 3)
            # Much prose outside the declared content means that the declarations are wrong.
            and self._unlinked[-1] - unlinked < max(unlinked, 1000)
        )
