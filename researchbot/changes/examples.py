"""Turns a piece of a page, which a person calls noise, into a lesson."""

from collections.abc import Iterator

from researchbot.changes.comparison import Contrast
from researchbot.changes.differences import Discrepancy
from researchbot.changes.entries import BlockEntry
from researchbot.changes.lessons import NoiseRule, pattern_of
from researchbot.changes.targets import stable_target
from researchbot.changes.values import MASK, count_words, plain, shape_of

FRAME = 40
"""How many characters on each side of some wording identify it."""


def lessons_by_example(
    text: str, entries: list[BlockEntry], last: Contrast | None
) -> list[NoiseRule]:
    """Nothing if the text is not on the page. `last` is the page's last change.

    If that change was in the text, it shows what varies. Otherwise the text's numbers, dates and
    tokens do, or else its wording.
    """
    example = " ".join(plain(text).split())
    shown = [one for one in (last.differences if last else []) if _mentions(one, example)]
    if found := [lesson for one in shown[:1] for lesson in _as_it_changed(one, example)]:
        return found
    for entry in [*entries, *(last.old if last else [])]:
        if found := list(_as_it_stands(entry, example)):
            return found
    # The page may have moved on since it was stored.
    label, _, rest = example.partition(": ")
    return lessons_by_example(label + ":", entries, last) if rest else []


def _lesson(example: str, kind: str, **parts: object) -> NoiseRule:
    return NoiseRule.model_validate({"kind": kind, "origin": "example", "example": example} | parts)


def _mentions(difference: Discrepancy, example: str) -> bool:
    return any(_span(entry, example) or _link(entry, example) for entry in difference.sides)


def _span(entry: BlockEntry, example: str) -> tuple[int, int] | None:
    """Where the example is in the block's skeleton. Its values need not be those of the block."""
    shape, skeleton = entry.shape, shape_of(example).skeleton
    if count_words(skeleton) and (start := shape.skeleton.lower().find(skeleton.lower())) >= 0:
        return start, start + len(skeleton)
    if (start := entry.text.lower().find(example.lower())) < 0:
        return None

    def in_skeleton(position: int) -> int:
        passed = (one for one in shape.values if one.start < position)
        return position - sum(min(one.end, position) - one.start - 1 for one in passed)

    inside = any(one.start < start < one.end for one in shape.values)
    return in_skeleton(start) - inside, in_skeleton(start + len(example))


def _link(entry: BlockEntry, example: str) -> str | None:
    target = stable_target(example) if "://" in example else None
    return target if target in entry.targets else None


def _as_it_changed(difference: Discrepancy, example: str) -> Iterator[NoiseRule]:
    old, new = difference.old, difference.new
    if not (old and new):
        return
    if difference.reworded and old.text != new.text:
        yield _wording(new, example, *_varying(old.shape.skeleton, new.shape.skeleton))
        return
    start, end = _span(new, example) or _span(old, example) or (0, 0)
    moved = [spot.index for _, spot in difference.moves]
    if named := [index for index in moved if start <= new.shape.masks[index] < end] or moved[:1]:
        yield _values(new, example, named)
    for _, target in difference.relinks:
        yield _lesson(example, "link", pattern=new.link_pattern(target))


def _varying(before: str, after: str) -> tuple[int, int]:
    """The stretch of `after` that two wordings don't share, widened to a mark or an edge."""
    from rapidfuzz.distance import Postfix, Prefix

    start = Prefix.similarity(before, after)
    end = len(after) - Postfix.similarity(before[start:], after[start:])
    # Two quotations can begin with the same word by chance.
    marks = [at + 1 for at, sign in enumerate(after[:start]) if sign in ":.!?|·•-"]
    whole_words = after.rfind(" ", 0, start) + 1 if count_words(after[:start]) > 2 else 0
    start = marks[-1] if marks else whole_words
    rest = after[end:]
    stops = [at for at, sign in enumerate(rest) if sign in ".!?|·•"]
    return start, end + (stops[0] if stops else len(rest))


def _as_it_stands(entry: BlockEntry, example: str) -> Iterator[NoiseRule]:
    if target := _link(entry, example):
        yield _lesson(example, "link", pattern=entry.link_pattern(target))
    if (span := _span(entry, example)) is None:
        return
    (start, end), skeleton = span, entry.shape.skeleton
    inside = [spot for spot in entry.spots if start <= entry.shape.masks[spot.index] < end]
    if figures := [spot.index for spot in inside if spot.value.kind not in ("present", "weekday")]:
        yield _values(entry, example, figures)
    elif (colon := skeleton.find(":", start, end + 1)) >= 0:
        yield _wording(entry, example, colon + 1, end if colon + 2 < end else len(skeleton))
    else:
        yield _wording(entry, example, start, end)


def _values(entry: BlockEntry, example: str, indexes: list[int]) -> NoiseRule:
    """The pattern is the part of the block in which the values stand."""
    shape = entry.shape
    start, end = shape.segment(indexes[0])[0], shape.segment(indexes[-1])[1]
    if not count_words(shape.skeleton[start:end]):
        start, end = 0, len(shape.skeleton)
    pattern, first = shape.skeleton[start:end].strip(), shape.skeleton.count(MASK, 0, start)
    place = "" if count_words(pattern) else entry.place
    slots = tuple(index - first for index in indexes)
    return _lesson(example, "values", pattern=pattern_of(pattern), slots=slots, place=place)


def _wording(entry: BlockEntry, example: str, start: int, end: int) -> NoiseRule:
    skeleton = entry.shape.skeleton
    lead, tail = skeleton[:start][-FRAME:], skeleton[end:][:FRAME]
    tail = tail if count_words(tail) else ""
    lead = lead if count_words(lead) else ""
    place = "" if lead else entry.place
    return _lesson(example, "wording", pattern=pattern_of(lead), tail=pattern_of(tail), place=place)
