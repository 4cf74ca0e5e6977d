"""Pieces of Markdown that pass through a converter untouched.

Each converter escapes text and trims code in its own lossy way. So code, addresses and escaped
characters travel as numbered tokens, and are put back into the converter's output.
"""

import re

from researchbot.reading.page import UnreadableError

MAX_MARKDOWN = 100_000_000
"""Characters. Merged cells and links around many blocks repeat text, so a small page can swell."""

# Unicode sets these two aside for a program's own use. In a page's text they become U+FFFD.
OPEN, CLOSE = "\ufdd0", "\ufdd1"

_TOKEN = re.compile(rf"{OPEN}(\d+){CLOSE}|(?<=\]\()(\d+)(?=\))")
_MARKERS = re.compile(r"(?:[> ]|- |\d{1,9}[.)] )+")
_NOT_QUOTE = re.compile(r"[^>]")


def check_size(size: int) -> None:
    if size > MAX_MARKDOWN:
        raise UnreadableError(f"the Markdown would be over {MAX_MARKDOWN:,} characters")


class Verbatim:
    """The held pieces of one page."""

    def __init__(self) -> None:
        self._held: list[str] = []

    def hold(self, markdown: str) -> str:
        """Return the token that stands for a piece of finished Markdown."""
        self._held.append(markdown)
        return f"{OPEN}{len(self._held) - 1}{CLOSE}"

    def hold_address(self, markdown: str) -> str:
        """Return the token for an href: bare digits, which no converter percent-encodes."""
        return self.hold(markdown)[1:-1]

    def restore(self, converted: str) -> str:
        """Put the pieces back, indenting their later lines to stay in their list or quote."""
        held, size = self._held, len(converted)
        searched, margin = 0, _margin(converted, 0)

        def piece(match: re.Match[str]) -> str:
            nonlocal size, searched, margin
            text = held[int(match[1] or match[2])]
            if "\n" in text:
                if line := converted.rfind("\n", searched, match.start()) + 1:
                    margin = _margin(converted, line)
                searched = match.start()
                first, *middle, last = text.split("\n")
                lines = (margin + line if line else margin.rstrip() for line in middle)
                text = "\n".join([first, *lines, margin + last])
            size += len(text)
            check_size(size)
            return text

        return _TOKEN.sub(piece, converted)


def _margin(converted: str, line: int) -> str:
    markers = _MARKERS.match(converted, line)
    return _NOT_QUOTE.sub(" ", markers[0]) if markers else ""
