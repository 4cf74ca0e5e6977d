"""Availability from the notices and buttons near a product's name."""

import re
from collections.abc import Iterator
from itertools import islice

from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.stock import BUY, IN_STOCK, OUT_OF_STOCK
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import CHROME, HIDDEN, OTHERS, apart, nearness
from researchbot.extraction.words import shorten

_STOCK_NAME = re.compile(r"stock|availab|sold|inventory")
_VARIANT_NAME = re.compile(r"\b(?:swatch\w*|sizes?|variants?|options?|pickup|store|filters?)\b")
# These words say nothing of what is available, so they count only when they stand almost alone.
_VAGUE = re.compile(
    r"(?i)available|disponib|verfügbar|discontinued|dostępny|pre[ -]?(?:order|sale)"
)
_ALONE = re.compile(
    r"(?i)(?:(?:this|the) (?:item|product) is |currently |temporarily |actuellement |derzeit |not "
    r"|no longer |no |non |nicht |\d+ )*[^\W\d][\w-]*(?: now| online)?[.!]?"
)


def from_stock_notices(region: Region, target: Target) -> Iterator[Clue]:
    if target.kind != "availability" or region.cells:
        return
    said = [(t.text, t.parent, t.index) for t in region.texts if 3 <= len(t.text) <= 70]
    said += [
        (e.get("value"), e, e.start)
        for e in region.elements
        if e.tag == "input" and e.get("type") in ("submit", "button")
    ]
    found = []
    for text, element, index in said:
        near = nearness(region, index)
        if near > 0.25 and (rated := _rate(text, element)):
            state, score = rated
            score *= 0.35 if apart(region, element) & (CHROME | HIDDEN | OTHERS) else 1.0
            found.append((state, score * (0.4 + 0.6 * near**0.7), text, element))
    button = max((score for _, score, text, _ in found if BUY.search(text)), default=0.0)
    is_stated = any(s == "OutOfStock" and own > 0.7 and _is_status(e) for s, own, _, e in found)
    for state, score, text, element in found:
        if is_stated:
            score *= 0.5 if BUY.search(text) else 1.0
        elif state == "OutOfStock" and button > 0.8 * score:
            # Beside a working button, "sold out" is about a variant, or hidden by a stylesheet.
            score *= 0.5
        raw = state if target.type == "availability" else text
        yield Clue(raw, "pattern", score, f'the page says "{shorten(text)}"', element)


def _is_status(element: Element) -> bool:
    """Whether the element tells the stock whatever it is, unlike a badge made for one state."""
    names = " ".join(name for each in islice(element.lineage(), 2) for name in each.names)
    return bool(_STOCK_NAME.search(names)) and not re.search(
        r"\b(?:sold|out|badge|oos|no)\b", names
    )


def _rate(text: str, element: Element) -> tuple[str, float] | None:
    match = OUT_OF_STOCK.search(text) or BUY.search(text) or IN_STOCK.search(text)
    if match is None or text[-1] in ":?":
        return None
    near = list(islice(element.lineage(), 3))
    if match.re is BUY:
        disabled = any("disabled" in e.attrs or "disabled" in e.names for e in near)
        return None if disabled else ("InStock", 0.82)
    names = " ".join(name for e in near for name in e.names)
    named = bool(_STOCK_NAME.search(names))
    if _VAGUE.search(match[0]) and not named and not _ALONE.fullmatch(text):
        return None
    score = 0.88 if named else 0.8 if len(text) < len(match[0]) + 16 else 0.55
    if match.re is IN_STOCK:
        return "InStock", score
    if element.tag in ("option", "label") or _VARIANT_NAME.search(names):
        score *= 0.4
    return "OutOfStock", score
