"""What lies over a page: links, the values of a form, and typed notes."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from researchbot.reading.documents.pdf.geometry import Area
from researchbot.reading.documents.pdf.view import PageView

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


class Overlay(NamedTuple):
    area: Area
    text: str = ""
    link: str = ""


def overlays(page: pdfium.PdfPage, view: PageView) -> Iterator[Overlay]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, rect = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, rect)
        area = view.area(rect.left, rect.bottom, rect.right, rect.top)
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN
        kind = None if is_hidden else raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_LINK:
            yield Overlay(area, link=_address(page.pdf, annotation))
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            yield Overlay(area, _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            yield Overlay(area, _value(page.pdf.formenv, annotation))
        raw.FPDFPage_CloseAnnot(annotation)


def _address(document: pdfium.PdfDocument, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    size = raw.FPDFAction_GetURIPath(document, action, None, 0) if action else 0
    buffer = ctypes.create_string_buffer(size + 1)
    raw.FPDFAction_GetURIPath(document, action, buffer, size)
    return buffer.value.decode(errors="replace")


def _value(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field) if form else -1
    if kind < 0:  # The field is not listed in a form, as after pages were copied between files.
        return _string(raw.FPDFAnnot_GetStringValue, field, b"V")
    if kind in _TICKED:
        return "☑" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    options = range(raw.FPDFAnnot_GetOptionCount(form, field) if kind in _CHOSEN else 0)
    chosen = [one for one in options if raw.FPDFAnnot_IsOptionSelected(form, field, one)]
    labels = [_string(raw.FPDFAnnot_GetOptionLabel, form, field, one) for one in chosen]
    return ", ".join(labels) or _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """PDFium is asked for a string's size first, and then for the string."""
    size = getter(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "ignore").replace("\0", "").split())
