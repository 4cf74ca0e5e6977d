"""What the user should know about a result that may be short or wrong."""

import re
from collections import Counter

from researchbot.text import plural

_SHOWN = 10
_PARTICULARS = re.compile(r'"[^"]*"|https?://\S+|\d[\d,.]*|s\b')


class Doubts:
    """A doubt that many pages raise, each with its own figures, is told once."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[str, str]] = {}
        self._pages: Counter[str] = Counter()

    def add(self, url: str, doubt: str) -> None:
        # A field's name may hold a number, and comes first.
        subject, _, rest = doubt.partition(" ")
        kind = ("" if subject[0].isdigit() else subject) + _PARTICULARS.sub("", rest)
        self._first.setdefault(kind, (url, doubt))
        self._pages[kind] += 1

    def sentences(self) -> list[str]:
        said = []
        for kind, (url, doubt) in self._first.items():
            others = self._pages[kind] - 1
            more = f" (and likewise on {plural(others, 'more page')})" if others else ""
            said.append(f"On {url}{more}: {doubt}.")
        untold = [f"There are {len(said) - _SHOWN:,} more doubts."] if len(said) > _SHOWN else []
        return said[:_SHOWN] + untold
