"""Reads a task from YAML or JSON text, and words what is wrong with it."""

import difflib
import json
from collections.abc import Mapping
from typing import Any

import yaml
from pydantic import ValidationError

from researchbot.errors import UsageError
from researchbot.extraction.task.model import Budget, Example, FieldSpec, Forms, Task

MAX_TASK_CHARS = 5_000_000
MAX_NESTING = 20
MAX_PROBLEMS_SHOWN = 5
SECTIONS: dict[Any, Any] = {
    "fields": FieldSpec,
    "examples": Example,
    "budget": Budget,
    "forms": Forms,
}


class _Loader(yaml.BaseLoader):
    """Keeps scalars as typed: YAML would turn 49.00 into 49.0, 0638 into 408, no into False."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = set()
        for key, _ in node.value:
            if isinstance(key.value, str):
                if key.value in keys:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value} is given twice", problem_mark=key.start_mark
                    )
                keys.add(key.value)
        return super().construct_mapping(node, deep)

    def fetch_more_tokens(self) -> None:
        # The scanner's time grows with the square of the nesting.
        if self.flow_level + len(self.indents) > MAX_NESTING:
            raise RecursionError
        super().fetch_more_tokens()


def parse_task(text: str, name: str = "task") -> Task:
    """Read a task file's text. `name` opens each error message."""
    if len(text) > MAX_TASK_CHARS:
        raise UsageError(f"{name}: longer than {MAX_TASK_CHARS:,} characters")
    try:
        data = _load(text.removeprefix("\ufeff"))
    except yaml.MarkedYAMLError as error:
        raise UsageError(f"{name}: {_syntax_problem(error, text)}") from None
    except yaml.YAMLError as error:
        raise UsageError(f"{name}: not YAML or JSON: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise UsageError(f"{name}: nested more than {MAX_NESTING} deep") from None
    if not isinstance(data, dict):
        raise UsageError(f"{name}: expected keys such as `urls:` and `fields:`")
    return make_task(data, name)


def make_task(data: Mapping[str, Any], name: str = "task") -> Task:
    """Validate a task given as a mapping, such as spider arguments or a request body."""
    try:
        return Task.model_validate(dict(data))
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()[:MAX_PROBLEMS_SHOWN]]
        raise UsageError(f"{name}: {'; '.join(problems)}") from None


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> str:
    """Quotes the line, which shows up a tab or a no-break space."""
    if error.problem_mark is None:
        return str(error.problem)
    number, lines = error.problem_mark.line, text.splitlines()
    problem = f"line {number + 1}: {error.problem}"
    if odd := next((at for at, line in enumerate(lines[: number + 1], 1) if ":\xa0" in line), None):
        return f"line {odd}: a no-break space follows the colon; type an ordinary space"
    return f"{problem}, in {lines[number][:60]!r}" if number < len(lines) else problem


def _load(text: str) -> Any:
    try:
        # JSON comes first because it may be indented with tabs, which YAML forbids.
        return json.loads(text, parse_float=str, parse_int=str)
    except ValueError:
        return yaml.load(text, _Loader)


def _describe(problem: Mapping[str, Any]) -> str:
    location = problem["loc"]
    place = ".".join(str(part + 1) if isinstance(part, int) else part for part in location)
    if problem["type"] == "extra_forbidden":
        known = list(SECTIONS.get(location[0], Task).model_fields)
        close = difflib.get_close_matches(location[-1], known, n=1)
        message = f"unknown key; did you mean {close[0]}?" if close else "unknown key"
        message += "" if close else f" (known: {', '.join(known)})"
    elif problem["type"] == "value_error":
        message = problem["msg"].removeprefix("Value error, ")
    elif problem["type"] == "missing":
        message = "is missing"
    elif problem["type"] in ("model_type", "dict_type"):
        message = "expected keys with values"
    else:
        message = problem["msg"].replace("Input should be", "must be")
        if isinstance(problem["input"], str):
            message += f", not {problem['input'][:60]!r}"
    return f"{place}: {message}" if place else message
