"""Changes that leave every word in place, so that comparing blocks can't show them."""

import re
from collections import Counter

from researchbot.changes.model import Passage, Rules
from researchbot.changes.targets import DOCUMENT, stable_target
from researchbot.reading.page import Page

_TARGET = re.compile(r"\]\(([^()\s]{1,2000})\)")
_PICTURE_LINK = re.compile(r"\[!\[[^\[\]]{0,300}\]\([^()\s]{0,2000}\)\]\(([^()\s]{1,2000})\)")
_STRUCK = re.compile(r"~~([^~]{1,2000})~~")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_NOT_A_WORD = re.compile(r"[\s|~*_\\]+")


def restated(before: Page, after: Page, rules: Rules) -> list[Passage]:
    """The changes in a web page's Markdown or a PDF's links that its blocks don't have."""
    if before.kind == after.kind == "html":
        return _restyled(before.markdown, after.markdown, rules)
    if before.kind == after.kind == "pdf":
        was, now = _targets(before, rules), _targets(after, rules)
        removed = tuple(link for target, link in was.items() if target not in now)
        added = tuple(link for target, link in now.items() if target not in was)
        if removed or added:
            return [Passage(kind="edited", links_removed=removed, links_added=added)]
    return []


def _targets(page: Page, rules: Rules) -> dict[str, str]:
    links = (link.url for link in page.links)
    return {stable_target(link): link for link in links if not _is_ignored(link, rules)}


def _is_ignored(text: str, rules: Rules) -> bool:
    return any(re.search(pattern, text) for pattern in rules.ignore)


def _restyled(before: str, after: str, rules: Rules) -> list[Passage]:
    """Lines with words struck out, a value in another column, or a download behind a picture."""
    if before == after:
        return []
    old, new = _lines(before), _lines(after)
    return [
        Passage(kind="edited", before=old[words], after=line)
        for words, line in new.items()
        if words in old
        and _form(old[words]) != _form(line)
        and not (_is_ignored(old[words], rules) or _is_ignored(line, rules))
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
