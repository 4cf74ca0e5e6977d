"""Finds the lists on a page, and ranks them by how likely each is to be the main one."""

from collections import Counter
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from math import log, log1p
from statistics import fmean, pstdev

from researchbot.extraction.dom.document import HEADINGS, Document
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.lists.cards import card_listings
from researchbot.extraction.lists.model import Column, ListRow, PageList, sample
from researchbot.extraction.lists.parts import DENSE, leaves
from researchbot.extraction.lists.places import is_inside, step
from researchbot.extraction.lists.preformatted import LINES, preformatted_listings
from researchbot.extraction.lists.scripted import DATA, data_listings
from researchbot.extraction.lists.tables import ROWS, table_listings
from researchbot.extraction.lists.weights import Features, weighed
from researchbot.extraction.traits import CHROME, CONTROL, HIDDEN, OTHERS, traits

JUDGED_ROWS = 12
MAX_TABLES = 40
NEAR = 2.0
"""Log-odds within which the larger of two cuts of the same records is preferred."""
_LIST_TAGS = ("ul", "ol", "table")
_LINKS = frozenset({"a"})

Ranked = list[tuple[float, PageList]]


# Fields are proposed, taught and read on one page in turn.
@lru_cache(maxsize=1)
def ranked_listings(document: Document) -> Ranked:
    """Each list with its log-odds, best first."""
    rated = [(weighed("list", features), listing) for listing, features in described(document)]
    rated.sort(key=lambda pair: -pair[0])
    for at in range(1, min(len(rated), 6)):
        (most, best), (odds, other) = rated[0], rated[at]
        if odds > most - NEAR and _encloses(other, best):
            rated[0], rated[at] = (most, other), (odds, best)
    return rated


def _encloses(outer: PageList, inner: PageList) -> bool:
    """Whether they are the same records, and the first has more of each."""
    if outer.method != "markup" or inner.method != "markup" or len(outer.rows) != len(inner.rows):
        return False
    pairs = zip(outer.rows, inner.rows, strict=True)
    return all(big.start <= small.start and small.end <= big.end for big, small in pairs)


def described(document: Document) -> list[tuple[PageList, Features]]:
    tables = sorted(table_listings(document), key=lambda t: (t.needs_names, -len(t.rows)))
    tables = tables[: 3 * MAX_TABLES]
    headed = [t for t in tables if t.headings and not t.needs_names and len(t.rows) > 2]
    # A plain table's rows are no cards, but a list in one of its cells may be the real one.
    plain = [row for table in headed for row in table.rows if not _lists_in_cells(row)]
    found = [
        *tables,
        *preformatted_listings(document),
        *card_listings(document, [cell.parent or cell for row in plain for cell in row.roots]),
        *data_listings(document),
    ]
    chars = [0, *accumulate(len(text.text) for text in document.texts)]
    return [(each, _features(document, each, chars)) for each in found if each.rows]


def _features(document: Document, listing: PageList, chars: list[int]) -> Features:
    numbers = sample(range(len(listing.rows)), JUDGED_ROWS)
    top = [column for column in listing.cut(numbers) if column.level != "attribute"]
    columns = [leaf for column in top for leaf in leaves(column) if leaf.filled]
    features = {
        "rows": log(len(listing.rows)),
        "one row": len(listing.rows) == 1,
        "two rows": len(listing.rows) == 2,
        "table": listing.name == ROWS,
        "headed": len(listing.headings) > 1 and not listing.needs_names,
        "needs names": listing.needs_names,
        "preformatted": listing.name == LINES,
        "data": listing.name == DATA,
        "run": listing.name.endswith("follows") and listing.rows[0].roots[0].tag != "dt",
        "terms": any(root.tag == "dt" for root in listing.rows[0].roots[:1]),
        "between breaks": " between " in listing.name,
        **_of_columns(columns),
    }
    if listing.name != DATA:
        rows = [listing.rows[at] for at in numbers]
        features |= _of_size(document, listing, rows, chars) | _of_setting(document, rows)
    return features


def _of_columns(columns: list[Column]) -> Features:
    usual = [column for column in columns if column.fill >= DENSE]
    varied = [column for column in usual if column.profile.variety > 0.3]
    cut = [part for column in varied for part in column.walk() if part.filled]
    cut = [part for part in cut if part.level != "cut" or part.profile.length > 4]
    kinds = {part.profile.kind for part in cut if part.profile.purity > 0.8}
    weight = sum(column.fill for column in columns) or 1
    return {
        "columns": log1p(min(len(varied), 6)),
        "one column": len(varied) < 2 and len(kinds) < 2,
        "too many columns": log(max(len(columns) / 15, 1)),
        "regular": sum(column.fill for column in usual) / weight,
        "pure": sum(column.fill * column.profile.purity for column in columns) / weight,
        "repeated": sum(not column.profile.variety for column in usual) / (len(usual) or 1),
        "echoes": _echoes(columns),
        "distinct": max((column.profile.variety for column in usual), default=0),
        "dates": "date" in kinds,
        "amounts": "money" in kinds,
        "codes": not kinds.isdisjoint(("code", "number")),
        "prose": sum(column.fill * column.profile.share("prose") for column in columns) / weight,
    }


def _echoes(columns: list[Column]) -> bool:
    """Whether two neighbouring parts come again in some rows, which then hold several records."""
    parts = [(column.key, column.profile.kind) for column in columns]
    met = set()
    for pair, column in zip(pairwise(parts), columns, strict=False):
        if pair in met and pair[0] != pair[1] and column.fill < 1:
            return True
        met.add(pair)
    return False


def _of_size(
    document: Document, listing: PageList, rows: list[ListRow], chars: list[int]
) -> Features:
    sizes = [chars[row.end] - chars[row.start] for row in rows]
    total = sizes[0] if listing.name == LINES else fmean(sizes) * len(listing.rows)
    counts = [row.end - row.start for row in rows]
    return {
        "share of page": min(1.0, total / (chars[-1] or 1)) ** 0.5,
        "short rows": total / len(listing.rows) < 20,
        "long rows": log(max(total / len(listing.rows) / 600, 1)),
        "uneven": min(1.5, pstdev(counts) / (fmean(counts) or 1)),
        "holds lists": 0
        if listing.name == LINES
        else fmean(_share_in_a_list(document, r) for r in rows),
        "left out": listing.left_out / (listing.left_out + len(listing.rows)),
    }


def _share_in_a_list(document: Document, row: ListRow) -> float:
    """How much of a row is a list itself, as in a line of a grid or a section of a page."""
    if row.roots[0].tag == "td":
        builds = {tuple(e.tag for e in islice(cell.walk(), 12)) for cell in row.roots}
        is_grid = len(row.roots) > 1 == len(builds) and row.end - row.start >= 2 * len(row.roots)
        return 1.0 if is_grid else _lists_in_cells(row) / max(row.end - row.start, 1)
    most = sum(root.end - root.start for root in row.roots[1:] if root.tag in _LIST_TAGS)
    inside = (element for root in row.roots[:12] for element in islice(root.walk(), 25))
    for children in (row.roots, *(element.children for element in inside)):
        sizes: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        for child in children[:200]:
            if (
                child.end - child.start > 1
                and child.tag not in ("td", "th")
                and not _is_fact(document, child)
            ):
                sizes[step(child)] += child.end - child.start
                counts[step(child)] += 1
        most = max([most, *(size for name, size in sizes.items() if counts[name] > 1)])
    return most / max(row.end - row.start, 1)


def _lists_in_cells(row: ListRow) -> int:
    """How many of a table row's texts are in lists."""
    inner = (child for cell in row.roots for child in cell.children if child.tag in _LIST_TAGS)
    return sum(child.end - child.start for child in inner)


def _is_fact(document: Document, element: Element) -> bool:
    """Whether it is a caption with its value."""
    first = document.texts[element.start]
    return first.text.endswith(":") or (
        first.parent.tag in ("th", "dt") and len(element.children) == 2
    )


def _of_setting(document: Document, rows: list[ListRow]) -> Features:
    firsts = [row.roots[0] for row in rows]
    texts = [text for row in rows for text in document.texts[row.start : row.end][:30]]
    linked = sum(len(text.text) for text in texts if is_inside(text.parent, _LINKS))
    link_share = linked / (sum(len(text.text) for text in texts) or 1)
    tags = [{e.tag for root in row.roots[:8] for e in islice(root.walk(), 60)} for row in rows]
    around = {element.tag for element in firsts[0].lineage()}
    headline = document.headline
    return {
        "part of a line": fmean(_is_part_of_a_line(document, row) for row in rows),
        "in a menu": fmean(bool(traits(each) & (CHROME | CONTROL)) for each in firsts),
        "hidden": fmean(bool(traits(each) & HIDDEN) for each in firsts),
        "beside the subject": fmean(bool(traits(each) & OTHERS) for each in firsts),
        "in main": not around.isdisjoint(("main", "article")),
        "in aside": not around.isdisjoint(("aside", "header")),
        "above the headline": headline is not None and rows[-1].end <= headline.start,
        "only links": link_share > 0.9,
        "links": fmean("a" in each for each in tags),
        "pictures": fmean("img" in each for each in tags),
        "titles": fmean(not HEADINGS.isdisjoint(each) for each in tags),
        "controls": fmean(not each.isdisjoint(("label", "select")) for each in tags),
    }


def _is_part_of_a_line(document: Document, row: ListRow) -> bool:
    """Whether other text runs on before or after it, as around a link in a sentence."""
    texts = document.texts
    borders = (at for at in (row.start, row.end) if 0 < at < len(texts))
    return any(texts[at - 1].line == texts[at].line for at in borders)
