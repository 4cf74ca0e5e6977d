"""An issue, and the Markdown file that holds it."""

import re
from pathlib import Path
from typing import Literal

import yaml
from pydantic import AwareDatetime, BaseModel, ValidationError

from researchbot.errors import describe_invalid
from researchbot.store.files import (
    FORMAT_VERSION,
    DamagedError,
    YamlLoader,
    describe_yaml_error,
    dump_yaml,
    require_known_format,
    write_atomic,
)

IssueKind = Literal["initial-acquisition", "content-update", "access-problem", "monitor-problem"]
State = Literal["open", "closed"]

_FRONT_MATTER = re.compile(r"---\n(.*?)\n---\n", re.DOTALL)
_COMMENT_START = re.compile(r"^<!-- comment (\S+) (\S+) -->$", re.MULTILINE)


class Comment(BaseModel):
    """A later word on an issue. One with the same marker is never added twice."""

    marker: str
    body: str
    created_at: AwareDatetime


class Delivery(BaseModel):
    """How much of an issue GitHub is known to have."""

    repository: str
    number: int
    url: str
    comments: int = 0
    state: State = "open"


class Issue(BaseModel):
    """One thing to tell a person."""

    format_version: int = FORMAT_VERSION
    title: str
    labels: list[str]
    kind: IssueKind
    state: State = "open"
    created_at: AwareDatetime
    serial: int = 0
    source_url: str | None = None
    versions: list[str] = []
    """For a change in one page, the folders of the version before, if there is one, and after."""
    key: str
    """Follows from the event alone, so that reporting an event again files nothing."""
    marker: str
    """The hidden marker for other programs. Unlike the key, it may recur."""
    delivery: Delivery | None = None
    body: str
    comments: list[Comment] = []

    @property
    def identity(self) -> str:
        """The last marker in the body, by which the issue is found again on GitHub."""
        return f"researchbot:{self.key}"

    def waits_for(self, repository: str) -> bool:
        """Whether the repository lacks any of it. An issue that went elsewhere stays there."""
        sent = self.delivery
        return sent is None or (
            sent.repository.lower() == repository.lower()
            and (sent.comments < len(self.comments) or sent.state != self.state)
        )


def write_issue(path: Path, issue: Issue) -> None:
    front = issue.model_dump(mode="json", exclude={"body", "comments"})
    parts = [f"---\n{dump_yaml(front)}---", issue.body]
    for comment in issue.comments:
        start = f"<!-- comment {comment.marker} {comment.created_at.isoformat()} -->"
        parts += [start, comment.body]
    write_atomic(path, "\n\n".join(parts) + "\n")


def read_issue(path: Path) -> Issue:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    found = _FRONT_MATTER.match(text)
    try:
        front = yaml.load(found[1], YamlLoader) if found else None
        if not found or not isinstance(front, dict):
            raise DamagedError(f"{path}: it has no front matter")
        require_known_format(front.get("format_version"), path)
        body, *rest = _COMMENT_START.split(text[found.end() :])
        comments = [
            {"marker": marker, "created_at": time, "body": said.strip()}
            for marker, time, said in zip(rest[::3], rest[1::3], rest[2::3], strict=True)
        ]
        issue = Issue.model_validate(front | {"body": body.strip(), "comments": comments})
    except ValidationError as error:
        raise DamagedError(f"{path}: {describe_invalid(error)}") from None
    except yaml.YAMLError as error:
        raise DamagedError(f"{path}: {describe_yaml_error(error)}") from None
    if issue.key != path.stem:
        raise DamagedError(f"{path}: it was renamed from {issue.key}.md")
    return issue
