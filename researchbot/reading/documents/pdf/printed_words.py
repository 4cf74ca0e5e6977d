"""The words that are printed on a page."""

import ctypes
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from researchbot.reading.documents.pdf.geometry import Area, PdfWord, bounds, word_in
from researchbot.reading.documents.pdf.view import PageView

ASCENT, DESCENT = 0.88, 0.24
"""Of the font's size. Fonts' own figures vary too much to compare two lines by."""

# PDFium gives a hyphen at the end of a line as U+FFFE or U+0002, with no line break after it.
_WORD = re.compile(r"\.{4,}|(?:[^\s.\x00-\x1f\ufffe\uffff]|\.(?!\.{3}))+[\x02\ufffe]?")
_SPELLING = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"}
    | {"\xad": "-", "\u200b": ""}
)


class _Style(NamedTuple):
    font: str
    size: float
    is_level: bool


class WordReader:
    def __init__(self, text: pdfium.PdfTextPage, view: PageView) -> None:
        self._text, self._handle, self._view = text, text.raw, view
        self._styles: dict[bytes, _Style] = {}
        self._rect, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        self._matrix, self._name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        self._characters = self._all_characters()

    def read(self) -> tuple[list[PdfWord], list[PdfWord]]:
        """Return the level words, and each run of words that stands at an angle."""
        level: list[PdfWord] = []
        turned: list[PdfWord] = []
        run_end = -2
        for match in _WORD.finditer(self._characters):
            start, end = match.span()
            style = self._style(start)
            if style.is_level:
                level += self._level_words(start, end, style)
                continue
            areas, text = [self._box(start), self._box(end - 1)], _spelt(match[0])
            if start == run_end + 1:
                areas.append(last := turned.pop())
                text = f"{last.text} {text}"
            turned.append(word_in(Area(*bounds(areas)), text))
            run_end = end
        return [word for word in level if word.text], [word for word in turned if word.text]

    def _all_characters(self) -> str:
        """One for each of PDFium's indexes, which its own text doesn't always have."""
        count, text = self._text.count_chars(), self._text.get_text_range()
        if len(text) == count:
            return str(text)
        codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)

    def _level_words(self, start: int, end: int, style: _Style) -> list[PdfWord]:
        """Asking about each character is slow, so it is done only if a word's ends look odd."""
        size, (left, baseline), last = style.size, self._origin(start), self._box(end - 1)
        is_plain = -0.1 * size < last.left - left <= 1.2 * size * (end - start - 1) + 1
        if is_plain and -0.05 * size < last.bottom - baseline < 0.5 * size:
            return [self._word(start, end, left, last.right, baseline, style)]
        return list(self._parts(start, end))

    def _parts(self, start: int, end: int) -> Iterator[PdfWord]:
        """Cut a word where it leaves the baseline or leaps to another cell."""
        style, baseline, boxes = self._style(start), self._origin(start)[1], [self._box(start)]
        for index in range(start + 1, end):
            box, level = self._box(index), self._origin(index)[1]
            if baseline - level > 0.2 * style.size or box.left - boxes[-1].right > style.size / 2:
                left, _, right, _ = bounds(boxes)
                yield self._word(start, index, left, right, baseline, style)
                start, style, baseline, boxes = index, self._style(index), level, []
            boxes.append(box)
        left, _, right, _ = bounds(boxes)
        yield self._word(start, end, left, right, baseline, style)

    def _word(
        self, start: int, end: int, left: float, right: float, baseline: float, style: _Style
    ) -> PdfWord:
        top, bottom = baseline - ASCENT * style.size, baseline + DESCENT * style.size
        x, y, text = (left + right) / 2, (top + bottom) / 2, _spelt(self._characters[start:end])
        return PdfWord(left, top, right, bottom, x, y, text, style.font)

    def _origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._view.point(self._x.value, self._y.value)

    def _box(self, index: int) -> Area:
        rect = self._rect
        raw.FPDFText_GetLooseCharBox(self._handle, index, rect)
        return self._view.area(rect.left, rect.bottom, rect.right, rect.top)

    def _style(self, index: int) -> _Style:
        address = bytes(raw.FPDFText_GetTextObject(self._handle, index))
        if address not in self._styles:
            self._styles[address] = self._read_style(index)
        return self._styles[address]

    def _read_style(self, index: int) -> _Style:
        matrix, name = self._matrix, self._name
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)
        if size < 2:  # A font of bitmaps has a scale of its own.
            size = max(1.5 * self._box(index).height, 1)
        turn = (math.degrees(math.atan2(matrix.b, matrix.a)) - self._view.angle + 180) % 360 - 180
        return _Style(name.value.decode("latin-1").lower() or "unnamed", size, abs(turn) < 10)


def _spelt(text: str) -> str:
    if text.isascii() and text[-1] != "\x02":
        return text
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return whole.translate(_SPELLING)
