"""The extract spider's arguments, and the task that they name."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from researchbot.agents.memory.models import Choices
from researchbot.errors import UsageError, describe_os_error
from researchbot.extraction import Task, make_task, parse_task
from researchbot.extraction.task.file import MAX_TASK_CHARS
from researchbot.urls import typed_url

_TASK_KEYS = set("source fields goal follow scope records rows next detail key seed".split())


class ExtractArguments(Choices):
    """Beside a task file, the task's keys given here replace the file's."""

    task: Path | None = None
    episode: str | None = None
    url: str | list[str] | None = None
    source: str | None = None
    fields: str | None = None
    goal: str | None = None
    follow: bool | None = None
    scope: str | None = None
    records: str | None = None
    rows: str | None = None
    next: str | None = None
    detail: str | None = None
    key: str | None = None
    diff: bool = False
    seed: int | None = None
    max_pages: int | None = None

    @model_validator(mode="after")
    def _one_task(self) -> Self:
        if self.episode and self.model_fields_set != {"episode"}:
            raise ValueError("a queued episode has its own task, so give nothing else")
        if not (self.episode or self.task or self.url or self.source):
            raise ValueError("give a task file, or a URL and the fields to read")
        return self

    def load_task(self) -> Task:
        given: dict[str, Any] = self.model_dump(include=_TASK_KEYS, exclude_none=True)
        if self.url:
            urls = self.url.split() if isinstance(self.url, str) else self.url
            given["urls"] = " ".join(typed_url(url).replace(" ", "%20") for url in urls)
        written = {}
        if self.task:
            task = parse_task(_text(self.task), str(self.task))
            if not given and self.max_pages is None:
                return task
            written = task.model_dump(
                exclude={"urls", "source"} if self.url or self.source else None,
                exclude_unset=True,
            )
        if self.max_pages is not None:
            given["budget"] = written.get("budget", {}) | {"pages": self.max_pages}
        return make_task(written | given, "arguments")


def _text(path: Path) -> str:
    try:
        with path.expanduser().open(encoding="utf-8-sig") as file:
            return file.read(MAX_TASK_CHARS + 1)
    except UnicodeDecodeError:
        raise UsageError(f"{path}: the file is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise UsageError(f"task: {describe_os_error(error)}") from None
