"""Web pages, and documents that are read by rewriting them as one."""

from researchbot.reading.documents.served import Served
from researchbot.reading.page import Kind, Page, ReadOptions
from researchbot.reading.parsing import parse_html, parse_text
from researchbot.reading.webpage import read_tree


def read_html(served: Served) -> Page:
    tree = parse_html(served.body, served.headers)
    return read_tree(tree, served.url, served.options, blocks=served.blocks)


def read_rewritten(html: str, served: Served, kind: Kind, base: str = "") -> Page:
    """Read HTML that was made from a document. All of it is content."""
    whole = ReadOptions(content="full", converter=served.options.converter)
    page = read_tree(parse_text(html), base or served.url, whole, blocks=served.blocks)
    page.url, page.kind, page.obstacle, page.flags = served.url, kind, None, []
    return page
