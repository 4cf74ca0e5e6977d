"""The extractor role: runs the tools that the plan and people chose, and explains each answer."""

from collections.abc import Collection

from researchbot.agents.hops import hop_field
from researchbot.agents.memory.models import Decision, Option
from researchbot.agents.pages import Mode, ParsedPage, Reading
from researchbot.agents.policy import Policy
from researchbot.extraction import (
    METHODS,
    Answer,
    FieldSpec,
    Method,
    Options,
    Rule,
    ScoringModel,
    extract,
    propose_fields,
    settle,
)
from researchbot.extraction.words import shorten
from researchbot.text import plural


class Extractor:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._scoring: ScoringModel = "pooled"
        self._tools: dict[str, Method] = {}

    def propose(self, page: ParsedPage, remembered: dict[str, FieldSpec]) -> dict[str, FieldSpec]:
        policy = self._policy
        policy.fields = remembered or propose_fields(page.document, policy.task.records)
        if policy.fields:
            why = "an earlier run proposed them" if remembered else "the page answers them"
            names = ", ".join(policy.fields)
            policy.decide("extractor", "PROPOSE_FIELDS", 0.6, why, target=names, url=page.url)
            policy.journal.update(fields=list(policy.fields))
            policy.note(f"No fields were named, so these were proposed: {names}.")
        return policy.fields

    def override(
        self, field: str | None, tool: Method | None, scoring: ScoringModel | None
    ) -> None:
        """Use this tool alone for the field (or all), or this scoring model, from now on."""
        self._scoring = scoring or self._scoring
        if tool:
            self._tools |= dict.fromkeys([field] if field else self._policy.fields, tool)

    def read(
        self,
        page: ParsedPage,
        mode: Mode,
        rules: list[Rule],
        only: Collection[str] = (),
        verify: bool = False,
    ) -> Reading:
        plan = self._policy.plan
        fields = {n: spec for n, spec in self._policy.fields.items() if not only or n in only}
        if mode == "hop":
            fields = {name: hop_field(spec) for name, spec in fields.items()}
        verify = verify or bool(self._tools)
        options = Options(
            records="many" if mode == "many" else "one",
            methods=METHODS if verify else tuple(plan.tools),
            prefer=("table",) if plan.strategy == "table-centric" else (),
            scoring=self._scoring,
            verify=verify,
            learn=plan.allows("relearn"),
        )
        found = extract(page.document, fields, rules, options)
        lacking = [n for n in fields if all(n in record.missing for record in found.records)]
        if lacking and plan.allows("every-tool") and options.methods != METHODS:
            why = f"no table gave {', '.join(lacking)}"
            self._policy.decide(
                "extractor", "FALL_BACK", 0.5, why, target="every-tool", url=page.url
            )
            options = options.model_copy(update={"methods": METHODS})
            found = extract(page.document, fields, rules, options)
        for record in found.records:
            for name in self._tools.keys() & record.answers.keys():
                answer = record.answers[name]
                own = [c for c in answer.candidates if c.method == self._tools[name]]
                record.answers[name] = settle(own, answer.type, self._scoring)
        return Reading(page, mode, rules, options, found)

    def explain(self, reading: Reading, names: Collection[str] = ()) -> dict[str, Decision]:
        """Record why each field has its value. Of many records, the least certain one speaks."""
        records, decisions = reading.records, {}
        by_id = {rule.id: rule for rule in reading.rules}
        for name in names or (records[0].answers if records else ()):
            answers = [record.answers[name] for record in records]
            given = [answer for answer in answers if answer.value is not None]
            answer = min(given or answers, key=lambda each: each.confidence)
            used = [by_id[c.rule_id] for c in answer.candidates if c.rule_id in by_id]
            why = answer.rationale
            if len(records) > 1:
                why = f"{len(given)} of {len(records)} records have it; the least certain is {why}"
            decisions[name] = self._policy.decide(
                "extractor",
                "EXTRACT_FIELD",
                answer.confidence,
                why,
                target=name,
                url=reading.page.url,
                value=answer.value and shorten(answer.value, 200),
                fallback=shorten(answer.rejected[0].value)
                if answer.value and answer.rejected
                else None,
                alternatives=_alternatives(answer),
                evidence=[
                    f"{c.method} ({c.score:.2f}): {c.evidence}"
                    for c in answer.candidates[:5]
                    if c.value == answer.value
                ]
                or ([answer.evidence] if answer.evidence else []),
                memory=[_history(rule) for rule in used[:3]],
                tools=["learned"] if reading.extraction.fast_path else reading.options.methods,
                observation=_observation(reading),
            )
        return decisions


def _alternatives(answer: Answer) -> list[Option]:
    return [
        Option(name=shorten(other.value, 200), score=other.confidence, reason=other.evidence)
        for other in answer.rejected[:5]
    ]


def _history(rule: Rule) -> str:
    trials = rule.successes + rule.failures
    return (
        f"{rule.describe()} ({rule.origin}): reliability {rule.reliability:.2f}, "
        f"right {rule.successes} of {plural(trials, 'time')}"
    )


def _observation(reading: Reading) -> str:
    found = reading.extraction
    layout = f", records in {found.layout}" if found.layout else ""
    chunks = f", read in {found.chunks} chunks" if found.chunks > 1 else ""
    return reading.page.describe() + layout + chunks
