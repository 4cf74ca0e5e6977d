"""Issues as Markdown files: the record of what was reported, and the queue for GitHub."""

import re
from pathlib import Path
from typing import Literal, get_args

import yaml
from pydantic import AwareDatetime, BaseModel, ValidationError

from researchbot.errors import ResearchbotError, describe_invalid
from researchbot.store.files import (
    FORMAT_VERSION,
    DamagedError,
    Lock,
    YamlLoader,
    describe_yaml_error,
    dump_yaml,
    require_known_format,
    write_atomic,
)
from researchbot.store.folder import Archive

MAX_BODY = 65_000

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


class Outbox:
    """The `issues/` folder. Several processes may use it at once."""

    def __init__(self, archive: Archive) -> None:
        self.folder = archive.issues
        self._archive = archive

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.md"

    def get(self, key: str) -> Issue | None:
        try:
            return _parse(self.path(key))
        except FileNotFoundError:
            return None

    def scan(self, kind: IssueKind | Literal["*"] = "*") -> tuple[list[Issue], list[str]]:
        """The issues, oldest first, and a message for each file that cannot be read."""
        issues, problems = [], []
        for path in self.folder.glob(f"{kind}-*.md"):
            if not path.name.startswith(get_args(IssueKind)):
                continue  # Someone's own notes.
            try:
                issues.append(_parse(path))
            except ResearchbotError as error:
                problems.append(str(error))
        return sorted(issues, key=lambda issue: (issue.created_at, issue.key)), sorted(problems)

    def file(self, issue: Issue) -> bool:
        """Store an issue, unless its event was reported before. Tell whether it is new."""
        with self._archive.lock("issues"):
            if self.path(issue.key).exists():
                return False
            self._write(issue)
            return True

    def comment(self, key: str, comment: Comment, *, close: bool = False) -> bool:
        """Add a comment, unless it is there or the issue is not. Tell whether it was added."""
        with self._archive.lock("issues"):
            issue = self.get(key)
            if issue is None or any(old.marker == comment.marker for old in issue.comments):
                return False
            issue.comments.append(comment)
            if close:
                issue.state = "closed"
            self._write(issue)
            return True

    def extend(self, key: str, addition: Comment) -> None:
        """Add to the body of an issue that nobody can have read yet, or else comment on it."""
        with self.delivering(), self._archive.lock("issues"):
            issue = self.get(key)
            if issue is None or f"<!-- {addition.marker} -->" in issue.body:
                return
            text, _, markers = issue.body.rpartition("\n\n")
            body = f"{text}\n\n{addition.body}\n\n<!-- {addition.marker} -->\n{markers}"
            if issue.delivery is None and not issue.comments and len(body.encode()) < MAX_BODY:
                self._write(issue.model_copy(update={"body": body}))
                return
        self.comment(key, addition)

    def mark_delivered(self, key: str, delivery: Delivery) -> None:
        with self._archive.lock("issues"):
            issue = self.get(key)
            if issue and issue.delivery != delivery:
                issue.delivery = delivery
                self._write(issue)

    def delivering(self) -> Lock:
        """Held while talking to GitHub, so that two runs never send the same issue."""
        return self._archive.lock("delivery")

    def _write(self, issue: Issue) -> None:
        front = issue.model_dump(mode="json", exclude={"body", "comments"})
        parts = [f"---\n{dump_yaml(front)}---", issue.body]
        for comment in issue.comments:
            start = f"<!-- comment {comment.marker} {comment.created_at.isoformat()} -->"
            parts += [start, comment.body]
        write_atomic(self.path(issue.key), "\n\n".join(parts) + "\n")


def _parse(path: Path) -> Issue:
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
