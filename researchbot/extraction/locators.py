"""Finds on a new page the place that a rule describes, by likeness rather than by exact path."""

import re
from dataclasses import dataclass
from functools import lru_cache

from researchbot.extraction.document import STYLING, Element
from researchbot.extraction.methods.data import (
    as_finding,
    embedded_data,
    region_data,
    representative,
)
from researchbot.extraction.methods.money import amounts_in, is_current, is_sidelined
from researchbot.extraction.models import Locator, Rule
from researchbot.extraction.selectors import content, select
from researchbot.extraction.target import Finding, Region, Target
from researchbot.extraction.values import read_value
from researchbot.extraction.words import caption_key, shape

BEFORE_WEIGHTS = (2.0, 0.7, 0.4)
AFTER_WEIGHTS = (0.8, 0.3)
_PARTS = re.compile(r"[#.\[]?[^#.\[]+")


@dataclass(slots=True)
class Spot:
    """An element, or one text in it."""

    element: Element
    start: int
    end: int

    def path(self, region: Region) -> tuple[str, ...]:
        path = self.element.path
        if not region.card:
            return path
        # The card's own classes tell of its content, such as its category or a sale.
        *inner, root = region.lineage(self.element)
        return (*path[: len(inner)], root.tag)[: len(path)]

    def nths(self, region: Region) -> tuple[int, ...]:
        lineage = list(region.lineage(self.element))[:-1]
        return (self.start - self.element.start, *(element.nth for element in lineage[:8]))

    def before(self, region: Region) -> tuple[str, ...]:
        keys = region.document.keys[max(region.start, self.start - 8) : self.start]
        return tuple(filter(None, reversed(keys)))[: len(BEFORE_WEIGHTS)]

    def after(self, region: Region) -> tuple[str, ...]:
        keys = region.document.keys[self.end : min(region.end, self.end + 6)]
        return tuple(filter(None, keys))[: len(AFTER_WEIGHTS)]


def apply(region: Region, rule: Rule, target: Target) -> Finding | None:
    """The rule's value in the region, or None if its place is empty or gone."""
    locator, document = rule.locator, region.document
    finding: Finding | None
    if locator.kind == "css":
        found = select(region, locator.css, target.type)
        finding = next((f for f in found if read_value(f.raw, target.type, document)), None)
    elif locator.kind == "data":
        finding = _datum(region, locator, target)
    elif locator.kind == "column":
        cell = _column(region, locator)
        raw = cell and cut(content(document, cell, target.type), locator)
        finding = Finding(raw, "learned", 1.0, "", cell) if raw else None
    else:
        finding = _nearest(region, locator, target)
    if finding:
        finding.method = "selector" if locator.kind == "css" else "learned"
        # A rule made from the tools' own answer is never much surer than that answer was.
        ceiling = rule.prior + 0.04 if rule.origin == "observed" else 1.0
        finding.score *= min(rule.reliability, ceiling)
        finding.evidence, finding.rule_id = rule.describe(), rule.id
    return finding


def cut(text: str, locator: Locator) -> str | None:
    """The part between the locator's prefix and suffix, or failing those, their nearest marks."""
    if prefix := locator.prefix:
        for mark in (prefix, *re.findall(r"\w+\W*$", prefix), *re.findall(r"\W+$", prefix)):
            if mark.strip() and (at := text.find(mark)) >= 0:
                text = text[at + len(mark) :]
                break
        else:
            return None
    if suffix := locator.suffix:
        if text.endswith(suffix):
            return text[: -len(suffix)]
        for mark in (*re.findall(r"^\W*\w+", suffix), *re.findall(r"^\W+", suffix)):
            if mark.strip() and (at := text.find(mark, 1)) >= 0:
                return text[:at]
        return None if re.match(r" ?\w", suffix) else text
    return text


def spots(region: Region, locator: Locator) -> list[Spot]:
    """The places of the locator's sort that have its tag."""
    tag = _PARTS.findall(locator.path[0])[0]
    if locator.whole or locator.attribute:
        return [Spot(e, e.start, e.end) for e in region.elements if e.tag == tag]
    return [Spot(t.parent, t.index, t.index + 1) for t in region.texts if t.parent.tag == tag]


def _datum(region: Region, locator: Locator, target: Target) -> Finding | None:
    is_embedded = locator.css.startswith("embedded-json") and not region.card
    every = embedded_data(region) if is_embedded else region_data(region)
    data = [datum for datum in every if datum.address == locator.css]
    if not data:
        return None
    weight = max(datum.weight for datum in data)
    datum = representative([datum for datum in data if datum.weight == weight], target)
    return as_finding(region, datum, target, 1.0 if weight > 0.3 else 0.4)


def _column(region: Region, locator: Locator) -> Element | None:
    if locator.label:
        key = caption_key(locator.label)
        named = [cell for heading, cell in region.cells if caption_key(heading) == key]
        if len(named) < 2:
            return named[0] if named else None
    return region.cells[locator.position][1] if locator.position < len(region.cells) else None


def _nearest(region: Region, locator: Locator, target: Target) -> Finding | None:
    rated = [(path_likeness(locator.path, s.path(region)), s) for s in spots(region, locator)]
    rated = [(likeness, spot) for likeness, spot in rated if likeness > 0.6]
    rated += [(path_likeness(locator.path, s.path(region)), s) for s in _captioned(region, locator)]
    rated.sort(key=lambda pair: -pair[0])
    best, most = None, 0.0
    for likeness, spot in rated:
        before, after = spot.before(region), spot.after(region)
        score = 4 * likeness + _context(locator.before, before, BEFORE_WEIGHTS)
        score += _context(locator.after, after, AFTER_WEIGHTS)
        if score + 5.5 <= most:
            continue
        in_place = _same_places(locator.nths, spot.nths(region))
        fit = _fit(locator, likeness, before, after, in_place)
        raw = _read(region, locator, spot, target) if fit else None
        if raw is None:
            continue
        score += 3 * fit + in_place + _shape_likeness(locator.shape, shape(raw))
        score += 0.5 * (locator.whole and spot.end - spot.start > 1)
        if doubt := _doubt(region, locator, spot, target, before):
            score, fit = score - 5 * doubt, fit * (1 - doubt)
        if score > most:
            most = score
            best = Finding(raw, "learned", fit, "", spot.element, moved=likeness < 0.6)
    return best


def _doubt(
    region: Region, locator: Locator, spot: Spot, target: Target, before: tuple[str, ...]
) -> float:
    """From 0 to 1, how plainly the page says that the usual place now holds something else."""
    if (
        target.kind == "price"
        and not locator.sidelined
        and is_sidelined(region, spot.start, spot.end)
    ):
        return 0.75
    if spot.start > region.start and before[:1] != locator.before[:1] and not locator.attribute:
        texts = region.document.texts
        caption = texts[spot.start - 1].text
        caption = texts[spot.start - 2].text + caption if caption == ":" else caption
        if caption[-1] == ":" and len(caption) < 40 and not target.caption_fit(caption):
            return 0.5 if locator.label or not locator.unique else 0.2
    return 0.0


def _shape_likeness(wanted: str, found: str) -> float:
    alike = wanted[:1] == found[:1] and ("9" in wanted) == ("9" in found)
    return 1.0 if wanted == found else 0.6 * alike


def _captioned(region: Region, locator: Locator) -> list[Spot]:
    """What follows the locator's caption, wherever that now stands."""
    document, found = region.document, []
    if not locator.label or locator.attribute:
        return []
    key = caption_key(locator.label)
    if region.card:
        captions = [i for i in range(region.start, region.end) if document.keys[i] == key]
    else:
        captions = document.by_key.get(key, [])
    for index in captions:
        following = (t for t in document.texts[index + 1 : min(index + 4, region.end)])
        text = next((t for t in following if document.keys[t.index]), None)
        if text and not locator.whole:
            found.append(Spot(text.parent, text.index, text.index + 1))
        elif text:
            own = [e for e in text.parent.lineage() if e.start > index] or [text.parent]
            found.append(Spot(own[-1], max(own[-1].start, index + 1), own[-1].end))
    return found


def _fit(
    locator: Locator, likeness: float, before: tuple[str, ...], after: tuple[str, ...], place: float
) -> float:
    """How sure it is that a spot is the locator's own, and not one that merely looks like it."""
    led = bool(before) and before[:1] == locator.before[:1]
    trailed = bool(after) and after[:1] == locator.after[:1]
    named = locator.unique and any(len(_PARTS.findall(step)) > 1 for step in locator.path[:2])
    if locator.label:
        if led:
            return 1.0 if likeness > 0.8 else 0.85
        if likeness > 0.97 and before and _is_variant(before[0], locator.before[0]):
            return 0.85
        return 0.75 if named and likeness > 0.97 else 0.0
    if likeness > 0.97:
        if locator.unique or led or (trailed and place > 0.5):
            return 1.0
        return 0.85 if place > 0.7 or trailed else 0.55
    if likeness > 0.8:
        return 0.9 if led or trailed else 0.75 if locator.unique else 0.5
    return 0.7 if led or (trailed and locator.unique) else 0.4 if locator.unique else 0.0


def _is_variant(caption: str, label: str) -> bool:
    """Whether one caption is the other with a qualifier after it, as in "Price (from)"."""
    short, long = sorted((caption, label), key=len)
    return long.startswith(short) and len(short) > max(4, len(long) / 2)


def _read(region: Region, locator: Locator, spot: Spot, target: Target) -> str | None:
    document = region.document
    if locator.attribute:
        raw: str | None = spot.element.get(locator.attribute)
    else:
        raw = document.join(spot.start, min(spot.end, spot.start + 2000))
        if target.type == "price" and not (locator.prefix or locator.suffix):
            raw = _price_in(region, locator, spot) or raw
        elif not locator.whole and locator.sole:
            raw = _with_styling(region, spot)
        # Where a value is missing, the next caption moves up into its place.
        if raw[-1:] == ":" and not locator.suffix and not locator.shape.endswith(":"):
            return None
        if locator.label and caption_key(raw[:80]) in (locator.before[0], *locator.after[:1]):
            return None
    raw = cut(raw or "", locator)
    return raw if raw and read_value(raw, target.type, document) else None


def _price_in(region: Region, locator: Locator, spot: Spot) -> str | None:
    """A sale puts two amounts where there was one, and a shop may split one over elements."""
    own = amounts_in(region, spot.start, spot.end)
    return next((a.raw for a in own if is_current(a) != locator.sidelined), None)


def _with_styling(region: Region, spot: Spot) -> str:
    """A text with the words beside it that are only set in italics or the like."""
    element, document = spot.element, region.document
    if 0 < len(element.children) < 10 and all(c.tag in STYLING for c in element.children):
        return document.text_of(element)
    return document.join(spot.start, spot.end)


def _context(wanted: tuple[str, ...], found: tuple[str, ...], weights: tuple[float, ...]) -> float:
    return sum(
        weight if found[at : at + 1] == (key,) else min(weight, 0.7) * 0.5 * (key in found)
        for at, (key, weight) in enumerate(zip(wanted, weights, strict=False))
    )


def _same_places(wanted: tuple[int, ...], found: tuple[int, ...]) -> float:
    """From 0 to 1, agreement on each ancestor's place among its siblings, inner ones first."""
    total = agreed = 0.0
    for depth, nth in enumerate(wanted):
        total += 0.8**depth
        if depth < len(found):
            agreed += 0.8**depth / (1 + 2 * abs(nth - found[depth]))
    return agreed / total if total else 1.0


@lru_cache(maxsize=50_000)
def path_likeness(wanted: tuple[str, ...], found: tuple[str, ...]) -> float:
    """From 0 to 1, the best alignment of two paths. Inner and named steps count for more."""
    if wanted == found:
        return 1.0
    weights = [
        0.8**depth * (2 if len(_PARTS.findall(step)) > 1 else 1)
        for depth, step in enumerate(wanted)
    ]
    row = [-0.15 * 0.8**depth for depth in range(len(found))]
    row = [sum(row[:length]) for length in range(len(found) + 1)]
    for weight, step in zip(weights, wanted, strict=True):
        above, row = row, [row[0]]
        for depth, other in enumerate(found):
            paired = above[depth] + weight * _step_likeness(step, other)
            row.append(max(paired, above[depth + 1], row[-1] - 0.15 * 0.8**depth))
    return min(max(row) / sum(weights), 0.995)


@lru_cache(maxsize=50_000)
def _step_likeness(wanted: str, found: str) -> float:
    if wanted == found:
        return 1.0
    (tag, *names), (other_tag, *other_names) = _PARTS.findall(wanted), _PARTS.findall(found)
    if not names:
        return 0.7 * (tag == other_tag)
    shared = len(set(names) & set(other_names))
    return 0.25 * (tag == other_tag) + 0.35 * (
        shared / len(names) + shared / max(len(other_names), 1)
    )
