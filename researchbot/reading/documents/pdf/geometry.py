"""Words and where they stand. Lengths are in points, from the page's top left corner."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple, TypeVar

PHRASE_GAP = 0.55
"""A space wider than this share of the text's height may lie between two cells."""

BLANK_STRIP = 0.35
"""Lines further apart than this share of their height are not of one cell."""

_FIGURE = re.compile(r"\W{0,3}\d[\d\W]*[^\W\d]{0,2}\W{0,3}|[-–—−.…*†‡#]{1,3}")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_BOLD = re.compile("bold|black|heavy|demi|-medi$|cmbx")
_FIXED_WIDTH = re.compile("mono(?!type)|courier|consol|menlo|cmtt|nimbusmon")
_LEFT, _MIDDLE = attrgetter("left"), attrgetter("y")


@dataclass(slots=True, eq=False)
class Area:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(slots=True, eq=False)
class PdfWord(Area):
    x: float
    y: float
    """The middle."""
    text: str
    font: str = ""
    """Empty where the height says little of the type's size: in a scan, or at an angle."""
    link: str = ""


@dataclass(slots=True, eq=False)
class Phrase(Area):
    """Words of one line, from left to right."""

    words: list[PdfWord]
    size: float
    """The height of its text."""

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])


T = TypeVar("T", bound=Area)
Cell = list[PdfWord]
"""A merged cell is one list that stands at each of its positions."""


@dataclass(slots=True, eq=False)
class PdfTable(Area):
    rows: list[list[Cell]]


class Ruling(NamedTuple):
    """A line along one axis: where it lies across that axis, and its two ends."""

    at: float
    start: float
    end: float


def word_in(area: Area, text: str) -> PdfWord:
    x, y = (area.left + area.right) / 2, (area.top + area.bottom) / 2
    return PdfWord(area.left, area.top, area.right, area.bottom, x, y, text)


def bounds(areas: Sequence[Area]) -> tuple[float, float, float, float]:
    return (
        min([area.left for area in areas]),
        min([area.top for area in areas]),
        max([area.right for area in areas]),
        max([area.bottom for area in areas]),
    )


def phrase_of(words: list[PdfWord]) -> Phrase:
    """The longest word gives the height, which a footnote's mark or a bullet would distort."""
    usual = words[0] if len(words) == 1 else max(words, key=lambda word: word.right - word.left)
    size = usual.bottom - usual.top
    return Phrase(words[0].left, usual.top, words[-1].right, usual.bottom, words, size)


def lines_of(words: Iterable[PdfWord]) -> list[list[PdfWord]]:
    """Group words into lines, from the top down and each from left to right."""
    lines: list[list[PdfWord]] = []
    level = reach = 0.0
    for word in sorted(words, key=_MIDDLE):
        half = (word.bottom - word.top) / 2
        if not lines or word.y - level > (half if half < reach else reach) * 1.25:
            lines.append([word])
            level, reach = word.y, half
        else:
            lines[-1].append(word)
            if reach * 1.2 < half < reach * 2:  # The line began with a superscript.
                level, reach = word.y, half
    for line in lines:
        line.sort(key=_LEFT)
    return lines


def phrases_of(line: list[PdfWord], gap: float = PHRASE_GAP) -> list[Phrase]:
    """Cut a line at its wide spaces."""
    phrases, start, last = [], 0, line[0]
    for index, word in enumerate(line):
        if word.left - last.right > gap * (word.bottom - word.top):
            phrases.append(phrase_of(line[start:index]))
            start = index
        last = word
    phrases.append(phrase_of(line[start:]))
    return phrases


def stanzas(areas: Sequence[T]) -> list[list[T]]:
    """Group words or phrases, from the top down, by the blank strips that run across them all."""
    groups: list[list[T]] = []
    bottom = 0.0
    for area in sorted(areas, key=attrgetter("top")):
        if not groups or area.top - bottom > BLANK_STRIP * area.height:
            groups.append([])
            bottom = area.bottom
        groups[-1].append(area)
        bottom = max(bottom, area.bottom)
    return groups


def is_figure(text: str) -> bool:
    """A number with its sign or unit, or a dash that stands for none."""
    return len(text) < 40 and _FIGURE.fullmatch(text) is not None


def is_right_to_left(words: Sequence[PdfWord]) -> bool:
    text = "".join([word.text for word in words])
    return not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > len(text)


def is_fixed_width(words: Sequence[PdfWord]) -> bool:
    return all(_FIXED_WIDTH.search(word.font) for word in words)


def is_bold(words: Sequence[PdfWord]) -> bool:
    return all(_BOLD.search(word.font) for word in words)
