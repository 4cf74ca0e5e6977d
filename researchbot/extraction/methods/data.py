"""Candidates from structured data, and from the JSON in scripts."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from researchbot.extraction.dom.embedded import embedded_objects
from researchbot.extraction.dom.structured import Datum, flatten, microdata, page_data, scalar
from researchbot.extraction.methods.money import amounts, is_shown_as_former
from researchbot.extraction.methods.titles import heading_text, rewords_headline, without_site_name
from researchbot.extraction.stock import read_availability
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import STRUCK, traits
from researchbot.extraction.words import caption_key, name_key

_TRUST = {"json-ld": 0.92, "microdata": 0.9, "opengraph": 0.84, "embedded-json": 0.72}
_WRAPPED = frozenset({"name", "value", "amount", "url", "contenturl", "text", "current"})
_SAME_SUBJECT = frozenset(
    caption_key(key)
    for key in (
        *("offers", "priceSpecification", "aggregateRating", "address", "additionalProperty"),
        *("item", "jobLocation", "hasVariant", "variants", "workExample", "product", "price"),
        *("pricing", "details", "attributes", "specs"),
    )
)
_NAMING_KEYS = ("name", "title", "productName", "productTitle", "headline", "displayName")
_ADDRESS_PARTS = ("streetAddress", "addressLocality", "addressRegion", "postalCode")


def region_data(region: Region) -> list[Datum]:
    if region.data is None:
        if region.card:
            found = microdata(region.document, region.roots)
            region.data = [datum for item in found for datum in flatten(item, "microdata", 1.0)]
        else:
            region.data = page_data(region.document)
    return region.data


def embedded_data(region: Region) -> list[Datum]:
    """The properties of the scripts' objects that bear the page's headline as their name."""
    document = region.document
    if region.card or region.start:
        return []
    if region.embedded is None:
        heading = heading_text(document, document.headline) if document.headline else ""
        subjects = {name_key(heading), name_key(document.title)} - {""}
        objects = [item for _, item in embedded_objects(document)]
        named = [item for item in objects if any(key in item for key in _NAMING_KEYS)]
        own = [
            item
            for item in named
            if any(name_key(scalar(item.get(key))[:300]) in subjects for key in _NAMING_KEYS)
        ]
        # A page that is only a shell has no headline, but often only one named thing.
        weight = 1.0 if own else 0.75
        own = own or (named if len(named) == 1 else objects[:1] if len(objects) < 4 else [])
        region.embedded = [d for item in own[:5] for d in flatten(item, "embedded-json", weight)]
    return region.embedded


def from_data(region: Region, target: Target) -> Iterator[Clue]:
    return _match(region, region_data(region), target)


def from_embedded(region: Region, target: Target) -> Iterator[Clue]:
    return _match(region, embedded_data(region), target)


def _match(region: Region, data: list[Datum], target: Target) -> Iterator[Clue]:
    """The properties that are named like the field."""
    groups: dict[tuple[str, float], list[Datum]] = defaultdict(list)
    for datum in data:
        if _fit(datum.path, target) and target.form.search(datum.value):
            groups[datum.address, datum.weight].append(datum)
    rated = []
    for group in groups.values():
        datum = representative(group, target)
        score = _TRUST[datum.method] * datum.weight * _fit(datum.path, target)
        if target.kind != "availability" and len({each.value for each in group}) > 1:
            score *= 0.6 if target.concept.id == "sku" else 0.85
        rated.append(as_finding(region, datum, target, score))
    # The best property of a format speaks for it; the others, such as mpn beside sku, give way.
    best = {f.method: f for f in sorted(rated, key=lambda finding: finding.score)}
    for finding in rated:
        finding.score *= 1.0 if finding is best[finding.method] else 0.5
        yield finding


def representative(group: list[Datum], target: Target) -> Datum:
    """Of one property's values for several offers, the first that can be bought."""
    if target.kind == "availability":
        return next((d for d in group if read_availability(d.value) == "InStock"), group[0])
    if target.kind == "price":
        states = ((d, read_availability(scalar(d.holder.get("availability")))) for d in group)
        return next((datum for datum, state in states if state == "InStock"), group[0])
    return group[0]


def as_finding(region: Region, datum: Datum, target: Target, score: float) -> Clue:
    holder, raw = datum.holder, datum.value
    currency = holder.get("priceCurrency") or holder.get("currency") or holder.get("currencyCode")
    if target.kind == "price":
        raw = _unscaled(region, raw) if datum.method == "embedded-json" else raw
        is_former = "priceType" in holder and "sale" not in scalar(holder["priceType"]).lower()
        if is_former or (datum.element and traits(datum.element) & STRUCK):
            score *= 0.3
        elif target.concept.id != "old price" and is_shown_as_former(region, raw):
            # Shops often leave the usual price in their data during a sale.
            score *= 0.45
        # Templates write 0 where there is no price.
        score *= 1.0 if raw.strip("0.,") else 0.3
    elif target.concept.id == "name" and not region.card:
        raw = without_site_name(region.document, raw)
        # Where they differ, this is the wording for search engines, and the heading the reader's.
        score *= 0.6 if rewords_headline(region.document, raw) else 1.0
    elif target.name.lower() == "address" and datum.path[-1] == "streetAddress":
        raw = ", ".join(filter(None, (scalar(holder.get(part)) for part in _ADDRESS_PARTS)))
    return Clue(
        raw,
        datum.method,
        score,
        datum.address,
        datum.element,
        scalar(currency).strip().upper()[:3] or None,
        machine=datum.element is None or bool(datum.element.get("content")),
    )


def _unscaled(region: Region, raw: str) -> str:
    """Scripts often count in cents, which the amounts shown on the page give away."""
    if raw.isascii() and raw.isdigit() and len(raw) < 18:
        shown = {amount.number for amount in amounts(region)}
        if Decimal(raw) not in shown and Decimal(raw) / 100 in shown:
            return str(Decimal(raw).scaleb(-2))
    return raw


@lru_cache(maxsize=50_000)
def _fit(path: tuple[str, ...], target: Target) -> float:
    *parents, key = map(caption_key, path)
    if parents and key in _WRAPPED and parents[-1] not in ("item", "product"):
        if (key in ("url", "contenturl")) != (target.kind in ("url", "image")):
            return 0.0
        key = parents.pop()
    fit = target.properties.get(key) or target.captions.get(key, 0.0) * 0.7
    return fit if _SAME_SUBJECT.issuperset(parents) else fit * 0.3
