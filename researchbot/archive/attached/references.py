"""The images and stylesheets that a page or a stylesheet refers to."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborHTMLParser

from researchbot.archive.evidence import Capture
from researchbot.reading.links import page_resolver
from researchbot.reading.parsing import decode, parse_html
from researchbot.urls import web_url

Replacer = Callable[[str], str | None]
"""Takes an asset's URL, and returns what to put in its place, or None to leave it."""

STYLESHEET = 'link[rel~="stylesheet" i][href]'
_IN_CSS = re.compile(
    r"""/\*.*?(?:\*/|$)|(?P<open>url\(\s*|@import\s*(?=["']))"""
    r"""(?:"(?P<double>[^"\n]*)"|'(?P<single>[^'\n]*)'|(?P<bare>[^\s"'()]+))""",
    re.IGNORECASE | re.DOTALL,
)
_IN_SRCSET = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s[^,]*|$)")


def assets_of_page(capture: Capture) -> list[str]:
    found: dict[str, None] = {}
    replace_in_page(parse_html(capture.body, capture.headers), capture.url, found.setdefault)
    return list(found)


def assets_of_stylesheet(capture: Capture) -> list[str]:
    found: dict[str, None] = {}
    replace_in_css(decode(capture.body, capture.headers), capture.url, found.setdefault)
    return list(found)


def replace_in_page(tree: LexborHTMLParser, url: str, replace: Replacer) -> None:
    base = page_resolver(tree, url).base
    for node in tree.css(STYLESHEET):
        if new := _replaced(base, node.attrs.sget("href"), replace):
            node.attrs["href"] = new
    for node in tree.css("img, picture > source, input[type=image], video[poster]"):
        references = _image_references(node.attributes)
        if news := [new for name in references if (new := _replaced(base, name, replace))]:
            node.attrs["poster" if node.tag == "video" else "src"] = news[0]
            if "srcset" in node.attrs:
                del node.attrs["srcset"]
    for node in tree.css("[style]"):
        node.attrs["style"] = replace_in_css(node.attrs.sget("style"), base, replace)
    for node in tree.css("style"):
        if (text := node.first_child) is not None:
            text.replace_with(replace_in_css(node.text(), base, replace))


def replace_in_css(css: str, base: str, replace: Replacer) -> str:
    def swap(match: re.Match[str]) -> str:
        reference = match["double"] or match["single"] or match["bare"]
        new = reference and _replaced(base, reference, replace)
        return f"{match['open']}'{new}'" if new else match[0]

    return _IN_CSS.sub(swap, css)


def _image_references(attributes: dict[str, str | None]) -> Iterator[str]:
    """A page that loads its images late keeps a stand-in in `src`."""
    if "poster" in attributes:
        yield attributes["poster"] or ""
        return
    yield from filter(None, (attributes.get("data-src"), attributes.get("src")))
    yield from _IN_SRCSET.findall(attributes.get("srcset") or "")


def _replaced(base: str, reference: str, replace: Replacer) -> str | None:
    reference = reference.strip()
    url = "" if reference[:1] in ("", "#") else web_url(base, reference)
    return replace(url) if url else None
