"""Rules from what people show: a task's examples, and overrides."""

from collections.abc import Mapping, Sequence

from researchbot.errors import UsageError
from researchbot.extraction.dates import DATE
from researchbot.extraction.dom.document import Document
from researchbot.extraction.layouts import card_layouts, data_layouts, sample, table_layouts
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
from researchbot.extraction.rules.learning import Wanted, learn, places
from researchbot.extraction.rules.locators import apply
from researchbot.extraction.rules.spots import path_likeness
from researchbot.extraction.selectors import check_selector
from researchbot.extraction.target import Region, Target, target_for
from researchbot.extraction.task.model import FieldSpec
from researchbot.extraction.values import MONEY, read_value, same_value
from researchbot.extraction.words import name_key, shorten

RULES_A_FIELD = 6
MAX_TRIALS = 12


def learn_examples(
    examples: Sequence[tuple[Document, Mapping[str, str]]],
    fields: Mapping[str, FieldSpec],
    records: str = "one",
    origin: Origin = "example",
) -> Lesson:
    """Learn from pages and the values seen on them. Give all of a site's examples in one call.

    Each rule is tried on the other examples, which weeds out coincidences. For a value that a
    person corrected, give `origin="person"`: such rules outrank all others.
    """
    lesson = Lesson()
    targets = {
        name: _target(spec, [values[name] for _, values in examples if name in values])
        for name, spec in fields.items()
    }
    shown = [
        (_card(document, values, targets) if records == "many" else Region.page(document), values)
        for document, values in examples
    ]
    for name, target in targets.items():
        own = [(region, values[name]) for region, values in shown if name in values]
        rules: list[Rule] = []
        for region, value in own:
            found = learn(region, target, value, origin, RULES_A_FIELD)
            if not found:
                lesson.problems.append(_problem(region, target, value))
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


def _card(document: Document, values: Mapping[str, str], targets: dict[str, Target]) -> Region:
    """Of the rows and cards that hold most of an example, the one that yields most records."""
    page = Region.page(document)
    wanted = [Wanted(page, targets[name], value) for name, value in values.items()]
    spots = [[place.spot for place in places(page, each)] for each in wanted]
    rarest = min(filter(None, spots), key=len, default=[])[:3]
    around = (layout for spot in rarest for layout in card_layouts(document, spot.element))
    found = [*table_layouts(document), *{layout.card: layout for layout in around}.values()]
    holders = [{e for spot in own for e in spot.element.lineage()} for own in spots]
    options = []
    for layout in found:
        counts = [sum(not e.isdisjoint(r.roots) for e in holders) for r in layout.regions]
        if held := max(counts, default=0):
            options.append((held, layout.regions[counts.index(held)], layout.regions))
    if options:
        most = max(held for held, _, _ in options)
        best = sorted((o for o in options if o[0] == most), key=lambda o: -len(o[2]))[:MAX_TRIALS]
        return max(best, key=lambda option: _yield(option[1], option[2], wanted))[1]
    for region in (r for layout in data_layouts(document) for r in layout.regions):
        if any(each.is_in(d.value, True) for each in wanted for d in region.data or ()):
            return region
    return page


def _yield(region: Region, regions: list[Region], wanted: list[Wanted]) -> float:
    """About how many whole records the region's rules would give. Rows, then large cards, lead."""
    few, shares = sample(regions, 12), []
    for each in wanted:
        for rule in learn(region, each.target, each.value, "example", 1):
            found = (apply(other, rule, each.target) for other in few)
            shares.append(sum(finding.score for finding in found if finding) / len(few))
    share = min(shares, default=0.0) * len(shares) / len(wanted)
    home = region.roots[0].path[1:]
    kin = sum(path_likeness(home, other.roots[0].path[1:]) > 0.7 for other in few) / len(few)
    size = 1.5 if region.cells else 1 + min(len(region.elements), 30) / 300
    return len(regions) * share**1.5 * (0.05 + kin**2) * size


def _problem(region: Region, target: Target, value: str) -> str:
    url = region.document.url
    if read_value(value, target.type, region.document) is None:
        return f'{target.name}: the example "{shorten(value)}" is not of type {target.type}'
    where = f"in the example's record on {url}" if region.card else f"on {url}"
    return f'{target.name}: the example "{shorten(value)}" is not {where}'
