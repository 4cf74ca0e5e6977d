"""Rules from what people show: a task's examples, and overrides."""

from collections.abc import Mapping, Sequence

from researchbot.errors import UsageError
from researchbot.extraction.dates import DATE
from researchbot.extraction.dom.document import Document
from researchbot.extraction.lists.examples import rules_from_example
from researchbot.extraction.lists.wishes import wishes_for
from researchbot.extraction.models import (
    Alternative,
    Answer,
    Candidate,
    FieldType,
    Lesson,
    Locator,
    Origin,
    Rule,
)
from researchbot.extraction.rules.learning import Wanted, learn
from researchbot.extraction.rules.locators import apply
from researchbot.extraction.selectors import check_selector
from researchbot.extraction.target import Region, Target, target_for
from researchbot.extraction.task.model import FieldSpec
from researchbot.extraction.values import MONEY, read_value, same_value
from researchbot.extraction.words import name_key, shorten

RULES_A_FIELD = 6


def learn_examples(
    examples: Sequence[tuple[Document, Mapping[str, str]]],
    fields: Mapping[str, FieldSpec],
    records: str = "one",
    origin: Origin = "example",
    rows: str | None = None,
) -> Lesson:
    """Learn from pages and the values seen on them. Give all of a site's examples in one call.

    Each rule is tried on the other examples, which weeds out coincidences. For a value that a
    person corrected, give `origin="person"`: such rules outrank all others. `rows` is the
    task's selector for its records.
    """
    lesson = Lesson()
    targets = {
        name: _target(spec, [values[name] for _, values in examples if name in values])
        for name, spec in fields.items()
    }
    if records == "many":
        return _learn_columns(examples, fields, targets, origin, rows)
    shown = [(Region.page(document), values) for document, values in examples]
    for name, target in targets.items():
        own = [(region, values[name]) for region, values in shown if name in values]
        rules: list[Rule] = []
        for region, value in own:
            found = learn(region, target, value, origin, RULES_A_FIELD)
            if not found:
                lesson.problems.append(_problem(region.document, target, value))
            rules += [_tried(rule, target, region, own) for rule in found]
        rules.sort(key=lambda rule: -rule.reliability)
        if any(rule.successes and not rule.failures for rule in rules):
            rules = [rule for rule in rules if not rule.failures]
        seen = {region.document.url: value for region, value in own}
        as_text = target.type != fields[name].value_type
        lesson.rules += [
            rule.model_copy(update={"seen": seen, "as_text": as_text})
            for rule in _distinct(rules)[:RULES_A_FIELD]
        ]
    return lesson


def selector_rule(field: str, selector: str) -> Rule:
    """A rule from a CSS selector that a person gave. Raises UsageError if it is not CSS."""
    try:
        locator = Locator(kind="css", css=check_selector(selector))
    except ValueError as error:
        raise UsageError(f"{field}: {error}") from None
    return Rule(field=field, locator=locator, origin="person", prior=1.0)


def given_answer(answer: Answer, value: str) -> Answer:
    """The answer with a person's value in its place. Raises UsageError if the type is wrong."""
    typed = read_value(value, answer.type, machine=True)
    if typed is None:
        raise UsageError(f'"{shorten(value)}" is not of type {answer.type}')
    given = Candidate(
        value=typed.text,
        currency=typed.currency or answer.currency,
        method="selector",
        score=1.0,
        evidence="given by a person",
    )
    rejected = answer.rejected
    if answer.value is not None and not same_value(answer.value, typed.text, answer.type):
        rejected = [Alternative.model_validate(answer, from_attributes=True), *rejected]
    return Answer(
        type=answer.type,
        value=given.value,
        currency=given.currency,
        confidence=1.0,
        evidence=given.evidence,
        rationale=given.evidence,
        rejected=rejected,
        candidates=[given],
    )


def _target(spec: FieldSpec, values: list[str]) -> Target:
    type_: FieldType = spec.value_type
    if spec.type is None and not all(_is_only(value, type_) for value in values):
        type_ = "text"
    return target_for(spec.name, type_, tuple(spec.labels))


def _is_only(value: str, type_: FieldType) -> bool:
    """Whether an example is a value of the implied type, with nothing more that was wanted."""
    typed = read_value(value, type_)
    if typed is None:
        return False
    if type_ == "price":
        return len(MONEY.findall(value)) < 2
    if type_ == "date":
        return len(value) < 32 and len(DATE.findall(value)) < 2
    return type_ not in ("phone", "email") or name_key(typed.text) == name_key(value)


def _tried(rule: Rule, target: Target, home: Region, shown: list[tuple[Region, str]]) -> Rule:
    right = wrong = 0
    for region, value in shown:
        if region is not home:
            finding = apply(region, rule, target)
            if finding and Wanted(region, target, value).is_in(finding.raw, finding.machine):
                right += 2
            else:
                wrong += 2 if finding else 1
    return rule.model_copy(update={"successes": right, "failures": wrong})


def _distinct(rules: list[Rule]) -> list[Rule]:
    """Several examples teach the same place, which must not then vote several times."""
    kept: dict[tuple[object, ...], Rule] = {}
    for rule in rules:
        at = rule.locator
        place = at.kind, at.css, at.card, at.path, at.label, at.attribute, rule.failures
        kept.setdefault((*place, () if at.label or at.unique else at.nths[:3]), rule)
    return list(kept.values())


def _learn_columns(
    examples: Sequence[tuple[Document, Mapping[str, str]]],
    fields: Mapping[str, FieldSpec],
    targets: dict[str, Target],
    origin: Origin,
    rows: str | None,
) -> Lesson:
    """Each example row names columns. The more examples name one, the more it is trusted."""
    wishes = wishes_for(fields, as_text=(n for n, t in targets.items() if t.type == "text"))
    rules: dict[str, Rule] = {}
    problems = []
    for document, values in examples:
        found = rules_from_example(document, values, wishes, origin, rows)
        for rule in found:
            if same := rules.get(rule.id):
                agreed = {"successes": same.successes + 2, "seen": rule.seen | same.seen}
                rules[rule.id] = same.model_copy(update=agreed)
            else:
                rules[rule.id] = rule
        lacking = [n for n in values if n in fields and all(rule.field != n for rule in found)]
        problems += [_problem(document, targets[n], values[n], bool(found)) for n in lacking]
    return Lesson(rules=list(rules.values()), problems=problems)


def _problem(document: Document, target: Target, value: str, has_record: bool = False) -> str:
    if read_value(value, target.type, document) is None:
        return f'{target.name}: the example "{shorten(value)}" is not of type {target.type}'
    where = "in the example's record on" if has_record else "on"
    return f'{target.name}: the example "{shorten(value)}" is not {where} {document.url}'
