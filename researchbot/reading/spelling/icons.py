"""Icons that are the only thing to say something, such as the ticks of a comparison table."""

import re
from itertools import islice
from zlib import crc32

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchbot.reading.spelling.nodes import ancestors, shown_text

TICK, CROSS = "✓", "✗"
MAX_LABEL = 80

_ICONS = "svg, :is(i, span, td):is([class], [aria-label], [title]):empty, td :is(div:empty, img)"
_NAMING = ("class", "data-icon", "data-testid", "data-lucide", "href", "xlink:href", "src")
_WORD = re.compile(r"[A-Z]?[a-z]+")
# As the common icon sets call them. A cross comes first, for `not-included` or `check-no`.
_SIGNS = {
    CROSS: frozenset("x xmark times cross close cancel clear remove ban no not false".split()),
    TICK: frozenset("check checkmark checked tick done ok yes true included".split()),
}
_DASHES = frozenset({"minus", "dash"})
_LAYOUT = re.compile(
    r"(?:space|gap|translate|overflow|inset|scale)-x|\dx|no-?(?:wrap|repeat|print|shrink|border)"
)
_WRAPPERS = frozenset({"span", "i", "b", "em", "strong", "center", "div", "p"})
_CONTROLS = frozenset({"a", "button", "label", "summary", "svg", "pre", "code"})
_CELL_ROLES = ("cell", "gridcell")


def name_icons(tree: LexborHTMLParser) -> None:
    """Write an icon's label where it stands alone, and a tick or a cross before an item's text."""
    texts: dict[int, bool] = {}
    for icon in tree.css(_ICONS):
        around = [icon, *islice(ancestors(icon), 4)]
        if any(node.tag in _CONTROLS for node in around[1:]):
            continue
        cell = next(filter(_is_cell, around), None)
        box = cell or next((n for n in around[1:] if n.tag not in _WRAPPERS - {"div", "p"}), icon)
        if not cell and not (_label(icon) or any(node.tag == "li" for node in around)):
            continue
        if box.mem_id not in texts:
            texts[box.mem_id] = _has_text(box)
        if texts[box.mem_id]:
            _write(icon, _sign(icon) if _opens(box, icon) else "")
        elif cell:
            _write(icon, _label(icon) or _sign(icon) or _stand_in(icon))
        else:
            _write(icon, _label(icon) or _sign(icon))


def _is_cell(node: LexborNode) -> bool:
    return node.tag == "td" or node.attrs.get("role") in _CELL_ROLES


def _has_text(box: LexborNode) -> bool:
    drawn = sum(len("".join(svg.text().split())) for svg in box.css("svg:not(svg svg)"))
    return len("".join(box.text().split())) > drawn


def _opens(box: LexborNode, icon: LexborNode) -> bool:
    """After the text, a cross more likely closes something than denies it."""
    for node in islice(box.traverse(include_text=True), 20):
        if node.mem_id == icon.mem_id:
            return True
        if node.is_text_node and not node.is_empty_text_node:
            break
    return False


def _label(icon: LexborNode) -> str:
    attrs = icon.attrs
    label = attrs.sget("alt") or attrs.sget("aria-label") or attrs.sget("title")
    if not label and icon.tag == "svg" and (title := icon.css_first("title")) is not None:
        label = shown_text(title)
    if not label and (parent := icon.parent) is not None and parent.tag in ("span", "td"):
        label = parent.attrs.sget("aria-label") or parent.attrs.sget("title")
    return label.strip() if len(label) <= MAX_LABEL else ""


def _sign(icon: LexborNode) -> str:
    parts = [icon, *icon.css("use")[:1]]
    names = " ".join(part.attrs.sget(name).rpartition("/")[2] for part in parts for name in _NAMING)
    words = {word.lower() for word in _WORD.findall(_LAYOUT.sub("", names))}
    for sign, known in _SIGNS.items():
        if not known.isdisjoint(words):
            return sign
    return "" if _DASHES.isdisjoint(words) else "–"


def _stand_in(icon: LexborNode) -> str:
    """A drawing with no name still differs from another, and may change."""
    if icon.tag != "svg":
        return ""
    shapes = [
        part.attrs.sget(name)
        for part in icon.css("path, polyline, use")
        for name in ("d", "points", "href", "xlink:href")
    ]
    drawing = "".join(shape.rpartition("#")[2] for shape in shapes)
    return f"(icon {crc32(drawing.encode()) & 0xFFFF:04x})" if drawing else ""


def _write(icon: LexborNode, text: str) -> None:
    if not text:
        return
    if icon.tag == "img":
        icon.attrs["alt"] = icon.attrs.sget("alt") or text
    elif icon.tag == "td":
        icon.insert_child(text)
    else:
        icon.insert_before(f" {text} ")
