"""What the markup says of a list's elements: their places, and which of their texts show."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote

from researchbot.extraction.dom.document import HEADINGS, INLINE, Document
from researchbot.extraction.dom.nodes import Element, Text
from researchbot.extraction.lists.model import Cell
from researchbot.extraction.traits import HIDDEN, traits

Place = tuple[str, ...]
"""The steps down to an element from the row or cell that it is in."""

BOLD = frozenset({"b", "strong", "th", "dt", "caption", "summary", "legend"}) | HEADINGS
_LASTING_NAME = re.compile(r"(?!.*\d\d)[A-Za-z_][\w-]{0,59}", re.ASCII)
_STATE = re.compile(
    r"(?i)(?:in|out-?of|out)[-_]?stock|on-?sale|sold|featured|^(?:is|has|status|category|tag)[-_]"
    r"|^product_(?:cat|tag)|(?:^|[-_])(?:first|last|odd|even|alt|active|selected)(?:$|[-_]?row)"
    r"|^(?:new|sale|row\d)$"
)
_FOR_SCREEN_READERS = re.compile(r"sr-only|visually-?hidden|screen-reader|sortkey|headerlink")


def classes(element: Element) -> tuple[str, ...]:
    """The classes that say what an element is, and not which one or in what state."""
    return _classes(element.get("class"))


@lru_cache(maxsize=20_000)
def _classes(attribute: str) -> tuple[str, ...]:
    names = dict.fromkeys(attribute.split()[:8])
    return tuple(n for n in names if _LASTING_NAME.fullmatch(n) and not _STATE.search(n))[:4]


def step(element: Element) -> str:
    return ".".join((element.tag, *classes(element)))


def place(element: Element, top: Element | None) -> Place:
    steps = []
    for each in element.lineage():
        if each is top:
            break
        steps.append(step(each))
    return tuple(reversed(steps))


def block_of(element: Element, top: Element | None) -> Element:
    """The nearest element that starts a line of its own, no further out than `top`."""
    while element is not top and element.tag in INLINE and element.parent:
        element = element.parent
    return element


def is_inside(element: Element, tags: frozenset[str], depth: int = 4) -> bool:
    return any(each.tag in tags for each in islice(element.lineage(), depth))


def is_footnote_mark(element: Element) -> bool:
    return is_inside(element, frozenset({"sup"}), 3) and is_inside(element, frozenset({"a"}), 2)


def shown_texts(document: Document, start: int, end: int, top: Element) -> list[Text]:
    """The texts that a reader sees when `top` is shown."""
    hiding = HIDDEN & ~traits(top)
    return [
        text
        for text in document.texts[start:end]
        if text.parent is top or not _is_unseen(text.parent, hiding)
    ]


def _is_unseen(element: Element, hiding: int) -> bool:
    if traits(element) & hiding:
        return True
    if element.tag == "option":
        return "selected" not in element.attrs
    return bool(_FOR_SCREEN_READERS.search(element.get("class")))


def link_of(cell: Cell) -> str:
    """The address of the link around a cell's text, or else of the first link in the cell."""
    if cell.link or cell.element is None:
        return cell.link
    around = (e for text in cell.texts[:6] for e in islice(text.parent.lineage(), 6))
    if address := first_link(around):
        return address
    is_whole = len(cell.texts) == cell.element.end - cell.element.start
    return first_link(islice(cell.element.walk(), 50)) if is_whole else ""


def first_link(elements: Iterable[Element]) -> str:
    addresses = (element.get("href").strip() for element in elements if element.tag == "a")
    return next((a for a in addresses if a and not a.startswith(("#", "javascript:"))), "")


def picture_of(element: Element) -> str:
    """The address of the first picture in an element. A lazy one keeps it beside a stand-in."""
    for image in (each for each in islice(element.walk(), 200) if each.tag == "img"):
        for name in ("data-src", "data-lazy-src", "data-original", "src"):
            if (address := image.get(name)) and not address.startswith("data:"):
                return address
    return ""


def leads_up(document: Document, address: str) -> bool:
    """Whether a link goes to the folder above the page, as the first row of an index does."""
    url = document.absolute(address) if address else None
    return address == "../" or url == document.absolute("../") != document.absolute("./")


def in_full(text: str, address: str) -> str:
    """An index of files shortens a long name to `name..>`, but its link has all of it."""
    name = unquote(address)
    return name if text.endswith("..>") and name.startswith(text[:-3]) else text
