"""How numbers are written: whether 1.459 is about one and a half, or over a thousand."""

import re
from collections import Counter
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from weakref import WeakKeyDictionary

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol
from price_parser import Price

from researchbot.extraction.dom.document import Document
from researchbot.extraction.money.currencies import CURRENCY

DIGITS = r"\d{1,3}(?:[ '’]\d{3}(?!\d)){1,4}(?:[.,]\d{1,2})?|\d(?:[\d.,]{0,18}\d)?"
MAX_VOTES = 300
"""The most texts with a number that are asked for the page's decimal mark."""
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_PLAIN = re.compile(r"\d{1,18}(?:[.,]\d{1,18})?")
_TELLING = re.compile(
    # Dates, versions and addresses have further marks or letters around them, and do not vote.
    r"(?<![\w.,:/-])(?:\d{1,3}(?P<group>[.,])\d{3}(?:(?P=group)\d{3}){1,4}"
    r"|(?:\d{1,3}(?:[.,]\d{3})+|\d+)(?P<mark>[.,])\d\d?)(?![.,:/-]?\d)"
)
_OTHER_MARK = {".": ",", ",": "."}
_OTHER_DIGITS = str.maketrans(
    "０１２３４５６７８９，．＄٠١٢٣٤٥٦٧٨٩٬٫۰۱۲۳۴۵۶۷۸۹", "0123456789,.$0123456789,.0123456789"
)

_marks: WeakKeyDictionary[Document, str | None] = WeakKeyDictionary()


def narrowed(text: str) -> str:
    """The text with full-width and Arabic digits as ordinary ones."""
    return text if text.isascii() else text.translate(_OTHER_DIGITS)


def ambiguous_mark(digits: str) -> str | None:
    """The mark in a number such as 1.459, which could part either decimals or thousands."""
    match = _AMBIGUOUS.fullmatch(digits.lstrip("-−"))
    return match[1] if match else None


def to_decimal(digits: str, mark: str | None) -> Decimal | None:
    """The number that is written. The decimal `mark` matters only where the digits leave doubt."""
    sign = -1 if digits[0] in "-−" else 1
    digits = re.sub("[-− '’]", "", digits)
    is_marked = (mark and mark in digits) or digits.startswith(("0.", "0,"))
    if is_marked and _PLAIN.fullmatch(digits):
        number: Decimal | None = Decimal(digits.replace(",", "."))
    else:
        number = Price.fromstring(digits).amount
    return number.copy_negate() if number and sign < 0 else number


def shown_mark(document: Document | None) -> str | None:
    """The decimal mark of the page's unambiguous numbers. Sums of money count for most."""
    if document is None:
        return None
    if document not in _marks:
        votes: Counter[str] = Counter()
        found = ((text.text, _TELLING.search(text.text[:200])) for text in document.texts)
        for text, number in islice(((t, n) for t, n in found if n), MAX_VOTES):
            mark = number["mark"] or _OTHER_MARK[number["group"]]
            # Ratings and versions have a point in every language, so a bare one says little.
            is_bare = mark == "." and len(number[0].rpartition(".")[2]) == 1
            votes[mark] += 6 if CURRENCY.search(text[:200]) else 1 if is_bare else 2
        leaders = (mark for mark, count in votes.items() if count >= 2 * votes[_OTHER_MARK[mark]])
        _marks[document] = next((mark for mark in leaders if votes[mark] > 1), None)
    return _marks[document]


def language_mark(document: Document | None) -> str | None:
    """The decimal mark of the language that the page declares."""
    return _mark_of(document.language[:20]) if document else None


@lru_cache(maxsize=200)
def _mark_of(language: str) -> str | None:
    for tag in (language, language.partition("-")[0]):
        try:
            return get_decimal_symbol(Locale.parse(tag, sep="-"))
        except (ValueError, UnknownLocaleError):
            continue
    return None
