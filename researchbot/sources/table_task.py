"""A source's `extract` key: the extraction task that makes it a watched table."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import yaml

from researchbot.errors import UsageError
from researchbot.sources.conditions import Conditions
from researchbot.sources.spelling import snake_case
from researchbot.urls import origin_of

if TYPE_CHECKING:
    from researchbot.extraction import Task

_MAX_TYPED_CHARS = 2_000


def as_task_keys(written: Any) -> Any:
    """True asks for the page's main list, and false for no table. A text is read as YAML."""
    if isinstance(written, str) and len(written) < _MAX_TYPED_CHARS:
        with suppress(yaml.YAMLError, ValueError, RecursionError):
            written = yaml.safe_load(written)
    if isinstance(written, bool):
        return {} if written else None
    if not isinstance(written, dict | None):
        raise ValueError("expected a task's keys, such as `{records: many, fields: [name, price]}`")
    return written


def table_task(url: str, written: dict[str, Any]) -> "Task":
    """The task at the source's URL. Raises UsageError for what is wrong with it."""
    # Most commands read sources, and few need the extractor.
    from researchbot.extraction import make_task

    keys = {snake_case(key): value for key, value in written.items()}
    if given := keys.keys() & {"url", "urls", "source"}:
        raise UsageError(f"extract: {given.pop()} can't be given, as the source's own url is read")
    if not keys.keys() & {"field", "fields", "example", "examples"}:
        keys.setdefault("records", "many")
    task = make_task(keys | {"urls": [url]}, "extract")
    if any(origin_of(example.url) != origin_of(url) for example in task.examples):
        raise UsageError(f"extract: examples must be pages of {origin_of(url)}")
    return task


def require_watched_fields(conditions: Conditions, task: "Task") -> None:
    """A condition on a field that is never extracted could never send its alert."""
    if not task.fields:
        return
    names = {name.casefold() for name in task.fields}
    for condition in conditions.fields:
        if condition.name.casefold().removesuffix("_currency") not in names:
            raise UsageError(
                f"alert_when: {condition.name} is not one of the fields ({', '.join(task.fields)})"
            )
