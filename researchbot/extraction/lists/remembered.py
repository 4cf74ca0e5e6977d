"""Columns as rules remember them."""

from researchbot.extraction.lists.model import Cell, Column, PageList
from researchbot.extraction.models import Locator
from researchbot.extraction.rules.cutting import cut_out
from researchbot.extraction.words import caption_key


def locator_of(listing: PageList, column: Column, prefix: str = "", suffix: str = "") -> Locator:
    return Locator(
        kind="column",
        card=listing.name,
        css=column.key,
        label=column.heading,
        prefix=prefix,
        suffix=suffix,
    )


def column_of(listing: PageList, locator: Locator) -> Column | None:
    """The column that a locator describes, if this list has it."""
    found = (column for column in listing.columns if _is_meant(listing, column, locator))
    column = next(found, None)
    return cut_column(column, locator) if column and (locator.prefix or locator.suffix) else column


def cut_column(column: Column, locator: Locator) -> Column | None:
    """The stretch of each cell between a locator's prefix and suffix."""
    cells = [
        Cell(text.strip(), cell.element) if cell and (text := cut_out(cell.text, locator)) else None
        for cell in column.cells
    ]
    return Column(column.key, "cut", cells, column.heading) if any(cells) else None


def _is_meant(listing: PageList, column: Column, locator: Locator) -> bool:
    if locator.kind == "column" and locator.css:
        # A bare place, such as "p", could be anything in a list that is built another way.
        is_telling = bool(column.caption) or "." in column.key
        return column.key == locator.css and (is_telling or _is_same_unit(listing, locator))
    return _is_meant_by_place(listing, column, locator)


def _is_same_unit(listing: PageList, locator: Locator) -> bool:
    """Whether the rows are the same elements, though perhaps found by another selector."""

    def unit(name: str) -> str:
        return name.rpartition(" > ")[2].partition(".")[0]

    return unit(listing.name) == unit(locator.card)


def _is_meant_by_place(listing: PageList, column: Column, locator: Locator) -> bool:
    """Stored rules may describe one value's place in its card, or a column by its number."""
    if locator.label:
        return caption_key(column.heading) == caption_key(locator.label)
    if locator.kind == "column":
        return listing.name == locator.card and column.key == str(locator.position + 1)
    if locator.kind == "data":
        return locator.css.rpartition(":")[2] in (column.key, column.heading)
    if locator.attribute:
        return column.key.endswith(f"@{locator.attribute}")
    if column.is_compound or column.heading or not locator.path:
        return False
    holders = (cell.texts[0].parent for cell in column.few if cell.texts)
    return any(
        holder.own_step == locator.path[0]
        and (locator.unique or (holder.nth,) == locator.nths[1:2])
        for holder in holders
    )
