"""The state that the roles share, and the record of each decision that is made on it."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from researchbot.agents.memory.journal import Journal
from researchbot.agents.memory.models import Decision, Plan, PolicyInput, Role, SiteOutcome
from researchbot.extraction import FieldSpec, Task
from researchbot.times import now


class Policy:
    plan: Plan

    def __init__(self, task: Task, journal: Journal) -> None:
        self.task = task
        self.journal = journal
        self.choices = journal.episode
        self.progress = journal.progress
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
        self.notes: list[str] = []
        self.started = self._last = time.monotonic()

    @property
    def seconds_left(self) -> float | None:
        limit = self.task.budget.seconds
        return None if limit is None else max(limit - (time.monotonic() - self.started), 0)

    @property
    def pages_left(self) -> int | None:
        limit = self.plan.max_pages
        return None if limit is None else limit - self.progress.requests

    @property
    def discovers(self) -> bool:
        """Whether the run meets pages that the user didn't list, which may hold no record."""
        return self.plan.steps[-1].id != "read-listed"

    def note(self, text: str) -> None:
        """Tell the user something, once, in the summary."""
        if text not in self.notes:
            self.notes.append(text)

    def decide(
        self,
        role: Role,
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
