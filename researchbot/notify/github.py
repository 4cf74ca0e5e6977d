"""Send the outbox to GitHub, each issue and comment exactly once.

GitHub has no idempotency keys, so nothing is ever retried blindly. Every issue and comment carries
a marker, and what GitHub already has is listed before anything is created.
"""

import re
import time
from functools import cached_property
from typing import Any, NamedTuple

import requests
from github import Auth, Github, GithubException, RateLimitExceededException

from researchbot.notify.delivery import DEFAULT_API_URL, DeliveryReport, GitHubTarget
from researchbot.notify.outbox import Delivery, Issue, Outbox

PAGE_SIZE = 100
WRITE_PAUSE = 1.0
"""Seconds between writes, as github.com asks. Enterprise servers have no limits by default."""
MAX_WAIT = 15
"""Seconds. A longer rate limit is left to the next run."""
MAX_WAITS = 5
MAX_REFUSALS = 3
"""When this many issues in a row are refused, the cause is not in any one of them."""

_MARKER = re.compile(r"^<!-- (\S{1,300}) -->\r?$", re.MULTILINE)
_DELETED = (404, 410)


class _Remote(NamedTuple):
    number: int
    url: str
    markers: list[str]


class Courier:
    """One pass over the issues that wait for one repository."""

    def __init__(self, outbox: Outbox, target: GitHubTarget) -> None:
        self._outbox = outbox
        self._target = target
        self._waits = 0
        self._client = Github(
            auth=Auth.Token(target.token),
            base_url=target.api_url,
            timeout=target.timeout,
            user_agent="researchbot",
            per_page=PAGE_SIZE,
            # PyGithub would post again after a 502 or a timeout, which doubles issues.
            retry=None,
            lazy=True,
            seconds_between_requests=None,
            seconds_between_writes=WRITE_PAUSE if target.api_url == DEFAULT_API_URL else None,
        )
        self._repository = self._client.get_repo(target.repository)

    def send(self, issues: list[Issue]) -> DeliveryReport:
        """Deliver as many as GitHub will take, in order."""
        report = DeliveryReport(waiting=len(issues))
        refusals = 0
        with self._client:
            for issue in issues:
                try:
                    self._send_patiently(issue.key)
                # PyGithub raises RuntimeError for a redirect that it won't follow.
                except (GithubException, requests.RequestException, RuntimeError) as error:
                    report.problem = self._explain(error)
                    refusals += 1
                    if refusals == MAX_REFUSALS or not _concerns_one_issue(error):
                        break
                else:
                    refusals = 0
                    report.delivered += 1
                    report.waiting -= 1
        return report

    def _send_patiently(self, key: str) -> None:
        while True:
            try:
                return self._send(key)
            except GithubException as error:
                wait = _rate_limit_wait(error)
                if wait is None or wait > MAX_WAIT or self._waits == MAX_WAITS:
                    raise
                self._waits += 1
                time.sleep(wait)

    def _send(self, key: str) -> None:
        issue = self._outbox.get(key)
        if issue is None:
            return
        delivery = issue.delivery or self._find_or_create(issue)
        self._outbox.mark_delivered(key, delivery)
        try:
            self._follow_up(issue, delivery)
        except GithubException as error:
            if error.status not in _DELETED:
                raise
            # Someone deleted the issue, unless the whole repository is out of reach.
            self._client.get_repo(self._target.repository).complete()
        done = {"comments": len(issue.comments), "state": issue.state}
        self._outbox.mark_delivered(key, delivery.model_copy(update=done))

    def _find_or_create(self, issue: Issue) -> Delivery:
        found = self._known.get(issue.identity) or self._known.get(issue.marker)
        if found is None:
            made = self._repository.create_issue(issue.title, issue.body, labels=issue.labels)
            found = _Remote(made.number, made.html_url, [])
        elif issue.identity in found.markers and _has_grown(issue, found):
            self._repository.get_issue(found.number).edit(body=issue.body)
        return Delivery(repository=self._target.repository, number=found.number, url=found.url)

    @cached_property
    def _known(self) -> dict[str, _Remote]:
        """Issues by their last marker. Search and label filters lag, so this is a plain listing."""
        known: dict[str, _Remote] = {}
        for remote in self._repository.get_issues(state="all", sort="created", direction="asc"):
            markers = _MARKER.findall(remote.body or "")
            # The listing has pull requests too, and asking for `pull_request` costs a request.
            if markers and remote.html_url.split("/")[-2] != "pull":
                known.setdefault(markers[-1], _Remote(remote.number, remote.html_url, markers))
        return known

    def _follow_up(self, issue: Issue, delivery: Delivery) -> None:
        remote = self._repository.get_issue(delivery.number)
        if unsent := issue.comments[delivery.comments :]:
            there = {mark for one in remote.get_comments() for mark in _MARKER.findall(one.body)}
            for comment in unsent:
                if comment.marker not in there:
                    remote.create_comment(f"{comment.body}\n\n<!-- {comment.marker} -->")
        if issue.state != delivery.state:
            remote.edit(state=issue.state)

    def _explain(self, error: Exception) -> str:
        repository = self._target.repository
        if isinstance(error, requests.Timeout):
            return f"GitHub did not answer within {self._target.timeout} s"
        if not isinstance(error, GithubException):
            return f"GitHub could not be reached at {self._target.api_url} ({type(error).__name__})"
        if (wait := _rate_limit_wait(error)) is not None:
            return f"GitHub's rate limit was reached, and lifts in about {int(wait / 60) + 1} min"
        hints = {
            401: "check GH_TOKEN or GITHUB_TOKEN",
            403: f"the token needs write access to the issues of {repository}",
            404: f"check that {repository} exists and that the token can see it",
            410: f"turn on issues in {repository}",
        }
        data: Any = error.data
        said = str(data.get("message", ""))[:200] if isinstance(data, dict) else ""
        answer = f"GitHub answered {error.status} {said.replace(self._target.token, '***')}".strip()
        return f"{answer}: {hints[error.status]}" if error.status in hints else answer


def _has_grown(issue: Issue, remote: _Remote) -> bool:
    """Whether the body was extended after a request whose reply was lost had created the issue."""
    return len(_MARKER.findall(issue.body)) > len(remote.markers)


def _concerns_one_issue(error: Exception) -> bool:
    return (
        isinstance(error, GithubException)
        and error.status in (403, 422)
        and _rate_limit_wait(error) is None
    )


def _rate_limit_wait(error: GithubException) -> float | None:
    """Seconds to wait, by the order in GitHub's documentation, or None for other errors."""
    headers = error.headers or {}
    if error.status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    return 60 if error.status == 429 or isinstance(error, RateLimitExceededException) else None
