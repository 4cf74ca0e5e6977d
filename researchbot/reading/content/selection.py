"""Deciding which runs of a page are kept."""

from itertools import compress

from researchbot.reading.content.features import PRICE, Hints
from researchbot.reading.content.furniture import Declared
from researchbot.reading.content.model import Model, shipped_model
from researchbot.reading.content.pictures import mark_pictures, thin_pictures
from researchbot.reading.content.units import PageUnits, running
from researchbot.reading.outline import HEADINGS, Outline

THRESHOLD = 0.36
"""Below a half, because an archive loses more by a missing paragraph than by a stray one."""
UNLIKELY = 0.15
SHORT_PAGE = 300
NEAR_TITLE = 8


def mark_main(outline: Outline, hints: Hints, model: Model | None = None) -> None:
    """Set `main` on the runs of the main content. A page with text always keeps some."""
    layout = PageUnits(outline)
    if not layout.units:
        for run in outline.runs:
            run.main = True
        return
    declared = Declared(layout)
    kept = declared.document()
    plain = kept is not None
    if kept is None or not declared.has_landmark:
        chances = (model or shipped_model()).chances(layout, hints, declared.content)
        if kept is None:
            kept = _likely(layout, hints, declared.content, chances)
        else:
            kept = _trimmed(layout, kept, chances)
    for unit, main in zip(layout.units, kept, strict=True):
        for run in unit.runs:
            run.main = main
    mark_pictures(layout)
    if not plain:
        thin_pictures(outline.runs)


def _trimmed(layout: PageUnits, kept: list[bool], chances: list[float]) -> list[bool]:
    """Take unmarked menus off a document: what is unlikely and outside its one big part."""
    units = layout.units
    start = next((n for n, unit in enumerate(units) if unit.tag in HEADINGS), 0)
    end = len(units)
    half = sum(compress(layout.sizes, kept)) / 2
    sizes = running(size * inside for size, inside in zip(layout.sizes, kept, strict=True))
    for first, last in layout.spans.values():
        if last - first < len(units) and sizes[last] - sizes[first] > half:
            if last - first > 1 and any(unit.tag in HEADINGS for unit in units[first:last]):
                start, end = first, last
            break
    if sizes[end] - sizes[start] <= half:
        return kept
    return [k and (start <= n < end or chances[n] >= UNLIKELY) for n, k in enumerate(kept)]


def _likely(
    layout: PageUnits, hints: Hints, declared: list[bool], chances: list[float]
) -> list[bool]:
    """Keep what the model favours, and what that would make no sense without."""
    units = layout.units
    threshold = min(THRESHOLD, max(chances) / 2)
    short = sum(compress(layout.sizes, declared)) < SHORT_PAGE
    kept = [
        chance >= threshold
        or (inside and short)
        or (unit.tag == "h1" and (inside or unit.text in hints.title))
        for unit, inside, chance in zip(units, declared, chances, strict=True)
    ]
    for n in reversed(range(len(units) - 1)):
        is_label = units[n].tag in HEADINGS or units[n].box.tag == "summary"
        if is_label and declared[n] and kept[n + 1]:
            kept[n] = True
    for n in range(1, len(units)):
        label = units[n - 1].text.endswith(":") and not units[n].linked
        if kept[n - 1] and declared[n] and (label or units[n].tag in ("pre", "table")):
            kept[n] = True
    if "product" in hints.kinds:
        title = next((n for n, unit in enumerate(units) if unit.tag == "h1"), len(units))
        for n in range(title, min(len(units), title + NEAR_TITLE)):
            if len(units[n].text) < SHORT_PAGE and PRICE.search(units[n].text):
                kept[n] = True
    return kept
