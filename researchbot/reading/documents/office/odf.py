"""OpenDocument text and slides, whose XML becomes HTML element for element.

It is read with lxml alone. odfdo's Markdown has no slides, leaves merged cells empty, and joins a
raised digit to the word before it.
"""

from collections.abc import Iterator
from html import escape

from lxml.etree import _Element as Element

from researchbot.reading.documents.html import read_rewritten
from researchbot.reading.documents.office.package import OfficePackage, read_package
from researchbot.reading.documents.served import Served
from researchbot.reading.page import Kind, Page, UnreadableError

MAX_REPEATED = 16 * 2**20
"""Characters that rows and cells marked as repeated may add."""

_SAME = {"p": "p", "list-item": "li", "table": "table", "page": "section", "notes": "blockquote"}
_SPACES = {"s": " ", "tab": " ", "line-break": "<br>"}
_UNSEEN = frozenset(
    """tracked-changes desc covered-table-cell binary-data page-number page-count forms
    sequence-decls table-of-content-source""".split()
)
_STYLE_TAGS = (
    ("font-weight", "bold", "strong"),
    ("font-style", "italic", "em"),
    ("text-line-through-style", "solid", "del"),
    ("text-position", "super", "sup"),
    ("text-position", "sub", "sub"),
)


def read_odt(served: Served) -> Page:
    return _read(served, "odt")


def read_odp(served: Served) -> Page:
    return _read(served, "odp")


def _read(served: Served, kind: Kind) -> Page:
    def read(package: OfficePackage) -> Page:
        content, styles = package.xml("content.xml"), package.xml("styles.xml")
        rewriter = _Rewriter(package, content, styles)
        html = [rewriter.inside(body_of(content))]
        margins = styles.iterfind(".//{*}master-page/*") if kind == "odt" else ()
        html += dict.fromkeys(map(rewriter.inside, margins))
        return read_rewritten("".join(html + rewriter.notes), served, kind)

    return read_package(served, kind, read)


def body_of(content: Element) -> Element:
    return next(content.iterchildren("{*}body"))


def name_of(node: Element) -> str:
    return str(node.tag).rpartition("}")[2]


def attributes(node: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in node.items()}


class _Rewriter:
    def __init__(self, package: OfficePackage, *roots: Element) -> None:
        self._package = package
        self.notes: list[str] = []
        self._repeated = 0
        self._styles: dict[str, dict[str, str]] = {}
        self._numbered: set[str] = set()
        for root in roots:
            for style in root.iter("{*}style"):
                properties = style.find("{*}text-properties")
                own = {} if properties is None else attributes(properties)
                self._styles[attributes(style).get("name", "")] = attributes(style) | own
            for style in root.iter("{*}list-style"):
                if len(style) and name_of(style[0]) == "list-level-style-number":
                    self._numbered.add(attributes(style).get("name", ""))

    def inside(self, node: Element) -> str:
        return "".join(self._contents(node))

    def _contents(self, node: Element) -> Iterator[str]:
        yield escape(node.text or "")
        for child in node:
            yield self._element(child)
            yield escape(child.tail or "")

    def _element(self, node: Element) -> str:
        name, told = name_of(node), attributes(node)
        if name in _UNSEEN or name in _SPACES:
            return _SPACES.get(name, "")
        if name == "frame" and told.get("class") == "title":
            return f"<h2>{escape(' '.join(''.join(p.itertext()) for p in node.iter('{*}p')))}</h2>"
        if name == "object":  # A chart keeps its figures as a table.
            part = self._package.xml(f"{told.get('href', '').strip('./')}/content.xml")
            return "".join(map(self._element, part.iterfind(".//{*}chart/{*}table")))
        if name in ("note", "annotation"):
            mark = escape(node.findtext("{*}note-citation") or "")
            text = " ".join(self.inside(paragraph) for paragraph in node.iter("{*}p"))
            self.notes.append(f"<p><sup>{mark}</sup> {text}</p>")
            return f"<sup>{mark}</sup>"
        html = self.inside(node)
        if name == "a":
            target = told.get("href", "#")
            return html if target.startswith("#") else f'<a href="{escape(target)}">{html}</a>'
        if name in ("table-cell", "table-row"):
            return self._table_part(node, html, told)
        for tag in self._tags(name, told):
            html = f"<{tag}>{html}</{tag}>"
        return html + "<hr>" if name == "page" else html

    def _tags(self, name: str, told: dict[str, str]) -> list[str]:
        """From the inside out."""
        style_name = told.get("style-name", "")
        style = self._styles.get(style_name, {})
        if name == "span":
            return [tag for key, value, tag in _STYLE_TAGS if style.get(key, "").startswith(value)]
        if name == "h":
            return [f"h{min(int(told.get('outline-level') or 1), 6)}"]
        if name == "p" and "Title" in (style_name, style.get("parent-style-name")):
            return ["h1"]
        if name == "list":
            return ["ol" if style_name in self._numbered else "ul"]
        return [_SAME[name]] if name in _SAME else []

    def _table_part(self, node: Element, html: str, told: dict[str, str]) -> str:
        if name_of(node) == "table-row":
            html, times = f"<tr>{html}</tr>", int(told.get("number-rows-repeated", 1))
        else:
            tag = "th" if _is_first_row(node.getparent()) else "td"
            across, down = (
                int(told.get(f"number-{way}-spanned", 1)) for way in ("columns", "rows")
            )
            html = f'<{tag} colspan="{across}" rowspan="{down}">{html}</{tag}>'
            times = int(told.get("number-columns-repeated", 1))
        self._repeated += len(html) * (times - 1)
        if self._repeated > MAX_REPEATED:
            raise UnreadableError("a table repeats its cells too often")
        return html * times


def _is_first_row(row: Element) -> bool:
    table = next(row.iterancestors("{*}table"))
    return next(table.iter("{*}table-row")) is row
