"""The JSON that a page's scripts carry, such as the state of a JavaScript application."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.items import Item
from researchbot.extraction.dom.json_ld import DECODER

MAX_OBJECTS = 50_000
MAX_FALSE_STARTS = 30
"""Of one script, the most openings that may turn out not to be JSON."""
_OPENING = re.compile(r'(?:^|[=(:,>\[])\s{0,40}(\[\s{0,40}\{\s{0,80}"|\{\s{0,80}")')

_objects: WeakKeyDictionary[Document, list[tuple[str, Item]]] = WeakKeyDictionary()


def embedded_objects(document: Document) -> list[tuple[str, Item]]:
    """Every object at any depth, in page order, with the key that it stands under."""
    if document not in _objects:
        _objects[document] = list(islice(_walk(_values(document)), MAX_OBJECTS))
    return _objects[document]


def _values(document: Document) -> Iterator[Any]:
    for script in document.tree.css('script:not([src]):not([type*="ld+json" i])'):
        text, at, failures = script.text(), 0, 0
        while failures < MAX_FALSE_STARTS and (opening := _OPENING.search(text, at)):
            try:
                value, at = DECODER.raw_decode(text, opening.start(1))
            except (ValueError, RecursionError):
                at, failures = opening.end(), failures + 1
            else:
                yield value


def _walk(values: Iterator[Any]) -> Iterator[tuple[str, Item]]:
    for top in values:
        stack = [("", top)]
        while stack:
            key, value = stack.pop()
            if isinstance(value, dict):
                yield key, value
                stack += [pair for pair in reversed(value.items()) if type(pair[1]) in (dict, list)]
            elif isinstance(value, list):
                stack += [(key, entry) for entry in reversed(value)]
