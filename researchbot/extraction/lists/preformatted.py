"""Lists in preformatted text, whose columns are lined up with spaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.lists.kinds import DIGIT
from researchbot.extraction.lists.model import Cell, Column, ListRow, PageList, sample
from researchbot.extraction.lists.parts import divide
from researchbot.extraction.lists.places import in_full, leads_up

LINES = "preformatted line"
MAX_LINE_CHARS = 400
_RULE = re.compile(r"[\s+|:]*[-=─_]{3}[-=─_+|:┼\s]*")
_PHRASE = re.compile(r"\S+(?: \S+)*")

Span = tuple[int, int]


@dataclass
class _TextLine:
    text: str = ""
    links: list[tuple[Span, Element]] = field(default_factory=list)


def preformatted_listings(document: Document) -> Iterator[PageList]:
    for pre in document.select("pre"):
        if pre.end - pre.start > 2 and (listing := _listing(document, pre)):
            yield listing


def _listing(document: Document, pre: Element) -> PageList | None:
    header, body = _header_and_body(_lines(document, pre))
    if body and any(leads_up(document, link.get("href")) for _, link in body[0].links):
        del body[0]
    titles = header.text if header else ""
    spans = _spans([line.text for line in sample(body, 200)], titles) if len(body) > 1 else []
    if len(spans) < 2:
        return None
    full = [(line, cells) for line in body if sum(map(bool, cells := _cells(line, spans))) > 1]
    if len(full) < max(2, 0.7 * len(body)):
        return None
    headings = _headings(titles, spans)
    rows = [
        ListRow([link for _, link in line.links] or [pre], pre.start, pre.end) for line, _ in full
    ]

    def cut(numbers: Sequence[int]) -> list[Column]:
        return [
            divide(
                Column(heading or str(n + 1), "cell", [full[at][1][n] for at in numbers], heading)
            )
            for n, heading in enumerate(headings)
        ]

    return PageList(LINES, "table", rows, cut, list(filter(None, headings)), len(body) - len(full))


def _lines(document: Document, pre: Element) -> list[_TextLine]:
    lines = [_TextLine()]
    for node in pre.node.traverse(include_text=True):
        if node.tag == "-text":
            first, *rest = (node.text_content or "").replace("\xa0", " ").split("\n")
            lines[-1].text = (lines[-1].text + first).expandtabs()[:MAX_LINE_CHARS]
            lines += [_TextLine(text.expandtabs()[:MAX_LINE_CHARS]) for text in rest]
        elif node.tag == "a" and (link := document.element(node)) and link.end > link.start:
            start = len(lines[-1].text)
            lines[-1].links.append(((start, start + len(node.text())), link))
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


def _spans(texts: list[str], header: str) -> list[Span]:
    """The stretches between the gutters that nearly every line leaves blank."""
    width = max(map(len, texts))
    padded = [text.ljust(width + 1) for text in texts]
    spare = len(texts) // 10 if len(texts) > 5 else 0
    used = [sum(text[at] != " " for text in padded) for at in range(width)]
    mask = "".join("x" if count > spare else " " for count in used)
    spans: list[Span] = []
    for block in re.finditer("x+", mask):
        start, end = block.span()
        is_titled = bool(re.fullmatch(r" \S", header[start - 1 : start + 1]))
        if (
            not spans
            or (is_titled and header[start].isupper())
            or any(_is_set_off(text, start, end) for text in padded)
        ):
            spans.append((start, end))
        else:
            # One space in every line is between two words, as in a date and its time.
            spans[-1] = spans[-1][0], end
    return spans


def _is_set_off(text: str, start: int, end: int) -> bool:
    """Whether the line has a word in this stretch with more than one space before it."""
    first = end - len(text[start:end].lstrip())
    return first < end and text[max(first - 2, 0) : first] == "  "


def _nearest(spans: list[Span], start: int, end: int) -> int:
    """The column that a word overlaps most, or else the last that starts before it."""
    overlaps = [min(end, last) - max(start, first) for first, last in spans]
    if max(overlaps) > 0:
        return overlaps.index(max(overlaps))
    return max(sum(first <= start for first, _ in spans) - 1, 0)


def _headings(header: str, spans: list[Span]) -> list[str]:
    """A heading for each column: in order if there are enough, and otherwise by position."""
    phrases = _PHRASE.findall(header)
    if len(phrases) >= len(spans):
        return phrases[: len(spans)]
    found: list[list[str]] = [[] for _ in spans]
    for word in re.finditer(r"\S+", header):
        found[_nearest(spans, *word.span())].append(word[0])
    return [" ".join(words) for words in found]


def _cells(line: _TextLine, spans: list[Span]) -> list[Cell | None]:
    found: list[list[str]] = [[] for _ in spans]
    links = [""] * len(spans)
    for word in re.finditer(r"\S+", line.text):
        # A link stays in one piece, however far it runs past its column.
        link = next((each for each in line.links if each[0][0] <= word.start() < each[0][1]), None)
        at = _nearest(spans, link[0][0], link[0][0] + 1) if link else _nearest(spans, *word.span())
        found[at].append(word[0])
        links[at] = links[at] or (link[1].get("href") if link else "")
    return [
        Cell(in_full(" ".join(words), link), link=link) if words else None
        for words, link in zip(found, links, strict=True)
    ]
