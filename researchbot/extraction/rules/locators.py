"""Finds on a new page the place that a rule describes, by likeness rather than by exact path."""

from collections.abc import Sequence
from typing import NamedTuple

from researchbot.extraction.dom.document import HEADINGS
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.methods.data import embedded_data, group_finding, region_data
from researchbot.extraction.models import Locator, Rule
from researchbot.extraction.money.roles import is_sidelined, sale_beside
from researchbot.extraction.rules.cutting import read_spot
from researchbot.extraction.rules.spots import (
    AFTER_WEIGHTS,
    BEFORE_WEIGHTS,
    Spot,
    context_likeness,
    decoy_mark,
    is_named,
    is_ruled_out,
    path_likeness,
    place_likeness,
    spots,
)
from researchbot.extraction.selectors import select
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.values import read_value
from researchbot.extraction.words import caption_key, shape

MAX_READ = 30
"""Of the spots that are placed best, the most whose text is read."""


class Placed(NamedTuple):
    """`score` ranks a spot among its rivals, and `fit` is how sure it is if it wins."""

    score: float
    fit: float
    likeness: float
    spot: Spot


def apply(region: Region, rule: Rule, target: Target) -> Clue | None:
    """The rule's value in the region, or None if its place is empty or gone."""
    locator, document = rule.locator, region.document
    finding: Clue | None
    if locator.kind == "css":
        found = select(region, locator.css, target.type)
        matches = (f for f in found if read_value(f.raw, target.type, document))
        finding = next(matches, None)
        if finding and target.is_plural:
            finding.items = (finding.raw, *(other.raw for other in matches))
    elif locator.kind == "data":
        finding = _datum(region, locator, target)
    else:
        finding = _nearest(region, locator, target)
    if finding:
        finding.method = "selector" if locator.kind == "css" else "learned"
        # A rule made from the tools' own answer is never much surer than that answer was.
        ceiling = rule.prior + 0.04 if rule.origin == "observed" else 1.0
        finding.score *= min(rule.reliability, ceiling)
        finding.evidence, finding.rule_id = rule.describe(), rule.id
    return finding


def remains(region: Region, locator: Locator) -> float:
    """From 0 to 1, how much of what named the locator's place is still in the region."""
    if locator.kind == "data":
        return float(any(datum.address == locator.css for datum in region_data(region)))
    if locator.card:
        return 0.0
    named = [step for step in locator.path[:5] if is_named(step)]
    if named:
        return sum(step in region.steps for step in named) / len(named)
    return 0.5


def has_same_neighbours(region: Region, locator: Locator, element: Element) -> bool:
    """Whether an element stands among the texts that the locator's value did, in any markup."""
    first, last = locator.before[:1], locator.after[:1]
    # A number that stood beside the value would move into its place when the value is missing.
    if locator.card or any(key.isdigit() for key in (*first, *last)):
        return False
    spot = Spot(element, element.start, element.end)
    was_beside = not {*first, *last}.isdisjoint(region.document.keys[spot.start : spot.end])
    if was_beside or decoy_mark(spot.element.path) in locator.decoys:
        return False
    # A caption may now share its text with its value, as in "Maker: Acme".
    is_trailed = "".join(spot.after(region)[:1]).startswith(last)
    return is_trailed or (bool(first) and spot.before(region)[:1] == first)


def _datum(region: Region, locator: Locator, target: Target) -> Clue | None:
    is_embedded = locator.css.startswith("embedded-json")
    every = embedded_data(region) if is_embedded else region_data(region)
    data = [datum for datum in every if datum.address == locator.css]
    if not data:
        return None
    weight = max(datum.weight for datum in data)
    group = [datum for datum in data if datum.weight == weight]
    return group_finding(region, group, target, 1.0 if weight > 0.3 else 0.4)


def _nearest(region: Region, locator: Locator, target: Target) -> Clue | None:
    if target.type == "price" and locator.sole and not (locator.prefix or locator.suffix):
        # In a sale the element holds two prices, each in an element of its own.
        locator = locator.model_copy(update={"whole": True})
    captioned = _captioned(region, locator)
    usual = captioned if locator.label else spots(region, locator, exact=True)
    best = _best(region, locator, target, usual)
    if best and best.score == 1:
        return best
    return _best(region, locator, target, spots(region, locator), captioned)


def _best(
    region: Region,
    locator: Locator,
    target: Target,
    found: list[Spot],
    captioned: Sequence[Spot] = (),
) -> Clue | None:
    rated = [(path_likeness(locator.path, spot.element.path), spot) for spot in found]
    rated = [(likeness, spot) for likeness, spot in rated if likeness > 0.6]
    rated += [(path_likeness(locator.path, spot.element.path), spot) for spot in captioned]
    placed = sorted(
        (each for likeness, spot in rated if (each := _place(region, locator, spot, likeness))),
        key=lambda each: -each.score,
    )
    best, most = None, 0.0
    for score, fit, likeness, spot in placed[:MAX_READ]:
        if score + 1 <= most:
            break
        if is_ruled_out(region, locator, spot, target):
            continue
        raw = read_spot(region, locator, spot, target)
        if raw is None or (locator.label and spot.follows_other_heading(region)):
            continue
        doubt = _doubt(region, locator, spot, target)
        is_guarded = target.kind == "price" and not locator.sidelined
        if is_guarded and is_sidelined(region, spot.start, spot.end):
            sale = sale_beside(region, spot.start, spot.end)
            raw, doubt = (sale.raw, 0.15) if sale else (raw, 0.75)
        score += _shape_likeness(locator.shape, shape(raw)) - 5 * doubt
        if score > most:
            most, fit = score, fit * (1 - doubt)
            best = Clue(raw, "learned", fit, "", spot.element, moved=likeness < 0.85)
    return best


def _place(region: Region, locator: Locator, spot: Spot, likeness: float) -> Placed | None:
    """How well a spot's surroundings match the locator's, whatever it says itself."""
    before, after = spot.before(region), spot.after(region)
    in_place = place_likeness(locator.nths, spot.nths(region))
    fit = _fit(locator, likeness, before, after, in_place)
    if not fit:
        return None
    if before[:1] != locator.before[:1]:
        caption = "".join(before[:1]) if likeness == 1 else ""
        fit *= 0.3 if decoy_mark(spot.element.path, caption) in locator.decoys else 1.0
    score = 4 * likeness + 3 * fit + in_place
    score += context_likeness(locator.before, before, BEFORE_WEIGHTS)
    score += context_likeness(locator.after, after, AFTER_WEIGHTS)
    score += 0.5 * (locator.whole and not locator.sole and spot.end - spot.start > 1)
    return Placed(score, fit, likeness, spot)


def _doubt(region: Region, locator: Locator, spot: Spot, target: Target) -> float:
    """From 0 to 1, how plainly the page says that the usual place now holds something else."""
    is_led = spot.before(region)[:1] == locator.before[:1]
    if spot.start > region.start and not is_led and not locator.attribute:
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
    for index in document.by_key.get(caption_key(locator.label), []):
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
    named = locator.unique and any(map(is_named, locator.path[:2]))
    if locator.label:
        if led:
            return 1.0 if likeness > 0.8 else 0.85
        if likeness > 0.97 and before and _is_variant(before[0], locator.before[0]):
            return 0.85
        return 0.75 if named and likeness > 0.97 else 0.0
    if likeness > 0.97:
        if led or (trailed and place > 0.5) or (locator.unique and _is_marked(locator)):
            return 1.0
        if place == 1 or trailed or locator.unique:
            return 0.85
        return 0.7 if place > 0.85 else 0.55
    if likeness > 0.8:
        return 0.9 if led or trailed else 0.75 if locator.unique else 0.5
    return 0.7 if led or (trailed and locator.unique) else 0.4 if locator.unique else 0.0


def _is_marked(locator: Locator) -> bool:
    """Whether the path says what the place is, and not only how deep it lies."""
    steps = locator.path[:3]
    return any(is_named(s) or s in HEADINGS or s == "title" for s in steps)


def _is_variant(caption: str, label: str) -> bool:
    """Whether one caption is the other with a qualifier after it, as in "Price (from)"."""
    short, long = sorted((caption, label), key=len)
    return long.startswith(short) and len(short) > max(4, len(long) / 2)
