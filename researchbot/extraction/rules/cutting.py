"""Takes a value out of the spot that a rule has found."""

import re

from researchbot.extraction.dom.document import STYLING
from researchbot.extraction.methods.labels import caption_strength
from researchbot.extraction.models import Locator
from researchbot.extraction.money.amounts import amounts_in
from researchbot.extraction.money.roles import is_current
from researchbot.extraction.rules.spots import Spot
from researchbot.extraction.target import Region, Target
from researchbot.extraction.values import read_value
from researchbot.extraction.words import caption_key


def read_spot(region: Region, locator: Locator, spot: Spot, target: Target) -> str | None:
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
        is_known = locator.label and caption_key(raw[:80]) in (
            locator.before[0],
            *locator.after[:1],
        )
        if is_known and raw and caption_strength(document, document.texts[spot.start]) > 0.8:
            return None
    raw = cut_out(raw or "", locator)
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


def cut_out(text: str, locator: Locator) -> str | None:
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
        return None if re.match(r" ?\w", suffix) or text in suffix else text
    return text
