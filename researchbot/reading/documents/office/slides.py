"""PPTX: a section for each slide, with its tables, its charts' figures and its notes."""

from collections.abc import Iterable, Iterator
from html import escape
from io import BytesIO
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.package import Package
from pptx.shapes.group import GroupShape

from researchbot.reading.documents.html import read_rewritten
from researchbot.reading.documents.office.package import OfficePackage, read_package
from researchbot.reading.documents.served import Served
from researchbot.reading.page import Page

_LISTED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_AUTOMATIC = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)


def read_pptx(served: Served) -> Page:
    def read(_: OfficePackage) -> Page:
        # pptx.Presentation() would refuse a slide show or a template.
        main: Any = Package.open(BytesIO(served.body)).main_document_part
        slides = ("".join(_slide(slide)) for slide in main.presentation.slides)
        return read_rewritten("<hr>".join(slides), served, "pptx")

    return read_package(served, "pptx", read)


def _slide(slide: Any) -> Iterator[str]:
    title = slide.shapes.title
    if title is not None and title.has_text_frame:
        yield f"<h2>{escape(' '.join(title.text.split()))}</h2>"
    yield from _shapes(shape for shape in slide.shapes if shape != title)
    for relation in slide.part.rels.values():
        if relation.reltype == RELATIONSHIP_TYPE.DIAGRAM_DATA:
            for paragraph in parse_xml(relation.target_part.blob).iter("{*}p"):
                yield f"<p>{escape(''.join(run.text or '' for run in paragraph.iter('{*}t')))}</p>"
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
        yield f"<blockquote>{_text(notes)}</blockquote>"


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda one: (one.top or 0, one.left or 0)):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield _chart(shape.chart)
        elif shape.has_text_frame and role not in _AUTOMATIC:
            frame = shape.text_frame
            yield f"<ul>{_text(frame, 'li')}</ul>" if role in _LISTED else _text(frame)


def _text(frame: Any, tag: str = "p") -> str:
    return "".join(f"<{tag}>{_paragraph(one)}</{tag}>" for one in frame.paragraphs)


def _paragraph(paragraph: Any) -> str:
    html, rest = "", paragraph.text.replace("\v", " ")
    for run in paragraph.runs:
        before, _, rest = rest.partition(run.text) if run.text else ("", "", rest)
        address, words = run.hyperlink.address, escape(run.text)
        html += escape(before) + (f'<a href="{escape(address)}">{words}</a>' if address else words)
    return html + escape(rest)


def _table(table: Any) -> str:
    rows = []
    for number, row in enumerate(table.rows):
        tag = "td" if number else "th"
        cells = (
            f'<{tag} colspan="{cell.span_width}" rowspan="{cell.span_height}">'
            f"{_text(cell.text_frame)}</{tag}>"
            for cell in row.cells
            if not cell.is_spanned
        )
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return f"<table>{''.join(rows)}</table>"


def _chart(chart: Any) -> str:
    """The figures are taken from the XML, since python-pptx knows only some kinds of chart."""
    series = list(chart.element.iter("{*}ser"))
    if not series:
        return ""
    names = [next(iter(_points(one, "tx").values()), "") for one in series]
    columns = [_points(series[0], "cat", "xVal"), *(_points(one, "val", "yVal") for one in series)]
    indexes = dict.fromkeys(index for column in columns for index in column)
    head = "".join(f"<th>{name}</th>" for name in ("", *names))
    rows = ("".join(f"<td>{column.get(i, '')}</td>" for column in columns) for i in indexes)
    title = _text(chart.chart_title.text_frame) if chart.has_title else ""
    return f"{title}<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _points(series: Any, *parts: str) -> dict[str, str]:
    points = (point for part in parts for point in series.iterfind(f"{{*}}{part}//{{*}}pt"))
    return {point.get("idx"): escape(point.findtext("{*}v") or "") for point in points}
