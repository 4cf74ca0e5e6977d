"""The `extract` spider: one episode of the agents."""

import asyncio
import gc
from collections.abc import AsyncIterator
from typing import Any

from researchbot.agents import wording
from researchbot.agents.arguments import ExtractArguments
from researchbot.agents.coordinator import Coordinator
from researchbot.agents.memory.episodes import Episodes
from researchbot.agents.memory.journal import Journal
from researchbot.agents.memory.lessons import open_memory
from researchbot.agents.memory.models import Choices, Status
from researchbot.agents.people import People
from researchbot.agents.planner import check_task
from researchbot.agents.policy import Policy
from researchbot.agents.reward import conclude
from researchbot.agents.stored import StoredCrawl
from researchbot.agents.team import Team
from researchbot.agents.web import SpiderWeb
from researchbot.errors import ResearchbotError, UsageError
from researchbot.extensions.feeds import RecordFeeds, check_feeds
from researchbot.extensions.roles import EXTENSIONS, Channel, delegated
from researchbot.runtime.spider import BaseSpider
from researchbot.text import plural

_HEARTBEAT_SECONDS = 0.2
_OBJECTS_PER_COLLECTION = 50_000
"""A page makes thousands of objects that die with it. By default, each is traced several times."""
_STOCK_FEEDS = "scrapy.extensions.feedexport.FeedExporter"


class ExtractSpider(BaseSpider):
    name = "extract"
    Arguments = ExtractArguments
    args: ExtractArguments
    custom_settings = {
        "FEED_EXPORTERS": {"csv": "researchbot.exporters.RecordCsvExporter"},
        "INTERVENTION_TIMEOUT": 300,
        "REVIEW_CONFIDENCE": 0.7,
    }

    def prepare(self) -> None:
        settings, self.episodes = self.settings, Episodes(self.archive)
        queued = self.episodes.get(self.args.episode) if self.args.episode else None
        task = self.episodes.task(queued.id) if queued else self.args.load_task()
        choices: Choices = queued or self.args
        check_task(task, choices)
        check_feeds(settings, task.fields)
        timeout, review_below = map(self._number, ("INTERVENTION_TIMEOUT", "REVIEW_CONFIDENCE"))
        if choices.render:
            from researchbot.network.browser import require_browser

            require_browser(settings)
        stored = StoredCrawl(self.archive, task.source) if task.source else None
        memory = open_memory(self.episodes.database, settings) if choices.memory else None
        web = SpiderWeb(self, render=choices.render)
        # In the base list, they stay when a user sets EXTENSIONS.
        ours: dict[Any, int | None] = {_STOCK_FEEDS: None, RecordFeeds: 0}
        ours |= dict.fromkeys(EXTENSIONS, 100)
        settings["EXTENSIONS_BASE"] = settings.getdict("EXTENSIONS_BASE") | ours

        self.journal = Journal(self.episodes, (queued or self.episodes.create(task, choices)).id)
        self.episode_id = self.journal.episode.id
        self._last_run = self.episodes.last_run(self.journal.episode.task_key)
        self._policy = Policy(task, self.journal)
        self.team = Team.assemble(self._policy, memory)
        self.channel = Channel(self.crawler, self.journal) if choices.mode == "multi" else None
        self._working = delegated(self.team, self.channel) if self.channel else self.team
        speaks = settings.getbool("PRINT_SUMMARY") and not queued
        self._people = People(
            self._policy, self.episodes, lambda: self.stopping, timeout=timeout, speaks=speaks
        )
        self._coordinator = Coordinator(
            self._policy,
            self._working,
            self._people,
            web,
            self.archive,
            stored=stored,
            last_run=self._last_run,
            review_below=review_below,
        )
        self._heartbeat: asyncio.Task[None] | None = None
        self._cancelled = self._ran_out = False
        self._summary: list[str] = []

    async def run(self) -> AsyncIterator[Any]:
        self._heartbeat = asyncio.create_task(self._beat())
        thresholds = gc.get_threshold()
        if self._policy.task.source:
            gc.set_threshold(_OBJECTS_PER_COLLECTION)
        try:
            async for row in self._coordinator.run():
                yield row
        finally:
            gc.set_threshold(*thresholds)
        self._ran_out = not self.stopping

    async def finish(self) -> None:
        if self._heartbeat:
            self._heartbeat.cancel()
        self._coordinator.fetcher.close()
        outcome = None
        try:
            if self.journal.episode.plan:
                self._people.cancel()
                finished = self._ran_out and not self._people.absent and not self.failure
                self._add_notes()
                outcome = conclude(self._policy, self._working, self._last_run, finished=finished)
                outcome.summary = self._summary = wording.summary(
                    self._policy, self._last_run, outcome.seconds
                )
        except ResearchbotError as error:
            self.fail(error)
        finally:
            status = self._status()
            error_text = str(self.failure) if status == "failed" else None
            self.journal.close(status=status, error=error_text, outcome=outcome)
            self.episodes.database.close()

    def summary(self) -> list[str]:
        return self._summary

    def _status(self) -> Status:
        if not self.failure and (self._cancelled or not self._ran_out):
            self.fail(ResearchbotError("the episode was cancelled; its records so far are kept"))
            return "cancelled"
        if faults := wording.shortcomings(self._policy):
            self.fail(ResearchbotError("; ".join(faults[:10])))
        return "failed" if self.failure else "completed"

    def _add_notes(self) -> None:
        policy, plan = self._policy, self._policy.plan
        if self._coordinator.fetcher.cut_short:
            out_of_pages = policy.pages_left == 0
            spent = (
                plural(plan.max_pages or 0, "page") if out_of_pages else f"{plan.max_seconds:g} s"
            )
            waiting = plural(policy.progress.queued, "page")
            policy.note(f"The budget of {spent} ran out, with {waiting} waiting.")
        for why, count in self.team.navigator.unfollowed().items():
            policy.note(f"Not followed: {plural(count, 'link')} {why}.")

    async def _beat(self) -> None:
        """Keep the store current for those who watch, and notice a cancellation."""
        try:
            while not self.journal.cancel_asked():
                self.journal.flush()
                await asyncio.sleep(_HEARTBEAT_SECONDS)
            self._cancelled = True
            self.stop()
        except (ResearchbotError, OSError) as error:
            self.fail(error)

    def _number(self, name: str) -> float:
        try:
            if 0 <= (value := float(self.settings[name])) < 1e7:
                return value
        except (TypeError, ValueError):
            pass
        raise UsageError(f"{name} must be a number, 0 or more, not {self.settings[name]!r}")
