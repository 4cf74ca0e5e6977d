"""Tells the prices that schema.org marks as holding on special terms from the public one."""

import re
from typing import Any

from researchbot.extraction.dom.items import Item, scalar, term

_FORMER_TYPES = frozenset({"listprice", "strikethroughprice", "msrp", "srp", "rrp", "regularprice"})
_PART_TYPES = frozenset({"installment", "downpayment", "activationfee", "cleaningfee"})
# An offer's name is often the product's, so "member" counts only where the name is about the price.
_MEMBERS = re.compile(r"(?<!non-)(?<!non )\bmembers?['’]?s?(?: ?(?:price|only|offer)|\s*$)")
_PIECES = ("", "C62", "H87", "EA")
"""UN/CEFACT's codes for "one piece"."""


def price_key(item: Item) -> str | None:
    """A name for the item's price, if it is not what anybody pays now for one new piece."""
    if "price" not in item and "priceSpecification" not in item:
        return None
    terms = (_word(item, key) for key in ("name", "eligibleCustomerType", "priceType"))
    if "validForMemberTier" in item or any(map(_MEMBERS.search, terms)):
        return "memberPrice"
    if _word(item, "priceType") in _FORMER_TYPES:
        return "listPrice"
    if _word(item, "priceComponentType") in _PART_TYPES or "deliverycharge" in _word(item, "@type"):
        return "charge"
    if _word(item, "itemCondition").startswith(("used", "refurbished", "damaged")):
        return "usedPrice"
    if _part(item, "eligibleQuantity", "minValue") not in ("", "0", "1"):
        return "bulkPrice"
    if _part(item, "referenceQuantity", "unitCode") not in _PIECES:
        return "unitPrice"
    return None


def _word(item: Item, key: str) -> str:
    return term(scalar(item.get(key))).lower()


def _part(item: Item, key: str, inner: str) -> str:
    value: Any = item.get(key)
    value = value[0] if isinstance(value, list) and value else value
    return scalar(value.get(inner)) if isinstance(value, dict) else ""
