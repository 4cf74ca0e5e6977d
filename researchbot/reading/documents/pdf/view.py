"""From a PDF's coordinates to those of a reader who holds the page the right way up."""

import math
from collections import Counter

import pypdfium2 as pdfium
from pypdfium2 import raw

from researchbot.reading.documents.pdf.geometry import Area

_SAMPLES = 25


class PageView:
    """The way up is that of most of the text, so a table printed sideways reads like any other."""

    def __init__(self, page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> None:
        count = text.count_chars()
        indexes = range(0, count, count // _SAMPLES + 1)
        printed = (index for index in indexes if not raw.FPDFText_IsGenerated(text, index))
        turns = Counter(round(direction(text, index) / 90) % 4 for index in printed)
        self.angle = 90 * turns.most_common(1)[0][0] if turns else 0
        radians = math.radians(self.angle)
        self._cos, self._sin = round(math.cos(radians)), round(math.sin(radians))
        self._left = self._top = 0.0
        whole = self.area(*page.get_bbox())
        self._left, self._top, self.height = whole.left, whole.top, whole.height

    def point(self, x: float, y: float) -> tuple[float, float]:
        cos, sin = self._cos, self._sin
        return x * cos + y * sin - self._left, x * sin - y * cos - self._top

    def area(self, left: float, bottom: float, right: float, top: float) -> Area:
        if not self.angle:
            return Area(
                left - self._left, -top - self._top, right - self._left, -bottom - self._top
            )
        (x1, y1), (x2, y2) = self.point(left, top), self.point(right, bottom)
        return Area(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


def direction(text: pdfium.PdfTextPage, index: int) -> float:
    """The angle of a character's baseline, in degrees against the clock."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    return math.degrees(math.atan2(matrix.b, matrix.a))
