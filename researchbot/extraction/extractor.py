"""From a page, fields and rules to records, and what the page taught."""

from collections.abc import Mapping, Sequence
from math import log

from researchbot.extraction.answering import Question, Reply, answer_all, questions_for
from researchbot.extraction.dom.document import HEADINGS, Document
from researchbot.extraction.layouts import (
    DATA,
    Layout,
    layout_selected,
    layouts,
    layouts_named,
    lone_cards,
    sample,
)
from researchbot.extraction.methods.naming import main_link
from researchbot.extraction.models import Extraction, Options, Record, Relearned, Rule
from researchbot.extraction.rules.learning import learn
from researchbot.extraction.rules.teaching import learn_examples
from researchbot.extraction.selectors import select_links
from researchbot.extraction.target import Region
from researchbot.extraction.task.model import FieldSpec
from researchbot.extraction.traits import standing

LEARN_FROM = 0.75
"""The least confidence of an answer from which a rule is made."""
SAMPLE = 8

Answered = list[tuple[Region, dict[str, Reply]]]


def extract(
    document: Document,
    fields: Mapping[str, FieldSpec],
    rules: Sequence[Rule] = (),
    options: Options | None = None,
) -> Extraction:
    """Read the page's records. A page with no value for any field gives none.

    Raises reading.UnreadableError for a table that is past the reader's limits.
    """
    options = options or Options()
    questions = questions_for(fields, rules)
    regions = [Region.page(document)]
    found_again = Extraction(records=[])
    if options.rows:
        regions = layout_selected(document, options.rows).regions
    elif options.records == "many":
        regions, held = _best_layout(document, questions, options)
        if "learned" in options.methods:
            found_again = _from_old_values(document, fields, rules, held)
        if found_again.learned:
            renewed = {rule.field for rule in found_again.learned}
            kept = [rule for rule in rules if rule.field not in renewed]
            questions = questions_for(fields, [*found_again.learned, *kept])
            regions, _ = _best_layout(document, questions, options)
    answered = [(region, answer_all(region, questions, options)) for region in regions]
    answered = _records_only(answered)
    replies = [reply for _, by_field in answered for reply in by_field.values()]
    result = Extraction(
        records=[_record(region, by_field, options.detail) for region, by_field in answered],
        outcomes=_outcomes(replies) | found_again.outcomes,
        learned=found_again.learned if options.learn else [],
        relearned=found_again.relearned,
        fast_path=bool(replies) and not any(reply.searched for reply in replies),
        chunks=max((reply.chunks for reply in replies), default=1),
        layout=regions[0].card if answered else "",
    )
    # A page that answers little is about something else: it shows no redesign, and teaches nothing.
    filled = {n for r in result.records for n, a in r.answers.items() if a.value is not None}
    expected = [q for q in questions if q.rules] or questions
    if 2 * len(filled) <= len(expected) and len(filled) < 3:
        result.outcomes = {rule: right for rule, right in result.outcomes.items() if right}
    elif options.learn and not options.rows:
        for question in questions:
            _learn(result, question, answered)
    return result


def _best_layout(
    document: Document, questions: list[Question], options: Options
) -> tuple[list[Region], set[str]]:
    """The page's records, and the fields that rules still answer in them."""
    rules = sorted((r for q in questions for r in q.rules), key=lambda rule: -rule.reliability)
    cards = dict.fromkeys(rule.locator.card for rule in rules if rule.locator.card)
    known = [layout for card in cards for layout in layouts_named(document, card)]
    rated = [(_rate(layout, questions, options), layout) for layout in known]
    if options.verify or not any(held for (_, held), _ in rated):
        rated += [(_rate(layout, questions, options), layout) for layout in layouts(document)]
    if not any(score for (score, _), _ in rated):
        rated = [(_rate(layout, questions, options), layout) for layout in lone_cards(document)]
    if not rated:
        return [], set()
    (score, held), best = max(rated, key=lambda pair: pair[0][0])
    return (best.regions if score else []), held


def _from_old_values(
    document: Document, fields: Mapping[str, FieldSpec], rules: Sequence[Rule], held: set[str]
) -> Extraction:
    """After a list's redesign, a record that it held before serves as an example."""
    old = [r for r in rules if r.locator.card and r.field in fields and document.url in r.seen]
    values = {rule.field: rule.seen[document.url] for rule in old}
    if held.issuperset(values):
        return Extraction(records=[])
    lesson = learn_examples([(document, values)], fields, "many", "relearned")
    cards = {rule.locator.card for rule in rules if rule.field in held}
    known = {rule.id for rule in rules}
    learned = [
        rule
        for rule in lesson.rules
        if rule.locator.card and rule.id not in known and rule.field not in held
        if not held or rule.locator.card in cards
    ]
    best = {rule.field: rule for rule in reversed(learned)}
    reason = "the stored place is gone; found again by a record that this page had before"
    return Extraction(
        records=[],
        outcomes={rule.id: False for rule in old if rule.field in best},
        learned=learned,
        relearned=[
            Relearned(field=name, old=rule.describe(), new=best[name].describe(), reason=reason)
            for name, rule in {rule.field: rule for rule in reversed(old)}.items()
            if name in best
        ],
    )


def _rate(layout: Layout, questions: list[Question], options: Options) -> tuple[float, set[str]]:
    """How well a layout answers the fields, by a sample; and, if rules gave most, which ones."""
    regions = layout.regions
    replies = [answer_all(region, questions, options) for region in sample(regions, SAMPLE)]
    filled, answered = 0.0, 0
    held: set[str] = set()
    for question in questions:
        own = [by_field[question.target.name] for by_field in replies]
        values = [reply.answer.value for reply in own if reply.answer.value is not None]
        variety = 0.7 + 0.3 * len(set(values)) / len(values) if values else 0
        filled += variety * sum(reply.answer.confidence for reply in own) / len(own)
        answered += 5 * len(values) >= len(own)
        if any(reply.held for reply in own):
            held.add(question.target.name)
    # Half the fields will do where the card is known by a class or by its table's headings.
    is_marked = "." in layout.card or any(heading for heading, _ in regions[0].cells)
    is_held = bool(held) and len(held) * 2 + is_marked > sum(
        bool(q.rules or q.selector) for q in questions
    )
    # Any list of headings gives names. It takes a second field to make it a list of records.
    if answered < min(2, len(questions)) and not is_held:
        return 0.0, set()
    score = (filled / len(questions)) ** 2 * log(1 + len(regions)) if questions else 0.0
    if "table" in options.prefer and regions[0].cells:
        score *= 2
    elif regions[0].roots:
        score *= standing(Region.page(regions[0].document), regions[0].roots[0]) ** 0.5
    # Headings that each have a box of their own would miss the boxes that have no heading.
    heads = [r.roots[0] for r in regions if r.roots and r.roots[0].tag in HEADINGS]
    if len({head.parent for head in heads}) == len(regions) > 1:
        score *= 0.75
    return score * (2 if is_held else 1), held if is_held else set()


def _records_only(answered: Answered) -> Answered:
    """Leave out what is empty, and cards that a carousel or a second layout repeats."""
    kept: Answered = []
    met: dict[str, set[tuple[str, str]]] = {}
    for region, by_field in answered:
        values = {(n, r.answer.value) for n, r in by_field.items() if r.answer.value is not None}
        link = main_link(region) if region.card and not region.cells else None
        # Scripts repeat their items, with or without a link.
        link = link or (repr(sorted(values)) if region.card == DATA else None)
        if values and not (link and link in met and values <= met[link]):
            kept.append((region, by_field))
            if link:
                met.setdefault(link, values)
    return kept


def _record(region: Region, by_field: dict[str, Reply], detail: str | None) -> Record:
    link = main_link(region) if region.card else None
    if detail:
        links = (
            url for root in region.roots for url in select_links(region.document, detail, root)
        )
        link = next(links, None)
    return Record(
        url=region.document.url,
        link=link,
        answers={name: reply.answer for name, reply in by_field.items()},
    )


def _outcomes(replies: list[Reply]) -> dict[str, bool]:
    balance: dict[str, int] = {}
    for reply in replies:
        for rule_id, right in reply.outcomes.items():
            balance[rule_id] = balance.get(rule_id, 0) + (1 if right else -1)
    return {rule_id: votes >= 0 for rule_id, votes in balance.items()}


def _learn(result: Extraction, question: Question, answered: Answered) -> None:
    """Make rules for a field that was answered with confidence, but not by its rules."""
    name = question.target.name
    own = [(region, by_field[name]) for region, by_field in answered]
    if not own or any(reply.held for _, reply in own):
        return
    region, reply = max(own, key=lambda pair: pair[1].answer.confidence)
    answer = reply.answer
    stored = [
        rule
        for rule in question.rules
        if rule.origin != "similar" and bool(rule.locator.card) == bool(region.card)
    ]
    # A place that is empty in every card, while most cards have a value, has moved.
    is_common = 2 * sum(each.answer.value is not None for _, each in own) > max(len(own), 2)
    is_agreed = len(answer.methods) > 1 and not answer.rejected
    least = LEARN_FROM if not stored else 0.5 if is_common or is_agreed else 0.6
    if answer.value is None or answer.confidence < least:
        return
    shown = any(rule.origin != "observed" for rule in stored)
    found = learn(region, question.target, answer.value, "relearned" if shown else "observed", 2)
    known = {rule.id for rule in question.rules}
    has_title = any(rule.locator.in_title for rule in stored)
    as_text = any(rule.as_text for rule in question.rules)
    rules = [
        rule.model_copy(
            update={"prior": round(rule.prior * answer.confidence, 3), "as_text": as_text}
        )
        for rule in found
        if rule.id not in known and not (rule.locator.in_title and has_title)
    ]
    result.learned += rules
    if rules and stored:
        old = max(stored, key=lambda rule: rule.reliability).describe()
        reason = f"the stored place no longer holds the value; found again by {answer.evidence}"
        result.relearned.append(
            Relearned(field=name, old=old, new=rules[0].describe(), reason=reason)
        )
