"""The `task_state` channel, which the roles share, and the trace of the decisions made on it."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from researchbot.agents.doubts import Doubts
from researchbot.agents.memory.journal import Journal
from researchbot.agents.memory.models import (
    Decision,
    Episode,
    Plan,
    PolicyInput,
    RoleName,
    SiteOutcome,
)
from researchbot.agents.navigation.bounds import Bounds
from researchbot.agents.pages import Row, Visit, site_of
from researchbot.agents.stored import StoredCrawl
from researchbot.extraction import FieldSpec, Task
from researchbot.times import now


class Policy:
    plan: Plan

    def __init__(
        self, task: Task, journal: Journal, stored: StoredCrawl | None, last_run: Episode | None
    ) -> None:
        self.task = task
        self.journal = journal
        self.stored = stored
        self.starts = [stored.start] if stored else list(dict.fromkeys(task.urls))
        self.last_run = last_run
        self.last_sites = last_run.outcome.sites if last_run and last_run.outcome else {}
        self.choices = journal.episode
        self.progress = journal.progress
        self.progress.max_pages = task.budget.pages
        self.random = random.Random(journal.episode.seed)
        self.fields: dict[str, FieldSpec] = dict(task.fields)
        self.sites: defaultdict[str, SiteOutcome] = defaultdict(SiteOutcome)
        self.counts: Counter[str] = Counter()
        self.confidence = 0.0
        """The sum over all values given."""
        self.failures: list[tuple[str, str]] = []
        self.errors: dict[str, str] = {}
        """The first thing that went wrong on each site."""
        self.empty: list[str] = []
        """Listed pages that gave no record."""
        self.unread: list[str] = []
        """Pages that may hold records and were not read, each with the reason."""
        self.doubts = Doubts()
        self.notes: list[str] = []
        self.cut_short = False
        """Whether a budget ran out before the pages did."""
        self._bounds: dict[str, Bounds] = {}
        self.started = self._last = time.monotonic()

    @property
    def seconds_left(self) -> float | None:
        limit = self.task.budget.seconds
        return None if limit is None else max(limit - (time.monotonic() - self.started), 0)

    @property
    def pages_left(self) -> int | None:
        limit = self.progress.max_pages
        return None if limit is None else limit - self.progress.requests

    @property
    def discovers(self) -> bool:
        """Whether the run meets pages that the user didn't list, which may hold no record."""
        return self.plan.steps[-1].id != "read-listed"

    def begin(self, plan: Plan, sites: list[str]) -> None:
        self.plan = plan
        self.sites.update({site: SiteOutcome() for site in sites})
        self.progress.objective, self.progress.max_pages = self.choices.title, plan.max_pages
        self.journal.update(plan=plan)

    def bounds(self, start: str) -> Bounds:
        if start not in self._bounds:
            self._bounds[start] = Bounds(self.task, start)
        return self._bounds[start]

    def specs(self, names: Iterable[str]) -> dict[str, FieldSpec]:
        return {name: self.fields[name] for name in names}

    def empty_sites(self) -> set[str]:
        return {site for site, outcome in self.sites.items() if not outcome.rows}

    def add_rows(self, site: str, rows: list[Row]) -> None:
        """Count and store the records that are about to be written."""
        own = self.sites[site]
        own.rows += len(rows)
        self.progress.records += len(rows)
        for name in self.fields:
            given = [row for row in rows if row.get(name) is not None]
            self.counts["values"] += len(given)
            self.confidence += sum(row.get("_confidence", {}).get(name) or 0 for row in given)
            if nulls := len(rows) - len(given):
                own.nulls[name] = own.nulls.get(name, 0) + nulls
        for row in rows:
            self.journal.add("record", row)

    def add_failure(self, visit: Visit, why: str) -> None:
        self.progress.failed += 1
        self.failures.append((visit.url, why))
        if visit.kind != "example":
            self.errors.setdefault(site_of(visit.start), why)

    def miss(self, url: str, why: str) -> None:
        """Say that records may be missing from this page on, though no request failed."""
        self.doubts.add(url, why)
        self.unread.append(f"{url}: {why}")

    def note(self, text: str) -> None:
        """Tell the user something, once, in the summary."""
        if text not in self.notes:
            self.notes.append(text)

    def decide(
        self,
        role: RoleName,
        action: str,
        confidence: float,
        rationale: str,
        *,
        observation: str = "",
        memory: Sequence[str] = (),
        tools: Sequence[str] | None = None,
        **details: Any,
    ) -> Decision:
        """Put a decision in the trace with what it was based on. `details` are Decision's."""
        last, self._last = self._last, time.monotonic()
        seconds_left = self.seconds_left
        decision = Decision(
            at=now(),
            seconds=round(self._last - last, 5),
            role="policy" if self.choices.mode == "single" and role != "person" else role,
            action=action,
            confidence=round(confidence, 3),
            rationale=rationale,
            inputs=PolicyInput(
                observation=observation,
                working_memory=self.progress.model_dump(
                    include={"pages", "failed", "queued", "records"}
                ),
                memory_hits=list(memory),
                tools=list(self.plan.tools if tools is None else tools),
                budget={
                    "pages": self.pages_left,
                    "seconds": seconds_left and round(seconds_left, 1),
                },
            ),
            **details,
        )
        self.journal.add("decision", decision)
        return decision
