"""What sort of thing a text is, and a column of them, judged by form alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import median
from typing import Literal

from researchbot.extraction.dates import date_span, lacks_only_year
from researchbot.extraction.money.sums import MONEY

Kind = Literal["date", "money", "number", "code", "words", "prose"]

PROSE_CHARS = 160
DIGIT = re.compile(r"\d")
# Scripts without spaces or capitals make words of two characters.
WORD = re.compile(r"(?<![\w-])(?:[^\W\d_]{3,}|[^\W\d_\x00-\u024f]{2})(?![\w-]*\d)")
YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER = re.compile(r"[-−+]?\d+(?:[.,' ]\d{3})*(?:[.,]\d+)? ?%?\.?")


@lru_cache(maxsize=100_000)
def kind_of(text: str) -> Kind:
    if len(text) > PROSE_CHARS:
        return "prose"
    if not DIGIT.search(text):
        return "words"
    if span := date_span(text):
        rest = f"{text[: span[0]]} {text[span[1] :]}"
        if len(WORD.findall(rest)) < 2 and len(DIGIT.findall(rest)) < 5:
            return "date"
    if lacks_only_year(text):
        return "date"
    if _NUMBER.fullmatch(text):
        return "number"
    letters = sum(map(len, WORD.findall(text)))
    if MONEY.search(text) and letters <= 8:
        return "money"
    return "code" if letters <= 0.4 * len(text) and len(WORD.findall(text)) < 3 else "words"


@dataclass(frozen=True)
class Profile:
    """A column's texts in a few figures."""

    shares: Counter[Kind]
    variety: float
    """From 0, when all texts are the same, to 1, when all differ."""
    length: float

    @property
    def kind(self) -> Kind:
        return max(self.shares, key=self.shares.__getitem__, default="words")

    def share(self, *kinds: Kind) -> float:
        return sum(self.shares[kind] for kind in kinds) / (self.shares.total() or 1)

    @property
    def purity(self) -> float:
        """The share of the texts that are of the commonest family of kinds."""
        families: list[tuple[Kind, ...]] = [
            ("date",),
            ("money", "number"),
            ("number", "code"),
            ("words", "prose"),
        ]
        return max(self.share(*family) for family in families)


def profile_of(texts: Sequence[str]) -> Profile:
    variety = (len(set(texts)) - 1) / (len(texts) - 1) if len(texts) > 1 else 1.0
    return Profile(Counter(map(kind_of, texts)), variety, median(map(len, texts)) if texts else 0)
