"""Lists in preformatted text, whose columns are lined up with spaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.lists.kinds import DIGIT
from researchbot.extraction.lists.model import Cell, Column, Listing, Row, sample
from researchbot.extraction.lists.parts import divide
from researchbot.extraction.lists.places import leads_up

LINES = "preformatted line"
MAX_LINE_CHARS = 400
_RULE = re.compile(r"[\s+|:]*[-=─_]{3}[-=─_+|:┼\s]*")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_SHORTENED = re.compile(r"(.+)\.\.>")

Span = tuple[int, int]


@dataclass
class _TextLine:
    text: str = ""
    links: list[tuple[int, Element]] = field(default_factory=list)
    """Where each link starts."""


def preformatted_listings(document: Document) -> Iterator[Listing]:
    for pre in document.select("pre"):
        if pre.end - pre.start > 2 and (listing := _listing(document, pre)):
            yield listing


def _listing(document: Document, pre: Element) -> Listing | None:
    header, body = _header_and_body(_lines(document, pre))
    if body and any(leads_up(document, link.get("href")) for _, link in body[0].links):
        del body[0]
    spans = _spans([line.text for line in sample(body, 500)]) if len(body) > 1 else []
    full = [line for line in body if sum(bool(line.text[a:b].strip()) for a, b in spans) > 1]
    if len(full) < max(2, 0.7 * len(body)):
        return None
    headings = _headings(header.text if header else "", spans)
    rows = [Row([link for _, link in line.links] or [pre], pre.start, pre.end) for line in full]

    def cut(numbers: Sequence[int]) -> list[Column]:
        columns = []
        for number, (span, heading) in enumerate(zip(spans, headings, strict=True), 1):
            cells = [_cell(full[at], span) for at in numbers]
            columns.append(divide(Column(heading or str(number), "cell", cells, heading)))
        return columns

    return Listing(LINES, "table", rows, cut, list(filter(None, headings)), len(body) - len(full))


def _lines(document: Document, pre: Element) -> list[_TextLine]:
    lines = [_TextLine()]
    for node in pre.node.traverse(include_text=True):
        if node.tag == "-text":
            first, *rest = (node.text_content or "").replace("\xa0", " ").split("\n")
            lines[-1].text = (lines[-1].text + first).expandtabs()[:MAX_LINE_CHARS]
            lines += [_TextLine(text.expandtabs()[:MAX_LINE_CHARS]) for text in rest]
        elif node.tag == "a" and (link := document.element(node)) and link.end > link.start:
            lines[-1].links.append((len(lines[-1].text), link))
        elif node.tag in ("br", "hr"):
            lines += [_TextLine("---" if node.tag == "hr" else ""), _TextLine()]
    return [line for line in lines if line.text.strip()]


def _header_and_body(lines: list[_TextLine]) -> tuple[_TextLine | None, list[_TextLine]]:
    """The first line names the columns if it is underlined, or alone in having no digits."""
    is_ruled = [bool(_RULE.fullmatch(line.text)) for line in lines]
    body = [line for line, ruled in zip(lines, is_ruled, strict=True) if not ruled]
    for line in body:
        line.text = re.sub(r"(?<!\S)[|│](?!\S)", " ", line.text)
    if len(body) < 3:
        return None, body
    is_underlined = is_ruled[is_ruled.index(False) + 1]
    has_digits = [bool(DIGIT.search(line.text)) for line in body]
    is_wordy = not has_digits[0] and sum(has_digits) > 0.8 * (len(body) - 1)
    if len(body[0].text.split()) > 1 and (is_underlined or is_wordy):
        return body[0], body[1:]
    return None, body


def _spans(texts: list[str]) -> list[Span]:
    """The stretches between the gutters that nearly every line leaves blank."""
    width = max(map(len, texts))
    padded = [text.ljust(width + 1) for text in texts]
    spare = len(texts) // 10 if len(texts) > 5 else 0
    used = [sum(text[at] != " " for text in padded) for at in range(width)]
    mask = "".join("x" if count > spare else " " for count in used)
    starts: list[int] = []
    for block in re.finditer("x+", mask):
        at = block.start()
        # One space in every line is between two words, as in a date and its time.
        is_wide = any("  " in text[max(at - 2, 0) : at + 1] for text in padded if text[at:].strip())
        if not starts:
            starts.append(0)
        elif is_wide:
            gutter = range(mask.rindex("x", 0, at) + 1, at)
            starts.append(min(reversed(gutter), key=used.__getitem__))
    return list(zip(starts, [*starts[1:], MAX_LINE_CHARS], strict=True)) if starts else []


def _headings(header: str, spans: list[Span]) -> list[str]:
    """A heading for each column: in order if there are enough, and otherwise by position."""
    phrases = _PHRASE.findall(header)
    if len(phrases) >= len(spans):
        return phrases[: len(spans)]
    found: list[list[str]] = [[] for _ in spans]
    for word in re.finditer(r"\S+", header):
        overlaps = [min(end, word.end()) - max(start, word.start()) for start, end in spans]
        found[overlaps.index(max(overlaps))].append(word[0])
    return [" ".join(words) for words in found]


def _cell(line: _TextLine, span: Span) -> Cell | None:
    start, end = (_off_a_word(line.text, at) for at in span)
    text = " ".join(line.text[start:end].split())
    link = next((link.get("href") for at, link in line.links if start <= at < end), "")
    # Servers shorten a long name to keep the columns straight.
    if (short := _SHORTENED.fullmatch(text)) and unquote(link).startswith(short[1]):
        text = unquote(link)
    return Cell(text, link=link) if text else None


def _off_a_word(text: str, at: int) -> int:
    """A border that falls inside an overlong word moves to its end."""
    while 0 < at < len(text) and text[at] != " " and text[at - 1] != " ":
        at += 1
    return at
