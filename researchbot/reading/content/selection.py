"""Deciding which runs of a page are kept."""

from researchbot.reading.content.features import Hints
from researchbot.reading.content.furniture import Declared
from researchbot.reading.content.model import Model, shipped_model
from researchbot.reading.content.units import Layout
from researchbot.reading.outline import HEADINGS, Outline

THRESHOLD = 0.32
"""Below a half, because an archive loses more by a missing paragraph than by a stray one."""
SHORT_PAGE = 300


def mark_main(outline: Outline, hints: Hints, model: Model | None = None) -> None:
    """Set `main` on the runs of the main content. A page with text always keeps some."""
    layout = Layout(outline)
    if not layout.units:
        for run in outline.runs:
            run.main = True
        return
    declared = Declared(layout)
    kept = declared.document()
    if kept is None:
        kept = _likely(layout, declared.content, (model or shipped_model()).chances(layout, hints))
    for unit, main in zip(layout.units, kept, strict=True):
        for run in unit.runs:
            run.main = main
    _mark_pictures(layout)


def _likely(layout: Layout, declared: list[bool], chances: list[float]) -> list[bool]:
    units = layout.units
    threshold = min(THRESHOLD, max(chances) / 2)
    short = sum([len(u.text) for u, inside in zip(units, declared, strict=True) if inside]) < SHORT_PAGE
    kept = [
        chance >= threshold or (inside and (short or unit.tag == "h1"))
        for unit, inside, chance in zip(units, declared, chances, strict=True)
    ]
    # A heading belongs with what it heads, and code or a table with the text that leads to it.
    for n in reversed(range(len(units) - 1)):
        if units[n].tag in HEADINGS and declared[n] and kept[n + 1]:
            kept[n] = True
    for n in range(1, len(units)):
        if units[n].tag in ("pre", "table") and declared[n] and kept[n - 1]:
            kept[n] = True
    return kept


def _mark_pictures(layout: Layout) -> None:
    """Keep an image or a rule if the text beside it, in the nearest box with text, is kept."""
    runs = layout.outline.runs
    texts = [n for n, run in enumerate(runs) if run.text]
    for before, after in zip([-1, *texts], [*texts, len(runs)], strict=True):
        for run in runs[before + 1 : after]:
            box = run.box
            while box not in layout.spans and box.parent is not None:
                box = box.parent
            beside = [runs[n].main for n in (before, after) if box.start <= n < box.end]
            run.main = run.main or beside[-1] or (beside[0] and not any(p[2] for p in run.pieces))
