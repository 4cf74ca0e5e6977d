"""Issues as Markdown files: the record of what was reported, and the queue for GitHub."""

import re
from datetime import datetime
from pathlib import Path
from typing import Literal

import yaml
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from researchbot.errors import ResearchbotError

FORMAT_VERSION = 1

IssueKind = Literal["initial-acquisition", "content-update", "access-problem", "monitor-problem"]
State = Literal["open", "closed"]

_FRONT_MATTER = re.compile(r"---\n(.*?)\n---\n", re.DOTALL)
_COMMENT_START = re.compile(r"^<!-- comment (\S+) (\S+) -->$", re.MULTILINE)
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Comment(BaseModel):
    """A later word on an issue. One with the same marker is never added twice."""

    marker: str
    body: str
    created_at: datetime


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
    created_at: datetime
    source_url: str | None = None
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


class Outbox:
    """The `issues/` folder. Several processes may use it at once."""

    def __init__(self, folder: Path, locks: Path) -> None:
        self.folder = folder
        self._locks = locks

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.md"

    def get(self, key: str) -> Issue | None:
        try:
            return _parse(self.path(key))
        except FileNotFoundError:
            return None

    def scan(self) -> tuple[list[Issue], list[str]]:
        """Every issue, oldest first, and a message for each file that cannot be read."""
        issues, problems = [], []
        for path in self.folder.glob("*-*.md"):
            try:
                issues.append(_parse(path))
            except ResearchbotError as error:
                problems.append(str(error))
        return sorted(issues, key=lambda issue: (issue.created_at, issue.key)), sorted(problems)

    def file(self, issue: Issue) -> bool:
        """Store an issue, unless its event was reported before. Tell whether it is new."""
        with self._lock("issues"):
            if self.path(issue.key).exists():
                return False
            self._write(issue)
            return True

    def comment(self, key: str, comment: Comment, *, close: bool = False) -> bool:
        """Add a comment, unless it is there or the issue is not. Tell whether it was added."""
        with self._lock("issues"):
            issue = self.get(key)
            if issue is None or any(old.marker == comment.marker for old in issue.comments):
                return False
            issue.comments.append(comment)
            if close:
                issue.state = "closed"
            self._write(issue)
            return True

    def mark_delivered(self, key: str, delivery: Delivery) -> None:
        with self._lock("issues"):
            issue = self.get(key)
            if issue and issue.delivery != delivery:
                issue.delivery = delivery
                self._write(issue)

    def delivering(self) -> FileLock:
        """Held while talking to GitHub, so that two runs never send the same issue."""
        return self._lock("delivery")

    def _lock(self, name: str) -> FileLock:
        return FileLock(self._locks / f"{name}.lock")

    def _write(self, issue: Issue) -> None:
        front = issue.model_dump(mode="json", exclude={"body", "comments"})
        parts = [
            f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True)}---",
            issue.body,
        ]
        for comment in issue.comments:
            start = f"<!-- comment {comment.marker} {comment.created_at.isoformat()} -->"
            parts += [start, comment.body]
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.path(issue.key).with_suffix(".tmp")
        draft.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
        draft.replace(self.path(issue.key))


def _parse(path: Path) -> Issue:
    try:
        text = path.read_text(encoding="utf-8-sig")
        found = _FRONT_MATTER.match(text)
        front = yaml.load(found[1], _Loader) if found else None
        if not found or not isinstance(front, dict):
            raise ValueError("it has no front matter")
        if front.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise ValueError("it was written by a newer researchbot; upgrade to use it")
        body, *rest = _COMMENT_START.split(text[found.end() :])
        comments = [
            {"marker": marker, "created_at": time, "body": said.strip()}
            for marker, time, said in zip(rest[::3], rest[1::3], rest[2::3], strict=True)
        ]
        issue = Issue.model_validate(front | {"body": body.strip(), "comments": comments})
        if issue.key != path.stem:
            raise ValueError(f"it was renamed from {issue.key}.md")
    except ValidationError as error:
        first = error.errors()[0]
        raise ResearchbotError(f"{path}: {first['loc'][0]}: {first['msg']}") from None
    except (ValueError, yaml.YAMLError) as error:
        raise ResearchbotError(f"{path}: {' '.join(str(error).split())}") from None
    return issue
