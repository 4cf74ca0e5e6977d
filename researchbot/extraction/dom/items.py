"""An item of structured data: a mapping from properties to values, lists or further items."""

import html
from dataclasses import dataclass
from typing import Any

from researchbot.extraction.dom.nodes import Element

ABOUT_THE_SITE = frozenset(
    {"organization", "corporation", "website", "breadcrumblist", "breadcrumb", "searchaction"}
    | {"sitenavigationelement", "wpheader", "wpfooter", "wpsidebar", "imageobject", "listitem"}
    | {"webpage", "itempage", "collectionpage", "faqpage", "itemlist", "review", "videoobject"}
)
"""The types of items that are seldom a page's subject."""

Item = dict[str, Any]


@dataclass(slots=True)
class Marked:
    """A microdata value and the element that carries it."""

    value: str
    element: Element

    def __str__(self) -> str:
        return self.value


def scalar(value: Any) -> str:
    """A property's value as text; of several, the first."""
    if isinstance(value, list):
        value = value[0] if value else None
    if value is None or isinstance(value, dict | list):
        return ""
    # Templates often escape twice, and JSON can spell half a character, which nothing can store.
    return html.unescape(html.unescape(str(value))).encode(errors="replace").decode()


def term(name: str) -> str:
    """`price`, whether it is written so, as `schema:price` or as a URL."""
    return name.rpartition("/")[2].rpartition(":")[2]


def type_of(item: Item) -> str:
    return term(scalar(item.get("@type"))).lower()
