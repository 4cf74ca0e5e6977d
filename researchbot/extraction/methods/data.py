"""Candidates from structured data, and from the JSON in scripts."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from researchbot.extraction.dom.embedded import embedded_objects
from researchbot.extraction.dom.items import scalar
from researchbot.extraction.dom.microdata import microdata
from researchbot.extraction.dom.structured import Datum, flatten, page_data
from researchbot.extraction.methods.prices import likely_prices
from researchbot.extraction.methods.titles import heading_text, rewords_headline, without_site_name
from researchbot.extraction.money.amounts import amounts
from researchbot.extraction.money.roles import is_shown_as_former
from researchbot.extraction.showing import shown_codes
from researchbot.extraction.stock import read_availability
from researchbot.extraction.target import Clue, Region, Target, once_per_region
from researchbot.extraction.traits import STRUCK, traits
from researchbot.extraction.values import read_value
from researchbot.extraction.words import caption_key, name_key

_TRUST = {"json-ld": 0.92, "microdata": 0.9, "opengraph": 0.84, "embedded-json": 0.72}
_WRAPPED = frozenset({"name", "value", "amount", "url", "contenturl", "text", "current"})
_SAME_SUBJECT = frozenset(
    caption_key(key)
    for key in (
        *("offers", "priceSpecification", "aggregateRating", "address", "additionalProperty"),
        *("item", "jobLocation", "hasVariant", "variants", "workExample", "product", "price"),
        *("pricing", "details", "attributes", "specs", "itemOffered"),
    )
)
_NAMING_KEYS = ("name", "title", "productName", "productTitle", "headline", "displayName")
_ADDRESS_PARTS = ("streetAddress", "addressLocality", "addressRegion", "postalCode")


@once_per_region
def region_data(region: Region) -> list[Datum]:
    """The structured data of a row, or of the page if the region is its first chunk."""
    if region.card:
        found = microdata(region.document, region.roots)
        return [datum for item in found for datum in flatten(item, "microdata", 1.0)]
    return [] if region.start else page_data(region.document)


@once_per_region
def embedded_data(region: Region) -> list[Datum]:
    """The properties of the scripts' objects that bear the page's headline as their name."""
    document = region.document
    if region.card or region.start:
        return []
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
    return [datum for item in own[:5] for datum in flatten(item, "embedded-json", weight)]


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
        first = group[0]
        score = _TRUST[first.method] * first.weight * _fit(first.path, target)
        is_single = target.kind != "availability" and not target.is_plural
        # OpenGraph lists the preferred value first.
        if is_single and first.method != "opengraph" and len({each.value for each in group}) > 1:
            score *= 0.6 if target.concept.id == "sku" else 0.85
        rated.append(group_finding(region, group, target, score))
    # The best property of a format speaks for it; the others, such as mpn beside sku, give way.
    best = {f.method: f for f in sorted(rated, key=lambda finding: finding.score)}
    for finding in rated:
        finding.score *= 1.0 if finding is best[finding.method] else 0.5
        yield finding


def group_finding(region: Region, group: list[Datum], target: Target, score: float) -> Clue:
    """What one property says, when it may have a value for each of several offers or authors."""
    datum = group[0] if len(group) == 1 else _representative(region, group, target)
    finding = as_finding(region, datum, target, score)
    finding.items = tuple(each.value for each in group) if target.is_plural else ()
    return finding


def _representative(region: Region, group: list[Datum], target: Target) -> Datum:
    """The offer that the page's address names or that it shows; failing that, one in stock."""
    if target.kind == "availability":
        chosen = [d for d in group if _is_addressed(region, d)] or group
        return next((d for d in chosen if read_availability(d.value) == "InStock"), chosen[0])
    if target.kind != "price" and target.concept.id != "sku":
        return group[0]
    shown = likely_prices(region, former=False) if target.kind == "price" else []
    chances = {amount.number: chance for chance, amount in shown if chance > 0.1}

    def merits(datum: Datum) -> tuple[float, bool, bool]:
        if target.kind == "price":
            value = read_value(datum.value, "price", machine=True)
            seen = chances.get(Decimal(value.text), 0.0) if value else 0.0
        else:
            seen = name_key(datum.value) in shown_codes(region)
        state = read_availability(scalar(datum.holder.get("availability")))
        return seen, _is_addressed(region, datum), state != "OutOfStock"

    return max(group, key=merits)


def _is_addressed(region: Region, datum: Datum) -> bool:
    """Whether the page's own address, with a query such as ?variant=2, is this offer's."""
    url = scalar(datum.holder.get("url"))
    return "?" in url and region.document.absolute(url) == region.document.url


def as_finding(region: Region, datum: Datum, target: Target, score: float) -> Clue:
    holder, raw = datum.holder, datum.value
    currency = holder.get("priceCurrency") or holder.get("currency") or holder.get("currencyCode")
    if target.kind == "price":
        raw = _unscaled(region, raw) if datum.method == "embedded-json" else raw
        if target.concept.id != "old price" and datum.element and traits(datum.element) & STRUCK:
            score *= 0.3
        elif target.concept.id != "old price" and is_shown_as_former(region, raw):
            # Shops often leave the usual price in their data during a sale.
            score *= 0.45
        # Templates write 0 where there is no price.
        score *= 1.0 if raw.strip("0.,") else 0.3
    elif target.concept.id == "name":
        raw = without_site_name(region.document, raw)
        # Where they differ, this is the wording for search engines, and the heading the reader's.
        score *= 0.6 if rewords_headline(region.document, raw) else 1.0
    elif target.name.lower() == "address" and datum.path[-1] == "streetAddress":
        raw = ", ".join(filter(None, (scalar(holder.get(part)) for part in _ADDRESS_PARTS)))
    is_machine = datum.element is None or bool(datum.element.get("content"))
    return Clue(
        raw,
        datum.method,
        score,
        datum.address,
        datum.element,
        scalar(currency).strip().upper()[:3] or None,
        machine=is_machine,
        unseen=is_machine,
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
    is_wrapped = key in _WRAPPED or (key == "price" and "".join(parents[-1:]).endswith("price"))
    if parents and is_wrapped and parents[-1] not in ("item", "product"):
        if (key in ("url", "contenturl")) != (target.kind in ("url", "image")):
            return 0.0
        key = parents.pop()
    fit = target.properties.get(key) or target.captions.get(key, 0.0) * 0.7
    return fit if _SAME_SUBJECT.issuperset(parents) else fit * 0.3
