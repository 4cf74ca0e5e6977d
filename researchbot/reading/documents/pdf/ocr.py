"""Scanned pages, read by the Tesseract inside liteparse."""

from liteparse import LiteParse, ParseError
from liteparse.types import ParsedPage

from researchbot.reading.documents.pdf.geometry import Area, PdfWord, lines_of, word_in
from researchbot.reading.documents.pdf.ocr_languages import language_folder, ocr_languages
from researchbot.reading.documents.pdf.sheet import PdfSheet
from researchbot.reading.page import UnreadableError

MAX_PAGES = 30
"""More might not be read within the readers' time limit."""
DPI = 200
MIN_CONFIDENCE = 0.4


def read_scans(body: bytes, scans: list[PdfSheet]) -> None:
    """Give each sheet the words that its picture shows, if there are any."""
    sheets = {sheet.number: sheet for sheet in scans[:MAX_PAGES]}
    parser = LiteParse(
        ocr_enabled=True,
        ocr_language=ocr_languages(),
        tessdata_path=language_folder(),
        target_pages=",".join(map(str, sheets)),
        dpi=DPI,
        num_workers=1,
        output_format="text",
        quiet=True,
    )
    try:
        pages = parser.parse(body).pages
    except ParseError as error:
        raise UnreadableError(f"the scan could not be read: {error}") from None
    for page in pages:
        sheet, words = sheets[page.page_num], _words(page)
        if len(words) > len(sheet.words):
            sheet.words, sheet.turned, sheet.height, sheet.scan = words, [], page.height, ""


def _words(page: ParsedPage) -> list[PdfWord]:
    """Tesseract's boxes hug the letters, so each word is given the height of its line."""
    found = [
        word_in(Area(item.x, item.y, item.x + item.width, item.y + max(item.height, 1)), text)
        for item in page.text_items
        if (text := item.text.strip(" |")) and (item.confidence or 1) > MIN_CONFIDENCE
    ]
    words = []
    for line in lines_of(found):
        size = sorted(word.height for word in line)[len(line) * 3 // 4]
        middle = sorted(word.y for word in line)[len(line) // 2]
        top, bottom = middle - 0.65 * size, middle + 0.65 * size
        words += [word_in(Area(word.left, top, word.right, bottom), word.text) for word in line]
    return words
