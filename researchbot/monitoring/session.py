"""One run of the monitor: its archive, its limits, the sources it has claimed, what it found."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Protocol, runtime_checkable

from researchbot.archive.checks import Checks
from researchbot.errors import ResearchbotError
from researchbot.monitoring.findings import MonitorReport
from researchbot.monitoring.missions import Mission
from researchbot.notify.outbox import Outbox
from researchbot.protocols import Running
from researchbot.sources.collection import Source, Sources, read_source
from researchbot.store.files import Lock
from researchbot.store.folder import Archive
from researchbot.times import now


class Session:
    """What the tools work on. Only a check needs the spider, which does the fetching."""

    def __init__(
        self,
        archive: Archive,
        spider: Running | None = None,
        *,
        mission: Mission | None = None,
        dry_run: bool = False,
    ) -> None:
        self.archive = archive
        self.spider = spider
        self.mission = mission
        self.dry_run = dry_run
        self.outbox = Outbox(archive)
        self.started_at = now()
        self.report = MonitorReport(dry_run=dry_run)
        self.cut_short = False
        """Whether the run met a fault on our side, so that there is no point in fetching more."""
        self._steps: Counter[str] = Counter()
        self._claims: dict[str, Lock] = {}

    @cached_property
    def sources(self) -> list[Source]:
        """The active sources. Each file that can't be read becomes a problem of the run."""
        sources, errors = Sources(self.archive).load()
        self.report.problems += map(str, errors)
        return [source for source in sources if source.status == "active"]

    def admit(self, tool: str, source: Source | None) -> None:
        """Raise unless the mission allows this step."""
        mission = self.mission
        if mission is None:
            return
        if tool not in mission.allowed_tools:
            raise ResearchbotError(f"the mission {mission.id} does not allow the tool {tool}")
        if source is not None:
            self._steps[source.source_hash] += 1
            if self._steps[source.source_hash] > mission.max_steps:
                raise ResearchbotError(
                    f"{source.url} needs more than the mission's max_steps ({mission.max_steps})"
                )

    def claim(self, source: Source) -> Source | None:
        """Take a source for this run and return it as it is now, unless another run has it.

        None also if it has been checked, paused or deleted since it was listed.
        """
        if self.dry_run:
            return source
        lock = Checks(self.archive, source.source_hash).lock()
        if not lock.acquire():
            return None
        self._claims[source.source_hash] = lock
        current = read_source(source.path) if source.path and source.path.exists() else None
        if current and (current.status, current.last_checked) == ("active", source.last_checked):
            return current
        self.release(source)
        return None

    def release(self, source: Source) -> None:
        if lock := self._claims.pop(source.source_hash, None):
            lock.release()

    def release_all(self) -> None:
        while self._claims:
            self._claims.popitem()[1].release()

    @contextmanager
    def sparing_others(self, source: Source) -> Iterator[None]:
        """Let an error in the block cost only this source, which stays due."""
        try:
            yield
        except ResearchbotError as error:
            self.release(source)
            self.report.problems.append(str(error))


@runtime_checkable
class Monitoring(Running, Protocol):
    """A spider that checks sources."""

    session: Session
    delivers: bool
