"""Sends the outbox to GitHub, each issue and comment exactly once.

GitHub has no idempotency keys, so nothing is ever retried blindly. Every issue and comment carries
a marker, and what GitHub already has is listed before anything is created.
"""

import re
from functools import cached_property
from itertools import pairwise

from researchbot.notify import texts
from researchbot.notify.channels import DeliveryReport
from researchbot.notify.channels.github_api import (
    GitHubError,
    IssuesApi,
    RemoteComment,
    RemoteIssue,
)
from researchbot.notify.issues import Comment, Delivery, Issue
from researchbot.notify.outbox import MAX_BODY, Outbox
from researchbot.notify.told import Mark, Told, marks_in

MAX_REFUSALS = 3
"""When this many issues in a row are refused, the cause is not in any one of them."""
THREADS_READ = 3
"""How many of a source's latest issues may hold the last word on it in a comment."""

_MARKER = re.compile(r"^<!-- (\S{1,300}) -->\r?$", re.MULTILINE)
_HEADING = re.compile(r"^### ", re.MULTILINE)
_JUST_NOW = "9999"
"""Sorts after any date of GitHub's."""
_DELETED = (404, 410)
_ABOUT_ONE_ISSUE = (403, 422)


class Courier:
    """One pass over the issues that wait for one repository."""

    def __init__(self, outbox: Outbox, api: IssuesApi) -> None:
        self._outbox = outbox
        self._api = api
        self._threads: dict[int, list[RemoteComment]] = {}

    def send(self, keys: list[str]) -> DeliveryReport:
        """Deliver as many as GitHub will take, in order."""
        report = DeliveryReport(waiting=len(keys))
        refusals = 0
        for key in keys:
            try:
                if issue := self._outbox.get(key):
                    self._send(issue)
            except GitHubError as error:
                report.problem = str(error)
                refusals += 1
                if refusals == MAX_REFUSALS or error.status not in _ABOUT_ONE_ISSUE:
                    break
            else:
                refusals = 0
                report.delivered += 1
                report.waiting -= 1
        return report

    def _send(self, issue: Issue) -> None:
        delivery = issue.delivery
        if delivery is None:
            remote = self._find(issue) or self._create(issue)
            repository = self._api.repository
            delivery = Delivery(repository=repository, number=remote.number, url=remote.html_url)
            self._outbox.mark_delivered(issue.key, delivery)
        try:
            for comment in issue.comments[delivery.comments :]:
                self._comment(delivery.number, comment)
            if issue.state != delivery.state:
                self._api.edit(delivery.number, "state", issue.state)
        except GitHubError as error:
            if error.status not in _DELETED:
                raise
            self._api.require_repository()  # If it is in reach, someone deleted the issue.
        done = {"comments": len(issue.comments), "state": issue.state}
        self._outbox.mark_delivered(issue.key, delivery.model_copy(update=done))

    def _find(self, issue: Issue) -> RemoteIssue | None:
        """The issue itself, if a reply was lost, or one that has said all that it says."""
        marks = marks_in(issue.body)
        if marks and (own := self._bearer(marks[0])):
            self._send_additions(issue, own)
            return own
        for remote in self._issues:
            body = remote.body or ""
            is_named = _last_marker(body) in (issue.identity, issue.marker)
            # Without marks on both sides, as with an earlier release's issues, the name decides.
            if is_named and not (marks and marks_in(body)):
                if issue.identity in body and _count_markers(issue.body) > _count_markers(body):
                    self._api.edit(remote.number, "body", issue.body)  # It was extended since.
                return remote
        return self._adopt(marks)

    def _send_additions(self, issue: Issue, remote: RemoteIssue) -> None:
        """What the issue's body has gained since GitHub got it becomes a comment."""
        for previous, mark in pairwise(marks_in(issue.body)):
            part = issue.body.partition(str(previous))[2].partition(str(mark))[0]
            text = _MARKER.sub("", part).strip()
            self._comment(remote.number, texts.comment(mark.event, text, str(mark)))

    def _create(self, issue: Issue) -> RemoteIssue:
        body = self._news_in(issue.body)
        remote = self._api.create(issue.title, body, issue.labels)
        self._issues.append(remote.model_copy(update={"body": body, "created_at": _JUST_NOW}))
        self._threads[remote.number] = []
        return remote

    def _comment(self, number: int, comment: Comment) -> None:
        thread, marks = self._thread(number), marks_in(comment.body)
        alike = (one.body or "" for one in thread if _last_marker(one.body or "") == comment.marker)
        if any(not (marks and marks_in(body)) for body in alike):
            return
        if marks and (self._bearer(marks[0]) or self._adopt(marks)):
            return
        body = f"{self._news_in(comment.body)}\n\n<!-- {comment.marker} -->"
        self._api.comment(number, body)
        thread.append(RemoteComment.model_validate({"body": body, "created_at": _JUST_NOW}))

    def _bearer(self, mark: Mark) -> RemoteIssue | None:
        """The issue that has this very report, in its body or a comment."""
        return next((remote for one, remote in self._heard(mark) if one == mark), None)

    def _adopt(self, marks: list[Mark]) -> RemoteIssue | None:
        """If GitHub has been told all that these marks stand for, the issue where it was."""
        holder = None
        for mark in reversed(marks):
            heard = self._heard(mark)
            repeated = Told(one for one, _ in heard).repeated(mark)
            if len(repeated) < len(mark.states):
                return None
            holder = next(remote for one, remote in reversed(heard) if one in repeated.values())
        if holder:
            self._leave_marks(holder, marks)
        return holder

    def _leave_marks(self, remote: RemoteIssue, marks: list[Mark]) -> None:
        """Without them, another rollback could send the report after later ones."""
        text, _, markers = (remote.body or "").rpartition("\n\n")
        body = "\n\n".join([text, *map(str, marks), markers])
        if len(body.encode()) < MAX_BODY:
            self._api.edit(remote.number, "body", body)
            remote.body = body

    def _news_in(self, text: str) -> str:
        """The text, less the pages and rows that GitHub has been told of."""
        parts = []
        for mark in marks_in(text):
            part, _, text = text.partition(str(mark))
            repeated = Told(one for one, _ in self._heard(mark)).repeated(mark)
            event = self._outbox.journal.get(mark.event) if repeated else None
            if event and (heading := _HEADING.search(part)):
                sections = texts.listed_changes(event.without(set(repeated)))
                part = part[: heading.start()] + "".join(f"{one}\n\n" for one in sections)
            parts += [part, str(mark)]
        return "".join([*parts, text])

    def _heard(self, mark: Mark) -> list[tuple[Mark, RemoteIssue]]:
        """The marks that GitHub holds of the same source, oldest first, each with its issue."""
        source = f"<!-- told {mark.event.partition('/')[0]}/"
        issues = [remote for remote in self._issues if source in (remote.body or "")]
        posts = [(remote.created_at or "", remote.body, remote) for remote in issues]
        for remote in issues[-THREADS_READ:]:
            if remote.comments != 0:
                self._thread(remote.number)
        for remote in self._issues:
            thread = self._threads.get(remote.number, [])
            posts += [
                (one.created_at or remote.created_at or "", one.body, remote) for one in thread
            ]
        posts.sort(key=lambda post: (post[0], post[2].number))
        return [(one, remote) for _, body, remote in posts for one in marks_in(body or "")]

    @cached_property
    def _issues(self) -> list[RemoteIssue]:
        return sorted(self._api.issues(), key=lambda remote: remote.number)

    def _thread(self, number: int) -> list[RemoteComment]:
        if number not in self._threads:
            self._threads[number] = self._api.comments(number)
        return self._threads[number]


def _last_marker(body: str) -> str | None:
    return next(reversed(_MARKER.findall(body)), None)


def _count_markers(body: str) -> int:
    return len(_MARKER.findall(body))
