"""The coordinator: walks the plan's graph, and asks the roles for each piece of work."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable

from researchbot.agents import requests
from researchbot.agents.fetching import Fetcher, RejectedError
from researchbot.agents.harvest import Harvest
from researchbot.agents.memory.models import Step, StepAction
from researchbot.agents.pages import PageError, Pages, ParsedPage, Row, Visit, site_of
from researchbot.agents.people import People
from researchbot.agents.policy import Policy
from researchbot.agents.post import Post
from researchbot.agents.strategies.discovery import Discovery
from researchbot.agents.strategies.router import task_sites
from researchbot.errors import ResearchbotError
from researchbot.extraction import Example
from researchbot.urls import url_key

logger = logging.getLogger(__name__)
SHORTFALL = 0.7
"""With less than this share of the last run's rows, links that were passed over are tried."""
_LISTED_AHEAD = 11
_FOUND_AHEAD = 4
_AMPLE = 100


class Coordinator:
    def __init__(
        self, policy: Policy, post: Post, pages: Pages, fetcher: Fetcher, people: People
    ) -> None:
        self._policy = policy
        self._ask = post.ask
        self._pages = pages
        self._fetcher = fetcher
        self._harvest = Harvest(policy, post, pages, fetcher, people)
        discovery = Discovery(policy, post, fetcher)
        self._finders: dict[StepAction, Callable[[], Awaitable[bool]]] = {
            "learn-examples": self._learn_examples,
            "search-archive": discovery.search_archive,
            "search-sitemap": discovery.search_sitemap,
            "search-site": discovery.search_site,
            "submit-forms": discovery.submit_forms,
        }

    async def run(self) -> AsyncIterator[Row]:
        policy, sites = self._policy, task_sites(self._policy.starts)
        history = await self._ask(requests.RecallStrategies())
        policy.begin(await self._ask(requests.MakePlan(sites, history)), sites)
        if policy.discovers or policy.plan.allows("follow-record"):
            await self._ask(requests.UseRoutes(await self._ask(requests.RecallRoutes(sites))))
        steps = {step.id: step for step in policy.plan.steps}
        step: Step | None = policy.plan.steps[0]
        action, why = "START_STEP", "the plan starts here"
        while step and not self._fetcher.web.stopping:
            policy.progress.step = step.id
            policy.decide(
                "coordinator",
                action,
                policy.plan.confidence,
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
                fell_short = step.id == "explore" and self._fell_short()
                succeeded = not policy.empty_sites() and not fell_short
            action = "START_STEP" if succeeded else "FALL_BACK"
            why = f"{step.id} is done" if succeeded else f"{step.id} failed ({step.risk})"
            following = step.next if succeeded else step.fallback
            step = steps[following] if following else None

    async def _learn_examples(self) -> bool:
        shown, learned = defaultdict(list), 0
        for example in self._policy.task.examples:
            if page := await self._example_page(example):
                shown[page.site].append((page, example))
        for site, pages in shown.items():
            examples = [(page.ref, example) for page, example in pages]
            learned += await self._ask(requests.LearnExamples(site, examples))
        return learned > 0

    async def _example_page(self, example: Example) -> ParsedPage | None:
        stored = self._policy.stored
        start = stored.start if stored else example.url
        visit = Visit(example.url, start, "example", "it shows an example")
        try:
            if name := await self._ask(requests.RecallExample(site_of(start), example)):
                return self._pages.load(name, visit)
            if not self._fetcher.halted(visit):
                return await self._fetcher.get(visit, keep=True)
        except PageError as error:
            self._policy.note(f"Example not used: {example.url}: {error}.")
        return None

    async def _read(self, action: StepAction) -> AsyncIterator[Row]:
        listed = action in ("read-listed", "read-archive")
        await self._queue_first(action)
        while visits := await self._ask(requests.NextVisits(self._pages_ahead(listed))):
            if self._fetcher.halted(visits[0]):
                break
            self._fetcher.look_ahead(visits)
            visit = await self._ask(requests.TakeVisit(visits[0]))
            for row in await self._visit(visit, follow=not listed):
                yield row
        for row in await self._harvest.release():
            yield row

    async def _queue_first(self, action: StepAction) -> None:
        """Give the navigator the pages that a step starts from."""
        policy, stored, empty = self._policy, self._policy.stored, self._policy.empty_sites()
        listed = [Visit(url, url, "listed", "the task lists it") for url in policy.starts]
        if stored and action == "read-archive":
            kept = [Visit(url, stored.start, "stored", "the crawl has it") for url in stored.urls()]
            await self._ask(requests.ListVisits(kept))
        elif action == "read-listed":
            await self._ask(requests.ListVisits(listed))
        elif action == "reconsider":
            await self._ask(requests.Reconsider(sorted(empty)))
        elif action == "explore":
            starts = [visit for visit in listed if site_of(visit.url) in empty]
            for visit in starts:
                visit.narrow = not policy.task.follow
            await self._ask(requests.QueueVisits(starts, again=True))

    def _pages_ahead(self, listed: bool) -> int:
        """A page that waits will be wanted, unless the budget ends or a list has its record."""
        policy = self._policy
        if policy.stored:
            return 0
        if listed:
            return _LISTED_AHEAD
        ample = (policy.pages_left or 0) > 2 * policy.progress.queued + _AMPLE
        return _FOUND_AHEAD if ample and policy.task.records == "one" else 0

    async def _visit(self, visit: Visit, *, follow: bool) -> list[Row]:
        try:
            page = await self._fetcher.get(visit)
            moved = url_key(page.url) != url_key(visit.url)
            if moved and not await self._ask(requests.Arrive(page.ref)):
                if not follow:
                    self._policy.note(f"{visit.url} redirects to {page.url}, which is read once.")
                raise PageError("it redirects to a page that has been read")
            return await self._harvest.take(page, follow=follow)
        except PageError as error:
            if visit.kind == "page" and not isinstance(error, RejectedError):
                await self._ask(requests.Recover(visit, f"{visit.url} failed: {error}"))
        except (ResearchbotError, OSError):
            raise
        except Exception as error:  # One odd page must not cost the others' records.
            logger.debug("Could not read %s", visit.url, exc_info=True)
            why = f"internal error: {type(error).__name__}: {error}"
            self._policy.add_failure(visit, why)
            self._policy.unread.append(f"{visit.url}: {why}")
        return []

    def _fell_short(self) -> bool:
        last = self._policy.last_sites
        return any(
            own.rows < SHORTFALL * last[site].rows
            for site, own in self._policy.sites.items()
            if site in last
        )
