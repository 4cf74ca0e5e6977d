"""Tabs: each label moves from the strip to the head of its own panel."""

import re
from collections import defaultdict
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchbot.reading.spelling.nodes import ancestors, children, element, following, shown_text

MAX_LABEL = 80
MAX_STRIPS = 500

_DECLARATIONS = ("role", "data-toggle", "data-bs-toggle")
_TABS = "[role=tab], [data-toggle], [data-bs-toggle]"
_STRIPS = ':is(div, ul, nav, section):is([class*="tab" i], [id*="tab" i])'
_TAB_WORD = re.compile(r"(?<![a-z])tab(?:s|bed|list|set|bar|nav)?(?![a-z])|Tabs?(?![a-z])")
_PANEL_WORD = re.compile(r"tab(?!le)|pane", re.IGNORECASE)
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_CONTROLS = frozenset({"label", "button", "a", "li", "span"})
_NOT_PANELS = frozenset({"input", "script", "style", "h1", "h2", "h3", "h4", "h5", "h6", "a"})


def label_panels(tree: LexborHTMLParser) -> None:
    strips = _strips(tree)[:MAX_STRIPS]
    if not strips:
        return
    by_id = {node.id: node for node in reversed(tree.css("[id]"))}
    by_label = {
        node.attrs.sget("aria-labelledby"): node
        for node in tree.css("[role=tabpanel][aria-labelledby]")
    }
    for tabs in strips:
        panels = [by_label.get(tab.id or "") or _pointed_at(tab, by_id) for tab in tabs]
        if not any(panels):
            panels = [*_in_order(tabs)]
        for tab, panel in zip(tabs, panels, strict=False):
            if panel is not None:
                _move(tab, panel)


def _strips(tree: LexborHTMLParser) -> list[list[LexborNode]]:
    """Return the tabs of each strip: those that say they are, or a row in a box named for tabs."""
    declared: dict[int, dict[int, LexborNode]] = defaultdict(dict)
    named = []
    for node in tree.css(f"{_TABS}, {_STRIPS}"):
        if any(node.attrs.get(name) in ("tab", "pill") for name in _DECLARATIONS):
            declared[_strip_of(node).mem_id][node.mem_id] = node
        elif _TAB_WORD.search(f"{node.attrs.sget('class')} {node.attrs.sget('id')}"):
            named.append(node)
    strips = {key: list(tabs.values()) for key, tabs in declared.items()}
    for box in named:
        for strip in (box, *children(box)[:1]):
            if strip.mem_id not in strips and (row := _row_of_controls(strip)):
                strips[strip.mem_id] = row
    return [tabs for tabs in strips.values() if len(tabs) > 1]


def _strip_of(tab: LexborNode) -> LexborNode:
    """Each tab may have a wrapper of its own, such as a list item."""
    parent = tab.parent or tab
    is_alone = parent.tag == "li" or (tab.prev is None and tab.next is None)
    return (parent.parent or parent) if is_alone else parent


def _row_of_controls(strip: LexborNode) -> list[LexborNode]:
    """Return the controls that a box opens with."""
    row = []
    for node in children(strip):
        if node.tag in _CONTROLS:
            row.append(node.css_first("a, button, label") or node)
        elif node.tag != "input":
            break
    return row


def _pointed_at(tab: LexborNode, by_id: dict[str | None, LexborNode]) -> LexborNode | None:
    for pointer in _POINTERS:
        panel = by_id.get(tab.attrs.sget(pointer).removeprefix("#") or "#")
        if panel is not None and panel.tag not in _NOT_PANELS:
            holds_the_tab = any(above.mem_id == panel.mem_id for above in (tab, *ancestors(tab)))
            return None if holds_the_tab else panel
    return None


def _in_order(tabs: list[LexborNode]) -> list[LexborNode]:
    """Find as many panels as there are tabs, after the strip or in the box after it."""
    for start in (tabs[-1], *islice(ancestors(tabs[-1]), 4)):
        after = [node for node in islice(following(start), len(tabs) + 4) if _may_be_panel(node)]
        for boxes in (after, _contents(after[0]) if after else []):
            # Where only CSS switches the panels, all of them must be in the page.
            panels = boxes if tabs[0].tag == "label" else list(filter(_is_panel, boxes))
            if len(panels) == len(tabs):
                return panels
    return []


def _contents(box: LexborNode) -> list[LexborNode]:
    inner = list(filter(_may_be_panel, children(box)))
    while len(inner) == 1:
        inner = list(filter(_may_be_panel, children(inner[0])))
    return inner


def _may_be_panel(node: LexborNode) -> bool:
    return node.tag in ("div", "section", "pre", "figure", "article") or _is_panel(node)


def _is_panel(node: LexborNode) -> bool:
    names = f"{node.tag} {node.attrs.sget('role')} {node.attrs.sget('class')}"
    return node.tag not in _NOT_PANELS | _CONTROLS and _PANEL_WORD.search(names) is not None


def _move(tab: LexborNode, panel: LexborNode) -> None:
    """A <summary> is what HTML has for a label that opens a box."""
    label = shown_text(tab) or tab.attrs.sget("aria-label")
    leads_away = tab.attrs.sget("href").partition("#")[0].startswith(("/", "http"))
    if not 0 < len(label) <= MAX_LABEL or panel.first_child is None or leads_away:
        return
    if tab.css_first("h1, h2, h3, h4, h5, h6") is not None:
        return  # The heading of an accordion, which already stands before its panel.
    first = panel.first_child if panel.tag in ("div", "section") else panel
    first.insert_before(element(panel, "summary", label))
    tab.remove(recursive=False)
    for hiding in ("hidden", "aria-hidden", "style"):
        if hiding in panel.attrs:
            del panel.attrs[hiding]
