"""Lists of repeated elements, and of repeated runs of elements."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from math import log

from researchbot.extraction.dom.document import INLINE, Document, joined
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.lists.attributes import attribute_columns
from researchbot.extraction.lists.kinds import DIGIT
from researchbot.extraction.lists.model import Cell, Column, ListRow, PageList, sample
from researchbot.extraction.lists.parts import DENSE, divide, leaves
from researchbot.extraction.lists.places import classes, first_link, leads_up, shown_texts, step
from researchbot.extraction.lists.runs import outline, parted_runs, runs_from
from researchbot.extraction.lists.sections import section_columns
from researchbot.extraction.traits import CHROME, CONTROL, HIDDEN, OTHERS, traits

MAX_CANDIDATES = 24
_NEVER_CARDS = frozenset({"option", "optgroup", "head", "body", "thead", "th", "title", "pre"})
_ONLY_LEADS = frozenset({"tr", "b", "strong", "i", "em", "font", "dt"})
_CARD_NAME = re.compile(r"(?i)(?:card|result|hit|item|product|tile)$")

Group = tuple[str, list[Element]]


def card_listings(document: Document, skipped: Sequence[Element] = ()) -> Iterator[PageList]:
    """The likeliest lists of cards. Nothing inside the `skipped` elements is looked at."""
    found = list(parted_runs(document))
    for name, members in _likeliest(_groups(document, set(skipped))):
        if members[0].tag not in _ONLY_LEADS:
            found.append((name, [ListRow([each], each.start, each.end) for each in members]))
        if members[0].tag not in ("td", "dd") and (runs := runs_from(document, members)):
            found.append((f"{name} and what follows", runs))
    met = set()
    for name, rows in found:
        kept = _alike(rows)
        if kept and kept[0].end - kept[0].start == 1:
            kept = kept[leads_up(document, first_link(kept[0].roots[0].walk())) :]
        spans = tuple((row.start, row.end) for row in kept)
        if len(kept) > 1 and spans not in met:
            met.add(spans)
            yield card_listing(document, name, kept, _left_out(rows, kept))


def lone_cards(document: Document) -> Iterator[PageList]:
    """Lists of one, as when a search has a single hit. Only its class says that it is a card."""
    holders = set(document.headline.lineage()) if document.headline else set()
    found = (
        ListRow([element], element.start, element.end)
        for element in document.elements
        if 1 < element.end - element.start < 30 and element not in holders
        if any(map(_CARD_NAME.search, classes(element)))
        if not traits(element) & (HIDDEN | CHROME | OTHERS)
    )
    for row in islice(found, 8):
        yield card_listing(document, _selector(row.roots[0]), [row])


def card_listing(document: Document, name: str, rows: list[ListRow], left_out: int = 0) -> PageList:
    headings = _header(document, rows)
    rows = rows[1:] if headings and _texts(document, rows[0]) == headings else rows

    def cut(numbers: Sequence[int]) -> list[Column]:
        chosen = [rows[at] for at in numbers]
        whole = divide(Column("", "row", [_whole(document, row) for row in chosen]))
        usual = [leaf for leaf in leaves(whole) if leaf.fill >= DENSE]
        if len(usual) == len(headings):
            for leaf, heading in zip(usual, headings, strict=True):
                leaf.heading = leaf.heading or heading
        for part in whole.parts:
            part.parent = None
        return [*whole.parts, *attribute_columns(chosen)]

    def sections() -> list[Column]:
        return section_columns(document, rows)

    return PageList(name, "markup", rows, cut, left_out=left_out, sections=sections)


def _whole(document: Document, row: ListRow) -> Cell:
    root = row.roots[0]
    is_card = len(row.roots) == 1 and (root.start, root.end) == (row.start, row.end)
    top = root if is_card or root.start < row.start or root.end > row.end else root.parent or root
    texts = shown_texts(document, row.start, row.end, top)
    return Cell(joined(texts[:3]), top, texts)


def _groups(document: Document, skipped: set[Element]) -> Iterator[Group]:
    """Elements that are reached by the same tags, all of them and by class; and each class."""
    ways: dict[tuple[int, str], int] = {}
    way_to = {document.root: 0}
    groups: defaultdict[tuple[object, ...], list[Element]] = defaultdict(list)
    for element in document.elements:
        parent = element.parent
        if parent not in way_to or parent is None or element in skipped or parent.tag == "pre":
            continue
        way = ways.setdefault((way_to[parent], element.tag), len(ways) + 1)
        # Old pages leave <font> and its like open at random.
        way_to[element] = way_to[parent] if element.tag in ("font", "b", "center") else way
        if element.end == element.start or element.tag in _NEVER_CARDS:
            continue
        for name in classes(element):
            groups[f"{element.tag}.{name}", way].append(element)
            groups[f"{element.tag}.{name}",].append(element)
        above = f"{_selector(parent)} > {element.tag}"
        groups[above, way].append(element)
        groups[above, parent].append(element)
        groups[element.tag, way].append(element)
        if element.tag == "tr":
            groups[above, way, outline(document, element)].append(element)
        if (opening := document.texts[element.start].text).endswith(":"):
            groups[above, way, opening].append(element)
    return ((str(key[0]), members) for key, members in groups.items() if len(members) > 1)


def _selector(element: Element) -> str:
    tag = element.tag if element.tag.replace("-", "").isalnum() else "*"
    return ".".join((tag, *classes(element)[:1]))


def _likeliest(groups: Iterator[Group]) -> list[Group]:
    distinct: dict[tuple[Element, Element, int], Group] = {}
    for name, members in groups:
        inner = [one for one, following in pairwise(members) if following.start >= one.end]
        inner.append(members[-1])
        if len(inner) > 1:
            distinct.setdefault((inner[0], inner[-1], len(inner)), (name, inner))
    return sorted(distinct.values(), key=lambda group: -_promise(group[1]))[:MAX_CANDIDATES]


def _promise(members: list[Element]) -> float:
    """Records are many, have several texts each, and are not in a menu."""
    few = sample(members, 8)
    sizes = sorted(element.end - element.start for element in few)
    size = sizes[len(sizes) // 2]
    first, second = members[:2]
    if first.parent is second.parent:
        size = max(size, min(second.start - first.start, 3))
    shown = sum(not traits(element) & (CHROME | CONTROL) for element in few) / len(few)
    is_word = size == 1 and first.tag in INLINE
    return log(len(members) + 1) * (1 + min(size, 5)) * (0.15 + shown) * (0.5 if is_word else 1)


def _alike(rows: list[ListRow]) -> list[ListRow]:
    """Leave out what is hidden or in a menu, and what has little of the usual row's build."""
    apart = HIDDEN | CHROME | OTHERS
    shown = [row for row in rows if not traits(row.roots[0]) & apart or _is_in_a_tab(row)]
    # Where most are set apart, as in a carousel, that says nothing about them.
    rows = shown if 2 * len(shown) >= len(rows) else rows
    few = sample(rows, 30)
    counts = Counter(name for row in few for name in _build(row))
    usual = {name for name, count in counts.items() if count >= 0.6 * len(few)}
    tags = {name for name in usual if "." not in name}
    own_step = Counter(step(row.roots[0]) for row in few).most_common(1)[0][0]

    def fits(row: ListRow) -> bool:
        # An element with other classes than the rest has more to prove.
        wanted = tags if step(row.roots[0]) == own_step else usual
        return 2 * len(wanted & _build(row)) >= len(wanted)

    fitting = list(map(fits, rows))
    homes = {row.roots[0].parent for row, is_fit in zip(rows, fitting, strict=True) if is_fit}
    return [
        row
        for row, is_fit in zip(rows, fitting, strict=True)
        if is_fit or (row.roots[0].parent in homes and _is_an_item(row.roots[0], own_step))
    ]


def _is_in_a_tab(row: ListRow) -> bool:
    parent = row.roots[0].parent
    return parent is not None and traits(parent) & (HIDDEN | CHROME | OTHERS) == HIDDEN


def _build(row: ListRow) -> set[str]:
    # A run between breaks has no element of its own, so its roots are its build.
    skip = row.roots[0].start == row.start and row.roots[0].tag not in INLINE
    inside = (element for root in row.roots[:8] for element in islice(root.walk(), skip, 30))
    return {name for element in inside for name in (element.tag, step(element))}


def _is_an_item(root: Element, usual_step: str) -> bool:
    """Whether the markup itself calls it one of the list, however little it has."""
    is_marked = bool(classes(root)) or root.tag in ("li", "dt", "article")
    return is_marked and step(root) == usual_step


def _left_out(rows: list[ListRow], kept: list[ListRow]) -> int:
    """How many of the rows that were dropped stand right among the others."""
    homes, starts = {row.roots[0].parent for row in kept}, {row.start for row in kept}
    among = (row for row in rows if kept[0].start < row.start < kept[-1].start)
    return sum(row.start not in starts and row.roots[0].parent in homes for row in among)


def _texts(document: Document, row: ListRow) -> list[str]:
    return [text.text for text in document.texts[row.start : min(row.end, row.start + 40)]]


def _header(document: Document, rows: list[ListRow]) -> list[str]:
    """The headings of a table that is made of other elements: its first row, or the one above."""
    first = rows[0].roots[0]
    above = (e.parent.children[e.nth - 1] for e in islice(first.lineage(), 3) if e.parent and e.nth)
    for element in (first, *islice(above, 1)):
        texts = _texts(document, ListRow([element], element.start, element.end))
        is_plain = len(texts) > 1 and all(len(t) < 40 and not DIGIT.search(t) for t in texts)
        if is_plain and _is_called_header(element) and not _is_called_header(rows[-1].roots[0]):
            return texts
    return []


def _is_called_header(element: Element) -> bool:
    return any(
        each.get("role") == "columnheader" or {"head", "header", "thead", "th"} & set(each.names)
        for each in islice(element.walk(), 3)
    )
