"""A page's JSON-LD, microdata and OpenGraph, flattened into one list of properties."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.models import Method
from researchbot.extraction.words import words

MAX_DEPTH = 12
_ABOUT_THE_SITE = frozenset(
    {"organization", "corporation", "website", "breadcrumblist", "breadcrumb", "searchaction"}
    | {"sitenavigationelement", "wpheader", "wpfooter", "wpsidebar", "imageobject", "listitem"}
    | {"webpage", "itempage", "collectionpage", "faqpage", "itemlist", "review", "videoobject"}
)
_ADDRESSED = {"a": "href", "link": "href", "img": "src", "time": "datetime", "data": "value"}

Item = dict[str, Any]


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


@dataclass(slots=True)
class Marked:
    """A microdata value and the element that carries it."""

    value: str
    element: Element

    def __str__(self) -> str:
        return self.value


_items: WeakKeyDictionary[Document, list[tuple[Method, Item]]] = WeakKeyDictionary()


def items(document: Document) -> list[tuple[Method, Item]]:
    """The page's top-level items."""
    if document not in _items:
        found: list[tuple[Method, Item]] = [("json-ld", item) for item in _json_ld(document)]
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
        if kind[1] in _ABOUT_THE_SITE:
            weight = 0.8 if echo > 0.8 else 0.4
        elif echo < best[kind] or (echo < 0.3 and crowd[kind] > 2):
            weight = 0.2
        else:
            weight = 0.6 if echo < 0.15 and "name" in item and subject else 1.0
        data += flatten(item, method, weight)
    return data


def flatten(item: Item, method: Method, weight: float, path: tuple[str, ...] = ()) -> list[Datum]:
    data: list[Datum] = []
    if "name" in item and "value" in item and path:
        # A PropertyValue names its own property.
        item = {scalar(item["name"]): item["value"]}
    for key, values in item.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict):
                if len(path) < MAX_DEPTH:
                    data += flatten(value, method, weight, (*path, key))
            elif key not in ("@type", "@context", "@id") and (text := scalar(value)):
                element = value.element if isinstance(value, Marked) else None
                data.append(Datum((*path, key), text, method, item, weight, element))
    return data


def scalar(value: Any) -> str:
    """A property's value as text; of several, the first."""
    if isinstance(value, list):
        value = value[0] if value else None
    if value is None or isinstance(value, dict | list):
        return ""
    # Templates often escape twice, and JSON can spell half a character, which nothing can store.
    return html.unescape(html.unescape(str(value))).encode(errors="replace").decode()


def type_of(item: Item) -> str:
    return scalar(item.get("@type")).rpartition("/")[2].lower()


def microdata(document: Document, roots: list[Element]) -> list[Item]:
    """The items under the elements. Properties outside any item make one more."""
    loose: Item = {}
    found: list[Item] = []
    scopes: dict[Element, Item] = {}
    for root in roots:
        for element in document.select("[itemscope], [itemprop]", root):
            value: Any
            if "itemscope" in element.attrs:
                value = scopes[element] = {"@type": element.get("itemtype")}
            else:
                value = Marked(_property(document, element), element)
            above = (scopes[e] for e in element.lineage() if e is not element and e in scopes)
            owner, names = next(above, loose), element.get("itemprop").split()
            if isinstance(value, dict) and (
                not names or element in roots or type_of(owner) in _ABOUT_THE_SITE
            ) and (type_of(value) != "listitem"):  # fmt: skip
                found.append(value)
            else:
                for name in names:
                    if name != "@type":
                        owner.setdefault(name, []).append(value)
    return [*found, loose] if loose else found


def _property(document: Document, element: Element) -> str:
    if element.get("content"):
        return element.get("content")
    linked = element.get("itemprop") in ("url", "image", "availability")
    address = element.get(_ADDRESSED.get(element.tag, ""))
    if address and (element.tag != "a" or linked):
        return address
    return document.join(element.start, min(element.end, element.start + 200))


def _json_ld(document: Document) -> Iterator[Item]:
    for script in document.tree.css('script[type*="ld+json" i]'):
        text = script.text()
        start = min((at for at in (text.find("{"), text.find("[{")) if at >= 0), default=0)
        start = len(text) - len(text.lstrip()) if text.lstrip().startswith("[") else start
        try:
            pending = [_decoded(text[start:])]
        except (ValueError, RecursionError):
            continue
        graph: list[Item] = []
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending += reversed(value)
            elif isinstance(value, dict):
                pending += [value.pop(key, None) for key in ("@graph", "mainEntity")]
                graph.append(value)
        yield from _linked(graph)


def _decoded(text: str) -> Any:
    try:
        return DECODER.raw_decode(text)[0]
    except ValueError:
        # A template's loop often leaves a comma after the last item.
        return DECODER.raw_decode(re.sub(r",\s*+(?=[}\]])", "", text))[0]


def _linked(graph: list[Item]) -> list[Item]:
    """Put the items that others refer to by @id, such as an author, in their places."""
    by_id = {scalar(item["@id"]): item for item in graph if "@id" in item}
    placed = set()
    for item in graph:
        for key in ("author", "publisher", "brand", "offers", "image", "address"):
            value = item.get(key)
            if isinstance(value, dict) and (other := by_id.get(scalar(value.get("@id")))):
                item[key] = {k: v for k, v in other.items() if not isinstance(v, dict | list)}
                placed.add(id(other))
    return [item for item in graph if id(item) not in placed or type_of(item) == "organization"]


def _meta(document: Document) -> Item:
    item: Item = {}
    for element in document.select("meta[property][content], meta[name][content]"):
        prefix, _, name = (element.get("property") or element.get("name")).lower().partition(":")
        if prefix in ("og", "product", "article", "book", "music", "video") and name:
            *parents, key = name.split(":")[-2:]
            holder = item.setdefault(f"{parents[0]}:", {}) if parents else item
            holder.setdefault(key, element.get("content"))
        elif prefix in ("author", "description") and not name:
            item.setdefault(prefix, element.get("content"))
    return item


def _echo(item: Item, subject: set[str]) -> float:
    name = set(words(scalar(item.get("name") or item.get("headline"))[:300]))
    return len(name & subject) / len(name | subject) if name else 0.0


DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
"""Numbers stay as written, and raw line breaks in strings, which are common, are allowed."""
