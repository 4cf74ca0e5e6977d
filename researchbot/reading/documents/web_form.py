"""Any document as a web page, which is what records are extracted from."""

from collections.abc import Mapping
from html import escape

import lxml.html
from lxml.html import HtmlElement

from researchbot.reading.documents.served import Served
from researchbot.reading.documents.sheets.workbook import MAX_CELLS, TooManyCellsError
from researchbot.reading.media import format_of
from researchbot.reading.page import NOTES, Page, UnreadableError
from researchbot.reading.reader import read_page

_FURNITURE = 4
"""How many lines of heads and notes may stand between two parts of a table."""


def document_html(body: bytes, headers: Mapping[str, str], url: str) -> bytes:
    """Return HTML in UTF-8, in which a table that runs over several pages is one table."""
    served = Served(body, headers, url)
    page = read_page(body, headers, url)
    if page.flags and not page.markdown:
        raise UnreadableError(NOTES[page.flags[0]])
    rows = format_of(served).read_rows(served)
    content = _table(rows) if rows else _rendered(page)
    told = {"author": page.author, "description": page.description, "date": page.date}
    meta = "".join(f'<meta name="{k}" content="{escape(v)}">' for k, v in told.items() if v)
    head = f'<meta charset="utf-8"><title>{escape(page.title)}</title>{meta}'
    return f"<!doctype html><head>{head}</head><body>{content}</body>".encode(errors="replace")


def _table(rows: list[dict[str, str]]) -> str:
    names = list(dict.fromkeys(name for row in rows for name, value in row.items() if value))
    if len(names) * len(rows) > MAX_CELLS:
        raise TooManyCellsError(f"the records have over {MAX_CELLS:,} cells")
    head = "".join(f"<th>{escape(name)}</th>" for name in names)
    lines = ("".join(f"<td>{escape(row.get(name, ''))}</td>" for name in names) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _rendered(page: Page) -> str:
    from markdown_it import MarkdownIt

    html = MarkdownIt().enable(["table", "strikethrough"]).render(page.markdown)
    main = lxml.html.fromstring(f"<main>{html}</main>")
    last, between, turned = None, 0, False
    for node in list(main):
        if node.tag != "table":
            between, turned = between + 1, turned or not isinstance(node.tag, str)
            continue
        if last is not None and turned and between <= _FURNITURE and _is_rest(last, node):
            last[-1].extend(node.findall("tbody/tr"))
            main.remove(node)
        else:
            last = node
            _raise_subheadings(node)
        between, turned = 0, False
    return str(lxml.html.tostring(main, encoding="unicode"))


def _texts(row: HtmlElement) -> list[str]:
    return [cell.text_content() for cell in row]


def _is_rest(table: HtmlElement, following: HtmlElement) -> bool:
    head, repeated = (_texts(one.find("thead/tr")) for one in (table, following))
    return table[-1].tag == "tbody" and repeated in (head, [""] * len(head))


def _raise_subheadings(table: HtmlElement) -> None:
    """Markdown has one header row. Under a heading that spans columns, the next row is one too."""
    head, first = table.find("thead/tr"), table.find("tbody/tr")
    if first is None:
        return
    above, below = _texts(head), _texts(first)
    spanned = [i for i in range(len(above) - 1) if above[i] and above[i] == above[i + 1]]
    if spanned and below[0] in (above[0], "") and all(below[i] != below[i + 1] for i in spanned):
        for cell, upper, lower in zip(head, above, below, strict=True):
            cell.clear()
            cell.text = " ".join(dict.fromkeys(filter(None, (upper, lower))))
        first.drop_tree()
