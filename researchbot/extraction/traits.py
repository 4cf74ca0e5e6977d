"""What an element's ancestors say about it: hidden, struck out, or beside the main subject."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import takewhile

from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.target import Region
from researchbot.reading import boilerplate

HIDDEN, STRUCK, CHROME, OTHERS, CONTROL = 1, 2, 4, 8, 16

_TAGS = {
    **dict.fromkeys(("del", "s", "strike"), STRUCK),
    **dict.fromkeys(("nav", "footer"), CHROME),
    **dict.fromkeys(("select", "button"), CONTROL),
    "head": HIDDEN,
}
_NAMES = (
    (
        STRUCK,
        r"strike\w*|line through|crossed|barred|slashed"
        r"|(?:old|was|before) price|price (?:old|was|before)",
    ),
    (CHROME, "|".join([*boilerplate.CHROME, *boilerplate.CONSENT, "mini ?cart"])),
    (
        OTHERS,
        r"related|recommend\w*|similar|up ?sells?|cross ?sells?|recently|also|carousel|sponsored"
        r"|suggest\w*|accessories|best ?sellers?|sims|comparison|comments",
    ),
)
_NAME_PATTERNS = [(trait, re.compile(rf"\b(?:{names})\b")) for trait, names in _NAMES]
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "ng-hide"})


def traits(element: Element) -> int:
    """The traits of the element and its ancestors, as bits."""
    if element.traits is None:
        for each in reversed(list(takewhile(lambda e: e.traits is None, element.lineage()))):
            each.traits = _own(each) | ((each.parent and each.parent.traits) or 0)
    return element.traits or 0


def apart(region: Region, element: Element) -> int:
    """The traits that set an element apart from the region's subject, which may have some too."""
    anchor = region.roots[0] if region.card else region.document.headline
    found = traits(element) & ~(traits(anchor) & ~STRUCK if anchor else 0)
    if not region.card:
        borders = region.document.asides
        found |= OTHERS * (bisect_right(borders, element.start) % 2)
    return found


def standing(region: Region, element: Element) -> float:
    """From 0 to 1, how likely the element is to speak of the record's subject as it is now."""
    found = apart(region, element)
    weight = (0.5 if found & HIDDEN else 1.0) * (0.2 if found & STRUCK else 1.0)
    if region.card:
        return weight
    return weight * (0.5 if found & CHROME else 1.0) * (0.4 if found & OTHERS else 1.0)


def nearness(region: Region, index: int) -> float:
    """From 0 to 1, how close a text is to the headline. What follows it is nearer."""
    if region.card:
        return 1.0
    headline = region.document.headline
    if headline is None:
        return 0.4 + 0.6 / (1 + index / 40)
    distance = index - headline.end if index >= headline.start else 4 * (headline.start - index)
    return 1 / (1 + max(distance, 0) / 50)


def _own(element: Element) -> int:
    if element.tag in ("html", "body"):
        return 0
    found = _TAGS.get(element.tag, 0)
    if element.attrs:
        style = element.get("style").replace(" ", "").lower()
        classes = element.get("class").split()
        if (
            "hidden" in element.attrs
            or "display:none" in style
            or "visibility:hidden" in style
            # "hidden md:block" hides on small screens only.
            or (not _HIDING_CLASSES.isdisjoint(classes) and not _responsive(classes))
        ):
            found |= HIDDEN
        found |= _named(element.names) | (STRUCK if "line-through" in style else 0)
    return found


def _responsive(classes: list[str]) -> bool:
    return any(re.match(r"(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-", name) for name in classes)


@lru_cache(maxsize=20_000)
def _named(names: tuple[str, ...]) -> int:
    text = " ".join(names)
    return sum(trait for trait, pattern in _NAME_PATTERNS if pattern.search(text))
