"""Marks that a browser draws around or for an element."""

from selectolax.lexbor import LexborHTMLParser

_AROUND = {"q": ("“", "”"), "rt": ("(", ")")}
_CELLS = ("cell", "gridcell", "columnheader", "rowheader")


def add_signs(tree: LexborHTMLParser) -> None:
    """Add quotation marks, brackets for ruby, ticks in task lists, and spaces after ARIA cells."""
    for node in tree.css("q, rt, input[type=checkbox i][disabled], span[role]"):
        if node.tag == "input":
            if node.parent is not None and node.parent.tag in ("li", "td"):
                node.insert_after("☑ " if "checked" in node.attributes else "☐ ")
        elif node.tag == "span":
            if node.attrs.get("role") in _CELLS:
                node.insert_after(" ")
        elif marks := _AROUND.get(node.tag or ""):
            node.insert_before(marks[0])
            node.insert_after(marks[1])
