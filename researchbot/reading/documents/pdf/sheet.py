"""One page: its words and lines, with its links and what was filled in."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

import pypdfium2 as pdfium
from pypdfium2 import raw

from researchbot.reading.documents.pdf.annotations import overlays
from researchbot.reading.documents.pdf.drawing import visible_lines
from researchbot.reading.documents.pdf.geometry import Area, PdfWord, Ruling, word_in
from researchbot.reading.documents.pdf.printed_words import WordReader
from researchbot.reading.documents.pdf.rulings import level_and_upright
from researchbot.reading.documents.pdf.view import PageView

FEW_WORDS = 20
"""A scanned page may have this many real words, in a stamp or a footer."""
SCAN_SHARE = 0.8
"""How much of such a page its pictures cover. Half of that will do where there is no word."""
_VALUE_HEIGHT = 12


@dataclass
class PdfSheet:
    number: int
    height: float
    words: list[PdfWord]
    turned: list[PdfWord] = field(default_factory=list)
    level: list[Ruling] = field(default_factory=list)
    upright: list[Ruling] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    scan: str = ""
    """The hash of the pictures, if the page is a scan that has not been read."""


def read_sheet(page: pdfium.PdfPage, number: int, target: Callable[[str], str]) -> PdfSheet:
    text = page.get_textpage()
    view = PageView(page, text)
    sheet = PdfSheet(number, view.height, *WordReader(text, view).read())
    if sheet.words:
        sheet.level, sheet.upright = level_and_upright(visible_lines(page, view))
    if len(sheet.words) <= FEW_WORDS:
        sheet.scan = _scan_hash(page, SCAN_SHARE if sheet.words else SCAN_SHARE / 2)
    for overlay in overlays(page, view):
        if overlay.text:
            sheet.words.append(_value_in(overlay.area, overlay.text))
        elif url := target(overlay.link):
            sheet.links.append(url)
            _link(sheet.words, overlay.area, url)
    return sheet


def _value_in(box: Area, value: str) -> PdfWord:
    """A value is written at the left of its box: in the middle of one line, or atop several."""
    top = (
        box.top if box.height > 2.5 * _VALUE_HEIGHT else box.top + (box.height - _VALUE_HEIGHT) / 2
    )
    right = min(box.right, box.left + len(value) * _VALUE_HEIGHT / 2)
    return word_in(Area(box.left, top, right, top + _VALUE_HEIGHT), value)


def _link(words: list[PdfWord], area: Area, url: str) -> None:
    for word in words:
        if area.top <= word.y <= area.bottom:
            shared = min(area.right, word.right) - max(area.left, word.left)
            if shared > 0.4 * min(area.width, word.width):
                word.link = url


def _scan_hash(page: pdfium.PdfPage, share: float) -> str:
    digest, covered = hashlib.sha256(), 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = image.get_bounds()
        covered += (right - left) * (top - bottom)
        digest.update(image.get_data(decode_simple=False))
    return digest.hexdigest() if covered > share * page.get_width() * page.get_height() else ""
