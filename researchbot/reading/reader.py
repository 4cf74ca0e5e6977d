"""One reading of a response."""

from collections.abc import Mapping

from researchbot.reading.blocks import page_blocks
from researchbot.reading.cleaning import page_outline
from researchbot.reading.links import page_links, page_resolver
from researchbot.reading.media import is_page_type
from researchbot.reading.page import Block, NotAPageError, Page, ReadOptions
from researchbot.reading.parsing import decode, parse_html

_DEFAULTS = ReadOptions()
_BLOCKS = "p, h1, h2, h3, h4, h5, h6, li, tr, pre, dt, dd, div, body"


def read_page(
    body: bytes,
    headers: Mapping[str, str],
    url: str,
    options: ReadOptions = _DEFAULTS,
    *,
    blocks: bool = False,
) -> Page:
    """Read a response. Header names are lower-case."""
    from markdownify import markdownify

    content_type = headers.get("content-type", "")
    if not is_page_type(content_type):
        raise NotAPageError(f"not a page: {content_type}")
    if content_type and "html" not in content_type:
        text = decode(body, headers)
        return Page(url, "text", text, blocks=[Block(p, True) for p in text.split("\n\n") if p])
    tree = parse_html(body, headers)
    title = tree.css_first("title")
    page = Page(url, "html", "", title.text().strip() if title else "")
    page.links = page_links(tree, page_resolver(tree, url))
    for node in tree.css(", ".join(("script, style, template", *options.drop)))[::-1]:
        node.decompose()
    chrome = "" if options.content == "full" else "nav, footer, aside"
    if blocks:
        keep = tree.css(", ".join(options.keep)) if options.keep else []
        outline = page_outline(tree, page_resolver(tree, url), keep)
        outside = {None: False}
        for box in outline.boxes:
            outside[box] = outside[box.parent] or box.tag in chrome.split(", ")
        for run in outline.runs:
            run.main = run.box.chosen if keep else not outside[run.box]
        page.blocks = page_blocks(outline)
    for node in tree.css(chrome)[::-1] if chrome else []:
        node.decompose()
    html = tree.body.html if tree.body else ""
    page.markdown = markdownify(html or "", heading_style="atx").strip() + "\n"
    return page
