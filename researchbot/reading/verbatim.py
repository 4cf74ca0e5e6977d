"""Pieces of Markdown that pass through a converter untouched.

Each converter escapes text and trims code in its own lossy way. So code, addresses and escaped
characters travel as numbered tokens, and are put back into the converter's output.
"""

import re

from researchbot.reading.page import UnreadableError

MAX_MARKDOWN = 100_000_000
"""Characters. Merged cells and links around many blocks repeat text, so a small page can swell."""

# Unicode sets these two aside for a program's own use. A page's own copies are held as tokens too.
OPEN, CLOSE = "\ufdd0", "\ufdd1"

_TOKEN = re.compile(rf"{OPEN}(\d+){CLOSE}|(?<=\]\()(\d+)(?=\))")
_NOT_QUOTE = re.compile(r"[^>]")


def check_size(size: int) -> None:
    if size > MAX_MARKDOWN:
        raise UnreadableError(f"the Markdown would be over {MAX_MARKDOWN:,} characters")


class Verbatim:
    """The held pieces of one page."""

    def __init__(self) -> None:
        self._held: list[str] = []

    def hold(self, markdown: str) -> str:
        """Return the token for text. One with several lines must be a paragraph of its own."""
        self._held.append(markdown)
        return f"{OPEN}{len(self._held) - 1}{CLOSE}"

    def hold_address(self, markdown: str) -> str:
        """Return the token for an href: bare digits, which no converter percent-encodes."""
        return self.hold(markdown)[1:-1]

    def restore(self, converted: str) -> str:
        held, size = self._held, len(converted)

        def piece(match: re.Match[str]) -> str:
            nonlocal size
            text = held[int(match[1] or match[2])]
            size += len(text)
            check_size(size)
            if "\n" not in text:
                return text
            start = match.start()
            margin = _NOT_QUOTE.sub(" ", converted[converted.rfind("\n", 0, start) + 1 : start])
            first, *rest = text.split("\n")
            return "\n".join([first, *(margin + line if line else margin.rstrip() for line in rest)])

        return _TOKEN.sub(piece, converted)
