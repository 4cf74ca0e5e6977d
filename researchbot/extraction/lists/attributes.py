"""Columns that are not shown as text: links, pictures, and values kept in attributes."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.lists.model import Cell, Column, ListRow
from researchbot.extraction.lists.places import picture_of, step

MAX_ATTRIBUTE_COLUMNS = 40
MAX_ELEMENTS_A_ROW = 120
_VALUE_NAMES = frozenset({"content", "datetime", "title", "alt", "aria-label", "value"})


def attribute_columns(rows: Sequence[ListRow]) -> list[Column]:
    found: dict[tuple[str, str], dict[int, Cell]] = {}
    for number, row in enumerate(rows):
        for root in row.roots:
            for element in islice(root.walk(), MAX_ELEMENTS_A_ROW):
                for name, heading, value in _values(element) if element.attrs else ():
                    key = f"{'' if element is root else step(element)}@{name}"
                    found.setdefault((key, heading), {}).setdefault(number, Cell(value, element))
    sizes = Counter({key: len(cells) for key, cells in found.items()})
    kept = {key for key, _ in sizes.most_common(MAX_ATTRIBUTE_COLUMNS)}
    return [
        Column(key, "attribute", [cells.get(number) for number in range(len(rows))], heading)
        for (key, heading), cells in found.items()
        if (key, heading) in kept
    ]


def _values(element: Element) -> list[tuple[str, str, str]]:
    """Each attribute's name, the property that it stands for if any, and its value."""
    found = []
    if element.tag == "img" and (address := picture_of(element)):
        found.append(("src", "", address))
    for name, value in element.attrs.items():
        if not value or len(value) > 300:
            continue
        prop = element.get("itemprop")
        if prop and (name == "content" or (name == "href" and element.tag == "link")):
            found.append((prop, prop, value))
        elif name == "href" and element.start == element.end:
            found.append((name, "", value))
        elif name in _VALUE_NAMES or (name.startswith("data-") and "src" not in name):
            found.append((name, "", " ".join(value.split())))
    return found
