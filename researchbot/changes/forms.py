"""Changes that leave every word in place, which only the Markdown shows."""

import re
from collections import Counter

from researchbot.changes.model import Passage, Rules
from researchbot.changes.targets import DOCUMENT, stable_target

_TARGET = re.compile(r"\]\(([^()\s]{1,2000})\)")
_PICTURE_LINK = re.compile(r"\[!\[[^\[\]]{0,300}\]\([^()\s]{0,2000}\)\]\(([^()\s]{1,2000})\)")
_STRUCK = re.compile(r"~~([^~]{1,2000})~~")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_NOT_A_WORD = re.compile(r"[\s|~*_\\]+")


def restated(before: str, after: str, rules: Rules) -> list[Passage]:
    """Lines with words struck out, a value in another column, or a download behind a picture."""
    if before == after:
        return []
    old, new = _lines(before), _lines(after)
    return [
        Passage(kind="edited", before=old[words], after=line)
        for words, line in new.items()
        if words in old
        and _form(old[words]) != _form(line)
        and not any(re.search(one, text) for one in rules.ignore for text in (old[words], line))
    ]


def _lines(markdown: str) -> dict[str, str]:
    """The lines by their words, less those that can't be told apart."""
    lines = [(_NOT_A_WORD.sub("", _TARGET.sub("]", line)), line) for line in markdown.splitlines()]
    counts = Counter(words for words, _ in lines)
    return {words: line for words, line in lines if words and counts[words] == 1}


def _form(line: str) -> tuple[list[str], list[int], list[str]]:
    cells = _CELL_EDGE.split(line) if line.startswith("|") else []
    filled = [column for column, cell in enumerate(cells) if cell.strip()]
    is_full = filled == list(range(1, len(filled) + 1))
    downloads = filter(DOCUMENT.search, _PICTURE_LINK.findall(line))
    return _STRUCK.findall(line), [] if is_full else filled, list(map(stable_target, downloads))
