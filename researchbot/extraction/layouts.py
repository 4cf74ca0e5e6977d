"""The ways in which a page may hold many records: table rows, repeated cards, or data items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import log
from random import Random
from typing import TypeVar

from researchbot.extraction.dom.document import HEADINGS, Document
from researchbot.extraction.dom.embedded import embedded_objects
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.dom.structured import Item, flatten, items, type_of
from researchbot.extraction.models import Method
from researchbot.extraction.selectors import select_elements
from researchbot.extraction.target import Region
from researchbot.extraction.traits import CHROME, CONTROL, HIDDEN, OTHERS, traits
from researchbot.reading import table_grid
from researchbot.reading.tables import has_header, table_rows

ROWS, COLUMNS, DATA = "table row", "table column", "data item"
MAX_CARD_LAYOUTS = 16
_SAFE_NAME = re.compile(r"(?!.*\d\d)[A-Za-z_][\w-]*", re.ASCII)
_STATE = re.compile(
    r"(?i)stock|sale|sold|available|featured|^(?:is|has|status|category|tag|product_cat)[-_]"
    r"|^(?:new|first|last|odd|even|active|selected)$"
)
_CARD_NAME = re.compile(r"(?i)(?:card|result|hit|item|product|tile)$")
_TOTAL = re.compile(r"(?i)(?:grand )?totals?:?")
_NEVER_CARDS = frozenset({"td", "th", "option", "head", "body", "b", "i", "em", "strong", "thead"})

T = TypeVar("T")
Cells = list[list[Element | None]]


@dataclass
class Layout:
    """Regions of one kind. `card` names the kind, and is what rules remember."""

    card: str
    regions: list[Region]


def sample(items: list[T], size: int) -> list[T]:
    """The same few items every time. A fixed stride could fall in step with the page's pattern."""
    chosen = Random(0).sample(range(len(items)), min(size, len(items)))
    return [items[at] for at in sorted(chosen)]


def layouts(document: Document) -> list[Layout]:
    """Every plausible way to cut the page into records."""
    return [*table_layouts(document), *card_layouts(document), *data_layouts(document)]


def layouts_named(document: Document, card: str) -> list[Layout]:
    if card in (ROWS, COLUMNS):
        return [layout for layout in table_layouts(document) if layout.card == card]
    if card == DATA:
        return list(data_layouts(document))
    members = [element for element in document.select(card) if element.end > element.start]
    return [_cards(document, card, members)] if members else []


def layout_selected(document: Document, rows: str) -> Layout:
    found = select_elements(document, rows)
    return Layout(rows, [Region(document, [e], e.start, e.end, rows) for e in found])


def table_layouts(document: Document) -> list[Layout]:
    """Tables read by row and by column. Those with the same headings are one list."""
    found: dict[tuple[str, ...], Layout] = {}
    for table in document.select("table"):
        is_headed = has_header(table.node)
        if (len(table.node.css("table")) > 1 and not is_headed) or traits(table) & HIDDEN:
            continue
        grid = [[document.element(c) if c else None for c in row] for row in table_grid(table.node)]
        rows = [document.element(row) for row in table_rows(table.node)]
        body = [
            cells
            for at, (row, cells) in enumerate(zip(rows, grid, strict=True))
            # Leave out totals, and titles that span the table.
            if row and row.parent and row.parent.tag != "tfoot"
            if len(set(cells) - {None}) > 1 or (at and is_headed and _is_short_row(cells))
        ]
        if len(body) > 2 and (first := body[-1][0]) and _TOTAL.fullmatch(document.text_of(first)):
            body.pop()
        for card, cells in ((ROWS, body), (COLUMNS, [list(c) for c in zip(*body, strict=True)])):
            if cells and (card == ROWS or len(body) <= 60):
                headings, regions = _rows(document, card, cells)
                found.setdefault((card, *headings), Layout(card, [])).regions += regions
    return [layout for layout in found.values() if layout.regions]


def _is_short_row(cells: list[Element | None]) -> bool:
    """Whether a row of one cell is a record that leaves its other cells out, and not a title."""
    if len(cells) < 2 or cells[0] is None or cells[1] is not None:
        return False
    return cells[0].tag == "td" and cells[0].node.css_first("b, strong, h2, h3, h4") is None


def _rows(document: Document, card: str, grid: Cells) -> tuple[list[str], list[Region]]:
    def texts(cells: list[Element | None]) -> list[str]:
        return [document.text_of(cell) if cell else "" for cell in cells]

    def is_heading(cell: Element | None) -> bool:
        group = cell and cell.parent and cell.parent.parent
        return (
            not cell
            or not group
            or cell.tag == "th"
            or group.tag == "thead"
            or not texts([cell])[0]
        )

    depth = next((at for at, cells in enumerate(grid) if not all(map(is_heading, cells))), 1)
    if not depth and not any(re.search(r"\d", text) for text in texts(grid[0])):
        depth = 1
    top = [texts(cells) for cells in grid[:depth]]
    headings = [" / ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*top, strict=True)]
    headings = headings or [""] * len(grid[0])
    regions = []
    for cells in grid[depth:]:
        own = list(dict.fromkeys(cell for cell in cells if cell and cell.end > cell.start))
        if own and texts(cells) not in top:
            # Only cells that stand side by side in the source make a run of texts.
            run = [cell for cell in own if cell.parent is own[-1].parent]
            start, end = (run[0].start, run[-1].end) if card == ROWS else (0, 0)
            columns = list(zip(headings, cells, strict=True))
            regions.append(Region(document, own, start, end, card, columns))
    return headings, regions


def card_layouts(document: Document, around: Element | None = None) -> list[Layout]:
    """Repeated elements, likeliest first; or all those of which one holds the given element."""
    groups: dict[str, list[Element]] = defaultdict(list)
    for element in document.elements:
        parent = element.parent
        if parent and element.end > element.start and element.tag not in _NEVER_CARDS:
            above = f"{_selector(parent)} > {element.tag}"
            groups[above].append(element)
            if parent.parent and "." not in above:
                groups[f"{_selector(parent.parent)} > {above}"].append(element)
            for name in _classes(element):
                groups[f"{element.tag}.{name}"].append(element)
                groups[f"{above}.{name}"].append(element)
    holders = set(around.lineage()) if around else set()
    distinct: dict[tuple[tuple[int, int], ...], tuple[tuple[int, int], str]] = {}
    for card, members in groups.items():
        if not holders.isdisjoint(members) if around else len(members) > 1:
            # Of selectors for the same texts, take the outermost element, and by its class.
            depth = sum(1 for _ in members[0].lineage())
            name = card.rpartition(" ")[2].partition(".")[2]
            order = _classes(members[0]).index(name) if name else 9
            rank = depth, 3 * order + card.count(">")
            spans = tuple((element.start, element.end) for element in members)
            distinct[spans] = min(distinct.get(spans, (rank, card)), (rank, card))
    ranked = sorted((card for _, card in distinct.values()), key=lambda c: -_promise(groups[c]))
    kept = ranked if around else ranked[:MAX_CARD_LAYOUTS]
    return [_cards(document, card, groups[card]) for card in kept]


def lone_cards(document: Document) -> Iterator[Layout]:
    """A list of one, as when a search has a single hit. Only its class says that it is a card."""
    headline = document.headline
    holders = set(headline.lineage()) if headline else set()
    found = (
        (element, name)
        for element in document.elements
        if 1 < element.end - element.start < 30 and element not in holders
        for name in _classes(element)
        if _CARD_NAME.search(name) and not traits(element) & (HIDDEN | CHROME | OTHERS)
    )
    for element, name in islice(found, MAX_CARD_LAYOUTS):
        if element.tag.isalnum():
            yield _cards(document, f"{element.tag}.{name}", [element])


def _promise(members: list[Element]) -> float:
    """Records are many, visible, of some size, built alike, and often have a link and a picture."""
    few = sample(members, 8)
    sizes = sorted(element.end - element.start for element in few)
    size = max(sizes[len(sizes) // 2], 3 * _opens_a_run(members[0]))
    shown = sum(not traits(element) & (CHROME | HIDDEN | CONTROL) for element in few)
    tags = [{e.tag for e in islice(element.walk(), 150)} for element in few]
    shared = set.intersection(*tags[len(tags) // 3 :])
    marks = ("a" in shared) + ("img" in shared) + (not HEADINGS.isdisjoint(shared))
    alike = len(shared) / len(set.union(*tags))
    return log(1 + len(members)) * min(size, 5) * (0.1 + shown / len(few)) * (1 + marks + alike)


def _opens_a_run(element: Element) -> bool:
    return element.tag in HEADINGS or element.tag == "dt"


def _cards(document: Document, card: str, members: list[Element]) -> Layout:
    """A region for each innermost member. A heading or term takes in the siblings after it."""
    inner = [
        element
        for element, following in zip(members, [*members[1:], None], strict=True)
        if following is None or following.start >= element.end
    ]
    shown = [element for element in inner if not traits(element) & (HIDDEN | CHROME | OTHERS)]
    # Where most are set apart, as in a carousel or behind tabs, that says nothing about them.
    shown = shown if 2 * len(shown) >= len(inner) else inner
    regions, starts = [], set(inner)
    for element in shown:
        roots = [element]
        if element.parent and (_opens_a_run(element) or element.tag == "tr"):
            for sibling in element.parent.children[element.nth + 1 : element.nth + 30]:
                if sibling in starts or (sibling.tag in HEADINGS and sibling.tag <= element.tag):
                    break
                roots.append(sibling)
        regions.append(Region(document, roots, element.start, roots[-1].end, card))
    return Layout(card, regions)


def data_layouts(document: Document) -> Iterator[Layout]:
    """JSON-LD items of one type, and the scripts' objects that stand under one key."""
    groups: dict[str, list[tuple[Method, Item]]] = defaultdict(list)
    for method, item in items(document):
        if method == "json-ld" and type_of(item) != "breadcrumblist":
            listed = item.get("itemListElement")
            for entry in listed if isinstance(listed, list) else [item]:
                if isinstance(entry, dict):
                    inner = entry["item"] if isinstance(entry.get("item"), dict) else entry
                    groups[type_of(inner)].append((method, inner))
    for key, item in embedded_objects(document):
        if len(item) > 1:
            groups[f"script {key}"].append(("embedded-json", item))
    for found in sorted(groups.values(), key=len, reverse=True)[:MAX_CARD_LAYOUTS]:
        if len(found) > 1:
            group = (flatten(item, method, 1.0) for method, item in found)
            yield Layout(DATA, [Region(document, [], 0, 0, DATA, data=data) for data in group])


def _classes(element: Element) -> list[str]:
    names = dict.fromkeys(element.get("class").split()[:6])
    return [n for n in names if len(n) < 60 and _SAFE_NAME.fullmatch(n) and not _STATE.search(n)]


def _selector(element: Element) -> str:
    tag = element.tag if element.tag.replace("-", "").isalnum() else "*"
    if tag in ("html", "body"):
        return tag
    if names := _classes(element):
        return f"{tag}.{names[0]}"
    name = element.get("id")
    return f"{tag}#{name}" if len(name) < 50 and _SAFE_NAME.fullmatch(name) else tag
