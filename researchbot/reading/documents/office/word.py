"""DOCX, by way of mammoth's HTML."""

import re
from html import escape
from io import BytesIO

import lxml.html
import mammoth

from researchbot.reading.documents.html import read_rewritten
from researchbot.reading.documents.office.package import OfficePackage, read_package
from researchbot.reading.documents.served import Served
from researchbot.reading.page import Page

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='Preformatted Text'] => pre:separator('\\n')
comment-reference => sup
"""
_MARGINS = re.compile(r"word/(?:header|footer)\d*\.xml")


def read_docx(served: Served) -> Page:
    def read(package: OfficePackage) -> Page:
        return read_rewritten(_body(served.body) + _margins(package), served, "docx")

    return read_package(served, "docx", read)


def _body(file: bytes) -> str:
    html = mammoth.convert_to_html(
        BytesIO(file),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda _: {"src": "data:,"}),
    ).value
    root = lxml.html.fromstring(f"<div>{html}</div>")
    # Few authors mark a header row as one.
    for cell in root.xpath(".//table/tr[1]/td"):
        cell.tag = "th"
    for link in root.xpath(".//a[starts-with(@href, '#')]"):
        # Footnotes are numbered in the text already, and bookmarks get new names on saving.
        link.drop_tree() if link.text == "↑" else link.drop_tag()
    return str(lxml.html.tostring(root, encoding="unicode"))


def _margins(package: OfficePackage) -> str:
    """mammoth leaves out headers and footers, which may say from when a document applies."""
    lines = (
        "".join(node.text or " " for node in paragraph.iter("{*}t", "{*}tab")).strip()
        for name in sorted(filter(_MARGINS.fullmatch, package.names))
        for paragraph in package.xml(name).iter("{*}p")
    )
    return "".join(f"<p>{escape(line)}</p>" for line in dict.fromkeys(lines) if not line.isdigit())
