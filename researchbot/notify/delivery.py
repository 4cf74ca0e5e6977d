"""Where issues go, and one attempt to get them there."""

import os
import re
from dataclasses import dataclass, field

from pydantic import BaseModel

from researchbot.errors import ResearchbotError, describe_os_error
from researchbot.notify.outbox import Outbox
from researchbot.text import plural

DEFAULT_API_URL = "https://api.github.com"
DEFAULT_TIMEOUT = 15


@dataclass(frozen=True)
class GitHubTarget:
    """A repository and the means to write to it."""

    repository: str
    token: str = field(repr=False)
    api_url: str = DEFAULT_API_URL
    timeout: int = DEFAULT_TIMEOUT

    @classmethod
    def from_environment(cls, timeout: int = DEFAULT_TIMEOUT) -> "GitHubTarget | None":
        """None when no repository is named, and issues stay local files."""
        repository, token, other_token, api_url = (
            os.environ.get(name, "").strip()
            for name in ("GITHUB_REPOSITORY", "GH_TOKEN", "GITHUB_TOKEN", "GITHUB_API_URL")
        )
        if not repository:
            return None
        repository = repository.removeprefix("https://github.com/").removesuffix(".git").strip("/")
        return cls(
            repository, token or other_token, api_url.rstrip("/") or DEFAULT_API_URL, timeout
        )

    @property
    def fault(self) -> str | None:
        """What is wrong with the set-up, if anything."""
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", self.repository):
            return "GITHUB_REPOSITORY must have the form owner/name"
        if not self.token:
            return "Token not provided: set GH_TOKEN or GITHUB_TOKEN, or unset GITHUB_REPOSITORY"
        if not re.fullmatch(r"[!-~]+", self.token):
            return "the GitHub token has spaces or other characters that no token has"
        if not re.fullmatch(r"https?://[\w.\[\]:-]+(/\S*)?", self.api_url):
            return "GITHUB_API_URL must be an http or https URL"
        return None


class DeliveryReport(BaseModel):
    """How many issues were brought up to date on GitHub, how many were not, and why."""

    delivered: int = 0
    waiting: int = 0
    problem: str | None = None


def deliver(outbox: Outbox, target: GitHubTarget | None) -> DeliveryReport:
    """Send whatever GitHub lacks. This blocks, so a crawl calls it in a thread."""
    if target is None or not outbox.folder.is_dir():
        return DeliveryReport()
    with outbox.delivering():
        issues, unreadable = outbox.scan()
        issues = [issue for issue in issues if issue.waits_for(target.repository)]
        if not issues:
            report = DeliveryReport()
        elif target.fault:
            report = DeliveryReport(waiting=len(issues), problem=target.fault)
        else:
            from researchbot.notify.github import Courier

            report = Courier(outbox, target).send(issues)
    if unreadable:
        report.waiting += len(unreadable)
        report.problem = "; ".join(filter(None, [report.problem, *unreadable]))
    return report


def deliver_or_explain(outbox: Outbox, timeout: float) -> list[str]:
    """Deliver to the repository that the environment names. Return why not, if any issue waits."""
    seconds = max(1, int(min(timeout, DEFAULT_TIMEOUT)))
    try:
        report = deliver(outbox, GitHubTarget.from_environment(seconds))
    except OSError as error:
        return [f"issues could not be sent: {describe_os_error(error)}"]
    except ResearchbotError as error:
        return [str(error)]
    waiting = f"{plural(report.waiting, 'issue')} in {outbox.folder} not delivered"
    return [f"{waiting} ({report.problem}); the next run tries again"] if report.waiting else []
