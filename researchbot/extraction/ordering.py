"""The controls with which a visitor orders the thing that a page describes."""

import re
from itertools import islice
from typing import NamedTuple

from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.stock import BUY, OUT_OF_STOCK
from researchbot.extraction.target import Region, once_per_region
from researchbot.extraction.words import words

# Programmers name their buttons in English, whatever the language of the label.
_ORDER_NAME = re.compile(
    r"\badd ?(?:to|2)? ?(?:shopping ?)?(?:cart|basket|bag)|\b(?:cart|basket) add\b"
    r"|\bto ?(?:cart|basket)|\bbuy ?(?:now|button|btn)\b|\b(?:btn|button) (?:buy|cart)\b"
)


class Order(NamedTuple):
    element: Element
    label: str
    is_worded: bool
    """Its label says what it does, and not only its name in the markup."""

    @property
    def is_disabled(self) -> bool:
        return any(
            "disabled" in e.attrs or "disabled" in e.names or e.get("aria-disabled") == "true"
            for e in islice(self.element.lineage(), 3)
        )


@once_per_region
def orders(region: Region) -> list[Order]:
    """The buttons that put something in the basket, in page order."""
    found = [
        Order(text.parent, text.text, True)
        for text in region.texts
        if 2 <= len(text.text) <= 45 and text.text[-1] not in ":?" and BUY.search(text.text)
    ]
    for element in region.elements:
        if _is_button(element):
            label = _label(region, element)
            if element.start == element.end and BUY.search(label):
                found.append(Order(element, label, True))
            elif _is_named(element) and not (BUY.search(label) or OUT_OF_STOCK.search(label)):
                found.append(Order(element, label, False))
    return sorted(found, key=lambda order: order.element.start)


def _is_button(element: Element) -> bool:
    if element.tag == "input":
        return element.get("type") in ("submit", "button", "image")
    return element.tag in ("button", "a") and element.end - element.start < 6


def _label(region: Region, element: Element) -> str:
    attributes = (element.get(name) for name in ("aria-label", "value", "alt", "title"))
    return (region.document.text_of(element) or next(filter(None, attributes), ""))[:70]


def _is_named(element: Element) -> bool:
    names = [*element.names, *words(element.get("name")), *words(element.get("onclick")[:60])]
    if element.get("type") == "submit":
        form = next((e for e in element.lineage() if e.tag == "form"), None)
        names += words(form.get("action")[-60:]) if form else ()
    return bool(_ORDER_NAME.search(" ".join(names)))
