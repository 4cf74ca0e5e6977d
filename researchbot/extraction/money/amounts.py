"""Finds the sums of money that a page shows, however its markup splits them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from researchbot.extraction.dom.nodes import Element, Text
from researchbot.extraction.money.currencies import CURRENCY
from researchbot.extraction.money.sums import METERED, MONEY, SCALE, is_negative
from researchbot.extraction.notation import narrowed
from researchbot.extraction.phrases import phrase_pattern
from researchbot.extraction.target import Region, once_per_region
from researchbot.extraction.values import read_value

MAX_AMOUNTS = 400
PRICE_NAME = re.compile(r"price|pricing|preis|prix|precio|prezzo|preco|prijs|\bpris|cena|\bcost")
FORMER_WORDS = phrase_pattern("former")
OTHER_WORDS = phrase_pattern("other", "delivery")
_DIGIT = re.compile(r"\d")
_BARE = re.compile(
    r"(\d[\d.,' ]{0,14}?)(?:[.,:][-–]| ?[-–] ?\d[\d.,' ]{0,14})?(?: ?(?:[^\W\d]{1,5}\.?){1,2})?\*?"
    r"|\d\d?¢"
)
_CENTS_NAME = re.compile(r"cents|fraction|decimal")
_CENTS = re.compile(r"[.,]?\d\d")


@dataclass(slots=True)
class Amount:
    """A sum of money as the page shows it, over the texts from `text` up to `end`."""

    raw: str
    number: Decimal
    text: Text
    end: int
    lead: str
    """The words before it on its line."""
    tail: str
    signed: bool


@once_per_region
def amounts(region: Region) -> list[Amount]:
    return list(islice(_amounts(region, region.texts), MAX_AMOUNTS))


def amounts_in(region: Region, start: int, end: int) -> list[Amount]:
    return list(_amounts(region, region.document.texts[start : min(end, start + 20)]))


def names_around(element: Element, depth: int) -> str:
    """The classes and ids of an element and its nearest ancestors, as words."""
    return " ".join(name for each in islice(element.lineage(), depth) for name in each.names)


def _amounts(region: Region, texts: list[Text]) -> Iterator[Amount]:
    done = 0
    for text in texts:
        if text.index < done or len(text.text) > 120 or not _DIGIT.search(text.text):
            continue
        raw, done = spelled_out(region, text)
        raw = narrowed(raw)
        match, lead = _to_pay(raw)
        shown = _with_unit(match) if match else _without_currency(raw, text)
        value = read_value(shown, "price", region.document) if shown else None
        if value and (number := Decimal(value.text)):
            tail = raw[match.end() :] if match else ""
            is_parted = lead.strip() == "-" and text.parent.start < text.index
            lead = _lead(region, text) + lead if is_parted or not lead else lead
            lead = lead.rstrip("-−") if number < 0 else lead
            yield Amount(shown, number, text, done, lead, tail, bool(match))


def _with_unit(money: re.Match[str]) -> str:
    """A word such as "million" or "/l" after the digits has a say in how they are read."""
    unit = SCALE.match(money.string, money.end()) or METERED.match(money.string, money.end())
    return money[0] + (unit[0] if unit else "")


def _without_currency(raw: str, text: Text) -> str:
    """A number or range that only its class calls a price, or "" if the text is none."""
    bare = _BARE.fullmatch(raw)
    if not bare or not _is_named_price(text):
        return ""
    return bare[1] if bare[1] and re.search(r"\d ?[-–] ?\d", raw) else raw


def _to_pay(raw: str) -> tuple[re.Match[str] | None, str]:
    """Of the sums in a text such as "Was $5, now $4", the one to pay, and the words before it."""
    matches = list(MONEY.finditer(raw))
    starts = [0, *(match.end() for match in matches)]
    led = [
        (match, raw[start : match.start()]) for start, match in zip(starts, matches, strict=False)
    ]

    def drawbacks(pair: tuple[re.Match[str], str]) -> tuple[bool, bool, bool]:
        match, lead = pair
        return bool(FORMER_WORDS.search(lead)), is_negative(match), bool(OTHER_WORDS.search(lead))

    return min(led, key=drawbacks) if led else (None, "")


def spelled_out(region: Region, text: Text) -> tuple[str, int]:
    """A number with the sign and cents that neighbouring elements hold, and where it ends."""
    texts, raw, end = region.document.texts, text.text, text.index + 1

    def following() -> str:
        near = end < len(texts) and _same_box(text.parent, texts[end])
        return texts[end].text if near else ""

    if not re.search(r"[.,]\d\d\b|[^\W\d]$", raw):
        end += following() in (".", ",")
        if _are_cents(text, texts[end] if following() else None):
            raw, end = _with_cents(raw, following()), end + 1
    first = text
    if not CURRENCY.search(raw):
        if text.index and CURRENCY.fullmatch(texts[text.index - 1].text.lstrip("-−")):
            first = texts[text.index - 1]
            raw = first.text + raw
        elif (
            CURRENCY.match(following())
            and not _DIGIT.search(following())
            and text.parent.tag != "h1"
        ):
            raw, end = f"{raw} {following()}", end + 1
    if first.index and (dash := texts[first.index - 1]).text[-1] in "-−":
        is_touching = dash.line == first.line and (dash.text[-1] == "−" or not first.spaced)
        if is_touching and _opens_an_amount(texts, dash):
            raw = "-" + raw
    elif raw[0] in "-–" and _is_joined(texts, first):
        raw = raw[1:]
    return raw, end


def _opens_an_amount(texts: list[Text], dash: Text) -> bool:
    """Whether a text's last dash is a minus, and does not part two amounts or a name from one."""
    if len(dash.text) > 1:
        return dash.text[:-1].endswith(": ")
    before = texts[dash.index - 1]
    if not dash.index or before.line != dash.line or before.text[-1] in ":：(":
        return True
    return dash.text == "−" or (dash.parent.start == dash.index < dash.parent.end - 1)


def _is_joined(texts: list[Text], text: Text) -> bool:
    """Whether a text runs on from the word before it, as in `<b>Fig</b>-$5`."""
    before = texts[text.index - 1]
    is_bare = text.parent.start < text.index
    return is_bare and before.line == text.line and not text.spaced and before.text[-1].isalnum()


def _are_cents(whole: Text, after: Text | None) -> bool:
    """Whether a text is two digits, perhaps with the currency, that are set as part of the sum."""
    if after is None or not _CENTS.fullmatch(CURRENCY.sub("", after.text).strip()):
        return False
    if CURRENCY.search(whole.text) and CURRENCY.search(after.text):
        return False
    if after.parent.tag == "sup" or _CENTS_NAME.search(names_around(after.parent, 1)):
        return True
    if after.line == whole.line:
        return not after.spaced
    # A stylesheet may raise a block of its own.
    is_plain = whole.text.isdecimal() and after.text.isdecimal()
    return is_plain and whole.parent.path != after.parent.path and _is_named_price(whole)


def _with_cents(whole: str, cents: str) -> str:
    """One text of "49€" and ",90", or of "49" and "€90"."""
    # The cents' own mark is whichever the thousands have left free.
    mark = "," if re.search(r"\d\.\d", whole) else "."
    digits = re.sub(r"\D", "", cents)
    joined = re.sub(r"(\d)[.,]?(\D*)$", rf"\g<1>{mark}{digits}\2", whole, count=1)
    sign = CURRENCY.search(cents)
    return f"{joined} {sign[0]}" if sign else joined


def _is_named_price(text: Text) -> bool:
    return bool(PRICE_NAME.search(names_around(text.parent, 2)))


def _same_box(element: Element, text: Text) -> bool:
    return any(e.end > text.index and e.end - e.start <= 5 for e in islice(element.lineage(), 3))


def _lead(region: Region, text: Text) -> str:
    earlier = region.document.texts[max(region.start, text.index - 2) : text.index]
    for other in reversed(earlier):
        if not CURRENCY.fullmatch(other.text):
            is_caption = other.line == text.line or other.text.endswith(":")
            return other.text[-40:] if is_caption and not _DIGIT.search(other.text) else ""
    return ""
