"""Records with no element of their own: a term and its definition, or lines between breaks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from researchbot.extraction.dom.document import HEADINGS, Document
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.lists.model import ListRow
from researchbot.extraction.lists.places import step

MAX_RUN = 30
MAX_PARTED = 6


def runs_from(document: Document, leads: list[Element]) -> list[ListRow]:
    """Each lead with the siblings after it, or nothing if they do not open records."""
    if len(leads) > 1 and len({lead.parent for lead in leads}) == len(leads):
        return []
    starts = set(leads)
    runs = [_run(lead, starts) for lead in leads]
    followed = [run for run in runs if _end(run) > run[0].end]
    if (2 * len(followed) <= len(runs) and leads[0].tag != "dt") or _is_out_of_step(document, runs):
        return []
    steps = Counter(each for run in runs for each in {step(element) for element in run})
    rows = []
    for run in runs:
        own = _without_strays(run, steps, len(runs), is_last=_after(run[-1]) not in starts)
        rows.append(ListRow(own, own[0].start, _end(own)))
    return _with_shared_ends(rows) if leads[0].tag == "dt" else rows


def _run(lead: Element, starts: set[Element]) -> list[Element]:
    run = [lead]
    while len(run) < MAX_RUN and (sibling := _after(run[-1])) and sibling not in starts:
        if lead.tag in HEADINGS and sibling.tag in HEADINGS and sibling.tag <= lead.tag:
            break
        run.append(sibling)
    return run


def _after(element: Element) -> Element | None:
    siblings = element.parent.children if element.parent else []
    return siblings[element.nth + 1] if element.nth + 1 < len(siblings) else None


def _end(run: list[Element]) -> int:
    """A run takes in the bare text after its last element."""
    following, parent = _after(run[-1]), run[0].parent
    return following.start if following else parent.end if parent else run[-1].end


def outline(document: Document, element: Element) -> str:
    """Enough of an element's build to tell the rows of one record apart."""
    if element.tag != "tr":
        return step(element)
    return f"{step(element)} {len(element.children)} {document.texts[element.start].parent.tag}"


def _is_out_of_step(document: Document, runs: list[list[Element]]) -> bool:
    """Whether what ends each run also stands before the first, and so opens the records."""

    def ending(elements: list[Element]) -> str:
        last = next((each for each in reversed(elements) if each.end > each.start), None)
        return outline(document, last) if last else ""

    first = runs[0][0]
    if first.parent is None or first.tag == "dt":
        return False
    before = ending(first.parent.children[: first.nth])
    endings = [ending(run[1:]) for run in runs]
    return bool(before) and endings[-1] != before and 2 * endings.count(before) >= len(runs)


def _without_strays(
    run: list[Element], steps: Counter[str], runs: int, is_last: bool
) -> list[Element]:
    """Stop at a heading over the next records, or at what follows the whole list."""
    for at, element in enumerate(run[1:], 1):
        is_section = element.tag in HEADINGS and steps[step(element)] < 0.7 * runs
        if is_section or (is_last and at > 1 and runs > 1 and steps[step(element)] == 1):
            return run[:at]
    return run


def _with_shared_ends(rows: list[ListRow]) -> list[ListRow]:
    """Terms in a row share the definition after them, and are one record."""
    if 4 * sum(row.roots[-1].tag == "dd" for row in rows) < len(rows):
        return rows
    merged: list[ListRow] = []
    for row in rows:
        last = merged[-1] if merged else None
        if last and last.roots[-1].tag == "dt" and _after(last.roots[-1]) is row.roots[0]:
            last.roots += row.roots
            last.end = row.end
        else:
            merged.append(row)
    return merged


def parted_runs(document: Document) -> Iterator[tuple[str, list[ListRow]]]:
    """The stretches between rules, between blank lines, and between line breaks."""
    boxes: defaultdict[tuple[str, str], Counter[Element]] = defaultdict(Counter)
    for mark in document.elements:
        if mark.tag in ("br", "hr") and (box := mark.parent) and box.parent and box.tag != "pre":
            boxes[step(box.parent), step(box)][box] += 1
    for alike in sorted(boxes.values(), key=lambda counts: -sum(counts.values()))[:MAX_PARTED]:
        # Boxes that all have as many breaks are records themselves.
        if len(alike) > 2 and len(set(alike.values())) == 1:
            continue
        ordered = sorted(alike, key=lambda box: box.start)
        apart = [one for one, other in pairwise(ordered) if one.end <= other.start] + ordered[-1:]
        for name in ("rules", "blank lines", "line breaks"):
            parted = ((box, _marks(box, name)) for box in apart)
            rows = [row for box, marks in parted if marks for row in _between(box, marks)]
            if len(rows) > 2:
                yield f"{step(apart[0])} between {name}", rows


def _marks(box: Element, name: str) -> list[Element]:
    marks = [child for child in box.children if child.tag == ("hr" if name == "rules" else "br")]
    if name == "blank lines":
        return [one for one, other in pairwise(marks) if one.start == other.start]
    return marks


def _between(parent: Element, marks: list[Element]) -> list[ListRow]:
    borders = [(-1, parent.start), *((m.nth, m.start) for m in marks)]
    borders.append((len(parent.children), parent.end))
    return [
        ListRow(parent.children[first + 1 : last] or [parent.children[max(first, 0)]], start, end)
        for (first, start), (last, end) in pairwise(borders)
        if end > start
    ]
