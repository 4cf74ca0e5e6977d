"""Tells the price from the other amounts on a page: old prices, savings, fees, other products."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise
from math import exp

from researchbot.extraction.dom.nodes import Element, Text
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import CONTROL, HIDDEN, STRUCK, nearness, standing, traits
from researchbot.extraction.values import CURRENCY, MONEY, SCALE, is_negative, narrowed, read_value

MAX_AMOUNTS = 400
_OTHER_COST = 2.5
_PRICE_NAME = re.compile(r"price|pricing|preis|prix|precio|prezzo|preco|prijs|\bpris|cena|\bcost")
_CURRENT_NAME = re.compile(
    r"\b(?:current|final|now|special|sale|our|actual|new|offer|selling|reduced|discounted|main)\b"
)
_FORMER_NAME = re.compile(
    r"\b(?:old|was|list|rrp|msrp|compare|original|previous|before|retail|non sale)\b"
)
_OTHER_NAME = re.compile(
    r"\b(?:sav(?:e|ings?)|shipping|delivery|unit|instal+ments?|monthly|financ\w+"
    r"|subtotal|cart total|coupon|warranty|filter)\b"
)
_DISCOUNT_NAME = re.compile(r"\b(?:discount|reduction|rebate|rabatt|promo\w*|badge|off)\b")
_NET_NAME = re.compile(r"(?<!with )(?<!incl )(?<!including )(?<!inc )\b(?:tax|vat|net)\b")
_FORMER_WORDS = re.compile(
    r"(?i)\b(?:was|list|rrp|msrp|uvp|statt|retail|original\w*|compare\w*|previous\w*"
    r"|antes|avant|reg|regular)\b"
)
_OTHER_WORDS = re.compile(
    r"(?i)\b(?:sav(?:e|ings?)|off|shipping|delivery|postage|versand\w*|livraison|envío|over|under"
    r"|above|orders?|spend|up to|payments?|instal+ments?|deposit|subtotal|total|coupon|gift|sparen"
    r"|credit|worth|discount|excl?\.? (?:tax|vat))\b|(?:^[-−+] ?|(?<![^\W\d])-|[−+])$"
)
_FEE = re.compile(
    r"(?i)\W*(?:shipping|delivery|postage|versand\w*|livraison|envío)(?: (?:cost|fee|from))?\W*"
)
_BY_MEASURE = re.compile(r"(?i) ?(?:/|per) ?\d* ?(?:k?g|m?l|oz|ounce|lb|m|count|item|unit|st)")
_SAVING = re.compile(r"(?i)\W*(?:you )?save\W*")
_DIGIT = re.compile(r"\d")
_BARE = re.compile(r"\d[\d.,' ]{0,14}(?:[.,]-)?(?: ?[^\W\d]{1,4}\.?|¢)?\*?")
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


def amounts(region: Region) -> list[Amount]:
    if region.amounts is None:
        region.amounts = list(islice(_amounts(region, region.texts), MAX_AMOUNTS))
    return region.amounts


def _amounts(region: Region, texts: list[Text]) -> Iterator[Amount]:
    done = 0
    for text in texts:
        if text.index < done or len(text.text) > 120 or not _DIGIT.search(text.text):
            continue
        raw, done = spelled_out(region, text)
        raw = narrowed(raw)
        matches = list(MONEY.finditer(raw))
        # In "Was $5, now $4" the words before each amount are its own.
        leads = [
            raw[a : m.start()]
            for a, m in zip([0, *(m.end() for m in matches)], matches, strict=False)
        ]
        current = [n for n, lead in enumerate(leads) if not _FORMER_WORDS.search(lead)] or [0]
        if len(current) > 1:
            current = [n for n in current if not is_negative(matches[n])] or current
        at = current[len(current) > 1 and bool(_SAVING.fullmatch(leads[current[0]]))]
        match = matches[at] if matches else None
        if not match and not (_BARE.fullmatch(raw) and _PRICE_NAME.search(_names(text.parent, 2))):
            continue
        scale = SCALE.match(raw, match.end()) if match else None
        shown = match[0] + (scale[0] if scale else "") if match else raw
        value = read_value(shown, "price")
        if value and (number := Decimal(value.text)):
            lead, tail = (leads[at], raw[match.end() :]) if match else ("", "")
            is_parted = lead.strip() == "-" and text.parent.start < text.index
            lead = _lead(region, text) + lead if is_parted or not lead else lead
            lead = lead.rstrip("-−") if number < 0 else lead
            yield Amount(shown, number, text, done, lead, tail, bool(match))


def spelled_out(region: Region, text: Text) -> tuple[str, int]:
    """A number with the sign and cents that neighbouring elements hold, and where it ends."""
    texts, raw, end = region.document.texts, text.text, text.index + 1

    def following() -> str:
        near = end < len(texts) and _same_box(text.parent, texts[end])
        return texts[end].text if near else ""

    if not re.search(r"[.,]\d\d\b|[^\W\d]$", raw):
        end += following() in (".", ",")
        cents = _CENTS.match(following())
        if cents and _is_cents(text, texts[end], texts[end].text[cents.end() :].strip()):
            # The cents' own mark is whichever the thousands have left free.
            mark = "," if "." in raw.rstrip(".") else "."
            raw, end = raw.rstrip(".,") + mark + following().lstrip(".,"), end + 1
    first = text
    if not CURRENCY.search(raw):
        if text.index and CURRENCY.fullmatch(texts[text.index - 1].text.lstrip("-−")):
            first = texts[text.index - 1]
            raw = first.text + raw
        elif CURRENCY.match(following()) and not _DIGIT.search(following()):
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


def _is_cents(whole: Text, cents: Text, rest: str) -> bool:
    if rest and (CURRENCY.search(whole.text) or not CURRENCY.fullmatch(rest)):
        return False
    is_raised = cents.parent.tag == "sup" or _CENTS_NAME.search(_names(cents.parent, 1))
    return bool(is_raised or (cents.line == whole.line and not cents.spaced))


def _same_box(element: Element, text: Text) -> bool:
    return any(e.end > text.index and e.end - e.start <= 5 for e in islice(element.lineage(), 3))


def _lead(region: Region, text: Text) -> str:
    earlier = region.document.texts[max(region.start, text.index - 2) : text.index]
    for other in reversed(earlier):
        if not CURRENCY.fullmatch(other.text):
            is_caption = other.line == text.line or other.text.endswith(":")
            return other.text[-40:] if is_caption and not _DIGIT.search(other.text) else ""
    return ""


def _names(element: Element, depth: int) -> str:
    return " ".join(name for e in islice(element.lineage(), depth) for name in e.names)


def from_amounts(region: Region, target: Target) -> Iterator[Clue]:
    if target.kind != "price" or not target.concept.id or region.cells:
        return
    former = target.concept.id == "old price"
    found = amounts(region)
    alone = bool(region.card) and len({amount.number for amount in found}) == 1
    merits = [_merit(region, amount, former) + 0.7 * alone for amount in found]
    if not any(map(is_current, found)):
        # With no price for it to be taken from, a negative amount may be the price itself.
        for at, amount in enumerate(found):
            is_placed = region.card or _PRICE_NAME.search(_names(amount.text.parent, 3))
            merits[at] += _OTHER_COST * bool(is_placed and _may_be_credit(amount))
    siblings = defaultdict(set)
    for amount in found:
        siblings[amount.text.parent.path].add(amount.number)
    for at, amount in enumerate(found):
        # Many prices set alike are a list of other products.
        merits[at] -= (
            0 if region.card else min(1.5, 0.6 * (len(siblings[amount.text.parent.path]) - 1))
        )
    for (at, one), (_, other) in pairwise(enumerate(found)):
        # Of two prices side by side, the lower is the one to pay.
        ratio = one.number / other.number
        if other.text.index - one.end <= 2 and ratio != 1 and 0.2 < ratio < 5:
            lower, higher = (at, at + 1) if ratio < 1 else (at + 1, at)
            if not _is_other(found[lower]) and not _is_former(found[lower]):
                merits[higher] += 1.0 if former else -1.0
    ranked = sorted(zip(merits, found, strict=True), key=lambda pair: -pair[0])[:6]
    for merit, amount in ranked:
        score = 0.88 / (1 + exp(-merit)) * exp(min(0.0, merit - ranked[0][0]) * 0.7)
        if amount.number != ranked[0][1].number:
            score *= 0.6
        evidence = f"an amount of money in {amount.text.parent.step}"
        yield Clue(amount.raw, "pattern", score, evidence, amount.text.parent)


def amounts_in(region: Region, start: int, end: int) -> list[Amount]:
    return list(_amounts(region, region.document.texts[start : min(end, start + 20)]))


def is_sidelined(region: Region, start: int, end: int) -> bool:
    """Whether the texts hold only old prices, savings or fees, or a price that is undercut."""
    own = amounts_in(region, start, end)
    if own and all(map(_may_be_credit, own)):
        return any(map(is_current, amounts(region)))
    return bool(own) and (not any(map(is_current, own)) or bool(sale_beside(region, start, end)))


def sale_beside(region: Region, start: int, end: int) -> Amount | None:
    """A lower price next to the one in these texts, which perhaps only a stylesheet crosses out."""
    own = amounts_in(region, start, end)
    if len(own) != 1:
        return None
    text = own[0].text
    # A <del> that fills its paragraph is the paragraph, for telling what stands beside it.
    depth = 3 if text.parent.tag in ("del", "s", "strike") else 2
    box = [*islice(region.lineage(text.parent), depth)][-1]
    for other in amounts_in(
        region, max(region.start, text.index - 4), min(region.end, own[0].end + 4)
    ):
        is_beside = (
            other.text.line == text.line or box.start <= other.text.index < box.end < box.start + 6
        )
        is_plain = (
            is_beside
            and other.signed
            and not other.tail.strip()
            and not traits(other.text.parent) & HIDDEN
        )
        is_offered = not other.lead or _CURRENT_NAME.search(other.lead.lower())
        is_lower = 0.2 < other.number / own[0].number < 1
        if is_plain and is_offered and is_lower and is_current(other):
            return other
    return None


def is_shown_as_former(region: Region, raw: str) -> bool:
    """Whether the page first shows this amount as an old price, beside a lower one."""
    value = read_value(raw, "price", machine=True)
    near = [amount for amount in amounts(region) if nearness(region, amount.text.index) > 0.5]
    same = next((a for a in near if value and a.number == Decimal(value.text)), None)
    if same is None or not _is_former(same):
        return False
    beside = (other for other in near if abs(other.text.index - same.text.index) <= 4)
    return any(other.number < same.number and is_current(other) for other in beside)


def is_current(amount: Amount) -> bool:
    return not _is_former(amount) and not _is_other(amount)


def is_fee(amount: Amount) -> bool:
    """Whether the amount's own caption calls it a charge for delivery, whatever its class."""
    return bool(_FEE.fullmatch(amount.lead))


def _is_former(amount: Amount) -> bool:
    element = amount.text.parent
    if traits(element) & STRUCK or _FORMER_NAME.search(_names(element, 1)):
        return True
    # Shops also call the only price "regular".
    match = _FORMER_WORDS.search(amount.lead)
    return bool(match and not match[0].lower().startswith("reg"))


def is_discount(region: Region, text: Text) -> bool:
    """Whether a text is a negative amount, or its sign, with a price straight after it."""
    own = amounts_in(region, text.index, min(region.end, text.index + 6))
    if len(own) < 2 or own[0].number > 0:
        return False
    gap = region.document.texts[text.index : own[1].text.index]
    is_next = not any(CURRENCY.sub("", MONEY.sub("", t.text)).strip("-−.,0123456789") for t in gap)
    return is_next and own[1].number > 0 and not _is_other(own[1])


def _may_be_credit(amount: Amount) -> bool:
    """Whether an amount is negative, with nothing to call it a saving or an old price."""
    if amount.number > 0 or _is_called_other(amount) or _is_former(amount):
        return False
    return not _DISCOUNT_NAME.search(_names(amount.text.parent, 2))


def _is_other(amount: Amount) -> bool:
    return amount.number < 0 or _is_called_other(amount)


def _is_called_other(amount: Amount) -> bool:
    return bool(
        _OTHER_WORDS.search(amount.lead)
        or _OTHER_WORDS.match(amount.tail.strip())
        or _OTHER_NAME.search(_names(amount.text.parent, 1))
    )


def _merit(region: Region, amount: Amount, former: bool) -> float:
    """The log-odds that an amount is the price wanted."""
    element, names = amount.text.parent, _names(amount.text.parent, 3)
    merit = -1.6 + 2.6 * nearness(region, amount.text.index)
    merit += 1.3 * bool(_PRICE_NAME.search(names)) - 0.9 * (not amount.signed)
    merit -= min(2.0, max(0, len(amount.lead) + len(amount.tail) - 12) / 20)
    merit -= _OTHER_COST * _is_other(amount) + 0.7 * bool(_OTHER_NAME.search(names))
    merit -= 0.7 * bool(traits(element) & CONTROL) + 1.2 * bool(_BY_MEASURE.match(amount.tail))
    merit -= 1.2 * bool(_NET_NAME.search(_names(element, 1))) + 2.0 * is_fee(amount)
    if former:
        return merit - (0 if _is_former(amount) else 4)
    merit += 0.5 * bool(_CURRENT_NAME.search(names)) - 0.5 * bool(_FORMER_NAME.search(names))
    merit -= 3.0 * _is_former(amount) + 4.2 * (1 - standing(region, element))
    return merit - (2.0 if not region.card and _is_in_teaser(element) else 0)


def _is_in_teaser(element: Element) -> bool:
    """Whether an amount is in a link, or in a small item that opens with a link to another page."""
    for box in islice(element.lineage(), 5):
        if box.tag == "a":
            return True
        if box.end - box.start > 6:
            break
        if box.tag in ("li", "article") or "card" in box.names:
            return any(e.tag == "a" and e.start == box.start < e.end for e in box.walk())
    return False
