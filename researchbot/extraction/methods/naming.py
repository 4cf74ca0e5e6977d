"""Candidates from what the markup calls things: class names and attributes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.methods.labels import value_end
from researchbot.extraction.selectors import content
from researchbot.extraction.target import Clue, Region, Target, once_per_region
from researchbot.extraction.traits import CONTROL, nearness, standing, traits
from researchbot.extraction.words import caption_key, words

_OWN_TOOLS = ("name", "price", "old price", "availability")
_FILLERS = frozenset(
    {"value", "text", "name", "link", "info", "val", "content", "display", "number"}
)
_MORE = re.compile(r" [|•·/] | (?:[-–—]|on) (?=\d|[A-Z][a-z]{2,8}\.? \d)")
_LEAD = re.compile(r"([^\W\d][\w .#-]{0,28}?)(?: ?[:#] ?| (?=\S+$))(.+)")


def from_markup(region: Region, target: Target) -> Iterator[Clue]:
    """Elements and attributes that are named after the field."""
    found = []
    for element, identifier in _identifiers(region):
        fit = _fit(target, identifier)
        if fit and (finding := _read(region, element, identifier, target)):
            finding.score = fit * standing(region, element)
            finding.score *= 0.7 + 0.3 * nearness(region, element.start)
            found.append(finding)
    # An element inside another of the same name is the more exact.
    outer = {e for f in found if f.element for e in f.element.lineage() if e is not f.element}
    found = sorted((f for f in found if f.element not in outer), key=lambda f: -f.score)
    crowded = len({finding.raw for finding in found}) > 3
    for rank, finding in enumerate(found[:4]):
        finding.score *= (0.45 if rank else 1.0) * (0.85 if crowded else 1.0)
        yield finding


@once_per_region
def _identifiers(region: Region) -> list[tuple[Element, str]]:
    """Each class, id and the like in the region. An attribute that holds a value starts with @."""
    found = []
    for element in region.elements:
        is_small = element.end - element.start < 40
        for name, value in element.attrs.items():
            if not value:
                continue
            if name in ("class", "id", "rel", "data-testid", "data-field", "data-label"):
                if is_small:
                    found += [(element, identifier) for identifier in value.split()[:8]]
            elif name.startswith("data-") and len(value) < 100:
                found.append((element, f"@{name}"))
            elif name == "name" and element.get("type") == "hidden":
                found.append((element, f"@{value}"))
    return found


@lru_cache(maxsize=100_000)
def _fit(target: Target, identifier: str) -> float:
    parts = words(identifier[:80].removeprefix("@data-"))
    if target.concept.id in _OWN_TOOLS and "".join(parts) != caption_key(target.name):
        return 0.0
    if target.concept.id in ("name", "price", "old price"):
        return 0.0
    is_attribute = identifier[0] == "@"
    for trimmed in (parts, parts[:-1]) if parts and parts[-1] in _FILLERS else (parts,):
        for skipped in range(max(0, len(trimmed) - 3), len(trimmed)):
            key = caption_key("".join(trimmed[skipped:]))
            if (fit := max(target.captions.get(key, 0), target.properties.get(key, 0))) > 0.8:
                return fit * (0.5 if is_attribute else 0.72 if skipped else 0.82)
    return 0.0


def _read(region: Region, element: Element, identifier: str, target: Target) -> Clue | None:
    document = region.document
    if identifier[0] == "@":
        raw = element.get(identifier[1:]) or element.get("value")
        if target.kind == "availability" or raw in ("true", "false") or raw[:1] in "{[":
            return None
    elif target.type in ("url", "image") or target.concept.id in ("description", "address"):
        raw = content(document, element, target.type)
    elif traits(element) & CONTROL:
        return None
    else:
        raw = _first_value(region, element, target)
    if not raw or not target.form.search(raw):
        return None
    if len(raw) > 150 and target.concept.id not in ("description", ""):
        return None
    evidence = element.step + (f"::attr({identifier[1:]})" if identifier[0] == "@" else "")
    return Clue(raw, "markup", 1.0, evidence, element, unseen=identifier[0] == "@")


def _first_value(region: Region, element: Element, target: Target) -> str:
    """The element's first line, less any caption."""
    document = region.document
    if target.kind != "text":
        return content(document, element, target.type)
    for text in document.texts[element.start : element.end]:
        if (
            document.keys[text.index]
            and text.text[-1] != ":"
            and target.caption_fit(text.text) < 0.55
        ):
            raw = document.join(text.index, value_end(region, text, element.end))
            raw = _MORE.split(raw)[0] if target.concept.id else raw
            lead = _LEAD.fullmatch(raw) or re.fullmatch(r"(?i)((?:\w+ )?by) (.+)", raw)
            if lead and target.caption_fit(lead[1]):
                return lead[2]
            by = re.fullmatch(r"(?i)(?:\w+ )?by (.+)", raw)
            return by[1] if by and target.caption_fit("by") else raw
    return ""
