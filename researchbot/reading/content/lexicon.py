"""Words of class names and of text, each with how strongly it speaks for content."""

import re
from functools import lru_cache
from itertools import repeat

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_TEXT_WORD = re.compile(r"[^\W\d]+|[©$€£%?|]")
_OPENING = 160


@lru_cache(maxsize=4096)
def name_words(tag: str, names: str) -> tuple[str, ...]:
    """Return a box's tag and the words of its names: `postBody x-1` gives post and body."""
    return (f"<{tag}", *dict.fromkeys(word.lower() for word in _NAME_WORD.findall(names)))


def text_words(text: str) -> list[str]:
    """Return the words that a text opens with."""
    return _TEXT_WORD.findall(text[:_OPENING].lower())


class Lexicon:
    """Scores from -1 (furniture) to 1 (content). An unknown word scores 0."""

    def __init__(self, names: dict[str, float], words: dict[str, float]) -> None:
        self.names, self.words = names, words

    def of_box(self, tag: str, names: str) -> tuple[float, float]:
        """Return the lowest and the highest score."""
        scores = list(map(self.names.get, name_words(tag, names), repeat(0.0)))
        return min(scores), max(scores)

    def of_words(self, words: list[str]) -> tuple[float, float]:
        """Return the mean and the lowest score."""
        scores = list(map(self.words.get, words, repeat(0.0))) or [0.0]
        return sum(scores) / len(scores), min(scores)
