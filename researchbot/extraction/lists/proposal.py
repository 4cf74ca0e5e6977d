"""The fields of a list when the task names none: every column, under the page's own headings."""

from collections import Counter
from collections.abc import Iterator

from researchbot.extraction.dom.document import Document, collector_paused
from researchbot.extraction.lists.choosing import listings_of
from researchbot.extraction.lists.matching import link_column, title_column
from researchbot.extraction.lists.model import Column, PageList
from researchbot.extraction.lists.parts import DENSE, leaves
from researchbot.extraction.lists.places import classes, is_inside
from researchbot.extraction.task.model import MAX_FIELDS, FieldSpec
from researchbot.extraction.traits import STRUCK, traits
from researchbot.extraction.vocabulary import concept_for
from researchbot.extraction.words import words

RARE = 0.08
"""A column without a heading that fewer rows than this have is a stray remark."""
MAX_PACKED = 8
_BY_KIND = {"money": "price", "words": "text", "prose": "description"}
_ACTIONS = frozenset({"a", "button"})


def main_listing(document: Document, rows: str | None = None) -> PageList | None:
    return next((each for _, each in listings_of(document, rows) if not each.needs_names), None)


@collector_paused()
def propose_columns(document: Document, rows: str | None = None) -> dict[str, FieldSpec]:
    listing = main_listing(document, rows)
    if listing is None:
        return {}
    columns = shown_columns(listing)[: MAX_FIELDS - 1]
    title = title_column(document, listing, columns)
    fields: dict[str, FieldSpec] = {}
    counts: Counter[str] = Counter()
    for column in columns:
        name = base = _name(column, title)
        while name in fields:
            counts[base] += 1
            name = f"{base}_{counts[base] + 1}"
        labels = [column.heading] if column.heading else []
        fields[name] = FieldSpec(name=name, labels=labels, column=column.key)
    if not listing.headings and fields and link_column(listing, title):
        fields.setdefault("url", FieldSpec(name="url"))
    return fields


def shown_columns(listing: PageList) -> list[Column]:
    """The columns that make the list's table, from left to right."""
    columns = [column for column in listing.columns if column.parent is None]
    own = [each for column in columns if column.level != "section" for each in _shown(column)]
    is_dated = any(column.profile.kind == "date" and column.fill >= DENSE for column in own)
    above = [
        each
        for column in columns
        if column.level == "section" and _tells_rows_apart(column, is_dated)
        for each in (column, *_figures(column))
    ]
    return _without_copies([*own, *above])


def _without_copies(columns: list[Column]) -> list[Column]:
    """Cards repeat themselves for small screens and for screen readers."""
    kept: dict[object, Column] = {}
    for column in columns:
        texts = tuple(cell and cell.text for cell in column.cells)
        kept.setdefault(column if column.heading or column.level == "cell" else texts, column)
    return list(kept.values())


def _tells_rows_apart(section: Column, is_dated: bool) -> bool:
    if len({cell.text for cell in section.filled}) > 1:
        return True
    # One date over the whole list is every row's date, unless they have their own.
    has_date = any(part.profile.kind == "date" for part in section.walk())
    return has_date and not is_dated and section.fill >= DENSE


def _shown(column: Column) -> Iterator[Column]:
    if column.level == "attribute":
        return
    if column.heading and column.level == "cell":
        yield column
        yield from _packed(column)
        return
    for leaf in leaves(column):
        if leaf.filled and (leaf.heading or _says_something(leaf)):
            figures = _figures(leaf)
            # "Order no. 12" is no more than its heading and its value.
            is_labelled = len(leaf.parts) == 2 and len(figures) == 1 and figures[0].heading
            yield from figures if is_labelled else (leaf, *figures)


def _says_something(leaf: Column) -> bool:
    return leaf.fill >= RARE and not _is_action(leaf) and not _is_wording(leaf)


def _is_wording(piece: Column) -> bool:
    """Whether it is the template's own words beside a value, such as "by" before a name."""
    line, cell = piece.parent, piece.filled[0]
    if piece.level != "piece" or line is None or piece.profile.variety:
        return False
    is_bare = cell.element is line.filled[0].element and cell.text.islower()
    is_always_there = len(piece.filled) == len(line.filled) > 2
    return is_bare and is_always_there


def _packed(cell: Column) -> list[Column]:
    """Values of their own that share a cell: each with its own label, markup or kind."""
    parts = [leaf for leaf in leaves(cell) if leaf is not cell and leaf.fill >= RARE]
    usual = [part for part in parts if part.fill >= DENSE]
    is_mixed = len({part.profile.kind for part in usual}) > 1 and any(map(_is_figure, usual))
    varied = {part.key.partition(" #")[0] for part in usual if part.profile.variety > 0.3}
    has_lines = sum(part.level == "line" and part.fill >= DENSE for part in cell.parts) > 1
    is_packed = (is_mixed or len(varied) >= (1 if has_lines else 2)) and len(parts) <= MAX_PACKED
    if not is_packed and not any(part.heading for part in parts):
        return _figures(cell)
    parts = [part for part in parts if part.heading or part.profile.variety or part.fill < 1]
    return [each for part in parts if not _is_action(part) for each in (part, *_figures(part))]


def _figures(column: Column) -> list[Column]:
    """The cuts of a text that has bars in it, or a date, an amount or a code among its words."""
    cuts = [part for part in column.parts if part.level == "cut" and part.fill >= 0.5 * column.fill]
    inner = {cut: _figures(cut) for cut in cuts}
    if any(cut.key.endswith("bar]") for cut in cuts):
        return [each for cut in cuts for each in inner[cut] or [cut]]
    if not any(inner.values()) and not any(map(_is_figure, cuts)):
        return []
    is_one_value = column.profile.kind not in ("words", "prose") and not _has_words(cuts)
    if is_one_value and sum(map(_is_figure, cuts)) + any(inner.values()) < 2:
        told = (part for cut in cuts for part in cut.walk())
        return [part for part in told if part.heading or part.profile.kind == "date"][:3]
    varied = [cut for cut in cuts if cut.profile.variety or _is_figure(cut)]
    return [each for cut in varied for each in inner[cut] or [cut]]


def _has_words(cuts: list[Column]) -> bool:
    return any(cut.profile.kind == "words" and cut.profile.variety > 0.3 for cut in cuts)


def _is_figure(cut: Column) -> bool:
    profile = cut.profile
    is_code = profile.share("code", "number") > 0.7 and profile.length > 4 and profile.variety > 0.5
    return is_code or profile.share("date", "money") > 0.7


def _is_action(column: Column) -> bool:
    """Whether it is the same link or button in every row, such as "Read more"."""
    cell = column.filled[0]
    is_constant = len(column.filled) > 2 and not column.profile.variety
    return is_constant and bool(cell.texts) and is_inside(cell.texts[0].parent, _ACTIONS, 2)


def _name(column: Column, title: Column | None) -> str:
    if column.heading:
        return _identifier(column.heading) or "column"
    kind = column.profile.kind
    own = "name" if column is title else _class_name(column) or _BY_KIND.get(kind, kind)
    if kind == "money" and concept_for(own).type != "price":
        own = "price"
    if kind == "money" and _is_struck(column):
        own = "old_price"
    if column.level == "section" and kind != "date":
        return "section"
    return "_".join(filter(None, (_identifier(column.caption), own)))


def _is_struck(column: Column) -> bool:
    return all(cell.texts and traits(cell.texts[0].parent) & STRUCK for cell in column.few)


def _identifier(heading: str) -> str:
    return "_".join(words(heading.replace("#", " number ").replace("%", " percent "))[:8])


def _class_name(column: Column) -> str:
    """What the site's author calls it, if that is a well-known field or a plain word."""
    cell = column.few[len(column.few) // 2]
    if column.level == "cut" or not cell.texts or cell.element is None:
        return ""
    names = [name for each in (cell.texts[0].parent, cell.element) for name in classes(each)]
    for name in names:
        if (last := words(name)[-1:]) and concept_for(last[0]).id not in (
            "",
            "name",
            "url",
            "currency",
        ):
            return last[0]
    # Among several classes, or in mixed case, a word is more often about style or generated.
    only = cell.texts[0].parent.get("class")
    return only if only.isalpha() and only.islower() and len(only) > 3 else ""
