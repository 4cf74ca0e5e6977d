"""A page's JSON-LD, with the items that are referred to by @id put in their places."""

import json
import re
from collections.abc import Iterator
from typing import Any

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.items import ABOUT_THE_SITE, Item, scalar, term, type_of

DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
"""Numbers stay as written, and raw line breaks in strings, which are common, are allowed."""
MAX_NESTING = 12
MAX_COPIED = 50_000
"""The most values that references may add, as items that refer to each other could multiply."""
_UPWARD = frozenset(
    {"mainEntityOfPage", "isPartOf", "itemReviewed", "about", "isVariantOf", "itemOffered"}
)
_OPENING = re.compile(r"\[\s*[{\[]|\{")


def json_ld(document: Document) -> list[Item]:
    """The top-level items of all the page's scripts, which may refer to each other."""
    scripts = document.tree.css('script[type*="ld+json" i]')
    return _Graph([item for script in scripts for item in _top_items(script.text())]).linked()


def _top_items(text: str) -> Iterator[Item]:
    opening = _OPENING.search(text)
    try:
        pending = [_decoded(text[opening.start() :])] if opening else []
    except (ValueError, RecursionError):
        return
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            pending += [value.pop(key, None) for key in ("@graph", "mainEntity")]
            if not {"@id", "@context"}.issuperset(value):
                yield value


def _decoded(text: str) -> Any:
    try:
        return DECODER.raw_decode(text)[0]
    except ValueError:
        # A template's loop often leaves a comma after the last item.
        return DECODER.raw_decode(re.sub(r",\s*+(?=[}\]])", "", text))[0]


class _Graph:
    def __init__(self, tops: list[Item]) -> None:
        self._tops = tops
        self._by_id: dict[str, Item] = {}
        self._parts: set[str] = set()
        self._allowance = MAX_COPIED
        for item in _nested(tops):
            if name := _id(item):
                self._by_id[name] = item | self._by_id.get(name, {})

    def linked(self) -> list[Item]:
        """The top-level items, less those that turn out to be a part of another."""
        linked = [self._item(top, (), type_of(top) not in ABOUT_THE_SITE) for top in self._tops]
        whole = [i for i in linked if _id(i) not in self._parts or type_of(i) == "organization"]
        return whole or linked

    def _item(self, item: Item, above: tuple[str, ...], owns: bool) -> Item:
        """A copy with references filled in. If it `owns` them, they are no items of their own."""
        name = _id(item)
        if name and name not in above and self._allowance > 0:
            known = self._by_id.get(name, {})
            # Shops give one id to several offers, so only a mere reference is filled from others.
            item = known | item if not above or len(item) <= 3 else item
            if above and owns and len(known) > 1:
                self._parts.add(name)
        self._allowance -= len(item)
        return {
            _property(key): self._value(value, key, (*above, name), owns and key not in _UPWARD)
            for key, value in item.items()
        }

    def _value(self, value: Any, key: str, above: tuple[str, ...], owns: bool) -> Any:
        if len(above) > MAX_NESTING:
            return None
        if isinstance(value, list):
            self._allowance -= len(value)
            return [self._value(v, key, above, owns) for v in value if not isinstance(v, list)]
        if isinstance(value, str) and key != "@id" and "#" in value and value in self._by_id:
            value = value if key == "url" else {"@id": value}
        if not isinstance(value, dict):
            return value
        if "@value" in value:
            return scalar(value["@value"])
        # An enumeration's member, such as InStock, may be written as a reference too.
        if len(value) == 1 and "schema.org/" in _id(value):
            return _id(value)
        return self._item(value, above, owns)


def _property(key: str) -> str:
    return term(key) if key.startswith(("schema:", "http")) else key


def _id(item: Item) -> str:
    return scalar(item.get("@id"))


def _nested(tops: list[Item]) -> Iterator[Item]:
    pending: list[Any] = tops[::-1]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            yield value
            pending += reversed(value.values())
        elif isinstance(value, list):
            pending += reversed(value)
