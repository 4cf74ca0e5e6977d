"""Places on a page, and how alike two of them are."""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache

from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.methods.labels import cell_below
from researchbot.extraction.models import Locator
from researchbot.extraction.money.amounts import amounts_in
from researchbot.extraction.money.roles import AmountRole, role_of
from researchbot.extraction.target import Region, Target
from researchbot.extraction.traits import HIDDEN, traits

MAX_DECOYS = 24
BEFORE_WEIGHTS = (2.0, 0.7, 0.4)
AFTER_WEIGHTS = (0.8, 0.3)
_PARTS = re.compile(r"[#.\[]?[^#.\[]+")


@dataclass(slots=True)
class Spot:
    """An element, or one text in it."""

    element: Element
    start: int
    end: int

    def nths(self, region: Region) -> tuple[int, ...]:
        lineage = list(region.lineage(self.element))[:-1]
        return (self.start - self.element.start, *(element.nth for element in lineage[:8]))

    def before(self, region: Region) -> tuple[str, ...]:
        keys = region.document.keys[max(region.start, self.start - 8) : self.start]
        return tuple(filter(None, reversed(keys)))[: len(BEFORE_WEIGHTS)]

    def after(self, region: Region) -> tuple[str, ...]:
        keys = region.document.keys[self.end : min(region.end, self.end + 6)]
        return tuple(filter(None, keys))[: len(AFTER_WEIGHTS)]

    @property
    def is_hidden(self) -> bool:
        """Hidden by itself, and not as part of a closed tab or the like."""
        element, parent = self.element, self.element.parent
        return bool(parent and traits(element) & ~traits(parent) & HIDDEN)

    def follows_other_heading(self, region: Region) -> bool:
        """Whether the text before it heads another column, and so is not its caption."""
        if self.start <= region.start:
            return False
        cell = cell_below(region.document.texts[self.start - 1].parent)
        return cell is not None and cell.nth > 0 and cell.start > self.start


def is_ruled_out(region: Region, locator: Locator, spot: Spot, target: Target) -> bool:
    """Whether a spot is plainly not the price, however like its place: hidden, or a fee."""
    if target.kind != "price" or locator.attribute:
        return False
    if locator.shown and spot.is_hidden:
        return True
    own = [] if locator.sidelined else amounts_in(region, spot.start, spot.end)
    return bool(own) and all(role_of(amount) is AmountRole.FEE for amount in own)


def decoy_mark(path: tuple[str, ...], caption: str = "") -> str:
    return format(zlib.crc32(" ".join((*path, caption)).encode(errors="replace")), "x")


def decoys(region: Region, locator: Locator, own: Spot, target: Target) -> tuple[str, ...]:
    """Marks for the locator's look-alikes: by their path or, where that is its own, by caption."""
    rated = {}
    for spot in spots(region, locator):
        path = spot.element.path
        if (
            spot.element is not own.element
            and (likeness := path_likeness(locator.path, path)) > 0.6
            and not is_ruled_out(region, locator, spot, target)
        ):
            caption = "".join(spot.before(region)[:1]) if likeness == 1 else ""
            rated[decoy_mark(path, caption)] = likeness - abs(spot.start - own.start) / 1e5
    return tuple(sorted(rated, key=lambda mark: -rated[mark])[:MAX_DECOYS])


def spots(region: Region, locator: Locator, exact: bool = False) -> list[Spot]:
    """The places of the locator's sort that have its tag or, if `exact`, its whole path."""
    path, texts = locator.path, region.document.texts
    elements = region.by_tag.get(_PARTS.findall(path[0])[0], [])
    if exact:
        # The two innermost steps rule out most elements, for less than a path costs.
        if len(path) > 2 and path[1] != "body":
            elements = [e for e in elements if e.parent and e.parent.step == path[1]]
        elements = [e for e in elements if e.path == path]
    if locator.whole or locator.attribute:
        return [Spot(element, element.start, element.end) for element in elements]
    holders = set(elements)
    if len(elements) > 20:
        texts = region.texts
    else:
        inside = sorted({at for element in elements for at in range(element.start, element.end)})
        texts = [texts[at] for at in inside]
    return [Spot(t.parent, t.index, t.index + 1) for t in texts if t.parent in holders]


def is_named(step: str) -> bool:
    """Whether a step has an id or a class."""
    return len(_PARTS.findall(step)) > 1


def context_likeness(
    wanted: tuple[str, ...], found: tuple[str, ...], weights: tuple[float, ...]
) -> float:
    return sum(
        weight if found[at : at + 1] == (key,) else min(weight, 0.7) * 0.5 * (key in found)
        for at, (key, weight) in enumerate(zip(wanted, weights, strict=False))
    )


def place_likeness(wanted: tuple[int, ...], found: tuple[int, ...]) -> float:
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
    weights, names = _profile(wanted)
    present = frozenset().union(*_profile(found)[1])
    # Most paths share too few names to be alike, which is far cheaper to see than to align them.
    lost = sum(w for w, own in zip(weights, names, strict=True) if own and own.isdisjoint(present))
    if (ceiling := 1 - 0.75 * lost / sum(weights)) <= 0.6:
        return ceiling
    row = [-0.15 * 0.8**depth for depth in range(len(found))]
    row = [sum(row[:length]) for length in range(len(found) + 1)]
    for weight, step in zip(weights, wanted, strict=True):
        above, row = row, [row[0]]
        for depth, other in enumerate(found):
            paired = above[depth] + weight * _step_likeness(step, other)
            row.append(max(paired, above[depth + 1], row[-1] - 0.15 * 0.8**depth))
    return min(max(row) / sum(weights), 0.995)


@lru_cache(maxsize=20_000)
def _profile(path: tuple[str, ...]) -> tuple[list[float], list[frozenset[str]]]:
    """Each step's weight, and its id and classes."""
    names = [frozenset(_PARTS.findall(step)[1:]) for step in path]
    return [0.8**depth * (2 if own else 1) for depth, own in enumerate(names)], names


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
