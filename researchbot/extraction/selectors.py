"""Selectors that people write: XPath, or CSS, which may end in ::text or ::attr(name)."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.dom.xpath import Match, check_xpath, xpath_matches
from researchbot.extraction.models import FieldType
from researchbot.extraction.target import Clue, Region

MAX_SELECTOR_CHARS = 1000
_ENDING = re.compile(r"::(?:text|attr\(([\w:-]+)\))$")
_QUOTED = re.compile(r"""\\.|"[^"]*"|'[^']*'""")
# Outside quotes, CSS has no use for any of these.
_XPATH_MARK = re.compile(r"[/@]|^\(|^\.\.?$|\[\d+\]|text\(\)|(?:sibling|self|ancestor)::")


def check_selector(selector: str) -> str:
    """Return the selector, or raise ValueError if it is neither CSS nor XPath."""
    if len(selector) > MAX_SELECTOR_CHARS:
        raise ValueError(f"a selector may have {MAX_SELECTOR_CHARS:,} characters at most")
    if _is_xpath(selector):
        check_xpath(selector)
        return selector
    try:
        LexborHTMLParser("").css(_ENDING.sub("", selector))
    except SelectolaxError:
        raise ValueError(f"{selector!r} is not a CSS selector") from None
    return selector


def select_elements(
    document: Document, selector: str, within: Element | None = None
) -> list[Element]:
    """The elements that a selector of either kind matches, in page order."""
    return list(dict.fromkeys(element for element, _ in _matches(document, selector, within)))


def select_links(document: Document, selector: str, within: Element | None = None) -> list[str]:
    """The absolute URLs of the matched links, or of those inside or around what is matched."""
    addresses = (
        value if value is not None and value in element.attrs.values() else _href(element)
        for element, value in _matches(document, selector, within)
    )
    urls = (document.absolute(address) for address in addresses if address)
    return list(dict.fromkeys(url for url in urls if url))


def select(region: Region, selector: str, type_: FieldType) -> Iterator[Clue]:
    """What the selector matches in the region, in page order."""
    for root in region.roots:
        for element, value in _matches(region.document, selector, root):
            raw = content(region.document, element, type_) if value is None else value
            yield Clue(raw, "selector", 0.99, selector, element)


def _is_xpath(selector: str) -> bool:
    return bool(_XPATH_MARK.search(_QUOTED.sub("", selector)))


def _matches(document: Document, selector: str, within: Element | None) -> list[Match]:
    if _is_xpath(selector):
        return xpath_matches(document, selector, within)
    ending = _ENDING.search(selector)
    attribute = ending[1] if ending else None
    found = document.select(_ENDING.sub("", selector), within)
    return [(element, element.get(attribute) if attribute else None) for element in found]


def _href(element: Element) -> str:
    for relatives in (element.walk(), element.lineage()):
        if link := next((each for each in relatives if each.get("href")), None):
            return link.get("href")
    return ""


def content(document: Document, element: Element, type_: FieldType) -> str:
    """What an element says: its link or picture for those types, and otherwise its text."""
    if type_ in ("url", "image"):
        tag = "a" if type_ == "url" else "img"
        inner = next((e for e in element.walk() if e.tag == tag), element)
        address = inner.get("href") or inner.get("data-src") or inner.get("src")
        text = document.text_of(element) or element.get("content")
        return address or (text if re.match(r"https?://|www\.|/\S+$", text) else "")
    if type_ == "date" and element.get("datetime"):
        return element.get("datetime")
    return document.text_of(element) or element.get("content") or element.get("value")
