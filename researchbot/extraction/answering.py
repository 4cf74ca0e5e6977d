"""Answers every field of one record: rules first, then the other tools for what is left."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from researchbot.extraction.candidates import candidates_of
from researchbot.extraction.methods.running import find
from researchbot.extraction.models import Alternative, Answer, Candidate, Locator, Options, Rule
from researchbot.extraction.rules.learning import Wanted, places
from researchbot.extraction.rules.locators import apply, has_same_neighbours, remains
from researchbot.extraction.showing import is_unconfirmed, weighed_by_sight
from researchbot.extraction.target import Clue, Region, Target, target_for
from researchbot.extraction.task.model import FieldSpec
from researchbot.extraction.traits import standing
from researchbot.extraction.values import value_key
from researchbot.extraction.verifier import settle

TRUSTED = 0.9
"""An answer this sure needs no further tool."""
CHUNK_TEXTS = 5000


@dataclass
class Question:
    """A field, with the rules that are known for it."""

    target: Target
    rules: list[Rule]
    selector: Rule | None
    """The task's own selector, which is the only thing tried."""

    @property
    def was_shown(self) -> bool:
        """Whether a person pointed out the field, as opposed to the tools finding it."""
        return any(rule.origin in ("person", "example", "relearned") for rule in self.rules)


@dataclass
class Reply:
    """An answer, with how the field's rules fared."""

    answer: Answer
    outcomes: dict[str, bool] = field(default_factory=dict)
    held: bool = False
    """A rule gave the answer from its usual place."""
    searched: bool = False
    chunks: int = 1


def questions_for(fields: Mapping[str, FieldSpec], rules: Sequence[Rule]) -> list[Question]:
    found = []
    for name, spec in fields.items():
        own = [rule for rule in rules if rule.field == name]
        as_text = spec.type is None and any(rule.as_text for rule in own)
        type_ = "text" if as_text else spec.value_type
        target = target_for(name, type_, tuple(spec.labels), spec.many)
        selector = None
        if spec.selector:
            locator = Locator(kind="css", css=spec.selector)
            selector = Rule(field=name, locator=locator, origin="person", prior=1.0)
        found.append(Question(target, own, selector))
    return found


def answer_all(region: Region, questions: list[Question], options: Options) -> dict[str, Reply]:
    by_rule = [_apply_rules(region, question, options) for question in questions]
    chunks = _chunks(region)
    is_familiar = cache(lambda: _familiarity(region, questions, by_rule) > 0.55)
    replies = {
        question.target.name: _answer(chunks, question, found, options, is_familiar)
        for question, found in zip(questions, by_rule, strict=True)
    }
    _withdraw_copies(replies)
    return replies


def _familiarity(region: Region, questions: list[Question], by_rule: list[list[Clue]]) -> float:
    """From 0 to 1, how much of the template that the rules were learned on is still there."""
    shares = [
        1.0
        if any(not finding.moved and finding.score > 0.7 for finding in found)
        else max(remains(region, rule.locator) for rule in _leading(question.rules))
        for question, found in zip(questions, by_rule, strict=True)
        if question.rules
    ]
    return sum(shares) / len(shares) if shares else 0.0


def _leading(rules: list[Rule]) -> list[Rule]:
    best = max((rule.reliability for rule in rules), default=0.0)
    return [rule for rule in rules if rule.reliability > best - 0.2]


def _withdraw_copies(replies: dict[str, Reply]) -> None:
    """One amount or date is not two fields' value, if only its form speaks for the second."""
    owners: dict[tuple[str, str | None], str] = {}
    for name, reply in sorted(replies.items(), key=lambda pair: -pair[1].answer.confidence):
        answer = reply.answer
        owner = owners.setdefault((answer.type, answer.value), name)
        if owner != name and answer.methods == ["pattern"] and answer.type != "text":
            reply.answer = Answer(
                type=answer.type,
                rationale=f"the only {answer.type} found is the value of {owner}",
                rejected=[Alternative.model_validate(answer, from_attributes=True)],
                candidates=answer.candidates,
            )


def _apply_rules(region: Region, question: Question, options: Options) -> list[Clue]:
    if question.selector and "selector" in options.methods:
        rules = [question.selector]
    else:
        rules = [
            rule
            for rule in question.rules
            if ("selector" if rule.locator.kind == "css" else "learned") in options.methods
            and (rule.locator.kind == "css" or not (rule.locator.card or region.card))
        ]
    found: list[tuple[Rule, Clue]] = []
    for rule in sorted(rules, key=lambda rule: (rule.origin != "person", -rule.reliability)):
        sure = [f for r, f in found if r.successes >= 3 and f.score >= 0.95]
        is_agreed = sure and len({finding.raw for _, finding in found}) == 1
        # Once proven rules agree, the rest could not outweigh them.
        if is_agreed and not options.verify and (len(sure) > 1 or rule.reliability < 0.75):
            break
        if finding := apply(region, rule, question.target):
            found.append((rule, finding))
    if {rule.id for rule in _leading(rules)}.isdisjoint(f.rule_id for _, f in found):
        # Without the main place, a lesser one may well have matched the example by chance.
        for rule, finding in found:
            finding.score *= (
                1.0 if rule.successes > rule.failures or rule.origin != "example" else 0.6
            )
    # What a person said outranks whatever was learned.
    told = [f for rule, f in found if rule.origin == "person" and f.score > 0.7]
    return told or [finding for _, finding in found]


def _answer(
    chunks: list[Region],
    question: Question,
    found: list[Clue],
    options: Options,
    is_familiar: Callable[[], bool],
) -> Reply:
    """The rules' answer or, where they leave doubt, that of the rules and tools together."""
    target, region = question.target, chunks[0]
    candidates = candidates_of(found, target, region, options)
    reply = Reply(settle(candidates, target.type, options.scoring))
    if question.selector and "selector" in options.methods:
        reply.held = reply.answer.value is not None
        return reply
    if options.verify or not _is_settled(region, question, found, reply.answer):
        reply.searched = True
        weight = _weight_of_tools(question, found, is_familiar)
        taught, weighed = (found, []) if question.was_shown else ([], found)
        for reply.chunks, chunk in enumerate(chunks, 1):
            weighed = weighed + _search(chunk, question, found, weight, options)
            clues = taught + weighed_by_sight(region, target, weighed, options.prefer)
            candidates = candidates_of(clues, target, region, options)
            heard = candidates if question.was_shown else _without_echoes(candidates)
            reply.answer = settle(heard, target.type, options.scoring)
            if reply.answer.confidence >= 0.8 and not options.verify:
                break
    _judge_rules(reply, question, found, candidates)
    return reply


def _is_settled(region: Region, question: Question, found: list[Clue], answer: Answer) -> bool:
    if question.was_shown:
        return answer.confidence >= TRUSTED
    # However often data has been right, this page may show something else.
    if any(is_unconfirmed(region, question.target, clue) for clue in found):
        return False
    return answer.confidence >= 0.75 and _proven(question, found)


def _weight_of_tools(
    question: Question, found: list[Clue], is_familiar: Callable[[], bool]
) -> float:
    """On a page of the usual template, an empty place mostly means that there is no value."""
    # Structured data looks the same in every template, so a rule about it knows of no place.
    placed = (rule for rule in question.rules if rule.locator.kind != "data")
    is_taught = question.was_shown or any(map(_is_proven, placed))
    is_taught &= any(not rule.locator.card for rule in question.rules)
    told = {rule.id for rule in question.rules if rule.origin == "person"}
    weight = 0.7 if is_taught and is_familiar() else 1.0
    return weight * (0.4 if any(finding.rule_id in told for finding in found) else 1.0)


def _search(
    chunk: Region, question: Question, by_rule: list[Clue], weight: float, options: Options
) -> list[Clue]:
    found = find(chunk, question.target, options)
    is_lost = all(each.element and each.element.tag == "title" for each in by_rule)
    if is_lost and "learned" in options.methods and not chunk.card:
        found += _seen_before(chunk, question)
    for finding in found:
        if by_rule or not _is_restyled_price(chunk, question, finding):
            finding.score *= weight
            # A page has much on it that could be mistaken for the value.
            if weight < 1 and finding.method in ("pattern", "markup"):
                finding.score *= 0.8
    return found


def _is_restyled_price(region: Region, question: Question, finding: Clue) -> bool:
    """Whether an amount stands where the price stood, though its tag and class are new."""
    element = finding.element
    if element is None or question.target.kind != "price":
        return False
    return any(has_same_neighbours(region, rule.locator, element) for rule in question.rules)


def _without_echoes(candidates: list[Candidate]) -> list[Candidate]:
    """A rule that the tools themselves taught adds little when it agrees with them again."""
    found = {c.value for c in candidates if c.rule_id is None and c.score >= 0.6}
    return [
        c.model_copy(update={"score": round(c.score * 0.1, 3)})
        if c.rule_id and c.value in found
        else c
        for c in candidates
    ]


def _is_proven(rule: Rule) -> bool:
    return rule.successes >= 3 and rule.reliability >= TRUSTED


def _proven(question: Question, found: list[Clue]) -> bool:
    proven = {rule.id for rule in question.rules if _is_proven(rule)}
    return any(finding.rule_id in proven for finding in found)


def _judge_rules(
    reply: Reply, question: Question, found: list[Clue], candidates: list[Candidate]
) -> None:
    answer = reply.answer
    if answer.value is None:
        return
    key = value_key(answer.value, answer.type)
    agreeing = [c for c in candidates if value_key(c.value, answer.type) == key]
    right = {c.rule_id for c in agreeing} & {f.rule_id for f in found if not f.moved}
    if any(rule.locator.path and not rule.locator.in_title for rule in _leading(question.rules)):
        # The title outlives any redesign, so it cannot show that the page is as it was.
        reply.held = bool(right - {rule.id for rule in question.rules if rule.locator.in_title})
    else:
        reply.held = bool(right)
    if answer.confidence < 0.7:
        return
    spoke = {finding.rule_id for finding in found}
    for rule in question.rules:
        if rule.id in right:
            # A doubtful rule gains nothing by agreeing with itself.
            if len(agreeing) > 1 or rule.reliability >= TRUSTED:
                reply.outcomes[rule.id] = True
        elif rule.id in spoke or not (reply.held or rule.locator.card):
            reply.outcomes[rule.id] = False


def _seen_before(region: Region, question: Question) -> list[Clue]:
    """After a redesign, the value that this URL had before shows where the field has gone."""
    document = region.document
    value = next((r.seen[document.url] for r in question.rules if document.url in r.seen), None)
    place = next(places(region, Wanted(region, question.target, value)), None) if value else None
    if value is None or place is None:
        return []
    # A price that is still on the page may have become the old one.
    score = 0.55 if question.target.kind in ("price", "availability") else 0.85
    score *= standing(region, place.spot.element) if place.spot.element.tag != "title" else 1
    return [Clue(value, "learned", score, "the value this page had before", machine=True)]


def _chunks(region: Region) -> list[Region]:
    """A very long page in parts that overlap a little, so that no caption loses its value."""
    if region.card or region.end <= CHUNK_TEXTS:
        return [region]
    return [
        Region(region.document, region.roots, start, min(start + CHUNK_TEXTS + 20, region.end))
        for start in range(0, region.end, CHUNK_TEXTS)
    ]
