"""CSS selectors that people write, which may end in ::text or ::attr(name)."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.models import FieldType
from researchbot.extraction.target import Clue, Region

MAX_SELECTOR_CHARS = 1000
_ENDING = re.compile(r"::(?:text|attr\(([\w:-]+)\))$")


def check_selector(selector: str) -> str:
    """Return the selector, or raise ValueError if it is not CSS."""
    if len(selector) > MAX_SELECTOR_CHARS:
        raise ValueError(f"a selector may have {MAX_SELECTOR_CHARS:,} characters at most")
    try:
        LexborHTMLParser("").css(_ENDING.sub("", selector))
    except SelectolaxError:
        raise ValueError(f"{selector!r} is not a CSS selector") from None
    return selector


def select(region: Region, selector: str, type_: FieldType) -> Iterator[Clue]:
    """What the selector matches in the region, in page order."""
    ending = _ENDING.search(selector)
    for root in region.roots:
        for element in region.document.select(_ENDING.sub("", selector), root):
            if ending and ending[1]:
                raw = element.get(ending[1])
            else:
                raw = content(region.document, element, type_)
            yield Clue(raw, "selector", 0.99, selector, element)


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
