"""Tells a site with broken links, which is a finding, from a crawl that can't do its job."""

import time
from collections import Counter

from researchbot.archive.registry import Entry
from researchbot.crawl.ledger import Row
from researchbot.errors import ResearchbotError
from researchbot.middlewares.backoff import BUSY_STATUSES
from researchbot.network.failures import GONE_STATUSES, FetchError
from researchbot.urls import host_of

DOWN_AFTER = 10
"""URLs in a row for which the main host gave no answer, or said that it was busy."""
FAILING_SHARE = 0.9
FAILING_LEAST = 5


class Health:
    """What this run has met."""

    def __init__(self, host: str) -> None:
        self.started = time.monotonic()
        self.statuses: Counter[str] = Counter()
        self.flags: Counter[str] = Counter()
        self._main_hosts = {host}
        self._faults: Counter[str] = Counter()
        self._unanswered = 0
        self._start_urls: set[str] = set()

    def is_main_host(self, url: str) -> bool:
        return host_of(url) in self._main_hosts

    def note(
        self, before: Entry, entry: Entry, error: FetchError | None
    ) -> ResearchbotError | None:
        """Count an outcome. Return an error if it is time to stop."""
        self.statuses[entry.status or ""] += 1
        self.flags.update(entry.flags if entry.status == "fetched" else ())
        if entry.depth == 0:
            self._main_hosts.add(host_of(entry.url))
            self._start_urls.add(entry.url)
        # A URL that failed last time too says nothing new about the site.
        if (
            entry.status == "failed"
            and entry.http_status not in GONE_STATUSES
            and not before.passing
        ):
            self._faults[entry.reason] += 1
        if not self.is_main_host(entry.url) or before.passing:
            return None
        unanswered = (error and error.passing) or entry.http_status in BUSY_STATUSES
        self._unanswered = self._unanswered + 1 if unanswered else 0
        if self._unanswered < DOWN_AFTER:
            return None
        return ResearchbotError(
            f"{host_of(entry.url)} failed {DOWN_AFTER} URLs in a row ({entry.reason}); "
            "run the crawl again to resume it"
        )

    def verdict(self, url: str, start: Row | None) -> ResearchbotError | None:
        """Return an error if the start URL failed in this run, or nearly everything did."""
        if start and start.entry.url in self._start_urls and start.entry.status != "fetched":
            return start_failure(url, start.entry)
        faults = self._faults.total()
        tried = self.statuses["fetched"] + self.statuses["failed"]
        if faults < max(FAILING_LEAST, FAILING_SHARE * tried):
            return None
        [(reason, _)] = self._faults.most_common(1)
        return ResearchbotError(f"{faults:,} of {tried:,} URLs failed, most often with: {reason}")


def start_failure(url: str, entry: Entry) -> ResearchbotError:
    if entry.redirects_to:
        why = f"it redirects out of scope; to crawl that, start at {entry.redirects_to}"
    else:
        why = entry.reason if entry.url == url else f"{entry.url}: {entry.reason}"
    return ResearchbotError(f"can't crawl {url}: {why}")
