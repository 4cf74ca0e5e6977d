"""Which images go with the text that is kept."""

from researchbot.reading.content.units import PageUnits
from researchbot.reading.outline import TextRun


def mark_pictures(layout: PageUnits) -> None:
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


def thin_pictures(runs: list[TextRun]) -> None:
    """Leave out thumbnails beside their own links, and what carousels and avatars repeat."""
    said = {run.text.casefold() for run in runs if run.main}
    linked = {piece[2] for run in runs if run.text for piece in run.pieces if piece[2]}
    shown: set[str] = set()
    for run in runs:
        if run.text or not run.main or not run.pieces or run.box.row is not None:
            continue
        pieces = []
        for alt, marks, link, source in run.pieces:
            if source and source not in shown and link not in linked:
                pieces.append(("" if alt.casefold() in said else alt, marks, link, source))
                shown.add(source)
                said.add(alt.casefold())
        run.pieces, run.main = pieces, bool(pieces)
