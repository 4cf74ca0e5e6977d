"""The text of a PDF, in paragraphs under page markers."""

import ctypes
import re
from collections.abc import Iterator
from threading import Lock

import pypdfium2 as pdfium
from pypdfium2 import raw

from researchbot.reading.documents.served import Served
from researchbot.reading.escaping import escape_line
from researchbot.reading.links import Resolver, distinct_links
from researchbot.reading.metadata import iso_date, tidy
from researchbot.reading.page import Block, Page, UnreadableError

MAX_PAGES = 10_000

_PDFIUM = Lock()  # The library must not be entered from two threads at once.
# It marks a hyphen that only splits a word over two lines with U+FFFE or U+0002.
_UNPRINTED = re.compile(r"[\x00-\x08\x0e-\x1f\xad\ufffe\uffff]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_ITEM = re.compile(r"[•◦▪●–*-] |\(?\d{1,3}[.)] |\d\d?(?:\.\d\d?)+ [A-Z]")
_FULL_LINE = 0.75
_SHORTEST_PROSE = 30


def read_pdf(served: Served) -> Page:
    page = Page(served.url, "pdf", "")
    try:
        with _PDFIUM, pdfium.PdfDocument(served.body) as document:
            texts = _read(document, page)
    except pdfium.PdfiumError as error:
        if error.err_code not in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("the PDF is damaged") from None
        page.flags.append("locked")
        return page
    sheets = [_paragraphs(text) for text in texts]
    if not any(sheets):
        page.flags.append("scanned")
        return page
    parts = []
    for number, paragraphs in enumerate(sheets, 1):
        parts.append(f"<!-- page {number}{'' if paragraphs else ': no text'} -->")
        parts += ["\n".join(map(escape_line, lines)) for lines in paragraphs]
    page.markdown = "\n\n".join(parts) + "\n"
    page.title = page.title or tidy(next(filter(None, sheets))[0][0]) or ""
    if served.blocks:
        page.blocks = [Block(" ".join(lines), True) for sheet in sheets for lines in sheet]
    return page


def _read(document: pdfium.PdfDocument, page: Page) -> list[str]:
    """Fill in the page's metadata and links, and return the text of each sheet."""
    if len(document) > MAX_PAGES:
        raise UnreadableError(f"the PDF has over {MAX_PAGES:,} pages")
    page.title = _metadata(document, "Title") or ""
    page.author, page.description = _metadata(document, "Author"), _metadata(document, "Subject")
    page.date = iso_date((_metadata(document, "CreationDate") or "").removeprefix("D:")[:8])
    texts, references = [], []
    for sheet in document:
        texts.append(sheet.get_textpage().get_text_range())
        references += [(target, "") for target in _targets(document, sheet)]
        sheet.close()
    page.links = distinct_links(references, Resolver(page.url))
    return texts


def _metadata(document: pdfium.PdfDocument, key: str) -> str | None:
    try:
        return tidy(document.get_metadata_value(key))
    except UnicodeDecodeError:
        return None


def _targets(document: pdfium.PdfDocument, sheet: pdfium.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(sheet, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and (size := raw.FPDFAction_GetURIPath(document, action, None, 0)):
            buffer = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(document, action, buffer, size)
            yield buffer.value.decode(errors="replace")


def _paragraphs(text: str) -> list[list[str]]:
    """Group lines. A paragraph goes on while its lines reach the margin and no item starts."""
    text = _UNPRINTED.sub("", text).translate(_LIGATURES)
    lines = [" ".join(words) for line in text.splitlines() if (words := line.split())]
    if not lines:
        return []
    usual = sorted(map(len, lines))[len(lines) * 3 // 4]
    full = max(_SHORTEST_PROSE, usual * _FULL_LINE)
    paragraphs = [[lines[0]]]
    for line in lines[1:]:
        last = paragraphs[-1][-1]
        # Rows of figures are all of one length too, but they end in a digit.
        if len(last) < full or _ITEM.match(line) or (last[-1].isdigit() and not line[0].islower()):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs
