"""What an amount is for: the price to pay, an old price, a fee, a saving or the like."""

import re
from decimal import Decimal
from enum import Enum, auto
from itertools import islice

from researchbot.extraction.dom.nodes import Text
from researchbot.extraction.money.amounts import (
    FORMER_WORDS,
    OTHER_WORDS,
    Amount,
    amounts,
    amounts_in,
    names_around,
)
from researchbot.extraction.money.currencies import CURRENCY
from researchbot.extraction.money.sums import MONEY
from researchbot.extraction.phrases import any_phrase, phrases
from researchbot.extraction.target import Region
from researchbot.extraction.traits import HIDDEN, STRUCK, nearness, traits
from researchbot.extraction.values import read_value

CURRENT_NAME = re.compile(
    r"\b(?:current|final|now|special|sale|our|actual|new|offer|selling|reduced|discounted|main)\b"
)
FORMER_NAME = re.compile(
    r"\b(?:old|was|list|rrp|msrp|compare|original|previous|before|retail|non sale)\b"
)
OTHER_NAME = re.compile(
    r"\b(?:sav(?:e|ings?)|shipping|delivery|unit|instal+ments?|monthly|financ\w+"
    r"|subtotal|cart total|coupon|warranty|filter|members?|loyalty|subscri\w+)\b"
)
_DISCOUNT_NAME = re.compile(r"\b(?:discount|reduction|rebate|rabatt|promo\w*|badge|off)\b")
_FEE = re.compile(rf"(?i)\W*{any_phrase(phrases('delivery'))}(?: (?:cost|fee|from))?\W*")
# "+ $5" is a surcharge, and "12 x $5" an instalment.
_OPERATOR = re.compile(r"(?:^[-−+] ?|[−+]|\d ?[x×](?: de)? ?)$")


class AmountRole(Enum):
    CURRENT = auto()
    FORMER = auto()
    FEE = auto()
    OTHER = auto()
    """A saving, an instalment, a threshold, a surcharge or a member's price."""
    CREDIT = auto()
    """A negative amount, with nothing to call it a saving."""


def role_of(amount: Amount) -> AmountRole:
    """What the amount's own markup and the words beside it make of it."""
    element, lead = amount.text.parent, amount.lead
    names = names_around(element, 1)
    if _FEE.fullmatch(lead):
        return AmountRole.FEE
    if traits(element) & STRUCK or FORMER_NAME.search(names) or FORMER_WORDS.search(lead):
        return AmountRole.FORMER
    is_worded = OTHER_WORDS.search(lead) or OTHER_WORDS.match(amount.tail.strip())
    if is_worded or _OPERATOR.search(lead) or OTHER_NAME.search(names):
        return AmountRole.OTHER
    if amount.number < 0:
        return (
            AmountRole.OTHER
            if _DISCOUNT_NAME.search(names_around(element, 2))
            else AmountRole.CREDIT
        )
    return AmountRole.CURRENT


def is_current(amount: Amount) -> bool:
    return role_of(amount) is AmountRole.CURRENT


def is_sidelined(region: Region, start: int, end: int) -> bool:
    """Whether the texts hold only old prices, savings or fees, or a price that is undercut."""
    own = amounts_in(region, start, end)
    if own and all(role_of(amount) is AmountRole.CREDIT for amount in own):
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
        is_offered = not other.lead or CURRENT_NAME.search(other.lead.lower())
        is_lower = 0.2 < other.number / own[0].number < 1
        if is_plain and is_offered and is_lower and is_current(other):
            return other
    return None


def is_shown_as_former(region: Region, raw: str) -> bool:
    """Whether the page first shows this amount as an old price, beside a lower one."""
    value = read_value(raw, "price", machine=True)
    near = [amount for amount in amounts(region) if nearness(region, amount.text.index) > 0.5]
    same = next((a for a in near if value and a.number == Decimal(value.text)), None)
    if same is None or role_of(same) is not AmountRole.FORMER:
        return False
    beside = (other for other in near if abs(other.text.index - same.text.index) <= 4)
    return any(other.number < same.number and is_current(other) for other in beside)


def is_discount(region: Region, text: Text) -> bool:
    """Whether a text is a negative amount, or its sign, with a price straight after it."""
    own = amounts_in(region, text.index, min(region.end, text.index + 6))
    if len(own) < 2 or own[0].number > 0:
        return False
    gap = region.document.texts[text.index : own[1].text.index]
    is_next = not any(CURRENCY.sub("", MONEY.sub("", t.text)).strip("-−.,0123456789") for t in gap)
    return is_next and role_of(own[1]) in (AmountRole.CURRENT, AmountRole.FORMER)
