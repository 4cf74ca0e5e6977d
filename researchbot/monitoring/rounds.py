"""A round of the monitor: hosts in parallel, and each source claimed just before its check."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import suppress

from researchbot.archive.checks import Check, Checks
from researchbot.archive.crawl_state import StateFiles
from researchbot.monitoring import toolkit
from researchbot.monitoring.findings import Finding
from researchbot.monitoring.neighbours import Neighbours
from researchbot.monitoring.outage import Outage
from researchbot.monitoring.session import Session
from researchbot.network.failures import FetchError
from researchbot.notify.texts import initial_key
from researchbot.sources.collection import Source
from researchbot.times import now
from researchbot.urls import host_of

HOSTS_AT_ONCE = 256
MAX_TIMEOUTS = 3
"""After this many in a row, the host's other sources are left for the next run."""


def acquisition_news(session: Session) -> list[Source]:
    """The sources that are acquired in full while the issue that asks for that is still open."""
    found = []
    for source in session.sources:
        with session.sparing_others(source):
            issue = source.last_content_hash and session.outbox.get(initial_key(source))
            if issue and issue.state == "open":
                crawl = StateFiles(session.archive, source.source_hash).read()
                if crawl is None or crawl.status == "completed" or crawl.refresh:
                    found.append(source)
    return found


def acquired(session: Session, source: Source) -> Finding:
    watch = Checks(session.archive, source.source_hash).watch()
    return Finding(source, watch, Check(at=now(), verdict="acquired"))


class Round:
    """Yields a finding for each source that it could claim. Whoever records one releases it."""

    def __init__(self, session: Session, sources: list[Source], per_host: int) -> None:
        self._session = session
        self._outage = Outage(session)
        self._neighbours = Neighbours(session.archive, sources)
        self._found: asyncio.Queue[Finding | None] = asyncio.Queue()
        queues: defaultdict[str, deque[Source]] = defaultdict(deque)
        for source in sources:
            queues[host_of(source.url)].append(source)
        self._lanes = deque(q for q in queues.values() for _ in range(min(per_host, len(q))))

    async def findings(self) -> AsyncIterator[Finding]:
        count = min(len(self._lanes), HOSTS_AT_ONCE)
        tasks = [asyncio.create_task(self._work()) for _ in range(count)]
        try:
            for _ in tasks:
                while (finding := await self._found.get()) is not None:
                    yield finding
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        self._outage.settle()
        self._neighbours.settle()
        for finding in self._outage.held + self._neighbours.held:
            with self._session.sparing_others(finding.source):
                if self._session.claim(finding.source):
                    yield finding

    async def _work(self) -> None:
        try:
            with suppress(FetchError):  # The run was stopped.
                while self._lanes:
                    await self._check_host(self._lanes.popleft())
        finally:
            self._found.put_nowait(None)

    async def _check_host(self, queue: deque[Source]) -> None:
        session, timeouts = self._session, 0
        while queue and timeouts < MAX_TIMEOUTS:
            listed = queue.popleft()
            with session.sparing_others(listed):
                if (source := session.claim(listed)) is None:
                    continue
                finding = await toolkit.check_source_for_changes(session, source)
                timeouts = timeouts + 1 if finding.check.cause == "timeout" else 0
                if self._outage.holds(finding) or self._neighbours.holds(finding):
                    session.release(source)
                else:
                    self._found.put_nowait(finding)
        session.report.postponed += len(queue)
        queue.clear()
