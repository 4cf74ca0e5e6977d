"""For a field with many values, finds the others that stand with the one that a tool found."""

import re
from itertools import islice, takewhile

from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.methods.labels import caption_strength
from researchbot.extraction.selectors import content
from researchbot.extraction.target import Clue, Region, Target

MAX_VALUES = 500
_SEPARATORS = (
    re.compile(r" ?[;|•·、] ?| / "),
    re.compile(r",? (?:and|&) |, |(?<=[^\W\d]),(?=[^\W\d])"),
)
_JOINT = re.compile(r"(?i)[\W_]*(?:and|und|et|y|e|en|и)?[\W_]*")


def values_with(region: Region, target: Target, clue: Clue) -> list[str]:
    """The clue's value and its fellows, as they are written, in page order."""
    if len(clue.items) > 1:
        return list(clue.items[:MAX_VALUES])
    peers = _peers(region, clue.element) if clue.element and not clue.unseen else []
    if len(peers) > 1:
        return [content(region.document, peer, target.type) for peer in peers]
    if clue.element and len(lines := _lines(region, clue.element, clue.raw)) > 1:
        return lines
    return _parts(clue.raw) if target.type in ("text", "email", "phone") else [clue.raw]


def _lines(region: Region, element: Element, first: str) -> list[str]:
    """The lines of an element that has nothing but the values, with a <br> after each."""
    lines = [text.text for text in region.document.texts[element.start : element.end][:MAX_VALUES]]
    is_plain = all(child.tag == "br" for child in element.children)
    return lines if is_plain and lines[:1] == [first] else []


def _parts(line: str) -> list[str]:
    """Where a line has semicolons or the like, its commas are inside values: "Weir, Ann; ..."."""
    splits = (separator.split(line, MAX_VALUES)[:MAX_VALUES] for separator in _SEPARATORS)
    return next((parts for parts in splits if len(parts) > 1), [line])


def _peers(region: Region, element: Element) -> list[Element]:
    """The run of like elements, such as links or items, of which this is or fills the first."""
    lineage = islice(region.lineage(element), 4)
    for first in takewhile(lambda e: e.start == element.start and e not in region.roots, lineage):
        # Paragraphs and cells that follow each other are different things, unless a class says so.
        if first.tag in ("tr", "td", "p", "div") and not first.names:
            break
        if len(run := _run_from(region, first)) > 1:
            return run
    return []


def _run_from(region: Region, first: Element) -> list[Element]:
    run = [first]
    for sibling in first.parent.children[first.nth + 1 :] if first.parent else ():
        is_alike = sibling.tag == first.tag and sibling.names[:1] == first.names[:1]
        if is_alike and len(run) < MAX_VALUES and _follows(region, run[-1], sibling):
            run.append(sibling)
        elif sibling.tag != "br":
            break
    return run


def _follows(region: Region, last: Element, element: Element) -> bool:
    """Whether only a comma or "and" lies between them, and the second is no caption."""
    document = region.document
    if not _JOINT.fullmatch(document.join(last.end, element.start)):
        return False
    texts = document.texts[element.start : element.end]
    return not texts or (": " not in texts[0].text and caption_strength(document, texts[0]) < 0.9)
