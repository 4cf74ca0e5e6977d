"""The few calls of GitHub's API that we make. An answer that is not understood is a failure.

PyGithub carries the requests, but not through its objects: they take any status under 400 for
success, such as the 307 of a renamed repository, and never look at what a write answers.
"""

import json
import re
import time
from typing import Any, Literal, Self, TypeVar
from urllib.parse import urljoin

import requests
from github import Auth, Github
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError
from urllib3 import Retry

from researchbot.errors import ResearchbotError
from researchbot.text import printable

T = TypeVar("T")

PAGE_SIZE = 100
MAX_REDIRECTS = 3
MAX_WAIT = 15
"""Seconds. A longer rate limit is left to the next run."""
MAX_WAITS = 5

_NEXT = re.compile(r'<([^>]+)>; *rel="next"')
# By itself PyGithub posts again after a 502 or a timeout, which doubles issues, and repeats a GET
# that is answered with 202 without end.
_NO_RETRY = Retry(
    0, read=False, status_forcelist=[202], allowed_methods=["GET"], respect_retry_after_header=False
)


class GitHubError(ResearchbotError):
    """`status` is set if GitHub refused the request for another reason than a rate limit."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class RemoteComment(BaseModel):
    identity: int | str = Field(validation_alias=AliasChoices("id", "body"))
    body: str | None = None
    created_at: str | None = None


class RemoteIssue(BaseModel):
    number: int
    html_url: str
    body: str | None = None
    state: str | None = None
    created_at: str | None = None
    comments: Any = None
    """How many it has."""

    @property
    def is_pull_request(self) -> bool:
        return self.html_url.split("/")[-2:-1] == ["pull"]


class _Repository(BaseModel):
    name: str = Field(validation_alias=AliasChoices("full_name", "name", "url"))


class IssuesApi:
    def __init__(
        self, api_url: str, repository: str, token: str, timeout: int, write_pause: float | None
    ) -> None:
        self.repository = repository
        self._api_url, self._token, self._timeout = api_url, token, timeout
        self._root = f"/repos/{repository}"
        self._waits = 0
        self._client = Github(
            auth=Auth.Token(token),
            base_url=api_url,
            timeout=timeout,
            user_agent="researchbot",
            retry=_NO_RETRY,
            seconds_between_requests=None,
            seconds_between_writes=write_pause,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def require_repository(self) -> None:
        self._call(_Repository, "GET", self._root)

    def issues(self) -> list[RemoteIssue]:
        """All of them, oldest first. Search and label filters lag, so this is a plain listing."""
        path = f"{self._root}/issues?state=all&sort=created&direction=asc&per_page={PAGE_SIZE}"
        return [one for one in self._all(list[RemoteIssue], path) if not one.is_pull_request]

    def comments(self, number: int) -> list[RemoteComment]:
        path = f"{self._root}/issues/{number}/comments?per_page={PAGE_SIZE}"
        return self._all(list[RemoteComment], path)

    def create(self, title: str, body: str, labels: list[str]) -> RemoteIssue:
        values = {"title": title, "body": body, "labels": labels}
        return self._call(RemoteIssue, "POST", f"{self._root}/issues", values)[0]

    def comment(self, number: int, body: str) -> None:
        self._call(RemoteComment, "POST", f"{self._root}/issues/{number}/comments", {"body": body})

    def edit(self, number: int, key: Literal["body", "state"], value: str) -> None:
        issue, _ = self._call(RemoteIssue, "PATCH", f"{self._root}/issues/{number}", {key: value})
        if key == "state" and issue.state != value:
            raise GitHubError(f"GitHub did not set issue {number} to {value}", 422)

    def _all(self, kind: type[list[T]], path: str) -> list[T]:
        found: list[T] = []
        seen = set()
        while path not in seen:
            seen.add(path)
            items, headers = self._call(kind, "GET", path)
            found += items
            if not (items and (link := _NEXT.search(headers.get("link", "")))):
                return found
            path = self._own_path(path, link[1])
        raise GitHubError("GitHub's listing goes round in a circle")

    def _call(
        self, kind: type[T], method: str, path: str, values: object = None
    ) -> tuple[T, dict[str, str]]:
        for _ in range(MAX_REDIRECTS):
            status, headers, text = self._request_patiently(method, path, values)
            if status not in (307, 308) or "location" not in headers:
                break
            path = self._own_path(path, headers["location"])
        if status >= 400:
            raise GitHubError(self._refusal(status, text), status)
        if status in (200, 201):
            try:
                return TypeAdapter(kind).validate_json(text), headers
            except ValidationError:
                pass
        raise GitHubError(f"GitHub's answer to {method} ({status}) was not understood")

    def _request_patiently(
        self, method: str, path: str, values: object
    ) -> tuple[int, dict[str, str], str]:
        while True:
            answer = self._request(method, path, values)
            if (wait := _rate_limit_wait(*answer)) is None:
                return answer
            if wait > MAX_WAIT or self._waits == MAX_WAITS:
                minutes = int(wait / 60) + 1
                raise GitHubError(
                    f"GitHub's rate limit was reached, and lifts in about {minutes} min"
                )
            self._waits += 1
            time.sleep(wait)

    def _request(self, method: str, path: str, values: object) -> tuple[int, dict[str, str], str]:
        try:
            return self._client.requester.requestJson(method, path, input=values)
        except requests.Timeout:
            raise GitHubError(f"GitHub did not answer within {self._timeout} s") from None
        except requests.exceptions.RetryError:
            raise GitHubError(f"GitHub's answer to {method} (202) was not understood") from None
        # PyGithub raises the other two for a redirect that it won't follow, and for odd headers.
        except (requests.RequestException, RuntimeError, ValueError) as error:
            fault = type(error).__name__
            raise GitHubError(f"GitHub could not be reached at {self._api_url} ({fault})") from None

    def _own_path(self, path: str, location: str) -> str:
        """Where a redirect or a link leads. The token goes to no other server."""
        url = urljoin(self._api_url + path, location)
        if not url.lower().startswith(f"{self._api_url.lower()}/"):
            raise GitHubError(f"GitHub's answer leads away from {self._api_url}")
        return url[len(self._api_url) :]

    def _refusal(self, status: int, text: str) -> str:
        hints = {
            401: "check GH_TOKEN or GITHUB_TOKEN",
            403: f"the token needs write access to the issues of {self.repository}",
            404: f"check that {self.repository} exists and that the token can see it",
            410: f"turn on issues in {self.repository}",
        }
        said = printable(_message_in(text).replace(self._token, "***")[:200])
        answer = f"GitHub answered {status} {said}".strip()
        return f"{answer}: {hints[status]}" if status in hints else answer


def _message_in(text: str) -> str:
    try:
        return str(json.loads(text)["message"])
    except (ValueError, LookupError, TypeError):
        return ""


def _rate_limit_wait(status: int, headers: dict[str, str], text: str) -> float | None:
    """Seconds to wait, by the order in GitHub's documentation, or None for other answers."""
    if status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    return 60 if status == 429 or "rate limit" in _message_in(text).lower() else None
