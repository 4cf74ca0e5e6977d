"""Lines grouped into paragraphs, headings, list items and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Literal

from researchbot.reading.documents.pdf.geometry import (
    PdfWord,
    Phrase,
    is_bold,
    is_fixed_width,
    is_right_to_left,
)
from researchbot.reading.documents.pdf.unruled import MARKER

LARGER = 1.15
"""Text is a heading from this multiple of the usual height."""
MAX_HEADING = 160

BULLETS = frozenset("•◦▪▫■□●○‣⁃·–-➢➤►✓\uf0b7\uf0a7\uf0d8\uf0fc")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")


@dataclass(eq=False)
class Paragraph:
    lines: list[Phrase]

    @property
    def size(self) -> float:
        return self.lines[0].size

    def role(self, usual: Phrase) -> Literal["heading", "item", "code", "text"]:
        """`usual` is a line of the document's ordinary text."""
        words = [word for line in self.lines for word in line.words]
        if is_fixed_width(words) and not is_fixed_width(usual.words):
            return "code"
        if words[0].text in BULLETS and len(words) > 1:
            return "item"
        text = "".join([word.text for word in words])
        if len(text) > MAX_HEADING or sum(map(str.isalpha, text)) < 2:
            return "text"
        stands_out = is_bold(words) and not is_bold(usual.words) and self.size > 0.95 * usual.size
        is_large = self.size > LARGER * usual.size and bool(words[0].font)
        return "heading" if is_large or (stands_out and text[-1] not in ".,;") else "text"

    def as_code(self) -> str:
        left = min(line.left for line in self.lines)
        texts = []
        for line in self.lines:
            text, pitch = "", line.words[0].width / len(line.words[0].text) or 1
            for word in line.words:
                column = min(round((word.left - left) / pitch), 200)
                text = text.ljust(max(column, len(text) + bool(text))) + word.text
            texts.append(text)
        return "\n".join(texts)


def paragraphs(lines: list[Phrase]) -> Iterator[Paragraph]:
    """Group the consecutive lines of one column."""
    gaps = [(b.top - a.bottom) / b.size for a, b in pairwise(lines) if b.top > a.top]
    leading = min(median(gaps), 1.2) if len(gaps) > 3 else 0.2
    width = max(line.right for line in lines) - min(line.left for line in lines)
    group = [lines[0]]
    for last, line in pairwise(lines):
        if not _goes_on(last, line, leading, width):
            yield Paragraph(group)
            group = []
        group.append(line)
    yield Paragraph(group)


def _goes_on(last: Phrase, line: Phrase, leading: float, width: float) -> bool:
    gap, first = (line.top - last.bottom) / line.size, line.words[0]
    if is_fixed_width(last.words) and is_fixed_width(line.words):
        return gap < 1.5
    if gap > max(leading, 0) + 0.35 or (len(line.words) > 1 and MARKER.fullmatch(first.text)):
        return False
    if first.text[0].islower() and last.width > 0.5 * width and gap < 0.5:
        return True
    if max(last.size, line.size) > LARGER * min(last.size, line.size):
        return False
    if is_bold(last.words) != is_bold(line.words):
        return False
    is_indented = line.left > last.left + line.size and last.words[-1].text[-1] in ".!?"
    # A line that had room for the next word was ended on purpose.
    is_full = last.width + min(first.width, 8 * line.size) > 0.85 * width > 10 * line.size
    return is_full and not is_indented


def pieces(lines: list[list[PdfWord]], *, mend: bool) -> list[tuple[str, str]]:
    """Return the words in reading order, each with the space before it and with its link.

    With `mend`, a word that a hyphen splits over two lines is put together.
    """
    found: list[tuple[str, str]] = []
    for line in lines:
        words = line[::-1] if is_right_to_left(line) else line
        first, before = words[0].text, found[-1][0] if found else " "
        is_split = before.endswith("-") and before[-2:-1].isalpha()
        if is_split and mend and before[-2].islower() and first[0].islower():
            found[-1] = (before[:-1], found[-1][1])
        is_joined = is_split or bool(_UNSPACED.match(first) and _UNSPACED.match(before[-1]))
        found.append((first if is_joined else " " + first, words[0].link))
        found += [(_after(a, b), b.link) for a, b in pairwise(words)]
    return found


def _after(last: PdfWord, word: PdfWord) -> str:
    """Return a word with its space. A raised digit must not join a number: 10² is not 102."""
    if not (
        last.left < word.left and abs(word.left - last.right) < 0.08 * (word.bottom - word.top)
    ):
        return " " + word.text
    if last.y - word.y < 0.12 * word.height:
        return word.text if word.y - last.y < 0.12 * word.height else " " + word.text
    is_power = word.text.isdigit() and (len(last.text) < 3 or last.text[-1].isdigit())
    return word.text.translate(_RAISED) if is_power else " " + word.text
