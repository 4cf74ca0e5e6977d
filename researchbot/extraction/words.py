"""Ways to compare texts that ignore how they are written."""

import re
from functools import lru_cache

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_SHAPES = ((re.compile(r"[^\W\d_]+(?: [^\W\d_]+)*"), "a"), (re.compile(r"\d+(?:[.,]\d+)*"), "9"))


def name_key(text: str) -> str:
    """Letters and digits only, in lower case."""
    return _NOT_ALPHANUMERIC.sub("", text).casefold()


@lru_cache(maxsize=50_000)
def caption_key(text: str) -> str:
    """A key under which "Director:", "Directors" and "DIRECTOR(S)" are one caption."""
    return name_key(text.replace("#", "number")).removesuffix("s")


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """The words of a phrase or an identifier such as `salePrice` or `isbn_13`, in lower case."""
    return tuple(_WORD.findall(_HUMP.sub(" ", text).casefold()))


def shape(text: str) -> str:
    """The text with each run of words as `a` and each number as `9`."""
    text = text[:120]
    for pattern, mark in _SHAPES:
        text = pattern.sub(mark, text)
    return text.replace(" ", "")[:24]


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
