"""One reading of a PDF."""

from threading import Lock

import pypdfium2 as pdfium
from pypdfium2 import raw

from researchbot.reading.documents.pdf.margins import drop_repeats
from researchbot.reading.documents.pdf.ocr_languages import ocr_languages
from researchbot.reading.documents.pdf.sheet import PdfSheet, read_sheet
from researchbot.reading.documents.pdf.writing import PdfWriter
from researchbot.reading.documents.served import Served
from researchbot.reading.documents.writer import DocumentWriter
from researchbot.reading.metadata import iso_date, tidy
from researchbot.reading.page import Page, UnreadableError

MAX_PAGES = 10_000

_PDFIUM = Lock()  # The library must not be entered from two threads at once.


def read_pdf(served: Served) -> Page:
    writer = DocumentWriter(served, "pdf")
    try:
        with _PDFIUM, pdfium.PdfDocument(served.body) as document:
            sheets = _sheets(document, writer)
            title, author, subject, created = (
                _property(document, key) for key in ("Title", "Author", "Subject", "CreationDate")
            )
    except pdfium.PdfiumError as error:
        if error.err_code not in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("the PDF is damaged") from None
        return Page(served.url, "pdf", "", flags=["locked"])
    if (scans := [sheet for sheet in sheets if sheet.scan]) and ocr_languages():
        from researchbot.reading.documents.pdf.ocr import read_scans

        read_scans(served.body, scans)
    page = _written(sheets, writer)
    page.title, page.author, page.description = title or page.title, author, subject
    page.date = iso_date((created or "").removeprefix("D:")[:8])
    return page


def _sheets(document: pdfium.PdfDocument, writer: DocumentWriter) -> list[PdfSheet]:
    if len(document) > MAX_PAGES:
        raise UnreadableError(f"the PDF has over {MAX_PAGES:,} pages")
    document.init_forms()
    sheets = []
    for number, page in enumerate(document, 1):
        sheets.append(read_sheet(page, number, writer.target))
        page.close()
    return sheets


def _written(sheets: list[PdfSheet], writer: DocumentWriter) -> Page:
    links = [url for sheet in sheets for url in sheet.links]
    if not any(sheet.words or sheet.turned for sheet in sheets):
        page = writer.finish(links)
        page.flags.append("scanned")
        return page
    drop_repeats(sheets)
    first_line = PdfWriter(writer, sheets).write()
    page = writer.finish(links)
    page.title = tidy(first_line) or ""
    if any(sheet.scan for sheet in sheets):
        page.flags.append("partly-scanned")
    return page


def _property(document: pdfium.PdfDocument, key: str) -> str | None:
    try:
        return tidy(document.get_metadata_value(key))
    except UnicodeDecodeError:
        return None
