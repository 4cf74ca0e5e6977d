"""Candidates from captions beside values, and from the headings of table columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from researchbot.extraction.document import HEADINGS, Document, Element, Text
from researchbot.extraction.selectors import content
from researchbot.extraction.target import Finding, Region, Target
from researchbot.extraction.traits import CONTROL, standing, traits
from researchbot.extraction.words import shorten

MAX_CAPTION_CHARS = 48
_INLINE = re.compile(r"([^:：#]{1,40}?(?: ?#)?) ?(?:[:：]|(?<=#))(?!//) ?(.+)")
_CAPTION_NAMES = frozenset({"label", "lbl", "key", "term", "caption"})


@dataclass(slots=True)
class Pair:
    """A caption and what follows it. `strength` is how clearly the page marks it as a caption."""

    caption: str
    text: Text
    strength: float
    inline: str = ""


def caption_strength(document: Document, text: Text) -> float:
    """From 0 to 1, how clearly a text is set as the caption of what comes next."""
    if len(text.text) > MAX_CAPTION_CHARS or text.index + 1 == len(document.texts):
        return 0.0
    following = document.texts[text.index + 1]
    if text.text[-1] in ":：#" or following.text[0] in ":：":
        return 1.0
    strength = 0.55
    for element in text.parent.lineage():
        if element.end > following.index and element is not text.parent:
            break
        if element.tag in ("th", "dt") or not _CAPTION_NAMES.isdisjoint(element.names):
            return 0.97
        if element.tag in ("a", "button", "option"):
            strength = min(strength, 0.3)
        elif element.tag in ("td", "b", "strong", "label") and strength > 0.3:
            strength = 0.85
        elif element.tag in HEADINGS and strength > 0.3:
            strength = max(strength, 0.7)
    return strength


def pairs(region: Region) -> Iterator[Pair]:
    """Every caption that is clearly one, whatever it says."""
    for text in region.texts:
        if inline := _INLINE.match(text.text[:400]):
            yield Pair(inline[1], text, 0.9, inline[2])
        elif (strength := caption_strength(region.document, text)) > 0.8:
            yield Pair(text.text.rstrip(":： "), text, strength)


def from_labels(region: Region, target: Target) -> Iterator[Finding]:
    document = region.document
    for text in region.texts:
        inline = _INLINE.match(text.text) if len(text.text) < 400 else None
        if inline and (fit := target.caption_fit(inline[1])):
            pair = Pair(inline[1], text, 0.95, inline[2])
        elif len(text.text) <= MAX_CAPTION_CHARS and (fit := target.caption_fit(text.text)):
            pair = Pair(text.text.rstrip(":： "), text, caption_strength(document, text))
        else:
            continue
        if finding := pair_value(region, pair, target):
            finding.score *= fit * standing(document, text.parent, bool(region.card))
            yield finding


def pair_value(region: Region, pair: Pair, target: Target) -> Finding | None:
    document = region.document
    score, evidence = 0.92 * pair.strength, f'after "{shorten(pair.caption)}"'
    if pair.inline:
        raw, element = pair.inline, pair.text.parent
    elif cell := _cell_below(pair.text.parent):
        raw = content(document, cell, target.type)
        return Finding(raw, "table", score * 0.8, f'under "{shorten(pair.caption)}"', cell)
    else:
        following = (
            text
            for text in document.texts[pair.text.index + 1 : min(region.end, pair.text.index + 4)]
            if text.text.strip(":：-–|=#. ")
        )
        first = next(following, None)
        if first is None or first.text[-1] in ":：" or _other_row(pair.text, first):
            return None
        element = first.parent
        if target.type in ("url", "image"):
            raw = content(document, element, target.type)
        else:
            raw = document.join(first.index, _value_end(region, pair.text, first))
        if traits(element) & CONTROL:
            score *= 0.3
        if first.line != pair.text.line and _INLINE.match(first.text[:60]):
            score *= 0.4
    if not target.form.search(raw.lstrip(":： ")):
        return None
    if len(raw) > 200 and target.concept.id != "description":
        score *= 0.4
    return Finding(raw, "label", score, evidence, element)


def from_columns(region: Region, target: Target) -> Iterator[Finding]:
    """In a table's row, the cell under a heading that names the field."""
    for heading, cell in region.cells:
        fit = max(target.caption_fit(part) for part in (heading, heading.rpartition(" / ")[2]))
        if cell and fit:
            raw = content(region.document, cell, target.type)
            yield Finding(raw, "table", 0.97 * fit**0.7, f'column "{heading}"', cell)


def _value_end(region: Region, caption: Text, first: Text) -> int:
    """A value runs to the end of its line, or to the next caption or separator."""
    texts, end = region.document.texts, first.index + 1
    limit = min(region.end, first.index + 12)
    for element in first.parent.lineage():
        if element.start <= caption.index:
            limit = min(limit, element.end)
            break
    while end < limit and texts[end].line == first.line:
        text = texts[end].text
        if text[0] in "|•·(" or caption_strength(region.document, texts[end]) > 0.9 or ": " in text:
            break
        end += 1
    return end


def _cell(element: Element) -> Element | None:
    return next((e for e in element.lineage() if e.tag in ("td", "th", "dt", "dd")), None)


def _other_row(caption: Text, value: Text) -> bool:
    """Whether the caption's own value cell is empty, so that the text belongs to the next row."""
    cell = _cell(caption.parent)
    if cell is None or cell.parent is None or cell.end > value.index or cell.end - cell.start > 2:
        return False
    beside = cell.parent.children[cell.nth + 1 : cell.nth + 4]
    if cell.tag == "dt":
        return not beside or beside[0].tag != "dd" or beside[0].start == beside[0].end
    return bool(beside) and cell.parent.end <= value.index


def _cell_below(element: Element) -> Element | None:
    """The cell under a column heading."""
    cell = _cell(element)
    row = cell and cell.parent
    if not cell or not row or not row.parent or len(row.children) < 2:
        return None
    if row.parent.tag != "thead" and any(each.tag != "th" for each in row.children):
        return None
    below = row.parent.children[row.nth + 1 : row.nth + 2]
    if not below and row.parent.parent:
        group = row.parent.parent.children[row.parent.nth + 1 : row.parent.nth + 2]
        below = group[0].children[:1] if group else []
    return below[0].children[cell.nth] if below and cell.nth < len(below[0].children) else None
