"""Weighs candidates against each other, and gives one answer with its confidence."""

from collections.abc import Iterable, Sequence
from math import prod

from researchbot.extraction.models import (
    Alternative,
    Answer,
    Candidate,
    FieldType,
    Record,
    ScoringModel,
)
from researchbot.extraction.money.currencies import is_code, same_currency
from researchbot.extraction.values import value_key
from researchbot.extraction.words import shorten

LEAST_SUPPORT = 0.42
"""Below this, the best value is a guess, and the answer is null."""
MOST_SUPPORT = 0.995
MAX_KEPT = 12
"""The most candidates that an answer carries, beside those for its value."""


def settle(
    candidates: Iterable[Candidate], type_: FieldType = "text", scoring: ScoringModel = "pooled"
) -> Answer:
    """Choose among the candidates for one field.

    pooled: methods that agree add to each other. strongest: a value is as good as its best
    candidate. vote: the value that most methods give wins. Rivals lower the confidence in all.
    """
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    if not ranked:
        return Answer(type=type_, rationale="no tool found a value")
    groups = [(_support(group, scoring), group) for group in _agreeing(ranked, type_)]
    if scoring == "vote":
        groups.sort(key=lambda pair: (pair[0] < LEAST_SUPPORT, -_votes(pair[1]), -pair[0]))
    else:
        groups.sort(key=lambda pair: -pair[0])
    odds = [support / (1 - support) for support, _ in groups]
    total = 1 + sum(odds[:MAX_KEPT])
    options = [
        _alternative(group, type_, own / total)
        for own, (_, group) in zip(odds, groups[:MAX_KEPT], strict=False)
    ]
    best, winners = options[0], groups[0][1][:MAX_KEPT]
    kept = winners + [group[0] for _, group in groups[1:MAX_KEPT]]
    # With only two possible values, a near tie is the toss of a coin.
    is_tied = type_ == "availability" and len(options) > 1
    if groups[0][0] < LEAST_SUPPORT or (is_tied and best.confidence < 1.2 * options[1].confidence):
        reason = f'"{shorten(best.value)}" came closest, but {best.confidence:.2f} is a guess'
        return Answer(type=type_, rationale=reason, rejected=options, candidates=kept)
    reason = f"given by {', '.join(best.methods)}"
    if len(options) > 1:
        reason += f'; next best was "{shorten(options[1].value)}" at {options[1].confidence:.2f}'
    return Answer(
        type=type_,
        **dict(best),
        items=winners[0].items,
        rationale=reason,
        rejected=options[1:],
        candidates=kept,
    )


def merge_records(records: Sequence[Record], scoring: ScoringModel = "pooled") -> Record:
    """One record from several about the same thing, such as a card and its detail page.

    Gaps are filled, agreement raises confidence, and the loser of a conflict is kept in
    `rejected`. The URL is the first record's.
    """
    answers = {}
    for name in dict.fromkeys(name for record in records for name in record.answers):
        given = [record.answers[name] for record in records if name in record.answers]
        found = [answer for answer in given if answer.value is not None]
        if len(found) > 1:
            pooled = (candidate for answer in found for candidate in answer.candidates)
            answers[name] = settle(pooled, found[0].type, scoring)
        else:
            answers[name] = (found or given)[0]
    return Record(url=records[0].url, link=records[0].link, answers=answers)


def _agreeing(ranked: list[Candidate], type_: FieldType) -> list[list[Candidate]]:
    groups: dict[tuple[str, str | None], list[Candidate]] = {}
    currencies: dict[str, str | None] = {}
    for candidate in ranked:
        key = value_key(candidate.value, type_)
        if is_code(candidate.currency):
            currencies.setdefault(key, candidate.currency)
        differs = not same_currency(currencies.get(key), candidate.currency)
        groups.setdefault((key, candidate.currency if differs else None), []).append(candidate)
    return list(groups.values())


def _support(group: list[Candidate], scoring: ScoringModel) -> float:
    if scoring == "strongest":
        return min(group[0].score, MOST_SUPPORT)
    # One method repeating itself on one page says little more; separate rules say somewhat more.
    doubts = []
    met: dict[tuple[str, str], int] = {}
    for candidate in group:
        source = candidate.method, candidate.url
        met[source] = repeats = met.get(source, -1) + 1
        doubts.append(1 - candidate.score * (0.7 if candidate.rule_id else 0.15) ** repeats)
    return min(1 - prod(doubts), MOST_SUPPORT)


def _votes(group: list[Candidate]) -> int:
    return len({(candidate.method, candidate.url) for candidate in group})


def _alternative(group: list[Candidate], type_: FieldType, confidence: float) -> Alternative:
    currencies = [candidate.currency for candidate in group if candidate.currency]
    fullest = max(group, key=lambda c: len(c.value)) if type_ in ("price", "number") else group[0]
    return Alternative(
        value=fullest.value,
        currency=next(filter(is_code, currencies), currencies[0] if currencies else None),
        confidence=round(confidence, 3),
        methods=list(dict.fromkeys(candidate.method for candidate in group)),
        evidence=f"{group[0].method}: {group[0].evidence.removeprefix(group[0].method + ':')}",
    )
