"""Reads a cell as a field's type."""

import re
from dataclasses import replace

from researchbot.extraction.dates import lacks_only_year
from researchbot.extraction.dom.document import Document
from researchbot.extraction.lists.kinds import WORD
from researchbot.extraction.lists.lines import written
from researchbot.extraction.lists.model import Cell, Column
from researchbot.extraction.lists.places import link_of, picture_of
from researchbot.extraction.money.amounts import Amount, amounts_in
from researchbot.extraction.money.currencies import CURRENCY, currency_name
from researchbot.extraction.money.roles import is_current
from researchbot.extraction.target import Region, Target
from researchbot.extraction.traits import STRUCK, traits
from researchbot.extraction.values import Value, as_written, read_value

AS_WRITTEN = 0.7
"""What is left of the confidence in a date that could not be put in the usual form."""
_ADDRESS = re.compile(r"https?://\S+|www\.\S+|/\S+")
_DASH = re.compile(r"[-–—]+")


def read_cell(document: Document, column: Column, cell: Cell, target: Target) -> Value | None:
    if target.type == "text":
        return _text(document, cell, target)
    if target.type in ("url", "image"):
        return read_value(_address(column, cell, target), target.type, document)
    if target.type == "price":
        return _price(document, column, cell, target)
    value = read_value(cell.text, target.type, document, column.level == "attribute")
    if _is_unsure(value, target):
        value = _marked_up(document, cell, target) or value
    if value is None and target.type == "date" and lacks_only_year(cell.text):
        # The text is better than nothing, and a guessed year is worse.
        return Value(cell.text, doubt=AS_WRITTEN)
    return value


def as_shown(cell: Cell) -> str:
    """A card's text as written, but in full and without what is crossed out."""
    current = [text for text in cell.texts if not traits(text.parent) & STRUCK]
    return written(current) if 0 < len(current) < len(cell.texts) else _unshortened(cell)


def _text(document: Document, cell: Cell, target: Target) -> Value | None:
    if _DASH.fullmatch(cell.text):
        return None
    if target.kind != "text":
        return Value(as_written(cell.text, target.kind, document) or cell.text)
    pattern = target.concept.pattern
    # Such a pattern sets the value apart from a word that leads it in, as "by" does.
    if pattern and (match := re.search(pattern, cell.text)) and match.groups():
        return Value(match[1])
    return Value(_unshortened(cell))


def _unshortened(cell: Cell) -> str:
    """A shop may shorten a long name, and keep all of it in the link's title."""
    if cell.texts and cell.text.endswith(("...", "…")):
        full = cell.texts[0].parent.get("title")
        if full.startswith(cell.text.rstrip(".… ")):
            return " ".join(full.split())
    return cell.text


def _address(column: Column, cell: Cell, target: Target) -> str:
    if column.level == "attribute":
        wanted = "@src" if target.type == "image" else "@href"
        return cell.text if wanted in column.key or column.heading else ""
    if target.type == "url":
        address = link_of(cell)
    else:
        address = picture_of(cell.element) if cell.element and column.level == "cell" else ""
    return address or (cell.text if _ADDRESS.fullmatch(cell.text) else "")


def _price(document: Document, column: Column, cell: Cell, target: Target) -> Value | None:
    """Of an old and a new amount, the one asked for. A heading may give the currency."""
    raw = cell.text
    if column.level != "cell" and WORD.search(raw) and not CURRENCY.search(raw + column.caption):
        return None
    if len(cell.texts) > 1 or len(CURRENCY.findall(raw)) > 1:
        raw = _amount(document, cell, target.concept.id == "old price") or raw
    is_machine = column.level == "attribute" or (cell.element is None and "." in raw)
    value = read_value(raw, "price", document, is_machine and not CURRENCY.search(raw))
    if value and not value.currency and (sign := CURRENCY.search(column.caption)):
        return replace(value, currency=currency_name(sign[0]))
    return value


def _amount(document: Document, cell: Cell, former: bool) -> str | None:
    amounts = _amounts(document, cell)
    wanted = (amount for amount in amounts if is_current(amount) != former)
    return next((amount.raw for amount in (*wanted, *amounts)), None)


def _amounts(document: Document, cell: Cell) -> list[Amount]:
    if not cell.texts or cell.element is None:
        return []
    start, end = cell.texts[0].index, cell.texts[-1].index + 1
    amounts = amounts_in(Region(document, [cell.element], start, end, "cell"), start, end)
    shown = {text.index for text in cell.texts}
    return [amount for amount in amounts if amount.text.index in shown]


def shows_no_price_to_pay(document: Document, column: Column) -> bool:
    """Whether a column's amounts are all old prices, savings or fees."""
    amounts = [amount for cell in column.few[:10] for amount in _amounts(document, cell)]
    return bool(amounts) and not any(map(is_current, amounts))


def _is_unsure(value: Value | None, target: Target) -> bool:
    return value is None or value.doubt < 1 or (target.type == "date" and len(value.text) < 10)


def _marked_up(document: Document, cell: Cell, target: Target) -> Value | None:
    """What the markup says where the text does not: a <time>'s date, or a link's address."""
    for text in cell.texts[:3]:
        element = text.parent
        scheme, _, rest = element.get("href").partition(":")
        raw = rest if scheme in ("mailto", "tel") else element.get("datetime")
        if raw and (value := read_value(raw, target.type, document, machine=True)):
            return value
    return None
