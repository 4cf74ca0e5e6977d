"""JSON, laid out one value a line with every number as it was written."""

import json
from collections.abc import Iterator

from researchbot.reading.documents.served import Served
from researchbot.reading.documents.text import read_text
from researchbot.reading.escaping import fenced
from researchbot.reading.page import Block, Page, UnreadableError

MAX_DEPTH = 100
MAX_PATH = 300

_IDENTIFIERS = ("id", "key", "slug", "name")
_TOO_DEEP = f"JSON is nested more than {MAX_DEPTH} deep"


class _Number(str):
    """A number's own digits: as a float, 1.10 would lose one."""


class _Members(tuple[tuple[str, object], ...]):
    """An object's members, in order and with any repeated keys."""


def read_json(served: Served) -> Page:
    """Read JSON. Anything else served as JSON, such as JSON Lines, is read as text."""
    try:
        value = json.loads(
            served.text,
            object_pairs_hook=_Members,
            parse_float=_Number,
            parse_int=_Number,
            parse_constant=_Number,
            strict=False,
        )
    except RecursionError:
        raise UnreadableError(_TOO_DEEP) from None
    except ValueError:
        return read_text(served)
    lines: list[str] = []
    _lay_out(value, "", 0, lines)
    page = Page(served.url, "json", fenced("\n".join(lines), "json") + "\n")
    if served.blocks:
        page.blocks = list(_leaves(value, ""))
    return page


def _literal(value: object) -> str:
    if isinstance(value, _Number):
        return value
    if isinstance(value, _Members):
        return "{}"
    # Half a surrogate pair cannot be written to a file, so it stays an escape.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def _lay_out(value: object, label: str, depth: int, lines: list[str]) -> None:
    margin = "  " * depth
    if not isinstance(value, list | _Members) or not value:
        lines.append(margin + label + _literal(value))
        return
    if depth >= MAX_DEPTH:
        raise UnreadableError(_TOO_DEEP)
    if isinstance(value, _Members):
        brackets, members = "{}", [(_literal(key) + ": ", member) for key, member in value]
    else:
        brackets, members = "[]", [("", member) for member in value]
    lines.append(margin + label + brackets[0])
    for index, (name, member) in enumerate(members):
        if index:
            lines[-1] += ","
        _lay_out(member, name, depth + 1, lines)
    lines.append(margin + brackets[1])


def _leaves(value: object, path: str) -> Iterator[Block]:
    path = path[-MAX_PATH:]
    if isinstance(value, _Members) and value:
        for key, member in value:
            name = _literal(key)[1:-1]
            yield from _leaves(member, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and value:
        for member in value:
            yield from _leaves(member, f"{path}[{_identity(member)}]")
    else:
        yield Block(f"{path}: {_literal(value)}" if path else _literal(value), True)


def _identity(element: object) -> str:
    """Name an array's element by its id. By position, one insertion would change every path."""
    members = dict(element) if isinstance(element, _Members) else {}
    for key in _IDENTIFIERS:
        if isinstance(value := members.get(key), str):
            return f"{key}={_literal(value)[:60]}"
    return ""
