"""A source's `alert_when`: which of its changes are worth an issue and an alert."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from researchbot.sources.spelling import snake_case

SIDES = ("added", "removed")
TESTS = ("below", "above", "becomes", "changes_by")

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)")
_MINUS = re.compile(r"^[^\w-]*[-−]|^[A-Z]{3} ?[-−]")
_TYPED_TEST = re.compile(r"\{?\s*(changes[ _-]by|\w+)[\s:=]+(.*?)\s*\}?", re.IGNORECASE)
_TRUTH = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_FORMS = "`added: REGEX`, `removed: REGEX` or, for a watched table, `FIELD: {below: N}`"


@dataclass(frozen=True)
class FieldCondition:
    """A test of one field of a watched table's rows."""

    name: str
    test: str
    value: Any
    """Text for `becomes`, and otherwise a Decimal."""
    percent: bool = False

    def is_met(self, old: object, new: object) -> bool:
        """Whether a value that went from `old` to `new` passes. A new row's `old` is None."""
        if self.test == "becomes":
            return _is_same(new, self.value) and not _is_same(old, self.value)
        was, is_now = number_in(old), number_in(new)
        if is_now is None or is_now == was:
            return False
        if self.test == "changes_by":
            if was is None:
                return False
            return abs(is_now - was) >= (
                abs(was) * self.value / 100 if self.percent else self.value
            )
        return is_now < self.value if self.test == "below" else is_now > self.value


@dataclass
class Conditions:
    """Any one suffices. With none, every change is reported."""

    added: list[re.Pattern[str]] = field(default_factory=list)
    removed: list[re.Pattern[str]] = field(default_factory=list)
    fields: list[FieldCondition] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.fields)


def parse_conditions(written: dict[str, Any]) -> Conditions:
    """Raise ValueError for whatever is not understood."""
    conditions = Conditions()
    for name, value in written.items():
        if isinstance(value, dict) and value:
            conditions.fields += [_field_condition(name, *test) for test in value.items()]
        elif name in SIDES:
            getattr(conditions, name).extend(_pattern(name, one) for one in _listed(value))
        else:
            raise ValueError(f"{name!r} is not a condition; write {_FORMS}")
    return conditions


def as_mapping(written: Any) -> dict[str, Any]:
    """Conditions in one mapping, also from a list or from lines such as `price: below 40`."""
    merged: dict[str, Any] = {}
    for name, value in _pairs(written):
        name = name.lower() if name.lower() in SIDES and not isinstance(value, dict) else name
        if name not in merged:
            merged[name] = value
        elif isinstance(value, dict) and isinstance(merged[name], dict):
            if twice := merged[name].keys() & value.keys():
                raise ValueError(f"{name!r} has {twice.pop()} twice")
            merged[name] = merged[name] | value
        else:
            merged[name] = [*_listed(merged[name]), *_listed(value)]
    return merged


def _pairs(written: Any) -> Iterator[tuple[str, Any]]:
    for one in written if isinstance(written, list | tuple) else [written]:
        if isinstance(one, dict):
            yield from ((str(name).strip(), value) for name, value in one.items())
        elif isinstance(one, str) and (typed := re.fullmatch(r"\s*([^:=]+?)\s*[:=]\s*(.*)", one)):
            name, value = typed.groups()
            test = name.lower() not in SIDES and _TYPED_TEST.fullmatch(value)
            yield name, {test[1]: test[2]} if test else value
        else:
            raise ValueError(f"{one!r} is not a condition; write {_FORMS}")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) and value else [value]


def _pattern(side: str, written: Any) -> re.Pattern[str]:
    # YAML turns 1.50 into 1.5, and `yes` into true.
    if type(written) not in (str, int) or not str(written).strip():
        raise ValueError(f"{side} needs a regular expression in quotes, not {written!r}")
    try:
        # Text pasted from a page can hold no-break spaces, and its reading has plain ones.
        return re.compile(re.sub(r"\s", " ", str(written)), re.IGNORECASE)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{written!r} is not a regular expression: {error}") from None


def _field_condition(name: str, written: object, value: Any) -> FieldCondition:
    test, text = snake_case(written), str(value).strip()
    if test not in TESTS:
        raise ValueError(f"{name}: {written!r} is not one of {', '.join(TESTS)}")
    if test == "becomes":
        if value is None or isinstance(value, list | dict):
            raise ValueError(f"{name}: becomes needs one value, not {value!r}")
        return FieldCondition(name, test, text)
    percent = test == "changes_by" and text.endswith("%")
    text = text.removesuffix("%").strip() if percent else text
    if not _NUMBER.fullmatch(text) or (test == "changes_by" and Decimal(text) <= 0):
        example = "5% or 2.5, above 0" if test == "changes_by" else "40 or 1299.50"
        raise ValueError(f"{name}: {test} needs a number such as {example}, not {value!r}")
    return FieldCondition(name, test, Decimal(text), percent)


def number_in(value: object) -> Decimal | None:
    """The number in a cell, such as 1299.5 in "1.299,50 €"."""
    from price_parser import Price

    text = "" if value is None else str(value).strip()
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    amount = Price.fromstring(text).amount if re.search(r"\d", text) else None
    return -amount if amount is not None and _MINUS.match(text) else amount


def _is_same(value: object, wanted: str) -> bool:
    if _NUMBER.fullmatch(wanted):
        return number_in(value) == Decimal(wanted)
    return _words("" if value is None else str(value)) == _words(wanted)


def _words(text: str) -> str:
    """`In stock`, `in_stock` and `InStock` are one value."""
    text = re.sub(r"[\s_]+", "", text).casefold()
    return _TRUTH.get(text, text)
