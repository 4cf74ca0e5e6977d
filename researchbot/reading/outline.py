"""The cleaned form of an HTML page: runs of styled text, inside the boxes that hold them."""

from dataclasses import dataclass, field

BOLD, ITALIC, STRUCK, CODE, SUPERSCRIPT, SUBSCRIPT, IMAGE, BREAK = (1 << n for n in range(8))

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

Piece = tuple[str, int, str, str]
"""Text (an image's alternative), its marks, the link that it lies in, and an image's address."""


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element."""

    tag: str
    names: str
    """Its role, id and classes, and "hidden" if it is."""
    parent: "Box | None"
    items: "list[Box | TextRun]"
    """The contents. A box with no counterpart in Markdown shares its parent's list."""
    start: int
    end: int = 0
    """The box holds Outline.runs[start:end]."""
    nesting: int = 0
    """How many boxes with contents of their own enclose the box's contents."""
    chosen: bool = False
    """Whether a `keep` selector matched it or an ancestor."""
    row: "Box | None" = None
    """The row of a data table that it lies in."""
    number: int | None = None
    """The number that an ordered list starts at, or that an item sets."""
    grid: "list[list[Box | None]] | None" = None
    """The cells of a data table, with merged ones repeated."""
    headed: bool = False
    """Whether the first row of the grid is a header."""


@dataclass(slots=True, eq=False)
class TextRun:
    """Text with no block boundary in it: a paragraph, a heading, a code block or a rule."""

    box: Box
    tag: str
    text: str
    """Plain, with white space collapsed except in code blocks."""
    pieces: list[Piece] = field(default_factory=list)
    linked: int = 0
    """How many characters lie in links."""
    language: str = ""
    main: bool = False
    doubtful: bool = False
    """Whether it was left out of the main content only by a narrow margin."""


@dataclass(slots=True)
class Outline:
    """Boxes and runs in document order. The first box is the body."""

    boxes: list[Box]
    runs: list[TextRun]
    places: dict[int, int] = field(default_factory=dict)
    """For each element's `mem_id`, the index of the run that it begins at, if asked for."""
