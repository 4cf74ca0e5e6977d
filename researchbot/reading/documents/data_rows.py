"""The records in a JSON document, as rows."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from researchbot.reading.documents.served import Served


def json_rows(served: Served) -> list[dict[str, str]]:
    """Return the longest array of objects, or else the document itself, with nested keys joined."""
    try:
        value = json.loads(served.text, parse_float=str, parse_int=str, strict=False)
        records = max(_arrays(value), key=len, default=[value] if isinstance(value, dict) else [])
        return [repeats_joined(_leaves(record, "")) for record in records]
    except (ValueError, RecursionError):
        return []


def repeats_joined(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return {name: ", ".join(group) for name, group in values.items()}


def _arrays(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, dict):
        for member in value.values():
            yield from _arrays(member)
    elif isinstance(value, list) and value and all(isinstance(one, dict) for one in value):
        yield value


def _leaves(value: Any, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, f"{name} {key}".strip()[-200:])
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(member, name)
    else:
        yield name, "" if value is None else value if isinstance(value, str) else json.dumps(value)
