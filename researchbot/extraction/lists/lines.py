"""Cuts cards and cells into lines, each with its label if it has one, and lines into pieces."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from researchbot.extraction.dom.document import HEADINGS, STYLING, joined
from researchbot.extraction.dom.nodes import Element, Text
from researchbot.extraction.lists.alignment import Token
from researchbot.extraction.lists.kinds import kind_of
from researchbot.extraction.lists.model import Cell
from researchbot.extraction.lists.places import block_of, is_inside, place
from researchbot.extraction.money.currencies import CURRENCY

MAX_PARTS = 40
"""What a row has beyond this many lines, or a line beyond this many pieces, joins the last."""

_LABELLED = re.compile(r"\W{0,3}([^\W\d][^:：]{0,38}?) ?(?::(?: |$)|：)(.*)")
_BADGE = re.compile(r"sale|badge|stock|promo")
_LABEL_TAGS = frozenset({"th", "dt", "label"})
_PART_OF_A_WORD = frozenset({"mark", "sub", "sup", "abbr", "wbr", "bdi"})
_RAISED_CENTS = re.compile(r"\D{1,4}[\d,]+ ?\d\d")
_OF_AN_AMOUNT = re.compile(r"[\d.,]*")
_LOOSE_ENDS = re.compile(r"^(?:[\s|,;:·•)\]]|[-–—/](?!\S))+|(?:[\s|,;:·•(\[]|(?<!\S)[-–—/])+$")
_SAYS_SOMETHING = re.compile(r"[^\s|,;:·•()\[\]/.–—»«›‹>¶*-]")

Part = tuple[Token, Cell]


def trimmed(text: str) -> str:
    """The text without the marks that parted it from its neighbours."""
    if len(text) > 400 or (text[:1].isalnum() and text[-1:].isalnum()):
        return text
    text = _LOOSE_ENDS.sub("", text)
    if text.count("(") + text.count(")") == 1:
        return text.removeprefix("(").removesuffix(")")
    return text


def written(texts: Sequence[Text]) -> str:
    """The texts as one. Raised cents get the point that their setting stands for."""
    text = joined(texts)
    if 1 < len(texts) < 5 and texts[-1].parent.tag == "sup" and _RAISED_CENTS.fullmatch(text):
        whole, cents = joined(texts[:-1]), texts[-1].text
        if len(cents) == 2 and whole[-1].isdigit() and CURRENCY.match(whole):
            return f"{whole}.{cents}"
    return text


def labels_in(cells: Sequence[Cell]) -> set[str]:
    """The captions that recur from row to row."""
    counts = Counter(
        label for cell in cells for label in {_as_label(text)[0] for text in cell.texts[:200]}
    )
    if len(cells) == 1:
        return {text.text.rstrip(": ") for text in cells[0].texts if text.text.endswith(":")} - {""}
    least = max(2, len(cells) // 20)
    return {label for label, count in counts.items() if label and count >= least}


def _as_label(text: Text) -> tuple[str, str]:
    """The caption that a text may be or start with, and the rest of the text."""
    if (":" in text.text or "：" in text.text) and (match := _LABELLED.fullmatch(text.text)):
        # "Dune: Part Two" is a title.
        is_title = match[2] and is_inside(text.parent, HEADINGS | {"a"}, 2)
        return ("", "") if is_title else (match[1], match[2])
    if len(text.text) >= 40 or not text.text[0].isalpha():
        return "", ""
    marks = (each for each in (text.parent, text.parent.parent) if each and each.tag in _LABEL_TAGS)
    is_marked = any(each.end - each.start == 1 for each in marks) or _is_called_label(text.parent)
    return (text.text if is_marked else ""), ""


def _is_called_label(element: Element) -> bool:
    """Alone, "label" is as often a badge; "field-label" and the like are captions."""
    box = element.parent
    if box is None or not element.get("class").endswith(("-label", "_label")):
        return False
    is_first = box.start == element.start and element.end < box.end
    return is_first and len(box.children) <= 2 and not _BADGE.search(element.get("class"))


@dataclass
class _Line:
    label: str
    texts: list[Text]


def lines_of(cell: Cell, labels: set[str]) -> list[Part]:
    parts: list[Part] = []
    for line in _lines(cell.texts, labels):
        text = written(line.texts)
        if not _SAYS_SOMETHING.search(text):
            continue
        first = line.texts[0].parent
        block = block_of(first, cell.element)
        token = Token(place(block, cell.element), place(first, block), kind_of(text), line.label)
        if parts and (len(parts) >= MAX_PARTS or _continues(parts[-1], token, block)):
            last = parts[-1][1]
            last.text += (", " if _is_item(token) else " ") + text
            last.texts = ()
        else:
            parts.append((token, Cell(trimmed(text), block, line.texts)))
    return parts


def _lines(texts: Sequence[Text], labels: set[str]) -> list[_Line]:
    lines = [_Line("", [])]
    for text in texts:
        label, rest = _as_label(text) if labels else ("", "")
        current = lines[-1]
        if label in labels:
            value = [Text(rest, text.parent, text.index, text.line, True)] if rest else []
            lines.append(_Line(label, value))
        elif current.texts and current.texts[-1].line != text.line:
            lines.append(_Line("", [text]))
        elif current.texts or text.text != ":":
            current.texts.append(text)
    return lines


def _is_item(token: Token) -> bool:
    """Whether a line is a bare item of an inner list, such as one of a row's tags."""
    return token.place[-1:] == ("li",) and token.inner[:1] != () and token.kind == "words"


def _continues(last: Part, token: Token, block: Element) -> bool:
    """Whether a line is more of the one before: the next paragraph, tag or labelled value."""
    before, cell = last
    if token.label or token.place != before.place:
        return False
    if before.label:
        return block.tag == "dd" or (block is cell.element and block.tag == "td")
    if _is_item(token):
        return token.inner == before.inner
    is_text = token.kind in ("words", "prose") and token.inner == before.inner
    return is_text and len(cell.text) > 80 and cell.text[-1] != ":" and not token.inner


def pieces_of(cell: Cell) -> list[Part]:
    """A line's runs of text that each have an element of their own, or lie between such."""
    runs: list[tuple[Element, list[Text]]] = []
    for text in cell.texts:
        owner = _owner(text.parent, cell.element)
        is_full = len(runs) >= MAX_PARTS
        if runs and (is_full or owner is runs[-1][0] or _is_one_amount(runs[-1][1], text)):
            runs[-1][1].append(text)
        else:
            runs.append((owner, [text]))
    pieces = [Cell(trimmed(written(texts)), owner, texts) for owner, texts in runs]
    for before, piece in pairwise(pieces):
        # A dash that touches the word before it, as in <b>Fig</b>-$5, is no minus.
        if (
            piece.element is cell.element
            and not piece.texts[0].spaced
            and before.text[-1:].isalnum()
        ):
            piece.text = piece.text.lstrip("-–")
    return [
        (Token(place(piece.element, cell.element), (), kind_of(piece.text)), piece)
        for piece in pieces
        if piece.element and _SAYS_SOMETHING.search(piece.text)
    ]


def _owner(element: Element, top: Element | None) -> Element:
    """The element that makes a text a thing of its own. Emphasis inside a link does not."""
    while element is not top and element.parent:
        in_link = element.tag in STYLING and element.parent.tag == "a" and element.parent is not top
        if element.tag not in _PART_OF_A_WORD and not in_link:
            break
        element = element.parent
    return element


def _is_one_amount(before: list[Text], text: Text) -> bool:
    """Whether a text is the sign, figure or cents of an amount that is spread over elements."""
    if len(before) > 3 or len(before[-1].text) > 12 or len(text.text) > 12:
        return False
    first, second = "".join(each.text for each in before), text.text
    if not _OF_AN_AMOUNT.fullmatch(CURRENCY.sub("", first + second, count=1).replace(" ", "")):
        return False
    is_sign = CURRENCY.fullmatch(first) or CURRENCY.fullmatch(second)
    is_cents = text.parent.tag == "sup" or first[-1] in ".," or second[0] in ".,"
    return bool(is_sign or (is_cents and CURRENCY.search(first)))
