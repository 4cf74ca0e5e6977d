"""Cuts a page into chunks for a search index. Each section is cut alone, so that an edit to one
leaves the chunks of the others as they were."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from researchbot.archive.evidence import sha256
from researchbot.archive.sections import Section, Sectioned, link_to

CHUNK_SIZE = 2_000
SMALLEST_CHUNK_SIZE = 100
_HOLDERS = ("bullet_list", "ordered_list", "list_item", "blockquote")
_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?]\s|[。！？]"), re.compile(r"\s"))


class Chunk(NamedTuple):
    id: str
    url: str
    title: str
    headings: list[str]
    text: str


def chunks_of(page: Sectioned, url: str, title: str, size: int) -> Iterator[Chunk]:
    repeats: Counter[str] = Counter()
    for section, text in cut(page, size):
        repeats[text] += 1
        name = sha256(f"{url}\n{repeats[text]}\n{text}".encode())[:32]
        yield Chunk(name, link_to(url, section.anchor), title, section.headings, text)


def cut(page: Sectioned, size: int) -> Iterator[tuple[Section, str]]:
    """Yield texts of at most `size` characters. A heading with nothing under it joins the next."""
    blocks = SyntaxTreeNode(page.tokens).children
    pieces: list[str] = []
    place = 0
    for section in page.sections:
        first = place
        while place < len(blocks) and _start(blocks[place]) < section.end:
            place += 1
        own = blocks[first:place]
        pieces += _pieces(page.lines, own, section.start, section.end, size)
        if section is page.sections[-1] or any(block.type != "heading" for block in own):
            yield from ((section, text) for text in pack(pieces, size))
            pieces = []


def pack(pieces: Iterable[str], size: int) -> Iterator[str]:
    text = ""
    for piece in pieces:
        if text.strip() and len((text + piece).strip("\n")) > size:
            yield text.strip("\n")
            text = ""
        text += piece
    if text.strip():
        yield text.strip("\n")


def _pieces(
    lines: list[str], blocks: list[SyntaxTreeNode], start: int, end: int, size: int
) -> Iterator[str]:
    """Yield these lines as whole blocks. Only one that is too long for any chunk is taken apart."""
    edges = [start, *map(_start, blocks[1:]), end]
    for block, (first, last) in zip_longest(blocks, pairwise(edges)):
        own = lines[first:last]
        text = "\n".join(own) + "\n"
        if len(text.strip("\n")) <= size:
            yield text
        elif block and block.type in _HOLDERS and block.children:
            yield from _pieces(lines, block.children, first, last, size)
        elif block and block.type == "table":
            yield from _framed(own[:2], own[2:], [], size)
        elif block and block.type == "fence":
            *code, closing = text.rstrip("\n> ").split("\n")
            yield from _framed(code[:1], code[1:], [closing], size)
        else:
            yield from broken(text, size)


def _framed(head: list[str], body: list[str], foot: list[str], size: int) -> Iterator[str]:
    """Give each part of a table its column headings, and each part of a code block its fences."""
    room = size - sum(len(line) + 1 for line in head + foot)
    if room < size // 4:
        yield from broken("\n".join(head + body + foot) + "\n", size)
        return
    for part in pack((piece for line in body for piece in broken(line + "\n", room)), room):
        yield "\n".join([*head, part, *foot]) + "\n\n"


def broken(text: str, size: int) -> Iterator[str]:
    """Break at the end of a line, or else of a sentence or a word."""
    start, end = 0, len(text.rstrip("\n"))
    while end - start > size:
        ends = ([m.end() for m in mark.finditer(text, start, start + size)] for mark in _BREAKS)
        stop = next((found[-1] for found in ends if found), start + size)
        yield text[start:stop]
        start = stop
    yield text[start:]


def _start(block: SyntaxTreeNode) -> int:
    return block.map[0] if block.map else 0
