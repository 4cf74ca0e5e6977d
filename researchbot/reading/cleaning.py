"""From a DOM to its outline, in one walk. Everything that Markdown cannot say is left behind."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchbot.reading import outline
from researchbot.reading.code import code_language, code_text, unmarked_code, unmarked_text
from researchbot.reading.links import Resolver
from researchbot.reading.outline import BREAK, CODE, HEADINGS, IMAGE, Box, Outline, Piece, TextRun
from researchbot.reading.page import UnreadableError
from researchbot.reading.references import INVISIBLE, anchor_target, image_pieces
from researchbot.reading.tables import MAX_PADDING, has_header, is_data_table, table_grid

MAX_STRUCTURE = 16
"""Lists and quotes nested deeper (a list and its item count as two) are flattened."""


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_MARKS = {
    **dict.fromkeys(("span", "font", "small", "abbr", "acronym", "u", "time", "label"), 0),
    **dict.fromkeys(("b", "strong"), outline.BOLD),
    **dict.fromkeys(("i", "em", "cite", "dfn", "var"), outline.ITALIC),
    **dict.fromkeys(("s", "del", "strike"), outline.STRUCK),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), CODE),
    "sup": outline.SUPERSCRIPT,
    "sub": outline.SUBSCRIPT,
}
_STRUCTURE = _tags("ul ol menu dir li dl dt dd blockquote")
_BOXES = (
    _STRUCTURE
    | HEADINGS
    | _tags(
        "div p pre xmp listing plaintext hr table caption thead tbody tfoot tr td th section main"
        " article aside nav header footer address figure figcaption details summary dialog form"
        " fieldset legend center hgroup search select optgroup option textarea noscript"
    )
)
_UNSEEN = _tags(
    "script style template svg iframe title datalist canvas noembed noframes rp annotation-xml"
    " annotation input meta link source -comment"
)
_CODE_BLOCKS = _tags("pre xmp listing plaintext")
_ORNAMENTS = (
    "pre button, pre script, pre style, pre svg, pre .linenos, pre .lineno, pre .line-number,"
    " pre .linenumber, pre .ln, td.linenos, td.gutter, td.rouge-gutter"
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_NUMBER = re.compile(r"\s*(\d{1,8})\s*")


def page_outline(
    tree: LexborHTMLParser, resolver: Resolver, chosen: list[LexborNode], *, placed: bool = False
) -> Outline:
    """Return the outline of the body. Each chosen element becomes a box of its own."""
    walk = _Walk(resolver, chosen)
    for node in tree.css(_ORNAMENTS):
        node.remove(recursive=False)
    walk.code = unmarked_code(tree)
    body = tree.body
    if body is not None:
        if placed:
            walk.places[body.mem_id] = 0
        walk.read(body)
    return Outline(walk.boxes, walk.runs, walk.places)


class _Walk:
    def __init__(self, resolver: Resolver, chosen: list[LexborNode]) -> None:
        self.resolver = resolver
        self.chosen = {node.mem_id for node in chosen}
        self.box = Box("body", "", None, [], 0)
        self.box.chosen = any(node.tag in ("html", "body") for node in chosen)
        self.boxes = [self.box]
        self.runs: list[TextRun] = []
        self.pieces: list[Piece] = []
        self.cells: dict[int, Box] = {}
        self.positions = 0
        self.code: set[int] = set()
        self.places: dict[int, int] = {}

    def read(self, body: LexborNode) -> None:
        # The one loop that sees every node, so it is flat. It keeps its own stack because a page
        # may nest deeper than Python recurses.
        stack: list[tuple[Iterator[LexborNode], int, str, LexborNode | None]] = []
        children, marks, link = body.iter(include_text=True), 0, ""
        pieces, chosen, code, places = self.pieces, self.chosen, self.code, self.places
        while True:
            for node in children:
                tag = node.tag or ""
                if tag == "-text":
                    text = node.text_content or ""
                    if pieces or not text.isspace():
                        pieces.append((text, marks, link, ""))
                    continue
                if places:
                    places[node.mem_id] = len(self.runs)
                if code and node.mem_id in code:
                    self._open(node, "pre")
                    self._code(node, unmarked_text(node))
                    self._close(node)
                    continue
                opened, inner = None, link
                if tag in _BOXES or (chosen and node.mem_id in chosen and tag not in _UNSEEN):
                    if tag == "div" and self.box.tag in HEADINGS and node.mem_id not in chosen:
                        pieces.append((" ", marks, link, ""))
                    else:
                        self._open(node, tag)
                        opened = node
                if tag == "a":
                    target = anchor_target(node, self.resolver, self.box.tag in HEADINGS)
                    if target is None:
                        if opened is not None:
                            self._close(node)
                        continue
                    if pieces and pieces[-1][2] not in ("", target) and not marks & CODE:
                        pieces.append((" ", 0, "", ""))
                    inner = target or link
                elif tag not in _MARKS:
                    if self._leaf(node, tag, marks, link):
                        if opened is not None:
                            self._close(node)
                        continue
                    if opened is None and self._acts_as_box(node, tag):
                        self._open(node, tag)
                        opened = node
                    elif tag == "button" and pieces:
                        pieces.append((" ", marks, link, ""))
                stack.append((children, marks, link, opened))
                children, link = node.iter(include_text=True), inner
                marks |= _MARKS.get(tag, 0)
                break
            else:
                if not stack:
                    break
                children, marks, link, opened = stack.pop()
                if opened is not None:
                    self._close(opened)
        self._flush()
        self.box.end = len(self.runs)

    def _acts_as_box(self, node: LexborNode, tag: str) -> bool:
        """Buttons and custom elements are blocks or words, depending on where they stand."""
        if tag == "button":
            return not self.pieces and self.box.tag not in (*HEADINGS, "p", "dt")
        return "-" in tag and any(child.tag in _BOXES for child in node.iter())

    def _leaf(self, node: LexborNode, tag: str, marks: int, link: str) -> bool:
        """Read an element whose children are not walked. Return False for any other."""
        if tag in _CODE_BLOCKS:
            self._code(node, code_text(node))
        elif tag == "br":
            self._break(marks, link)
        elif tag == "img":
            self.pieces += image_pieces(node, self.resolver, link)
        elif tag == "hr":
            self._add(TextRun(self.box, "hr", ""))
        else:
            return tag in _UNSEEN
        return True

    def _code(self, node: LexborNode, text: str) -> None:
        if self.chosen and any(inner.mem_id in self.chosen for inner in node.traverse()):
            self.box.chosen = True
        if text:
            self._add(TextRun(self.box, "pre", text, language=code_language(node)))

    def _break(self, marks: int, link: str) -> None:
        pieces = self.pieces
        while pieces and not pieces[-1][1] & (BREAK | IMAGE) and pieces[-1][0].isspace():
            pieces.pop()
        if self.box.tag in HEADINGS:
            pieces.append((" ", marks, link, ""))
        elif pieces and pieces[-1][1] & BREAK:
            self._flush()
        elif pieces:
            pieces.append((" ", BREAK, "", ""))

    def _open(self, node: LexborNode, tag: str) -> None:
        if self.pieces:
            self._flush()
        if self.places:
            self.places[node.mem_id] = len(self.runs)
        parent, attributes = self.box, node.attributes
        box = Box(tag, _names(attributes) if attributes else "", parent, parent.items, 0)
        box.start, box.nesting, box.row = len(self.runs), parent.nesting, parent.row
        box.chosen = parent.chosen or (bool(self.chosen) and node.mem_id in self.chosen)
        self.box = box
        self.boxes.append(box)
        if tag in _STRUCTURE:
            if parent.nesting >= MAX_STRUCTURE:
                return
            number = attributes.get("start" if tag == "ol" else "value")
            if number and (match := _NUMBER.fullmatch(number)):
                box.number = int(match[1])
        elif tag == "table":
            if parent.nesting >= MAX_STRUCTURE or not is_data_table(node):
                return
            box.grid, box.headed = [], has_header(node)
        elif tag in ("tr", "td", "th", "caption"):
            table = _table(parent)
            if table.grid is None:
                return
            if tag == "tr":
                box.row = box.row or box
                return
            self.cells[node.mem_id] = box
        else:
            return
        parent.items.append(box)
        box.items = []
        box.nesting += 1

    def _close(self, node: LexborNode) -> None:
        if self.pieces:
            self._flush()
        box = self.box
        box.end = len(self.runs)
        if box.grid is not None:
            cells = self.cells
            box.grid = [
                [None if cell is None else cells.get(cell.mem_id) for cell in row]
                for row in table_grid(node)
            ]
            self.positions += len(box.grid) * len(box.grid[0])
            if self.positions - len(cells) > MAX_PADDING:
                raise UnreadableError(f"tables have over {MAX_PADDING:,} merged or missing cells")
        self.box = box.parent or box

    def _flush(self) -> None:
        pieces = self.pieces[:]
        self.pieces.clear()
        text = " ".join("".join([piece[0] for piece in pieces if not piece[3]]).split())
        if not text.strip(INVISIBLE):
            text = ""
            if not any(piece[3] for piece in pieces):
                return
        linked = sum([len(piece[0].strip()) for piece in pieces if piece[2] and not piece[3]])
        tag = self.box.tag
        self._add(TextRun(self.box, tag if tag in HEADINGS else "p", text, pieces, linked))

    def _add(self, run: TextRun) -> None:
        self.runs.append(run)
        self.box.items.append(run)


def _table(box: Box) -> Box:
    while box.tag != "table" and box.parent is not None:
        box = box.parent
    return box


def _names(attributes: dict[str, str | None]) -> str:
    get = attributes.get
    names = [get("role"), get("itemprop"), get("id"), get("class")]
    style = get("style")
    if "hidden" in attributes or get("aria-hidden") == "true" or (style and _HIDDEN.search(style)):
        names.append("hidden")
    return " ".join(filter(None, names))[:200]
