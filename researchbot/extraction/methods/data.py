"""Candidates from structured data."""

from collections.abc import Iterator

from researchbot.extraction.structured import Datum, flatten, microdata, page_data, scalar
from researchbot.extraction.target import Finding, Region, Target
from researchbot.extraction.traits import STRUCK, traits
from researchbot.extraction.words import caption_key

_TRUST = {"json-ld": 0.93, "microdata": 0.92, "opengraph": 0.85, "embedded-json": 0.7}
_WRAPPED = frozenset({"name", "value", "amount", "url", "contenturl", "text", "current"})
_SAME_SUBJECT = frozenset(
    map(
        caption_key,
        (
            "offers",
            "priceSpecification",
            "aggregateRating",
            "address",
            "additionalProperty",
            "item",
        ),
    )
) | {"jobLocation".lower(), "hasvariant", "variant", "workexample", "product", "price"}


def region_data(region: Region) -> list[Datum]:
    if region.data is None:
        if region.card:
            found = microdata(region.document, region.roots)
            region.data = [datum for item in found for datum in flatten(item, "microdata", 1.0)]
        else:
            region.data = page_data(region.document)
    return region.data


def from_data(region: Region, target: Target) -> Iterator[Finding]:
    return match(region_data(region), target)


def match(data: list[Datum], target: Target) -> Iterator[Finding]:
    """The properties that are named like the field. Of several with one name, the first leads."""
    met: set[tuple[str, float]] = set()
    for datum in data:
        if fit := _fit(datum, target):
            score = _TRUST[datum.method] * datum.weight * fit
            place = datum.address, datum.weight
            yield as_finding(datum, score * 0.6 if place in met else score)
            met.add(place)


def as_finding(datum: Datum, score: float) -> Finding:
    holder = datum.holder
    currency = holder.get("priceCurrency") or holder.get("currency") or holder.get("currencyCode")
    if datum.element and traits(datum.element) & STRUCK:
        score *= 0.3
    shown = datum.element is not None and not datum.element.get("content")
    return Finding(
        datum.value,
        datum.method,
        score,
        datum.address,
        datum.element,
        scalar(currency).strip().upper()[:3] or None,
        machine=not shown,
    )


def _fit(datum: Datum, target: Target) -> float:
    *parents, key = map(caption_key, datum.path)
    if parents and key in _WRAPPED and parents[-1] != "item":
        is_address = key in ("url", "contenturl")
        if is_address != (target.kind in ("url", "image")):
            return 0.0
        key = parents.pop()
    fit = target.properties.get(key) or target.captions.get(key, 0.0) * 0.7
    if not fit or not target.form.search(datum.value):
        return 0.0
    return fit if _SAME_SUBJECT.issuperset(parents) else fit * 0.3
