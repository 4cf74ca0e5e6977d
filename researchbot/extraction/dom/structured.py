"""A page's JSON-LD, microdata and OpenGraph, flattened into one list of properties."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.items import ABOUT_THE_SITE, Item, Marked, scalar, type_of
from researchbot.extraction.dom.json_ld import json_ld
from researchbot.extraction.dom.microdata import microdata
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.dom.offers import price_key
from researchbot.extraction.models import Method
from researchbot.extraction.words import words

MAX_DEPTH = 12


@dataclass(slots=True)
class Datum:
    """One property. `holder` is the object that has it; `weight` how central its item is."""

    path: tuple[str, ...]
    value: str
    method: Method
    holder: Item
    weight: float
    element: Element | None = None

    @property
    def address(self) -> str:
        return f"{self.method}:{'.'.join(self.path)}".encode(errors="replace").decode()


_items: WeakKeyDictionary[Document, list[tuple[Method, Item]]] = WeakKeyDictionary()


def items(document: Document) -> list[tuple[Method, Item]]:
    """The page's top-level items."""
    if document not in _items:
        found: list[tuple[Method, Item]] = [("json-ld", item) for item in json_ld(document)]
        found += [("microdata", item) for item in microdata(document, [document.root])]
        _items[document] = [*found, ("opengraph", _meta(document))]
    return _items[document]


def page_data(document: Document) -> list[Datum]:
    """Every property, weighted by how likely its item is to be the page's subject."""
    subject = set(words(document.text_of(document.headline) if document.headline else ""))
    subject = subject or set(words(document.title))
    rated = [(method, item, _echo(item, subject)) for method, item in items(document)]
    best: dict[tuple[str, str], float] = {}
    crowd: dict[tuple[str, str], int] = {}
    for method, item, echo in rated:
        kind = method, type_of(item)
        best[kind] = max(best.get(kind, 0), echo)
        crowd[kind] = crowd.get(kind, 0) + 1
    data: list[Datum] = []
    for method, item, echo in rated:
        kind = method, type_of(item)
        if kind[1] in ABOUT_THE_SITE:
            weight = 0.8 if echo > 0.8 else 0.4
        elif echo < best[kind] or (echo < 0.3 and crowd[kind] > 2):
            weight = 0.2
        else:
            weight = 0.6 if echo < 0.15 and "name" in item and subject else 1.0
        data += flatten(item, method, weight)
    return data


def flatten(item: Item, method: Method, weight: float, path: tuple[str, ...] = ()) -> list[Datum]:
    """The item's properties at any depth. A price on special terms is named after them."""
    data: list[Datum] = []
    if "name" in item and "value" in item and path:
        # A PropertyValue names its own property.
        item = {scalar(item["name"]): item["value"]}
    special = price_key(item)
    for key, values in item.items():
        if special and key in ("price", "priceSpecification"):
            key = special
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict):
                if len(path) < MAX_DEPTH:
                    data += flatten(value, method, weight, (*path, key))
            elif key not in ("@type", "@context", "@id") and (text := scalar(value)):
                element = value.element if isinstance(value, Marked) else None
                data.append(Datum((*path, key), text, method, item, weight, element))
    return data


def _meta(document: Document) -> Item:
    item: Item = {}
    for element in document.select("meta[property][content], meta[name][content]"):
        prefix, _, name = (element.get("property") or element.get("name")).lower().partition(":")
        if prefix in ("og", "product", "article", "book", "music", "video") and name:
            *parents, key = name.split(":")[-2:]
            holder = item.setdefault(f"{parents[0]}:", {}) if parents else item
            holder.setdefault(key, []).append(element.get("content"))
        elif prefix in ("author", "description") and not name:
            item.setdefault(prefix, []).append(element.get("content"))
    return item


def _echo(item: Item, subject: set[str]) -> float:
    name = set(words(scalar(item.get("name") or item.get("headline"))[:300]))
    return len(name & subject) / len(name | subject) if name else 0.0
