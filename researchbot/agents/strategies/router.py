"""The router: a contextual bandit over the strategies."""

import random
from collections.abc import Sequence

from researchbot.agents.memory.lessons import ANY_SITE, StrategyRow
from researchbot.agents.memory.models import Option, Strategy
from researchbot.agents.navigation.links import goal_words, stems
from researchbot.agents.pages import site_of
from researchbot.extraction import Task
from researchbot.text import plural

GOOD_ENOUGH = 0.6
"""While the best strategy earns this, no other is tried: a weekly job should stay as it is."""
_EXPLORATION = 0.1


def signature(task: Task) -> str:
    """The kind of a task: what decides which strategies can do it, and how well."""
    parts = ["stored" if task.source else "follow" if task.follow else "listed", task.records]
    marks = {"goal": goal_words(task), "examples": task.examples, "forms": task.forms.values}
    return "+".join([*parts, *(name for name, given in marks.items() if given)])


def priors(task: Task) -> dict[Strategy, tuple[float, str]]:
    """The strategies that the task permits, each with the reward that its looks promise."""
    many, travels = task.records == "many", task.follow and not task.source
    if task.forms.values and not task.source:
        return {"form-centric": (0.8, "the task gives values for a form")}
    found: dict[Strategy, tuple[float, str]] = {
        "direct-extraction": (0.62, "the records should be on the pages as they come")
    }
    if many:
        asked = "table" in stems(task.goal)
        reason = "the goal speaks of a table" if asked else "the records may be rows of a table"
        found["table-centric"] = (0.7 if asked else 0.5, reason)
    if task.follow:
        found["multi-hop-reasoning"] = (0.66 if many else 0.55, "a record may span several pages")
    if task.follow and goal_words(task):
        found["search-first"] = (0.52, "the goal has words to search for")
    if travels:
        found["form-centric"] = (0.4, "the records may be behind a search or a filter")
    return found


def rank(
    task: Task, table: Sequence[StrategyRow], sites: Sequence[str], chance: random.Random
) -> list[Option]:
    """Score the strategies, best first. Other sites' results together count as one episode."""
    kind, here = signature(task), set(sites)
    scored, tried = [], []
    for strategy, (prior, reason) in priors(task).items():
        rows = [row for row in table if (row.signature, row.strategy) == (kind, strategy)]
        own = [row for row in rows if row.site in here]
        general = next((row for row in rows if row.site == ANY_SITE), None)
        episodes = sum(row.episodes for row in own)
        if episodes:
            reward = sum(row.reward * row.episodes for row in own) / episodes
            prior = (prior + 3 * episodes * reward) / (1 + 3 * episodes)
            reason += f"; it earned {reward:.2f} in {plural(episodes, 'episode')} here"
            tried.append(reward)
        elif general:
            prior += 0.1 * (general.reward - prior)
            runs = plural(general.episodes, "episode")
            reason += f"; it earned {general.reward:.2f} in {runs} elsewhere"
        scored.append((Option(name=strategy, score=prior, reason=reason), episodes))
    for option, episodes in scored:
        if tried and max(tried) < GOOD_ENOUGH:
            option.score += _EXPLORATION * chance.random() / (1 + episodes)
        option.score = round(option.score, 3)
    return sorted((option for option, _ in scored), key=lambda option: -option.score)


def task_sites(urls: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(map(site_of, urls)))
