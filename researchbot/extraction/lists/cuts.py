"""Finds parts in plain text that most rows share: a date, a code, an amount, a separator."""

import re
from collections.abc import Callable

from researchbot.extraction.dates import date_span
from researchbot.extraction.lists.kinds import WORD, kind_of
from researchbot.extraction.lists.lines import trimmed
from researchbot.extraction.lists.model import Cell, Column
from researchbot.extraction.money.sums import MONEY

MAX_CUT_CHARS = 600
MAX_DEPTH = 4
SHARED = 0.7
"""The share of a column's texts that a cut must fit."""

Span = tuple[int, int]
_CODE = r"(?=[^\s(]*\d[^\s(]*\d)[^\s(),;:]+(?:,\d[^\s(),;:]*)?"
_CODES = rf"{_CODE}(?:(?:[,;]| &| /)? {_CODE})*"
_LEADING_CODE = re.compile(rf"{_CODES}(?=[,;:]? )")
_TRAILING_CODE = re.compile(rf"(?<= ){_CODE}$")
_LONG_CODE = re.compile(r"(?<![^\s(#])(?=(?:[^\s\d]{0,8}\d){4})\w+(?:[-/:]\w+)+|\b[A-Z]+\d{4,}\w*")
_LETTERS = re.compile(rf"{WORD.pattern}|\b[^\W\d]{{2}}\.|#")
_BRACKETS = re.compile(r"(?<=[(\[])[^()\[\]]+(?=[)\]]\W?$)")
_BAR = re.compile(r" [|·•] ")
_SEPARATOR = re.compile(r" [–—/-] |; ")


def _finder(pattern: Callable[[str], re.Match[str] | None]) -> Callable[[str], Span | None]:
    return lambda text: match.span() if (match := pattern(text)) else None


_CUTS: dict[str, Callable[[str], Span | None]] = {
    "bar": _finder(_BAR.search),
    "date": date_span,
    "amount": _finder(MONEY.search),
    "first code": _finder(_LEADING_CODE.match),
    "brackets": _finder(_BRACKETS.search),
    "separator": _finder(_SEPARATOR.search),
    "code": _finder(_LONG_CODE.search),
    "last code": _finder(_TRAILING_CODE.search),
}


def cut_up(column: Column, depth: int = 0) -> None:
    """Give the column the parts of the first cut that fits: before, the thing found, and after."""
    if depth == MAX_DEPTH or column.profile.share("number") > 0.5:
        return
    texts = [cell.text for cell in column.few[:20]]
    only = {"date": "date", "money": "amount"}.get(column.profile.kind)
    for name, find in _CUTS.items():
        if only not in (None, name) and name != "bar":
            continue
        if texts and sum(_fits(text, find, name) for text in texts) >= SHARED * len(texts):
            column.parts = _parts(column, name, find)
            for part in column.parts:
                if not part.key.endswith(f"[{name}]") or name == "brackets":
                    cut_up(part, depth + 1)
            return


def _fits(text: str, find: Callable[[str], Span | None], name: str) -> bool:
    span = find(text) if len(text) <= MAX_CUT_CHARS else None
    if span is None:
        return False
    rest = f"{text[: span[0]]} {text[span[1] :]}"
    if name.endswith("code"):
        return bool(_LETTERS.search(rest)) and kind_of(text[span[0] : span[1]]) != "words"
    return any(map(str.isalnum, rest))


def _parts(column: Column, name: str, find: Callable[[str], Span | None]) -> list[Column]:
    sides = [f"before {name}", name, f"after {name}"]
    parts = [Column(f"{column.key} [{side}]", "cut", [], parent=column) for side in sides]
    spans = [find(cell.text[:MAX_CUT_CHARS]) if cell else None for cell in column.cells]
    # A text without the thing is all of whichever side usually has the words.
    is_leading = 2 * sum(span[0] == 0 for span in spans if span) > sum(map(bool, spans))
    for cell, span in zip(column.cells, spans, strict=True):
        text = cell.text if cell else ""
        start, end = span or ((0, 0) if is_leading else (len(text), len(text)))
        for part, piece in zip(parts, (text[:start], text[start:end], text[end:]), strict=True):
            piece = trimmed(piece.strip().rstrip("-–"))
            is_filled = cell and any(map(str.isalnum, piece))
            part.cells.append(_cut_cell(cell, piece) if cell and is_filled else None)
    return _with_lead_as_heading(*parts)


def _with_lead_as_heading(before: Column, found: Column, after: Column) -> list[Column]:
    """Words that lead in the thing in every row, as "Order no." does, are its heading."""
    lead = before.filled[0].text if len(before.filled) > 2 and not before.profile.variety else ""
    if _LETTERS.search(lead) and len(lead) < 40 and found.filled:
        found.heading = lead
    return [part for part in (before, found, after) if part.filled]


def _cut_cell(cell: Cell, text: str) -> Cell:
    return Cell(text, cell.texts[0].parent if cell.texts else cell.element, link=cell.link)
