"""Lists in a page's data: JSON-LD items of one type, and scripts' objects under one key."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.embedded import embedded_objects
from researchbot.extraction.dom.items import Item, type_of
from researchbot.extraction.dom.structured import flatten, items
from researchbot.extraction.lists.model import Cell, Column, ListRow, PageList
from researchbot.extraction.models import Method

DATA = "data item"
MAX_DATA_LISTS = 8
MAX_PROPERTIES = 100


def data_listings(document: Document) -> Iterator[PageList]:
    groups: defaultdict[tuple[Method, str], list[Item]] = defaultdict(list)
    for method, item in items(document):
        if method == "json-ld" and type_of(item) != "breadcrumblist":
            listed = item.get("itemListElement")
            for entry in listed if isinstance(listed, list) else [item]:
                if isinstance(entry, dict):
                    inner = entry["item"] if isinstance(entry.get("item"), dict) else entry
                    groups[method, type_of(inner)].append(inner)
    for key, item in embedded_objects(document):
        if len(item) > 1:
            groups["embedded-json", key].append(item)
    largest = sorted(groups.items(), key=lambda group: -len(group[1]))[:MAX_DATA_LISTS]
    for (method, _), found in largest:
        if len(found) > 1:
            yield _listing(method, found)


def _listing(method: Method, found: list[Item]) -> PageList:
    def cut(numbers: Sequence[int]) -> list[Column]:
        records = [_properties(found[at], method) for at in numbers]
        counts = Counter(path for record in records for path in record)
        common = {path for path, _ in counts.most_common(MAX_PROPERTIES)}
        return [
            Column(".".join(path), "cell", [record.get(path) for record in records], _heading(path))
            for path in counts
            if path in common
        ]

    return PageList(DATA, method, [ListRow([], 0, 0) for _ in found], cut)


def _properties(item: Item, method: Method) -> dict[tuple[str, ...], Cell]:
    data = (datum for datum in flatten(item, method, 1.0) if datum.value and datum.path)
    cells: dict[tuple[str, ...], Cell] = {}
    for datum in data:
        cells.setdefault(datum.path, Cell(" ".join(datum.value.split())))
    return cells


def _heading(path: tuple[str, ...]) -> str:
    """The name of a brand is the brand, and the price of an offer is the price."""
    is_of_another = len(path) > 1 and path[-1] in ("name", "url", "value")
    return " ".join(path[-2:]) if is_of_another else path[-1]
