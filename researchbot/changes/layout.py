"""Tells a page's own content from the frame around it by structure, whatever things are named."""

from itertools import compress, groupby

from researchbot.changes.targets import DOCUMENT
from researchbot.reading.page import Block

MENU_LINKS = 3
MENU_ITEM_WORDS = 4
"""On average. Headlines and the titles of documents are longer."""


def own_content(blocks: list[Block]) -> list[bool]:
    """For each block, whether it lies where the page says its own things."""
    return _in_landmark(blocks) or _from_the_title(blocks)


def _in_landmark(blocks: list[Block]) -> list[bool] | None:
    """Site builders put the whole page in a box named "main", which then sets nothing apart."""
    for landmark in ("main", "article"):
        inside = [landmark in block.context.split() for block in blocks]
        if not all(inside) and any(block.main for block in compress(blocks, inside)):
            return inside
    return None


def _from_the_title(blocks: list[Block]) -> list[bool]:
    titles = ((b.tag, i) for i, b in enumerate(blocks) if b.tag in ("h1", "h2") and b.main)
    level, title = min(titles, default=("", None))
    if level == "h2" and not all(block.linked for block in blocks[:title] if block.main):
        title = None  # Text comes before it, so it heads only a section.
    if title is None:
        return [block.main for block in blocks]
    around = blocks[title].context.rpartition(f" {level}")[0]
    text = next((block for block in blocks[title + 1 :] if block.main), None)
    if text is None or not text.context.startswith(around):
        around = ""  # The title has a box of its own.
    return [
        index >= title and block.context.startswith(around) and (block.main or around != "body")
        for index, block in enumerate(blocks)
    ]


def menus(blocks: list[Block]) -> set[int]:
    """Runs of short links that stand outside the content of a page which has text of its own."""
    own = own_content(blocks)
    if all(block.linked or block.tag in ("h1", "h2") for block in compress(blocks, own)):
        return set()
    # Below content whose end the page doesn't mark, such links may be what the page is about.
    end = len(blocks) if _in_landmark(blocks) else own.index(True)
    candidates = [block.linked and not own[i] and i < end for i, block in enumerate(blocks)]
    found: set[int] = set()
    for is_candidate, group in groupby(range(len(blocks)), candidates.__getitem__):
        run = list(group)
        if is_candidate and _is_menu([blocks[index] for index in run]):
            found.update(run)
    return found


def _is_menu(blocks: list[Block]) -> bool:
    links = [link for block in blocks for link in block.links]
    words = sum(word.isalnum() for block in blocks for word in block.text.split())
    is_brief = len(links) >= MENU_LINKS and words <= MENU_ITEM_WORDS * len(links)
    return is_brief and not any(map(DOCUMENT.search, links))
