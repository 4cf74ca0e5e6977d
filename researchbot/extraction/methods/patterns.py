"""Candidates from the form of a text alone: money, dates, addresses and the like."""

from collections.abc import Iterator

from researchbot.extraction.target import Finding, Region, Target
from researchbot.extraction.values import MONEY


def from_patterns(region: Region, target: Target) -> Iterator[Finding]:
    if target.kind == "price":
        for text in region.texts:
            if MONEY.search(text.text):
                yield Finding(text.text, "pattern", 0.5, "an amount of money", text.parent)
                return
