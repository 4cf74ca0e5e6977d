"""Weighs what a page's data and attributes say against what its reader sees.

Data is often about something slightly different: a variant's id, or a price before tax or before
the sale. So it gains where the page shows the same, and gives way where the page shows otherwise.
"""

import re
from dataclasses import replace
from decimal import Decimal

from researchbot.extraction.money.amounts import amounts
from researchbot.extraction.money.sums import NUMBER
from researchbot.extraction.notation import to_decimal
from researchbot.extraction.target import Clue, Region, Target, once_per_region
from researchbot.extraction.traits import HIDDEN, OTHERS, apart
from researchbot.extraction.values import read_value
from researchbot.extraction.words import name_key

CLEARLY_SHOWN = 0.55
"""The least score of a visible value that data gives way to."""
_TOKEN = re.compile(r"\w+(?:[./-]\w+)*")


def weighed_by_sight(
    region: Region, target: Target, clues: list[Clue], preferred: tuple[str, ...]
) -> list[Clue]:
    """The clues, with new scores for those that the reader does not see, unless `preferred`."""
    if not _is_checked(region, target):
        return clues
    shown = (clue.raw for clue in clues if not clue.unseen and clue.score >= CLEARLY_SHOWN)
    is_rivalled = any(read_value(raw, target.kind, region.document) for raw in shown)
    weighed, share = [], 0.48
    for clue in sorted(clues, key=lambda clue: -clue.score):
        score = clue.score
        if is_unconfirmed(region, target, clue):
            if is_rivalled and clue.method not in preferred:
                # All of a page's data comes from one database, so saying it again adds nothing.
                score, share = score * share, 0.05
        elif clue.unseen and target.concept.id == "sku" and score > 0.3:
            score += 0.2 * (1 - score)
        weighed.append(replace(clue, score=score))
    return weighed


def is_unconfirmed(region: Region, target: Target, clue: Clue) -> bool:
    """Whether the clue is from data, and its value is nowhere to be seen."""
    if not clue.unseen or not _is_checked(region, target):
        return False
    if target.concept.id == "sku":
        return name_key(clue.raw) not in shown_codes(region)
    value = read_value(clue.raw, "price", region.document, clue.machine)
    return value is not None and Decimal(value.text) not in _shown_sums(region)


def _is_checked(region: Region, target: Target) -> bool:
    return target.concept.id in ("sku", "price") and not region.card


@once_per_region
def shown_codes(region: Region) -> set[str]:
    texts = [
        text.text
        for text in region.texts
        if len(text.text) < 200 and not apart(region, text.parent) & OTHERS
    ]
    return {name_key(code) for text in texts for code in (text, *_TOKEN.findall(text))}


@once_per_region
def _shown_sums(region: Region) -> set[Decimal]:
    """The amounts, and other numbers too: a shop may write its currency in a way unknown to us."""
    sums = {a.number for a in amounts(region) if not apart(region, a.text.parent) & HIDDEN}
    texts = (text for text in region.texts if len(text.text) < 60 and NUMBER.search(text.text))
    visible = (text.text for text in texts if not apart(region, text.parent) & HIDDEN)
    numbers = (to_decimal(digits, None) for text in visible for digits in NUMBER.findall(text))
    return sums | {number for number in numbers if number is not None}
