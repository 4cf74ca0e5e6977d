"""Tells the price from the other amounts on a page: old prices, savings, fees, other products.

Each amount has the features of money/features.py. A linear model gives it a merit, and the amounts
then compete with each other and with "none of them". benchmarks/price_model.py fits the weights.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from importlib.resources import files
from math import exp

from researchbot.extraction.money.amounts import Amount, amounts
from researchbot.extraction.money.features import Features, features
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import nearness, standing

WEIGHTS: dict[str, float] = json.loads(
    files("researchbot.extraction.money").joinpath("weights.json").read_text()
)["weights"]
TRUST = 0.88
"""The score of an amount that the model is certain of, which leaves room for other tools."""
GUESS = 0.7
"""The most chance for the lower of two prices when nothing marks the other as an old one."""
MAX_CLUES = 5
_PRICE_ATTRIBUTE = re.compile(r"(?i)(?:data-)?(?:product[-_]?|final[-_]?)?price(?:-amount)?")
_WITH_CENTS = re.compile(r"(?!0+[.,]00)\d+[.,]\d\d")


def from_amounts(region: Region, target: Target) -> Iterator[Clue]:
    if target.kind != "price" or not target.concept.id:
        return
    for chance, amount in likely_prices(region, target.concept.id == "old price")[:MAX_CLUES]:
        element = amount.text.parent
        evidence = f"an amount of money in {element.step}"
        yield Clue(amount.raw, "pattern", TRUST * chance, evidence, element)


def likely_prices(region: Region, former: bool) -> list[tuple[float, Amount]]:
    """Each different sum at its best place, with the chance that it is wanted, best first."""
    places: dict[Decimal, list[tuple[float, Amount]]] = defaultdict(list)
    rows = features(region, former)
    for amount, row in zip(amounts(region), rows, strict=True):
        merit = sum(WEIGHTS[name] * value for name, value in row.items())
        places[amount.number].append((exp(merit), amount))
    best = [max(own, key=lambda place: place[0]) for own in places.values()]
    total = 1 + sum(odds for odds, _ in best)
    ranked = sorted(((odds / total, amount) for odds, amount in best), key=lambda pair: -pair[0])
    most = GUESS if _is_unexplained_pair(rows) else 1.0
    return [(min(chance, most), amount) for chance, amount in ranked]


def _is_unexplained_pair(rows: list[Features]) -> bool:
    """Whether the only prices are two side by side, of which the lower may as well be a fee."""
    payable = [row for row in rows if not (row["no_price"] or row["of_other_time"])]
    is_marked = any(row["named_current"] or row["named_former"] or row["hidden"] for row in payable)
    return len(payable) == 2 and not is_marked and any(row.get("undercuts") for row in payable)


def from_attributes(region: Region, target: Target) -> Iterator[Clue]:
    """A script often writes the price into the page later, from an attribute or a hidden input."""
    if target.concept.id != "price":
        return
    for element in region.elements:
        weight = standing(region, element) if nearness(region, element.start) > 0.5 else 0
        for name, value in element.attrs.items() if weight > 0.4 else ():
            name = element.get("name") if name == "value" else name
            # A whole number may be in cents.
            if _PRICE_ATTRIBUTE.fullmatch(name) and _WITH_CENTS.fullmatch(value or ""):
                evidence = f"{name} of {element.step}"
                yield Clue(str(value), "markup", 0.55, evidence, element, machine=True, unseen=True)
                return
