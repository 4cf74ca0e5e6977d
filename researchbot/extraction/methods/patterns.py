"""Candidates from the form of a text alone: dates, phone numbers, addresses and the like."""

import re
from collections.abc import Iterator

from researchbot.extraction.dates import DATE
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.money.amounts import amounts
from researchbot.extraction.money.roles import is_current
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import nearness, standing
from researchbot.extraction.values import EMAIL, read_value, value_key

_PHONE = re.compile(
    r"(?<![\w.,/-])(?:\+\d{1,3}(?:[ .-]?\(?\d{1,5}\)?){2,5}\d|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[.-])"
    r"\d{3}[ .-]\d{4}|\(?0\d{1,4}\)? \d{3,4} ?\d{3,4})(?![\w-])"
)
_FORMS = {"date": DATE, "phone": _PHONE, "email": EMAIL}
_SCHEMES = {"phone": "tel:", "email": "mailto:"}
_OTHER_LEAD = re.compile(r"(?i)\b(?:fax|updated|modified|edited|expires?|until|deadline|ends)\b")
MAX_MATCHES = 200

Match = tuple[str, Element, int, float]
"""A value, its element, the index of its text, and how bare it stands there."""


def from_patterns(region: Region, target: Target) -> Iterator[Clue]:
    rated = []
    for raw, element, index, bareness in _matches(region, target):
        if value := read_value(raw, target.kind, region.document):
            score = bareness * standing(region, element) * (0.6 + 0.4 * nearness(region, index))
            rated.append((score, value_key(value.text, target.kind), raw, element))
            if len(rated) == MAX_MATCHES:
                break
    rated.sort(key=lambda each: -each[0])
    rivals = len({key for score, key, _, _ in rated if score > 0.7 * rated[0][0]})
    if target.concept.id and target.concept.id != "updated":
        base = 0.75 if rivals == 1 else 0.6
    else:
        # Nothing ties such a value to a name like "deadline", unless it is the only one.
        base = 0.55 if len({key for _, key, _, _ in rated}) == 1 and not target.concept.id else 0.25
    for rank, (score, _, raw, element) in enumerate(rated[:4]):
        evidence = f"looks like {target.concept.id or target.kind} in {element.step}"
        yield Clue(raw, "pattern", base * score * (0.4 if rank else 1.0), evidence, element)


def _matches(region: Region, target: Target) -> Iterator[Match]:
    if target.kind == "price" and not target.concept.id:
        for amount in filter(is_current, amounts(region)):
            bareness = _bareness(amount.lead, amount.lead + amount.tail, target)
            yield amount.raw, amount.text.parent, amount.text.index, bareness
    form = _FORMS.get(target.kind) or (
        target.concept.pattern and re.compile(target.concept.pattern)
    )
    if not form:
        return
    scheme = _SCHEMES.get(target.kind)
    for element in region.elements:
        if target.type == "date" and element.tag == "time" and element.get("datetime"):
            lead = _lead(region, element.start) + " ".join(element.names)
            yield element.get("datetime"), element, element.start, _bareness(lead, "", target)
        elif scheme and element.get("href").startswith(scheme):
            shown = region.document.text_of(element)
            raw = shown if read_value(shown, target.kind) else element.get("href")[len(scheme) :]
            yield raw.partition("?")[0], element, element.start, 1.0
    for text in region.texts:
        if len(text.text) < 160 and (match := form.search(text.text)):
            raw = match[1] if target.kind == "text" and form.groups else match[0]
            lead = text.text[: match.start()] or _lead(region, text.index)
            rest = text.text[: match.start()] + text.text[match.end() :]
            yield raw, text.parent, text.index, _bareness(lead, rest, target)


def _lead(region: Region, index: int) -> str:
    before = region.document.texts[max(region.start, index - 1) : index]
    return before[0].text if before and len(before[0].text) < 30 else ""


def _bareness(lead: str, rest: str, target: Target) -> float:
    """Less for a value inside a sentence, or after the caption of something else."""
    weight = 1.0 if len(rest) < 25 else 0.8 if len(rest) < 60 else 0.55
    if target.caption_fit(lead[-40:]):
        return weight
    if _OTHER_LEAD.search(lead):
        return weight * 0.5
    return weight * (0.7 if lead.rstrip().endswith(":") else 1.0)
