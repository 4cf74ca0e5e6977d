"""A product's code from the page's own address."""

import re
from collections.abc import Iterator

from researchbot.extraction.dom.document import Document
from researchbot.extraction.methods.prices import likely_prices
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import standing
from researchbot.extraction.words import words

_CODE = re.compile(r"(?=[\w.-]*\d)[A-Za-z0-9][\w.-]{3,28}[A-Za-z0-9]")
_ID_WORDS = frozenset({"sku", "id", "pid", "productid", "itemid", "code", "number", "product"})
_SERIAL = re.compile(r"(?<![A-Za-z0-9%])(?:[A-Z]{0,4}\d{5,14}[A-Z]{0,3})(?![A-Za-z0-9])")


def from_page_address(region: Region, target: Target) -> Iterator[Clue]:
    """A code in the address that the page repeats, as a text or as an identifier."""
    if target.concept.id != "sku" or region.card:
        return
    document = region.document
    address = " ".join(_own_paths(document)).lower()
    headline = document.text_of(document.headline).lower() if document.headline else ""

    def is_in_address(code: str) -> bool:
        code = code.lower()
        return (
            code in address
            and bool(_CODE.fullmatch(code))
            and not re.search(r"[a-z]{4}[-_]|[-_][a-z]{4}", code)
            and code.count("-") < 3
            and bool(re.search(rf"(?<![a-z0-9]){re.escape(code)}(?![a-z0-9])", address))
        )

    for text in region.texts:
        code = re.split("[ :：#]", text.text.rstrip(")]"))[-1] if len(text.text) < 50 else ""
        if len(code) > 4 and is_in_address(code) and code.lower() not in headline:
            score = 0.6 * standing(region, text.parent)
            yield Clue(code, "pattern", score, "a code that the URL repeats", text.parent)
    for element in region.elements:
        for name, value in element.attrs.items():
            if value and 4 < len(value) < 30 and is_in_address(value):
                name = element.get("name") if name == "value" else name
                if not _ID_WORDS.isdisjoint(words(name)):
                    evidence = f"{name}, which the URL repeats"
                    yield Clue(value, "pattern", 0.55, evidence, element, unseen=True)


def from_address_alone(region: Region, target: Target) -> Iterator[Clue]:
    """A shop that shows no code still tells its products apart by a number in their addresses."""
    if target.concept.id != "sku" or region.card or region.start:
        return
    serials = _SERIAL.findall(_own_paths(region.document)[0])
    if len(set(serials)) == 1 and any(p > 0.4 for p, _ in likely_prices(region, former=False)):
        yield Clue(serials[0], "pattern", 0.44, "the number in the page's address", unseen=True)


def _own_paths(document: Document) -> list[str]:
    """The page's addresses without their hosts, the canonical one first."""
    addresses = [e.get("href") for e in document.select('link[rel="canonical"]')]
    addresses += [e.get("content") for e in document.select('meta[property="og:url"]')]
    return [re.sub(r"^\w+://[^/]*", "", url[:500]) for url in (*addresses[:2], document.url)]
