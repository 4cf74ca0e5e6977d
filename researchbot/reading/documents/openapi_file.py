"""An OpenAPI description's JSON or YAML, with every number as it was written."""

import json
from typing import Any

import yaml

from researchbot.reading.documents.data import MAX_DEPTH
from researchbot.reading.documents.served import Served
from researchbot.reading.page import UnreadableError

MAX_GROWTH = 20
"""How many times its own length YAML's aliases may make a document."""

_TOO_DEEP = f"the document is nested more than {MAX_DEPTH} deep"


def load_description(served: Served) -> dict[str, Any] | None:
    """Return None for a document that only mentions OpenAPI."""
    text = served.text
    try:
        api = _from_json(text) if text.lstrip().startswith("{") else _from_yaml(text)
    except (ValueError, yaml.YAMLError):
        return None
    except RecursionError:
        raise UnreadableError(_TOO_DEEP) from None
    if not isinstance(api, dict) or "info" not in api or not api.keys() & {"openapi", "swagger"}:
        return None
    _weigh(api, 0, MAX_GROWTH * len(text))
    return api


def _from_json(text: str) -> Any:
    value = json.loads(text, parse_float=str, parse_int=str, strict=False)
    if "\\ud" in text.lower():  # Half a surrogate pair cannot be written to a file.
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _from_yaml(text: str) -> Any:
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):  # Loading would overflow the C stack.
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise UnreadableError(_TOO_DEEP)
    return yaml.load(text, yaml.CBaseLoader)


def _weigh(value: Any, depth: int, allowance: int) -> int:
    """Return what is left of the allowance after this value."""
    if depth > MAX_DEPTH:
        raise UnreadableError(_TOO_DEEP)
    if allowance < 0:
        raise UnreadableError(f"aliases make the document over {MAX_GROWTH} times as long")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if not isinstance(value, list):
        return allowance - len(str(value)) - 1
    for member in value:
        allowance = _weigh(member, depth + 1, allowance - 1)
    return allowance
