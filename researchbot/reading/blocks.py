"""All the text of an HTML page as blocks, for comparing two readings."""

from itertools import groupby

from researchbot.reading.outline import Box, Outline, Run
from researchbot.reading.page import Block

MAX_CONTEXT = 4000


def page_blocks(outline: Outline) -> list[Block]:
    """Return one block for each run of text, or for each row of a data table."""
    contexts: dict[Box | None, str] = {None: ""}
    for box in outline.boxes:
        context = f"{contexts[box.parent]} {box.tag} {box.names}".lower()
        contexts[box] = " ".join(context[-MAX_CONTEXT:].split())
    blocks = []
    for _, group in groupby(outline.runs, lambda run: run.box.row or run):
        runs = list(group)
        box = runs[0].box
        if box.row is not None:
            box, tag, text = box.row, "tr", _row_text(runs)
        else:
            tag, text = _tag(runs[0]), runs[0].text
        if text:
            links = dict.fromkeys(piece[2] for run in runs for piece in run.pieces if piece[2])
            main = any(run.main for run in runs)
            blocks.append(Block(text, main, tuple(links), tag, contexts[box]))
    return blocks


def _tag(run: Run) -> str:
    if run.tag == "p":
        for box in (run.box, run.box.parent):
            if box is not None and box.tag in ("li", "dt", "dd"):
                return box.tag
    return run.tag


def _row_text(runs: list[Run]) -> str:
    """Join a row's cells. A cell that holds only an icon, such as a tick, says its alternative."""
    cells = (
        " ".join(run.text or "".join(piece[0] for piece in run.pieces) for run in cell).strip()
        for _, cell in groupby(runs, _cell)
    )
    return " | ".join(filter(None, cells))


def _cell(run: Run) -> Box:
    box = run.box
    while box.tag not in ("td", "th") and box.parent is not None:
        box = box.parent
    return box
