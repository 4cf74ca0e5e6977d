"""The memory role: what is known of a site, lent to the other roles and kept for the next run."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property

from researchbot.agents.memory.lessons import ANY_SITE, Memory, Route, Shelf, StrategyRow, Template
from researchbot.agents.memory.models import Option
from researchbot.agents.pages import Mode, ParsedPage, Reading
from researchbot.agents.policy import Policy
from researchbot.agents.relevance import kin_of
from researchbot.archive.evidence import Capture
from researchbot.extraction import (
    Example,
    FieldSpec,
    Options,
    Rule,
    borrowed_rules,
    extract,
    learn_examples,
    template_similarity,
    updated_rules,
)
from researchbot.text import plural

SIMILAR = 0.6
"""The least likeness of two templates for one to lend its selectors to the other."""


class Recall:
    """With no `memory`, it forgets everything when the episode ends."""

    def __init__(self, policy: Policy, memory: Memory | None) -> None:
        self._policy = policy
        self._memory = memory
        self._shelves: dict[tuple[str, Mode], Shelf] = {}
        self._stored: dict[tuple[str, Mode], Shelf] = {}
        self._asked: set[tuple[str, Mode]] = set()
        self._taught: list[tuple[Mode, Shelf]] = []
        self._own_pages: set[tuple[str, ...]] = set()

    def strategy_table(self) -> list[StrategyRow]:
        return self._memory.strategies() if self._memory else []

    def routes(self, site: str) -> dict[str, Route]:
        return self._shelf(site, self._policy.task.records).routes

    def proposed(self, site: str) -> dict[str, FieldSpec]:
        """The fields that were proposed last time, so that a weekly file keeps its columns."""
        stored = self._shelf(site, self._policy.task.records).proposed
        return {name: FieldSpec(name=name, labels=labels) for name, labels in stored.items()}

    def example_page(self, site: str, example: Example) -> Capture | None:
        return self._memory.example(site, example.key) if self._memory else None

    def teach(self, site: str, examples: Sequence[tuple[ParsedPage, Example]]) -> int:
        """Learn a site's examples, unless an earlier episode has. Return the number of rules."""
        policy, task = self._policy, self._policy.task
        shown = [(page.document, example.values) for page, example in examples]
        lesson = learn_examples(shown, policy.fields, task.records)
        by_mode: dict[Mode, list[Rule]] = {task.records: lesson.rules}
        own = task.records == "many" and self._show_own_pages(examples, lesson.rules)
        if own and (single := learn_examples(shown, policy.fields)).rules:
            listed = lesson.rules if len(policy.fields) < 2 else []
            lesson, by_mode = single, {"one": single.rules, "many": listed}
            self._own_pages.update(kin_of(page) for page, _ in examples)
        for problem in lesson.problems:
            policy.note(f"Example not used: {problem}.")
        for mode, rules in by_mode.items():
            shelf = self._shelf(site, mode)
            known = {
                rule.field
                for rule in shelf.rules
                if rule.origin in ("example", "relearned", "person")
            }
            shelf.rules = shelf.rules + [rule for rule in rules if rule.field not in known]
            shelf.sketch = shelf.sketch or examples[0][0].sketch
            self._taught.append((mode, shelf))
        # A page that lacked the values may be mended by tomorrow, so it is not bound yet.
        for page, example in examples:
            if self._memory and any(page.url in rule.seen for rule in lesson.rules):
                self._memory.keep_example(site, example.key, page.capture)
        taught = {rule.field for rule in lesson.rules}
        policy.decide(
            "memory",
            "LEARN_EXAMPLES",
            len(taught) / len({name for _, values in shown for name in values}),
            f"the examples gave {plural(len(lesson.rules), 'selector')}",
            target=site,
            evidence=[f"{rule.field}: {rule.describe()}" for rule in lesson.rules[:20]],
        )
        return len(lesson.rules)

    def is_like_example(self, page: ParsedPage) -> bool:
        """Tell whether the page is of a kind that an example showed to be a record's own."""
        return bool(self._own_pages) and kin_of(page) in self._own_pages

    def rules_for(self, page: ParsedPage, mode: Mode) -> list[Rule]:
        shelf = self._shelf(page.site, mode)
        if (page.site, mode) not in self._asked:
            self._borrow(page, mode, shelf)
        return shelf.rules

    def absorb(self, reading: Reading) -> int:
        """Fold in what a page taught. Return the number of new rules."""
        page, found = reading.page, reading.extraction
        shelf = self._shelf(page.site, reading.mode)
        if not shelf.rules or not shelf.sketch or found.relearned:
            shelf.sketch = page.sketch
        # Selectors from this very run that miss a page show a second template, not a redesign.
        before = {r.describe() for r in self._stored[page.site, reading.mode].rules}
        before |= {r.describe() for r in shelf.rules if r.origin == "example"}
        shelf.rules = updated_rules(shelf.rules, found)
        flagged = self._policy.sites[page.site].relearned
        for change in found.relearned:
            if change.old in before and all(change.field != each.field for each in flagged):
                flagged.append(change)
            self._policy.decide(
                "memory",
                "RELEARN",
                0.8,
                change.reason,
                target=change.field,
                url=page.url,
                evidence=[f"now {change.new}"],
                memory=[f"was {change.old}"],
            )
        return len(found.learned)

    def correct(self, reading: Reading, rules: list[Rule]) -> None:
        """Keep rules from a person, in place of what was said before about their fields."""
        shelf, fields = self._shelf(reading.page.site, reading.mode), {r.field for r in rules}
        kept = [r for r in shelf.rules if r.field not in fields]
        shelf.rules = rules + kept
        shelf.sketch = shelf.sketch or reading.page.sketch
        if self._memory:
            self._keep((reading.page.site, reading.mode))

    def remember(
        self, routes: Mapping[str, Mapping[str, Route]], rows: Sequence[StrategyRow]
    ) -> int:
        """Store the episode's lessons. Return the number of rules kept."""
        if self._memory is None:
            return 0
        task = self._policy.task
        for site in self._policy.sites:
            shelf = self._shelf(site, task.records)
            for name, route in routes.get(site, {}).items():
                old = shelf.routes.get(name, Route())
                shelf.routes[name] = Route(
                    visits=old.visits + route.visits, useful=old.useful + route.useful
                )
            if not task.fields and self._policy.fields:
                shelf.proposed = {name: spec.labels for name, spec in self._policy.fields.items()}
        for key, shelf in list(self._shelves.items()):
            if shelf.rules or shelf.routes or self._stored[key].rules:
                self._keep(key)
        for row in rows:
            self._memory.count_episode(row)
            self._memory.count_episode(row.model_copy(update={"site": ANY_SITE}))
        self._memory.prune()
        return sum(len(shelf.rules) for shelf in self._shelves.values())

    def rules(self) -> list[tuple[str, Rule]]:
        return [(site, rule) for (site, _), shelf in self._shelves.items() for rule in shelf.rules]

    def _show_own_pages(
        self, examples: Sequence[tuple[ParsedPage, Example]], rules: list[Rule]
    ) -> bool:
        """Tell whether the examples of a task of lists are on their records' own pages."""
        policy = self._policy
        if len({rule.field for rule in rules if rule.locator.card}) < 2:
            return policy.plan.allows("follow-record")
        options = Options(records="many", learn=False)
        return all(
            example.url not in policy.task.urls
            and len(extract(page.document, policy.fields, rules, options).records) < 2
            for page, example in examples
        )

    def _keep(self, key: tuple[str, Mode]) -> None:
        assert self._memory is not None
        self._memory.keep(self._shelves[key], self._stored[key])
        self._stored[key] = self._shelves[key].model_copy(deep=True)

    def _shelf(self, site: str, mode: Mode) -> Shelf:
        if (site, mode) not in self._shelves:
            name = f"{mode}-{self._shape}"
            shelf = (self._memory and self._memory.shelf(site, name)) or Shelf(site=site, name=name)
            self._shelves[site, mode], self._stored[site, mode] = shelf, shelf.model_copy(deep=True)
        return self._shelves[site, mode]

    @cached_property
    def _shape(self) -> str:
        """Tasks with other fields or examples mean other things, so each has its own shelves."""
        task = self._policy.task
        fields = [(name, spec.type, spec.selector) for name, spec in sorted(task.fields.items())]
        shape = fields or (task.urls, task.source), sorted(each.key for each in task.examples)
        return hashlib.sha256(json.dumps(shape).encode()).hexdigest()[:12]

    @cached_property
    def _templates(self) -> list[Template]:
        return self._memory.templates() if self._memory else []

    def _borrow(self, page: ParsedPage, mode: Mode, shelf: Shelf) -> None:
        """Fill the gaps in a new shelf from the best match: this site's first, then any alike."""
        lacking = set(self._policy.fields) - {rule.field for rule in shelf.rules}
        if not lacking or shelf.episodes:
            self._asked.add((page.site, mode))
            return
        known: list[Template | Shelf] = [
            *(
                t
                for t in self._templates
                if t.name.startswith(mode) and lacking.intersection(t.fields)
            ),
            *(other for own, other in self._taught if own == mode and other is not shelf),
        ]
        ranked = sorted(
            ((template_similarity(page.sketch, each.sketch), each) for each in known),
            key=lambda pair: (pair[0] < SIMILAR, pair[1].site != page.site, -pair[0]),
        )
        if not ranked or ranked[0][0] < SIMILAR:
            if not ranked or shelf.sketch:  # Else this page may be only the way to the records.
                self._asked.add((page.site, mode))
            return
        self._asked.add((page.site, mode))
        likeness, best = ranked[0]
        lender = (
            best
            if isinstance(best, Shelf)
            else self._memory and self._memory.shelf(best.site, best.name)
        )
        rules = [rule for rule in lender.rules if rule.field in lacking] if lender else []
        shelf.rules = shelf.rules + (
            rules if best.site == page.site else borrowed_rules(rules, likeness)
        )
        self._policy.decide(
            "memory",
            "RECALL",
            likeness,
            f"its pages are built {likeness:.0%} like this one",
            target=best.site,
            url=page.url,
            memory=[f"{rule.field}: {rule.describe()}" for rule in rules[:20]],
            alternatives=[Option(name=t.site, score=round(score, 3)) for score, t in ranked[1:4]],
        )
