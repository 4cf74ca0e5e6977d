"""GitHub issues as a channel."""

import os
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from researchbot.notify.channels import Channel, DeliveryReport
from researchbot.notify.outbox import Outbox

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from researchbot.notify.channels.github_api import IssuesApi

DEFAULT_API_URL = "https://api.github.com"
DEFAULT_TIMEOUT = 15
WRITE_PAUSE = 1.0
"""Seconds between writes, as github.com asks. Enterprise servers have no limits by default."""


@dataclass
class GitHubChannel(Channel):
    """A repository and the means to write to it."""

    repository: str
    token: str = field(repr=False)
    api_url: str = DEFAULT_API_URL
    timeout: int = DEFAULT_TIMEOUT

    name = "GitHub"
    noun = "issue"

    @classmethod
    def from_environment(cls, timeout: int = DEFAULT_TIMEOUT) -> "GitHubChannel | None":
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

    def deliver(self, outbox: Outbox) -> DeliveryReport:
        if not outbox.folder.is_dir():
            return DeliveryReport()
        with outbox.delivering():
            issues, unreadable = outbox.scan()
            keys = [issue.key for issue in issues if issue.waits_for(self.repository)]
            report = self._send(outbox, keys) if keys else DeliveryReport()
        if unreadable:
            report.waiting += len(unreadable)
            report.problem = "; ".join(filter(None, [report.problem, *unreadable]))
        return report

    def test(self) -> str | None:
        """Only read the repository, as an issue can't be taken back."""
        from researchbot.notify.channels.github_api import GitHubError

        if self.fault:
            return self.fault
        try:
            with self._api() as api:
                api.require_repository()
        except GitHubError as error:
            return str(error)
        return None

    def _send(self, outbox: Outbox, keys: list[str]) -> DeliveryReport:
        from researchbot.notify.channels.github_courier import Courier

        if self.fault:
            return DeliveryReport(waiting=len(keys), problem=self.fault)
        with self._api() as api:
            return Courier(outbox, api).send(keys)

    def _api(self) -> "IssuesApi":
        # PyGithub is slow to import, and most runs have nothing to send.
        from researchbot.notify.channels.github_api import IssuesApi

        pause = WRITE_PAUSE if self.api_url == DEFAULT_API_URL else None
        return IssuesApi(self.api_url, self.repository, self.token, self.timeout, pause)


def github_channels(settings: "BaseSettings") -> list[Channel]:
    timeout = max(1, int(min(settings.getfloat("DOWNLOAD_TIMEOUT"), DEFAULT_TIMEOUT)))
    channel = GitHubChannel.from_environment(timeout)
    return [channel] if channel else []
