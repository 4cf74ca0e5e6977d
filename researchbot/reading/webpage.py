"""One reading of an HTML page."""

from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from researchbot.reading.addresses import unmask_addresses
from researchbot.reading.blocks import page_blocks, page_pictures
from researchbot.reading.cleaning import page_outline
from researchbot.reading.content.features import Hints
from researchbot.reading.content.model import Model
from researchbot.reading.content.selection import mark_main
from researchbot.reading.controls import page_controls
from researchbot.reading.links import page_links, page_resolver
from researchbot.reading.markup import to_markdown
from researchbot.reading.metadata import describe
from researchbot.reading.obstacles import is_shell, page_obstacle
from researchbot.reading.outline import Outline
from researchbot.reading.page import Page, ReadOptions
from researchbot.reading.selectors import KEPT, select
from researchbot.reading.spelling import spell_out


def survey(
    tree: LexborHTMLParser, url: str, options: ReadOptions, *, placed: bool = False
) -> tuple[Page, Outline, Hints]:
    """Read everything that does not depend on which content is main. This alters the tree."""
    page = Page(url, "html", "")
    resolver = page_resolver(tree, url)
    unmask_addresses(tree)
    page.links = page_links(tree, resolver)
    kinds = describe(page, tree, resolver)
    # Both lists are taken first, so that a selector sees the page as it was served.
    matches = {selector: select(tree, selector) for selector in options.keep}
    kept = [node for nodes in matches.values() for node in nodes]
    dropped = [node for selector in options.drop for node in select(tree, selector)]
    page.unmatched = [selector for selector, nodes in matches.items() if not nodes]
    for node in kept:
        node.attrs[KEPT] = ""
    spell_out(tree)
    outline = page_outline(tree, resolver, [], placed=placed)
    page.obstacle = page_obstacle(tree, outline, page.title)
    if page.obstacle is None and is_shell(tree, outline):
        page.flags.append("javascript-shell")
    if kept or dropped:
        for node in dropped:
            if node.tag != "html":
                node.remove(recursive=False)
        outline = page_outline(tree, resolver, kept, placed=placed)
    path = urlsplit(resolver.web(url)).path
    return page, outline, Hints(page.title, page.description or "", kinds, path)


def choose_content(
    outline: Outline, hints: Hints, options: ReadOptions, model: Model | None = None
) -> None:
    """Set `main` on the runs that go into the Markdown."""
    matched = any(box.chosen for box in outline.boxes)
    if matched or options.content == "full":
        for run in outline.runs:
            run.main = run.box.chosen or not matched
    else:
        mark_main(outline, hints, model)


def read_tree(
    tree: LexborHTMLParser,
    url: str,
    options: ReadOptions,
    *,
    blocks: bool = False,
    model: Model | None = None,
) -> Page:
    """Read a parsed page, with the shipped model unless another is being evaluated."""
    page, outline, hints = survey(tree, url, options, placed=blocks)
    if options.keep and not any(box.chosen for box in outline.boxes):
        page.flags.append("selector-missing")
    choose_content(outline, hints, options, model)
    page.markdown = to_markdown(outline, options.converter)
    if blocks:
        resolver = page_resolver(tree, url)
        page.blocks = page_blocks(outline, tree, resolver)
        page.controls = page_controls(tree, outline, resolver)
        page.pictures = page_pictures(outline)
    return page
