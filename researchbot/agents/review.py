"""Putting a page's values before a person, and learning from what they say."""

from collections.abc import Collection

from researchbot.agents.memory.models import Decision, Verdict
from researchbot.agents.navigation.relevance import without
from researchbot.agents.pages import Reading
from researchbot.agents.people import People
from researchbot.agents.policy import Policy
from researchbot.agents.post import Post
from researchbot.agents.readings import Readings
from researchbot.agents.requests import Correct
from researchbot.extraction import Record, given_answer, learn_examples, selector_rule


class Review:
    def __init__(self, policy: Policy, post: Post, readings: Readings, people: People) -> None:
        self._policy = policy
        self._post = post
        self._readings = readings
        self._people = people
        self._threshold = people.review_below
        self._gaps: set[tuple[str, str]] = set()
        """Sites and fields whose null a person has seen. It isn't shown again on every page."""

    async def check(self, reading: Reading, expected: Collection[str]) -> Reading:
        """Explain a reading, and return it as people leave it. `expected` nulls are doubts."""
        decisions = self._readings.explain(reading)
        mode = self._policy.choices.intervention
        given: dict[str, tuple[int, str]] = {}
        settled: set[str] = set()
        while mode != "off" and reading.records:
            doubts = [
                n for n in decisions if n not in settled and self._doubtful(reading, n, expected)
            ]
            if mode == "review" and not doubts:
                break
            name = min(doubts or decisions, key=lambda each: decisions[each].confidence)
            verdict = await self._ask(reading, name, decisions[name], mode == "strict")
            if self._people.cancelled:
                self._withhold(reading, doubts)
                break
            if mode == "strict" and verdict.action in ("approve", "reject"):
                if verdict.action == "reject":
                    for each in decisions:
                        self._doubt(reading, each)
                    reading.records.clear()
                break
            pause_field, name = name, verdict.field or name
            if verdict.action in ("approve", "reject"):
                await self._settle(reading, pause_field, verdict.action == "approve")
                settled.add(pause_field)
                continue
            if why := await self._objection(reading, name, verdict):
                asked = decisions[pause_field]
                decisions[pause_field] = asked.model_copy(update={"rationale": why})
                continue
            self._policy.counts["corrections"] += verdict.action == "override"
            if verdict.value is not None:
                given[name] = _weakest(reading, name), verdict.value
            else:
                given.pop(name, None)
            reading = await self._again(reading, name, verdict, settled)
            for each, (at, value) in given.items():
                for record in reading.records[at : at + 1]:
                    record.answers[each] = given_answer(record.answers[each], value)
            if reading.records:
                decisions |= self._readings.explain(reading, [name])
        return reading

    def _doubtful(self, reading: Reading, name: str, expected: Collection[str]) -> bool:
        answer = reading.records[_weakest(reading, name)].answers[name]
        if answer.value is None:
            return name in expected and (reading.page.site, name) not in self._gaps
        return answer.confidence < self._threshold

    async def _ask(self, reading: Reading, name: str, decision: Decision, strict: bool) -> Verdict:
        record = reading.records[_weakest(reading, name)]
        return await self._people.ask(
            "verify" if strict else "field",
            decision,
            field=name,
            fields={each: answer.type for each, answer in record.answers.items()},
            values=record.values,
        )

    async def _objection(self, reading: Reading, name: str, verdict: Verdict) -> str | None:
        """Try a selector or a tool first. One that finds nothing is not kept."""
        if verdict.selector is None and verdict.tool is None:
            return None
        rules, fields = reading.rules, self._policy.specs(reading.records[0].answers)
        if verdict.selector is not None:
            rules = [selector_rule(name, verdict.selector), *(r for r in rules if r.field != name)]
        trial = await self._readings.read(
            reading.page, reading.mode, fields, rules=rules, verify=True
        )
        found = [c for record in trial.records for c in record.answers[name].candidates]
        if verdict.tool:
            works = any(candidate.method == verdict.tool for candidate in found)
        else:
            works = any(candidate.rule_id == rules[0].id for candidate in found)
        return None if works else f"{verdict.tool or verdict.selector} finds no {name} on this page"

    async def _settle(self, reading: Reading, name: str, approved: bool) -> None:
        record = reading.records[_weakest(reading, name)]
        value = record.values[name]
        if value is None:
            self._gaps.add((reading.page.site, name))
        elif approved:
            await self._teach(reading, record, name, value)
        else:
            self._doubt(reading, name)
            self._blank(reading, name, "rejected by a person")

    def _withhold(self, reading: Reading, doubts: list[str]) -> None:
        """After a cancel, write nothing that needed approval, and learn nothing from the page."""
        reading.teach_nothing()
        if self._policy.choices.intervention == "strict":
            reading.records.clear()
        for name in doubts:
            self._blank(reading, name, "the episode was cancelled before it was reviewed")

    def _blank(self, reading: Reading, name: str, why: str) -> None:
        for at, each in enumerate(reading.records):
            if each.answers[name].confidence < self._threshold:
                reading.records[at] = without(each, [name], why)

    def _doubt(self, reading: Reading, name: str) -> None:
        """Learn nothing from a rejected value, and hold it against the rules that gave it."""
        found = reading.extraction
        found.learned = [rule for rule in found.learned if rule.field != name]
        found.relearned = [change for change in found.relearned if change.field != name]
        answer = reading.records[_weakest(reading, name)].answers[name]
        if not self._people.absent:
            self._policy.counts["corrections"] += 1
            for candidate in answer.candidates:
                if candidate.rule_id and candidate.value == answer.value:
                    found.outcomes[candidate.rule_id] = False

    async def _again(
        self, reading: Reading, name: str, verdict: Verdict, settled: set[str]
    ) -> Reading:
        """Apply an override, and read the page anew. Fields that are settled stay as they are."""
        readings, page = self._readings, reading.page
        readings.scoring = verdict.scoring or readings.scoring
        if verdict.tool:
            readings.tools[name] = verdict.tool
        if verdict.selector is not None:
            await self._post.ask(
                Correct(page.ref, reading.mode, [selector_rule(name, verdict.selector)])
            )
        elif verdict.value is not None:
            await self._teach(
                reading, reading.records[_weakest(reading, name)], name, verdict.value
            )
        fields = self._policy.specs(reading.records[0].answers)
        anew = await readings.read(page, reading.mode, fields, verify=verdict.action == "verify")
        if not anew.records:
            return reading
        if len(anew.records) == len(reading.records):
            for old, new in zip(reading.records, anew.records, strict=True):
                # What this page lacks may have come from another.
                kept = {*settled, *new.missing} - {name}
                new.answers |= {each: old.answers[each] for each in kept}
        found = anew.extraction
        found.learned = [rule for rule in found.learned if rule.field not in {name, *settled}]
        found.relearned = [each for each in found.relearned if each.field != name]
        record = anew.records[_weakest(anew, name)]
        if (verdict.tool or verdict.scoring) and (value := record.values[name]):
            await self._teach(anew, record, name, value)
        return anew

    async def _teach(self, reading: Reading, record: Record, name: str, value: str) -> None:
        # The record's other values tell which of many cards is meant.
        values = {n: v for n, v in record.values.items() if v is not None} | {name: value}
        shown = [(reading.page.document, values)]
        lesson = learn_examples(shown, self._policy.fields, reading.options.records, "person")
        if rules := [rule for rule in lesson.rules if rule.field == name]:
            await self._post.ask(Correct(reading.page.ref, reading.mode, rules))


def _weakest(reading: Reading, name: str) -> int:
    """The record whose value for a field is the least certain. A null counts only if all are."""
    answers = [record.answers[name] for record in reading.records]
    return min(
        range(len(answers)), key=lambda at: (answers[at].value is None, answers[at].confidence)
    )
