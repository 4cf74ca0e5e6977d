"""Keys and values of a source as people write them."""

import re
from datetime import date
from typing import Any

from w3lib.encoding import read_bom

from researchbot.errors import UsageError
from researchbot.times import parse_time

_SYNONYMS = {
    "pending": "pending_review",
    "secondary": "derived",
    "tertiary": "reference",
}


def decode_text(content: bytes) -> str:
    """UTF-8, or what a byte order mark says."""
    return content.decode(read_bom(content)[0] or "utf-8", "replace").removeprefix("\ufeff")


def snake_case(written: object) -> str:
    """`Update Frequency`, `updateFrequency` and `update-frequency` are one key."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", str(written))
    return re.sub(r"[\W_]+", "_", name).strip("_").lower()


def choice(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    word = snake_case(value.lower())
    return _SYNONYMS.get(word, word)


def words(value: Any) -> Any:
    """A list of words, also from `prices, harbour` in one text."""
    listed = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(one, dict | list) for one in listed):
        return value
    return [word for one in listed for word in re.findall(r"[^\s,;]+", str(one))]


def whole_number(value: Any) -> Any:
    """A count has no fraction, so 1,500 and 1.500 can only be fifteen hundred."""
    grouped = isinstance(value, str) and re.fullmatch(r"\d{1,3}(?:[,.'\s]\d{3})+", value)
    return re.sub(r"\D", "", value) if grouped else value


def moment(value: Any) -> Any:
    """Let pydantic have ISO dates, and read the others unless they are ambiguous."""
    if isinstance(value, date) or re.match(r"\d{4}-\d\d-\d\dT", str(value)):
        return value
    if re.fullmatch(r"[\d.]{1,7}", str(value)):  # Perhaps a spreadsheet's count of days.
        raise ValueError(f"{value!r} is not a date; write it as 2026-03-14")
    try:
        return parse_time(str(value))
    except UsageError as error:
        raise ValueError(str(error)) from None
