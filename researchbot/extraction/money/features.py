"""What speaks for or against each amount of a region being its price. Values are from 0 to 1."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from decimal import Decimal
from itertools import islice, pairwise
from math import log

from researchbot.extraction.dom.document import HEADINGS
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.money.amounts import PRICE_NAME, Amount, amounts, names_around
from researchbot.extraction.money.roles import (
    CURRENT_NAME,
    FORMER_NAME,
    OTHER_NAME,
    AmountRole,
    role_of,
)
from researchbot.extraction.ordering import orders
from researchbot.extraction.phrases import any_phrase, phrase_pattern, phrases
from researchbot.extraction.target import Region
from researchbot.extraction.traits import CHROME, CONTROL, HIDDEN, OTHERS, apart, nearness, traits
from researchbot.extraction.words import words

_NET_NAME = re.compile(r"(?<!with )(?<!incl )(?<!including )(?<!inc )\b(?:tax|vat|net)\b")
_NET_WORDS = phrase_pattern("net")
_BY_MEASURE = re.compile(r"(?i)\W{0,2}(?:/|per |pro |je ) ?\d* ?[^\W\d]")

_PRICE_CAPTION = re.compile(rf"(?i){PRICE_NAME.pattern}|{any_phrase(phrases('price'))}")
_IN_CARD = {"in_card": 1.0, "near_headline": 1.0, "with_headline": 1.0}

Features = dict[str, float]


def features(region: Region, former: bool) -> list[Features]:
    """A row for each of the region's amounts. With `former`, the old price is the one wanted."""
    found = amounts(region)
    roles = _roles(region, found)
    wanted = AmountRole.FORMER if former else AmountRole.CURRENT
    rows = [
        _of_wording(amount, role, wanted) | _of_markup(region, amount, former) | {"any": 1.0}
        for amount, role in zip(found, roles, strict=True)
    ]
    for row, amount in zip(rows, found, strict=True):
        row |= _IN_CARD if region.card else _of_place(region, amount)
    _add_company(region, found, rows)
    _add_order(region, found, roles, rows, former)
    _add_pairs(region, found, roles, rows, former)
    return rows


def _roles(region: Region, found: list[Amount]) -> list[AmountRole]:
    """With no price for it to be taken from, a negative amount may be the price itself."""
    roles = [role_of(amount) for amount in found]
    if AmountRole.CURRENT not in roles:
        for at, amount in enumerate(found):
            is_placed = region.card or PRICE_NAME.search(names_around(amount.text.parent, 3))
            if roles[at] is AmountRole.CREDIT and is_placed:
                roles[at] = AmountRole.CURRENT
    return roles


def _of_wording(amount: Amount, role: AmountRole, wanted: AmountRole) -> Features:
    is_price = role in (AmountRole.CURRENT, AmountRole.FORMER)
    return {
        "of_other_time": is_price and role is not wanted,
        "no_price": not is_price,
        "fee": role is AmountRole.FEE,
        "no_currency": not amount.signed,
        "in_sentence": min(1.0, max(0, len(amount.lead) + len(amount.tail) - 12) / 40),
        "by_measure": bool(_BY_MEASURE.match(amount.tail)),
    }


def _of_markup(region: Region, amount: Amount, former: bool) -> Features:
    element = amount.text.parent
    names, setting = names_around(element, 3), apart(region, element)
    return {
        "named_price": bool(PRICE_NAME.search(names)),
        "named_current": not former and bool(CURRENT_NAME.search(names)),
        "named_former": not former and bool(FORMER_NAME.search(names)),
        "named_other": bool(OTHER_NAME.search(names)),
        "named_net": _is_before_tax(amount),
        "in_heading": any(e.tag in HEADINGS for e in islice(element.lineage(), 3)),
        "in_control": bool(setting & CONTROL),
        "hidden": bool(setting & HIDDEN),
    }


def _is_before_tax(amount: Amount) -> bool:
    is_worded = _NET_WORDS.search(amount.lead) or _NET_WORDS.match(amount.tail.strip(" (*"))
    return bool(is_worded or _NET_NAME.search(names_around(amount.text.parent, 1)))


def _of_place(region: Region, amount: Amount) -> Features:
    element, index = amount.text.parent, amount.text.index
    setting = apart(region, element)
    return {
        "near_headline": nearness(region, index),
        "after_words": _is_of_something_named(region, amount),
        "with_headline": _kinship(region, element),
        "near_button": _nearness_to_button(region, index),
        "one_thing_sold": 0 < len(orders(region)) <= 4,
        "in_navigation": bool(setting & CHROME),
        "among_others": bool(setting & OTHERS),
        "in_teaser": _is_in_teaser(element),
    }


def _is_of_something_named(region: Region, amount: Amount) -> bool:
    """Whether words before it, as in "Spare lid $3", name something other than the subject."""
    lead = words(amount.lead)
    headline = region.document.headline
    if traits(amount.text.parent) & CONTROL:
        return False
    if (
        len(lead) < 2
        or _PRICE_CAPTION.search(amount.lead)
        or role_of(amount) is not AmountRole.CURRENT
    ):
        return False
    return not headline or not set(lead) <= set(words(region.document.text_of(headline)))


def _kinship(region: Region, element: Element) -> float:
    """How small a part of the page holds both the element and the headline."""
    headline = region.document.headline
    if headline is None:
        return 0.5
    box = next(e for e in element.lineage() if e.start <= headline.start and headline.end <= e.end)
    return max(0.0, 1 - log(1 + (box.end - box.start) / 20) / 4)


def _nearness_to_button(region: Region, index: int) -> float:
    """Teasers have buttons too, so a button counts as much as it is near the headline."""
    buttons = orders(region)
    at = bisect_left(buttons, index, key=lambda order: order.element.start)
    starts = [order.element.start for order in buttons[max(0, at - 1) : at + 1]]
    return max((nearness(region, s) ** 0.5 / (1 + abs(s - index) / 15) for s in starts), default=0)


def _is_in_teaser(element: Element) -> bool:
    """Whether an amount is in a link, or in a small item that opens with a link to another page."""
    for box in islice(element.lineage(), 6):
        if box.tag == "a":
            return not box.get("href").startswith(("#", "javascript:"))
        if box.end - box.start > 10:
            break
        is_headed = any(e.tag in HEADINGS and e.tag != "h1" for e in box.children[:1])
        is_item = box.tag in ("li", "article") or "card" in box.names or _has_twin(box)
        if (is_item or is_headed) and _opens_with_link(box):
            return True
    return False


def _has_twin(box: Element) -> bool:
    siblings = box.parent.children[max(0, box.nth - 1) : box.nth + 2] if box.parent else []
    return bool(box.names) and any(e is not box and e.step == box.step for e in siblings)


def _opens_with_link(box: Element) -> bool:
    return any(e.tag == "a" and e.start == box.start < e.end for e in box.walk())


def _add_company(region: Region, found: list[Amount], rows: list[Features]) -> None:
    """A page repeats its own price, and sets those of other products all alike."""
    alike: dict[tuple[str, ...], set[Decimal]] = defaultdict(set)
    for amount, row in zip(found, rows, strict=True):
        if not row["no_price"]:
            alike[amount.text.parent.path].add(amount.number)
    settings = Counter(number for own in alike.values() if len(own) < 3 for number in own)
    sums = {amount.number for amount in found}
    for row, amount in zip(rows, found, strict=True):
        # The choices of a form are variants of one thing.
        is_choice = any(
            e.tag in ("label", "option") for e in islice(amount.text.parent.lineage(), 4)
        )
        peers = 0 if region.card or is_choice else len(alike[amount.text.parent.path]) - 1
        row["one_of_many"] = min(1.0, max(0, peers) / 3)
        row["repeated"] = min(1.0, max(0, settings[amount.number] - 1) / 2)
        row["only_sum"] = len(sums) == 1


def _add_order(
    region: Region, found: list[Amount], roles: list[AmountRole], rows: list[Features], former: bool
) -> None:
    """The first price under the headline is usually the one."""
    headline = None if region.card else region.document.headline
    start = headline.start if headline else region.start
    passed: set[Decimal] = set()
    for row, amount, role in zip(rows, found, roles, strict=True):
        is_aside = row["hidden"] or row["named_net"] or row.get("in_teaser")
        if amount.text.index >= start and role is AmountRole.CURRENT and not is_aside:
            passed.add(amount.number)
            row["first"] = not former and 1 / len(passed) ** 2


def _are_beside(region: Region, one: Amount, other: Amount) -> bool:
    """Whether at most a caption lies between them, and not the name of another thing."""
    if other.text.index - one.end > 2:
        return False
    between = region.document.texts[one.end : other.text.index]
    return not any(text.parent.tag in (*HEADINGS, "a") for text in between)


def _has_odd_caption(amount: Amount) -> bool:
    return bool(words(amount.lead)) and not _PRICE_CAPTION.search(amount.lead)


def _add_pairs(
    region: Region, found: list[Amount], roles: list[AmountRole], rows: list[Features], former: bool
) -> None:
    """Of two prices side by side, the lower is the one to pay."""
    for (at, one), (_, other) in pairwise(enumerate(found)):
        ratio = one.number / other.number
        if ratio == 1 or not 0.2 < ratio < 5 or not _are_beside(region, one, other):
            continue
        lower, higher = (at, at + 1) if ratio < 1 else (at + 1, at)
        # If only the lower has a caption that we don't know, it is more likely a fee or a saving.
        is_captioned = _has_odd_caption(found[lower]) and not _has_odd_caption(found[higher])
        is_partial = is_captioned or rows[lower]["by_measure"] or rows[lower]["named_net"]
        if (
            roles[lower] is AmountRole.CURRENT
            and not is_partial
            and rows[lower]["one_of_many"] < 0.5
        ):
            rows[higher]["undercut"] = -1.0 if former else 1.0
            rows[lower]["undercuts"] = not former
