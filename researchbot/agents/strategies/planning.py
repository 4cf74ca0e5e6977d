"""From a task to a strategy and an execution graph."""

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from researchbot.agents.memory.episodes import Episodes
from researchbot.agents.memory.lessons import StrategyRow, open_memory
from researchbot.agents.memory.models import Choices, Option, Plan, Risk, Step, Strategy
from researchbot.agents.navigation.links import goal_words
from researchbot.agents.stored import StoredCrawl
from researchbot.agents.strategies import router
from researchbot.errors import UsageError
from researchbot.extraction import METHODS, Method, Task
from researchbot.store.folder import Archive
from researchbot.urls import typed_url

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

DEFAULT_PAGES = 1_000
"""The budget of a run that follows links, unless the task gives one."""
TABLE_TOOLS: tuple[Method, ...] = ("selector", "learned", "table")


def plan_task(
    archive: Archive, task: Task, choices: Choices, settings: "BaseSettings | None" = None
) -> Plan:
    """Return the plan that an episode would follow now. Nothing is fetched or written."""
    from researchbot.runtime.launch import project_settings

    check_task(task, choices)
    sites = router.task_sites(task.urls or [StoredCrawl(archive, task.source or "").start])
    with Episodes(archive) as episodes:
        memory = open_memory(episodes.database, settings or project_settings())
        table = memory.strategies() if choices.memory else []
    return make_plan(task, choices, table, sites, random.Random(task.seed or 0))


def check_task(task: Task, choices: Choices) -> None:
    """Raise UsageError for a task that can't be run in this way."""
    for name, urls in (("urls", task.urls), ("examples", [e.url for e in task.examples])):
        for url in urls:
            try:
                typed_url(url)
            except UsageError as error:
                raise UsageError(f"{name}: {error}") from None
    if task.source and (choices.render or choices.strategy == "form-centric" or task.forms.values):
        what = "render" if choices.render else "forms"
        raise UsageError(f"{what}: needs the live site, and `source` reads only the archive")


def make_plan(
    task: Task,
    choices: Choices,
    table: Sequence[StrategyRow],
    sites: Sequence[str],
    chance: random.Random,
) -> Plan:
    options = router.rank(task, table, sites, chance)
    chosen = options[0]
    if choices.strategy != "auto":
        chosen = Option(name=choices.strategy, score=1.0, reason="it was chosen by hand")
    strategy = cast(Strategy, chosen.name)
    steps = _steps(task, strategy)
    travels = steps[-1].id not in ("read-listed", "read-archive")
    if task.examples:
        first = steps[0].id
        goal, risk = "Learn where the examples' values are", "an example's value is not on its page"
        steps.insert(0, Step(id="learn-examples", goal=goal, risk=risk, next=first, fallback=first))
    return Plan(
        strategy=strategy,
        confidence=min(chosen.score, 1.0),
        rationale=chosen.reason,
        alternatives=[option for option in options if option.name != strategy],
        signature=router.signature(task),
        subgoals=_subgoals(task),
        tools=list(TABLE_TOOLS if strategy == "table-centric" else METHODS),
        steps=steps,
        risks=_risks(task, strategy, travels),
        max_pages=task.budget.pages or (DEFAULT_PAGES if travels else None),
        max_seconds=task.budget.seconds,
    )


def _subgoals(task: Task) -> list[str]:
    about = " ".join(goal_words(task))
    pages = f"Find the pages about {about}" if about else "Find the pages that hold records"
    reads = [f"Read {name} as {spec.value_type}" for name, spec in task.fields.items()]
    found = [pages] if task.follow or task.source else []
    return [*found, *(reads or ["Propose fields from the first page"]), "Verify each record"]


def _steps(task: Task, strategy: Strategy) -> list[Step]:
    if task.source:
        last = [
            Step(id="read-archive", goal="Read each page of the stored crawl", tools=["archive"])
        ]
    elif task.follow:
        last = [
            Step(
                id="explore",
                goal="Follow links, best first",
                tools=["links", "pagination"],
                risk="the records are behind links that were passed over",
                fallback="reconsider",
            ),
            Step(id="reconsider", goal="Try the links that were passed over", tools=["links"]),
        ]
    elif strategy in ("direct-extraction", "table-centric") and not task.next:
        last = [Step(id="read-listed", goal="Read the listed pages", tools=["fetch"])]
    else:
        goal = "Read the listed pages, and the records that they list"
        last = [Step(id="explore", goal=goal, tools=["links", "pagination"])]
    results = Step(
        id="follow-results",
        goal="Read what was found",
        tools=["fetch", "pagination"],
        risk="the results hold no records",
        fallback=last[0].id,
    )
    if strategy == "form-centric":
        forms = Step(
            id="submit-forms",
            goal="Fill in and submit the site's search or filter",
            tools=["forms"],
            risk="no form fits, or it needs a POST that the task doesn't allow",
            next=results.id,
            fallback=last[0].id,
        )
        if not task.forms.values:
            return [forms, results, *last]
        # Unfiltered records would pass for the ones that were asked for.
        forms.fallback = results.fallback = None
        return [forms, results]
    if strategy == "search-first":
        searches = [
            Step(id="search-archive", goal="Search the local archive", tools=["search"]),
            Step(id="search-sitemap", goal="Search the sitemap", tools=["sitemap"]),
            Step(id="search-site", goal="Use the site's own search", tools=["forms"]),
        ][: 1 if task.source else 3]
        for step, following in zip(searches, [*searches[1:], results], strict=True):
            step.risk, step.next, step.fallback = "nothing matches", following.id, following.id
        return [*searches, results, *last]
    return last


def _risks(task: Task, strategy: Strategy, travels: bool) -> list[Risk]:
    # A task that names its next link, and follows no other, asks for the list alone.
    roams = task.follow or (travels and not task.next)
    hops = strategy == "multi-hop-reasoning" or (
        task.records == "many" and (roams or bool(task.source or task.detail))
    )
    risks = [
        (True, Risk(risk="the site was redesigned", fallback="relearn")),
        (
            travels and not task.next,
            Risk(risk="pagination is broken", fallback="recover-pagination"),
        ),
        (hops, Risk(risk="a field is on another page", fallback="follow-record")),
        (strategy == "table-centric", Risk(risk="no table has the fields", fallback="every-tool")),
    ]
    return [risk for applies, risk in risks if applies]
