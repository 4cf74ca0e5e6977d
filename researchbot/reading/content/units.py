"""The parts of a page that are kept or left as a whole, and sums over the boxes around them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from researchbot.reading.outline import HEADINGS, Box, Outline, TextRun

_LISTS = frozenset({"ul", "ol", "dl", "select"})
_SECTIONS = HEADINGS | {"article", "header", "footer", "nav", "aside", "form"}


@dataclass(slots=True, eq=False)
class Unit:
    """A run of text, or a whole data table or plain list, so that those never lose a row."""

    box: Box
    tag: str
    runs: list[TextRun]
    text: str
    linked: int


class PageUnits:
    """The units of a page, and the boxes that hold them."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.units: list[Unit] = []
        runs, wholes = outline.runs, _wholes(outline.boxes)
        before: list[int] = []
        while (start := len(before)) < len(runs):
            run, whole = runs[start], wholes.get(start)
            if whole is None:
                unit = Unit(run.box, run.tag, [run], run.text, run.linked)
            else:
                held = runs[start : whole.end]
                text = " ".join([run.text for run in held if run.text])
                unit = Unit(whole, whole.tag, held, text, sum([run.linked for run in held]))
            before += [len(self.units)] * len(unit.runs)
            if unit.text:
                self.units.append(unit)
        before.append(len(self.units))
        used: set[Box] = set()
        for unit in self.units:
            box: Box | None = unit.box
            while box is not None and box not in used:
                used.add(box)
                box = box.parent
        self.spans = {b: (before[b.start], before[b.end]) for b in outline.boxes if b in used}
        """The range of units in each box that has any, parents before their children."""
        self.sizes = [len(unit.text) for unit in self.units]
        self.offsets = running(self.sizes)

    def size(self, box: Box) -> float:
        start, end = self.spans[box]
        return self.offsets[end] - self.offsets[start]


def running(values: Iterable[float]) -> list[float]:
    """Return the sum before each position, so that any range's sum is one subtraction."""
    return list(accumulate(values, initial=0))


def lineage(box: Box | None) -> Iterator[Box]:
    """Yield a box and those around it."""
    while box is not None:
        yield box
        box = box.parent


def _wholes(boxes: list[Box]) -> dict[int, Box]:
    """Map the first run of each outermost table or plain list to its box."""
    mixed: set[Box | None] = set()
    wholes = {}
    for box in reversed(boxes):
        size = box.end - box.start
        if (box.tag == "dl" and box not in mixed and size) or (box.grid is not None and size):
            wholes[box.start] = box
        elif box in mixed or box.tag in _SECTIONS:
            mixed.add(box.parent)
        elif box.tag in _LISTS and size:
            wholes[box.start] = box
    return wholes
