"""Markdown and blocks, written straight from a document's parts.

Workbooks and PDFs can have a million cells, which is too many to send through HTML.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from researchbot.reading.documents.served import Served
from researchbot.reading.escaping import destination, escape_label, escape_line, fenced, line_marker
from researchbot.reading.links import Resolver, distinct_links
from researchbot.reading.page import Block, Kind, Page

_LINKABLE = ("http://", "https://", "mailto:", "tel:", "ftp://")


class Wording(NamedTuple):
    """One line of text, and the links in it as `(target, label)`."""

    text: str = ""
    markdown: str = ""
    links: tuple[tuple[str, str], ...] = ()


NOTHING = Wording()


class NumberedRow(NamedTuple):
    number: int
    """From 1. It is 0 for a header that is only repeated, which is not compared."""
    cells: Sequence[Wording]


def wording(text: str, link: str = "") -> Wording:
    text = " ".join(text.split())
    if not text:
        return NOTHING
    markdown = text if text.isalnum() else escape_label(text)
    if not link:
        return Wording(text, markdown)
    return Wording(text, f"[{markdown}]({destination(link)})", ((link, text),))


def joined(pieces: Iterable[tuple[str, str]]) -> Wording:
    """Join `(text, link)` pairs, each of which starts with any space that is before it."""
    text = markdown = ""
    links: list[tuple[str, str]] = []
    for link, group in groupby(pieces, lambda piece: piece[1]):
        words = "".join([piece[0] for piece in group])
        part = wording(words, link)
        space = " " if text and words[:1] == " " else ""
        if markdown.endswith("!") and link and not space:
            markdown = markdown[:-1] + "\\!"  # Or the link would be an image.
        text, markdown = text + space + part.text, markdown + space + part.markdown
        links += part.links
    return Wording(text, markdown, tuple(links))


class DocumentWriter:
    def __init__(self, served: Served, kind: Kind) -> None:
        self._page = Page(served.url, kind, "")
        self._wants_blocks = served.blocks
        self._resolver = Resolver(served.url)
        self._chunks: list[str] = []
        self._references: list[tuple[str, str]] = []

    def target(self, reference: str) -> str:
        """Return a link's absolute address, or "" if it is not one that a reader could follow."""
        url = self._resolver.absolute(reference) if reference else ""
        return url if url.startswith(_LINKABLE) else ""

    def comment(self, text: str) -> None:
        self._chunks.append(f"<!-- {text} -->")

    def heading(self, level: int, words: Wording) -> None:
        self._add("#" * level + " " + words.markdown.replace("#", "\\#"), words, f"h{level}")

    def paragraph(self, words: Wording) -> None:
        self._add(_as_line(words), words, "p")

    def item(self, words: Wording, marker: str = "-") -> None:
        shown = words if marker == "-" else words._replace(text=f"{marker} {words.text}")
        self._add(f"{marker} {_as_line(words)}", shown, "li")

    def code(self, text: str) -> None:
        self._add(fenced(text), Wording(text), "pre")

    def markdown(self, text: str) -> None:
        """Add text that is Markdown already."""
        for part in re.split(r"\n\s*\n", text.strip()):
            self.unseen(" ".join(part.split()), "p")
        if text.strip():
            unclosed = len(re.findall(r"^ *```", text, re.MULTILINE)) % 2
            self._chunks.append(text.strip() + "\n```" * unclosed)

    def lone_cell(self, words: Wording, sheet: str, row: int, column: str) -> None:
        """Write a cell outside any table, such as a title, as a paragraph."""
        self.paragraph(words)
        if self._wants_blocks:
            self._page.blocks[-1] = self._page.blocks[-1]._replace(
                tag="tr", cells=(words.text,), columns=(column,), sheet=sheet, row=row
            )

    def unseen(self, text: str, tag: str) -> None:
        """Add a block that is compared, but is not part of the text."""
        if self._wants_blocks and text:
            self._page.blocks.append(Block(text, True, tag=tag))

    def table(
        self,
        head: NumberedRow | None,
        rows: Sequence[NumberedRow],
        columns: Sequence[str],
        sheet: str = "",
    ) -> None:
        """Write a table. `columns` are the names by which a changed cell is reported."""
        lines = [_table_line(head.cells if head else [NOTHING] * len(columns))]
        lines.append("|" + " --- |" * len(columns))
        lines += [_table_line(row.cells) for row in rows]
        self._chunks.append("\n".join(lines))
        names = tuple(columns)
        for row in [head, *rows] if head else rows:
            links = [link for cell in row.cells for link in cell.links]
            self._references += links
            if self._wants_blocks and row.number:
                cells = tuple([cell.text for cell in row.cells])
                block = Block(" | ".join(cells), True, _targets(links), "tr")
                place = block._replace(cells=cells, columns=names, sheet=sheet, row=row.number)
                self._page.blocks.append(place)

    def finish(self, references: Iterable[str] = ()) -> Page:
        """Return the page. `references` are links that may have no text to stand on."""
        self._page.markdown = "\n\n".join(self._chunks) + "\n" if self._chunks else ""
        bare = ((reference, "") for reference in references)
        self._page.links = distinct_links([*self._references, *bare], self._resolver)
        return self._page

    def _add(self, markdown: str, words: Wording, tag: str) -> None:
        if not words.text:
            return
        self._chunks.append(markdown)
        self._references += words.links
        if self._wants_blocks:
            self._page.blocks.append(Block(words.text, True, _targets(words.links), tag))


def _as_line(words: Wording) -> str:
    if not words.links:
        return escape_line(words.text)
    position = line_marker(words.markdown)
    if position is None:
        return words.markdown
    return f"{words.markdown[:position]}\\{words.markdown[position:]}"


def _table_line(cells: Sequence[Wording]) -> str:
    return "| " + " | ".join([cell.markdown.replace("|", "\\|") for cell in cells]) + " |"


def _targets(links: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(target for target, _ in links))
