"""A product's code from the page's own address, when the page repeats it as an identifier."""

import re
from collections.abc import Iterator

from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import standing
from researchbot.extraction.words import words

_CODE = re.compile(r"(?=[\w.-]*\d)[A-Za-z0-9][\w.-]{3,28}[A-Za-z0-9]")
_ID_WORDS = frozenset({"sku", "id", "pid", "productid", "itemid", "code", "number", "product"})


def from_page_address(region: Region, target: Target) -> Iterator[Clue]:
    if target.concept.id != "sku" or region.card:
        return
    document = region.document
    addresses = [e.get("href") for e in document.select('link[rel="canonical"]')]
    addresses += [e.get("content") for e in document.select('meta[property="og:url"]')]
    paths = (re.sub(r"^\w+://[^/]*", "", url[:500]) for url in (*addresses[:2], document.url))
    address = " ".join(paths).lower()
    headline = document.text_of(document.headline).lower() if document.headline else ""

    def is_in_address(code: str) -> bool:
        code = code.lower()
        return (
            code in address
            and bool(_CODE.fullmatch(code))
            and code.count("-") < 3
            and bool(re.search(rf"(?<![a-z0-9]){re.escape(code)}(?![a-z0-9])", address))
        )

    for text in region.texts:
        code = text.text.rpartition(" ")[2] if len(text.text) < 50 else ""
        if len(code) > 4 and is_in_address(code) and code.lower() not in headline:
            score = 0.6 * standing(region, text.parent)
            yield Clue(code, "pattern", score, "a code that the URL repeats", text.parent)
    for element in region.elements:
        for name, value in element.attrs.items():
            if value and 4 < len(value) < 30 and is_in_address(value):
                name = element.get("name") if name == "value" else name
                if not _ID_WORDS.isdisjoint(words(name)):
                    yield Clue(value, "pattern", 0.55, f"{name}, which the URL repeats", element)
