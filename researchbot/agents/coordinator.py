"""The coordinator: walks the plan's graph, and hands each piece of work to its role."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from researchbot.agents.discovery import Discovery
from researchbot.agents.fetching import AHEAD, Fetcher, RejectedError, Web
from researchbot.agents.harvest import Harvest, Rows
from researchbot.agents.memory.models import Episode, Step, StepAction
from researchbot.agents.pages import PageError, ParsedPage, Visit, site_of
from researchbot.agents.people import People
from researchbot.agents.policy import Policy
from researchbot.agents.review import Review
from researchbot.agents.router import task_sites
from researchbot.agents.stored import StoredCrawl
from researchbot.agents.team import Team
from researchbot.errors import ResearchbotError
from researchbot.extraction import Example
from researchbot.store.folder import Archive

logger = logging.getLogger(__name__)
_AMPLE = 100
SHORTFALL = 0.7
"""With less than this share of the last run's rows, links that were passed over are tried."""


class Coordinator:
    def __init__(
        self,
        policy: Policy,
        team: Team,
        people: People,
        web: Web,
        archive: Archive,
        *,
        stored: StoredCrawl | None,
        last_run: Episode | None,
        review_below: float,
    ) -> None:
        self._policy = policy
        self._team = team
        self._web = web
        self._stored = stored
        self._last_run = last_run
        self._starts = [stored.start] if stored else policy.task.urls
        self.fetcher = Fetcher(policy, team.navigator, people, web, stored)
        self._harvest = Harvest(
            policy, team, self.fetcher, Review(policy, team, people, review_below)
        )
        discovery = Discovery(policy, team, self.fetcher, web, archive, stored)
        self._finders: dict[StepAction, Callable[[], Awaitable[bool]]] = {
            "learn-examples": self._learn_examples,
            "search-archive": discovery.search_archive,
            "search-sitemap": discovery.search_sitemap,
            "search-site": discovery.search_site,
            "submit-forms": discovery.submit_forms,
        }

    async def run(self) -> AsyncIterator[dict[str, Any]]:
        policy, team = self._policy, self._team
        sites = task_sites(self._starts)
        for site in sites:
            policy.sites[site].pages = 0
        plan = team.planner.plan(team.memory.strategy_table(), sites)
        policy.journal.update(plan=plan)
        policy.progress.objective, policy.progress.max_pages = policy.choices.title, plan.max_pages
        steps = {step.id: step for step in plan.steps}
        step: Step | None = plan.steps[0]
        action, why = "START_STEP", "the plan starts here"
        while step and not self._web.stopping:
            policy.progress.step = step.id
            policy.decide(
                "coordinator",
                action,
                plan.confidence,
                f"{step.goal}: {why}",
                target=step.id,
                fallback=step.fallback,
                tools=step.tools,
            )
            if finder := self._finders.get(step.id):
                succeeded = await finder()
            else:
                async for row in self._read(step.id):
                    yield row
                succeeded = not self._empty_sites() and not (
                    step.id == "explore" and self._fell_short()
                )
            action = "START_STEP" if succeeded else "FALL_BACK"
            why = f"{step.id} is done" if succeeded else f"{step.id} failed ({step.risk})"
            following = step.next if succeeded else step.fallback
            step = steps[following] if following else None

    async def _learn_examples(self) -> bool:
        memory, shown = self._team.memory, defaultdict(list)
        for example in self._policy.task.examples:
            if page := await self._example_page(example):
                shown[page.site].append((page, example))
        return sum(memory.teach(site, pages) for site, pages in shown.items()) > 0

    async def _example_page(self, example: Example) -> ParsedPage | None:
        start = self._stored.start if self._stored else example.url
        visit = Visit(example.url, start, "example", "it shows an example")
        try:
            if capture := self._team.memory.example_page(site_of(start), example):
                return self.fetcher.open(visit, capture)
            return None if self.fetcher.halted(visit) else await self.fetcher.get(visit, keep=True)
        except PageError as error:
            self._policy.note(f"Example not used: {example.url}: {error}.")
            return None

    async def _read(self, action: StepAction) -> AsyncIterator[dict[str, Any]]:
        navigator, task = self._team.navigator, self._policy.task
        if action in ("read-listed", "read-archive"):
            pages = self._in_order()
        else:
            empty = self._empty_sites()
            if action == "reconsider":
                navigator.reconsider(empty)
            for url in self._starts if action == "explore" else ():
                if site_of(url) in empty:
                    navigator.restart(
                        Visit(url, url, "listed", "the task lists it", narrow=not task.follow)
                    )
            pages = self._best_first()
        async for rows in pages:
            for row in rows:
                yield row
        for row in await self._harvest.release():
            yield row

    async def _in_order(self) -> AsyncIterator[Rows]:
        navigator, stored = self._team.navigator, self._stored
        if stored:
            visits = [
                Visit(url, stored.start, "stored", "the crawl stored it") for url in stored.urls()
            ]
        else:
            visits = [Visit(url, url, "listed", "the task lists it") for url in self._starts]
        visits = list({visit.key: visit for visit in visits}.values())
        for at, visit in enumerate(visits):
            if navigator.is_done(visit.url):
                continue
            if self.fetcher.halted(visit):
                self._policy.progress.queued = sum(
                    not navigator.is_done(v.url) for v in visits[at:]
                )
                return
            navigator.take(visit)
            self._policy.progress.queued = len(visits) - at - 1
            self.fetcher.look_ahead(
                v for v in visits[at : at + AHEAD] if v is visit or not navigator.is_done(v.url)
            )
            yield await self._visit(visit, expand=False)
        self._policy.progress.queued = 0

    async def _best_first(self) -> AsyncIterator[Rows]:
        while (visit := self._team.navigator.next_visit(self.fetcher.halted)) is not None:
            # A page that waits will be wanted, unless the budget ends or a list has its record.
            left = self._policy.pages_left or 0
            if (
                self._policy.task.records == "one"
                and left > 2 * self._policy.progress.queued + _AMPLE
            ):
                self.fetcher.look_ahead([visit, *self._team.navigator.upcoming(4)])
            yield await self._visit(visit, expand=True)

    async def _visit(self, visit: Visit, *, expand: bool) -> Rows:
        navigator = self._team.navigator
        try:
            page = await self.fetcher.get(visit)
            if not navigator.arrive(page):
                if not expand:
                    self._policy.note(f"{visit.url} redirects to {page.url}, which is read once.")
                raise PageError("it redirects to a page that has been read")
            return await self._harvest.take(page, expand=expand)
        except PageError as error:
            if not isinstance(error, RejectedError):
                navigator.recover(visit, f"{visit.url} failed: {error}")
        except (ResearchbotError, OSError):
            raise
        except Exception as error:  # One odd page must not cost the others' records.
            logger.debug("Could not read %s", visit.url, exc_info=True)
            self._policy.progress.failed += 1
            self._policy.failures.append(
                (visit.url, f"internal error: {type(error).__name__}: {error}")
            )
        return []

    def _empty_sites(self) -> set[str]:
        return {site for site, outcome in self._policy.sites.items() if not outcome.rows}

    def _fell_short(self) -> bool:
        last = self._last_run.outcome.sites if self._last_run and self._last_run.outcome else {}
        return any(
            own.rows < SHORTFALL * last[s].rows
            for s, own in self._policy.sites.items()
            if s in last
        )
