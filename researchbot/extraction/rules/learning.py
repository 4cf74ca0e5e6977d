"""Makes rules from a value that is known to be right: one for each place where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from researchbot.extraction.dom.document import HEADINGS
from researchbot.extraction.dom.structured import Datum
from researchbot.extraction.methods.data import as_finding, embedded_data, region_data
from researchbot.extraction.methods.labels import caption_strength
from researchbot.extraction.models import Locator, Origin, Rule
from researchbot.extraction.money.roles import is_sidelined
from researchbot.extraction.rules.locators import apply
from researchbot.extraction.rules.spots import Spot, decoys, is_ruled_out, spots
from researchbot.extraction.target import Region, Target
from researchbot.extraction.traits import standing
from researchbot.extraction.values import read_value, value_key
from researchbot.extraction.words import caption_key, name_key, shape

MAX_PLACES = 60
"""The most occurrences of one value that are weighed."""
MAX_AFFIX_CHARS = 60
_ATTRIBUTES = ("content", "datetime", "title", "alt", "value", "aria-label", "href", "src")


@dataclass
class Place:
    """Where a value stands, and how it is set there."""

    spot: Spot
    whole: bool = False
    attribute: str = ""
    prefix: str = ""
    suffix: str = ""


class Wanted:
    """A known value, and the test of whether a text gives it."""

    def __init__(self, region: Region, target: Target, value: str) -> None:
        self.document, self.target, self.value = region.document, target, " ".join(value.split())
        self.key = self.key_of(value, machine=True)
        self.letters = name_key(value)

    def key_of(self, raw: str, machine: bool = False) -> str | None:
        value = read_value(raw, self.target.type, self.document, machine)
        return value_key(value.text, self.target.type) if value else None

    def is_in(self, raw: str, machine: bool = False) -> bool:
        if self.target.type == "text" and not 0 <= len(raw) - len(self.letters) <= len(raw) / 2 + 8:
            return False
        return self.key is not None and self.key_of(raw, machine) == self.key


def learn(region: Region, target: Target, value: str, origin: Origin, most: int) -> list[Rule]:
    """The best rules that give the value in the region, most trusted first."""
    wanted = Wanted(region, target, value)
    rated = list(_data(region, wanted, region_data(region)))
    homes: dict[Locator, Spot] = {}
    for place in islice(places(region, wanted), MAX_PLACES):
        rated.append(_describe(region, place, wanted))
        homes[rated[-1][1]] = place.spot
    rated = rated or list(_data(region, wanted, embedded_data(region)))
    whole = max((merit for merit, at in rated if not (at.prefix or at.suffix)), default=0.0)
    # A piece of a text is the last resort, never the equal of a text that is just the value.
    rated = [(min(m, 0.6 * whole) if whole > 0.25 and at.suffix else m, at) for m, at in rated]
    rated.sort(key=lambda pair: -pair[0])
    rules: dict[str, Rule] = {}
    for merit, locator in rated[: most + 6]:
        # The best place is probably the one meant; the others may be coincidence.
        prior = 0.96 * (merit / rated[0][0]) ** 0.7 * min(1.0, 0.8 + merit / 3)
        if locator in homes:
            marks = decoys(region, locator, homes[locator], target)
            locator = locator.model_copy(update={"decoys": marks})
        rule = Rule(field=target.name, locator=locator, origin=origin, prior=round(prior, 3))
        finding = apply(region, rule, target)
        # Unless a person asks for it, a crossed-out price is not the one to follow.
        is_stale = locator.sidelined and origin in ("relearned", "observed")
        if is_stale and target.concept.id == "price":
            continue
        if finding and wanted.is_in(finding.raw, finding.machine):
            rules.setdefault(rule.id, rule)
            if len(rules) == most:
                break
    return list(rules.values())


def places(region: Region, wanted: Wanted) -> Iterator[Place]:
    """Where the value stands: as a text, as an element, inside a text, and in an attribute."""
    document, is_address = region.document, wanted.target.type in ("url", "image")
    exact = set()
    if not is_address:
        for text in region.texts:
            if wanted.is_in(text.text):
                exact.add(text.index)
                yield Place(Spot(text.parent, text.index, text.index + 1))
        spans = set()
        for element in reversed(region.elements):
            span = element.start, element.end
            if 1 < span[1] - span[0] <= max(6, len(wanted.letters) // 3) and span not in spans:
                spans.add(span)
                if exact.isdisjoint(range(*span)) and wanted.is_in(document.join(*span)):
                    exact.update(range(*span))
                    yield Place(Spot(element, *span), whole=True)
    inside = re.compile(rf"(?<!\w){re.escape(wanted.value)}(?!\w|[.,]\d)", re.IGNORECASE)
    for text in () if is_address else region.texts:
        if text.index not in exact and (match := inside.search(text.text)):
            prefix, suffix = text.text[: match.start()], text.text[match.end() :]
            spot = Spot(text.parent, text.index, text.index + 1)
            yield Place(spot, prefix=prefix[-MAX_AFFIX_CHARS:], suffix=suffix[:MAX_AFFIX_CHARS])
    for element in () if exact else region.elements:
        for name, raw in element.attrs.items():
            # Texts are compared without their punctuation, but "/K-100" is not the code K-100.
            if name in ("href", "src") and not is_address and raw != wanted.value:
                continue
            if raw and (name in _ATTRIBUTES or name.startswith("data-")) and wanted.is_in(raw):
                yield Place(Spot(element, element.start, element.end), attribute=name)


def _data(region: Region, wanted: Wanted, data: list[Datum]) -> Iterator[tuple[float, Locator]]:
    for datum in data:
        finding = as_finding(region, datum, wanted.target, 1.0)
        if wanted.is_in(finding.raw, finding.machine):
            named = any(caption_key(key) in wanted.target.properties for key in datum.path[-2:])
            merit = datum.weight * (1.5 if named else 0.6)
            yield merit, Locator(kind="data", css=datum.address)


def _describe(region: Region, place: Place, wanted: Wanted) -> tuple[float, Locator]:
    """A locator for the place, and how likely the template is to keep the field there."""
    document, spot, target = region.document, place.spot, wanted.target
    path, label = spot.element.path, _label(region, place, target)
    locator = Locator(
        kind="text",
        css=" > ".join(reversed(path[:2])),
        label=label,
        path=path,
        nths=spot.nths(region),
        before=spot.before(region),
        after=spot.after(region),
        whole=place.whole,
        sole=spot.element.end - spot.element.start == 1,
        sidelined=target.kind == "price" and is_sidelined(region, spot.start, spot.end),
        shown=not spot.is_hidden,
        attribute=place.attribute,
        prefix=place.prefix,
        suffix=place.suffix,
        shape=shape(
            wanted.value
            if place.prefix or place.suffix or place.attribute
            else document.join(spot.start, spot.end)
        ),
    )
    twins = spots(region, locator, exact=True)
    alike = {s.element for s in twins if not is_ruled_out(region, locator, s, target)}
    merit = 1.0 if len(alike) == 1 or label else 0.6 if len(alike) < 4 else 0.4
    if not label and not place.whole and spot.start - spot.element.start > 1:
        # One of many texts in an element is most often a line of prose.
        merit *= 0.5
    merit *= 1 + 1.5 * max(target.caption_fit(label), target.caption_fit(place.prefix))
    near = list(region.lineage(spot.element))[:3]
    if any(caption_key(name) in target.captions for element in near for name in element.names):
        merit *= 1.4
    if any(element.tag in HEADINGS for element in near):
        merit *= 1.8 if any(element.tag == "h1" for element in near) else 1.1
    if (place.prefix and not target.caption_fit(place.prefix)) or place.suffix:
        marked = re.search(r"(?:^|[^\w ] ?)$", place.prefix) and re.match(
            r"$| ?[^\w ]", place.suffix
        )
        merit *= 0.4 if marked else 0.15
        # A number turns up inside other texts by chance far more often than a name does.
        merit *= 0.4 if len(wanted.letters) < 5 or not re.search(r"[^\W\d]", wanted.value) else 1
    if spot.element.tag != "title" and target.concept.id != "old price":
        merit *= standing(region, spot.element)
    return merit, locator.model_copy(update={"unique": len(alike) == 1})


def _label(region: Region, place: Place, target: Target) -> str:
    document, start = region.document, place.spot.start
    earlier = document.texts[max(region.start, start - 4) : start]
    text = next((text for text in reversed(earlier) if document.keys[text.index]), None)
    if text is None or place.attribute or name_key(place.prefix):
        return ""
    strength = 0.0 if place.spot.follows_other_heading(region) else caption_strength(document, text)
    # A class called "label" is as often a badge, which comes and goes.
    is_badge = any(e.tag in HEADINGS for e in islice(place.spot.element.lineage(), 3))
    if strength > (0.95 if is_badge else 0.9) or (strength and target.caption_fit(text.text) > 0.5):
        return text.text.rstrip(":： ")
    return ""
