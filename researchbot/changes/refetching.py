"""Noise differs between two fetches made moments apart."""

import re
from collections.abc import Iterator
from datetime import datetime

from researchbot.changes.comparison import Contrast
from researchbot.changes.differences import Discrepancy
from researchbot.changes.entries import BlockEntry
from researchbot.changes.experience import Experience, is_protected, lessons_from
from researchbot.changes.lessons import REASONS, NoiseRule


def hold_against_second_fetch(
    contrast: Contrast, again: Contrast, experience: Experience, moment: datetime
) -> bool:
    """Dismiss what `again`, from the first fetch to the second, shows not to hold still.

    Return whether some of it may yet prove real, as when a change is being rolled out.
    """
    restless = {one.old.position: one for one in again.differences if one.old}
    returned = {one.new.key: one for one in again.differences if one.new}
    dismissed, unsure = [], set()
    for difference in contrast.differences:
        if difference.new:
            echo = restless.get(difference.new.position)
        else:
            echo = returned.get(difference.old.key) if difference.old else None
        if echo is None or _is_a_figure(difference, contrast.rules.selected):
            continue
        lessons = list(_ticking_lessons(difference, echo, moment))
        if any(lesson.id in experience.undone for lesson in lessons):
            continue
        if lessons and _is_beyond_doubt(difference, lessons, experience):
            dismissed.append(difference)
            for lesson in lessons:
                experience.learn(lesson)
        elif _is_wholly_restless(difference, echo):
            dismissed.append(difference)
            unsure |= {entry.form for entry in echo.sides} | {lesson.id for lesson in lessons}
    contrast.dismiss(dismissed, REASONS["two fetches"])
    if unsure:
        experience.cross(unsure, moment)
    is_shuffled = bool(contrast.moved and again.moved)
    if is_shuffled:
        contrast.dismiss_order(REASONS["two fetches"])
    return bool(unsure) or is_shuffled


def _is_beyond_doubt(
    difference: Discrepancy, lessons: list[NoiseRule], experience: Experience
) -> bool:
    """Someone may have corrected a number between the two fetches, but not on two checks."""
    has_number = any(new.value.kind in ("number", "span") for _, new in difference.moves)
    return not has_number or all(lesson.id in experience.crossings for lesson in lessons)


def _is_a_figure(difference: Discrepancy, selected: bool) -> bool:
    """A live price, or a reading in a table, is news although it never holds still."""
    if not is_protected(difference, selected):
        return False
    if difference.reworded:
        return difference.alters_an_offer
    return any(new.value.kind == "number" for _, new in difference.moves)


def _is_wholly_restless(difference: Discrepancy, echo: Discrepancy) -> bool:
    """Whether the second fetch differs from the first wherever that did from the baseline."""
    if not (difference.reworded or echo.reworded):
        moved_again = {old.index for old, _ in echo.moves}
        relinked_again = {was for was, _ in echo.relinks}
        return all(new.index in moved_again for _, new in difference.moves) and all(
            now in relinked_again for _, now in difference.relinks
        )
    if not (difference.old and difference.new and echo.new):
        return True
    before, first, second = (_sentences(one) for one in (difference.old, difference.new, echo.new))
    # A sentence that both fetches have and the baseline lacks is a real edit beside the noise.
    return not (first & second) - before and len(before - first - second) <= len(first - second)


def _sentences(entry: BlockEntry) -> set[str]:
    return set(re.split(r"(?<=[.!?|·•]) |。", entry.steady))


def _ticking_lessons(
    difference: Discrepancy, echo: Discrepancy, moment: datetime
) -> Iterator[NoiseRule]:
    """Values that were different all three times are never waited for."""
    if difference.reworded or echo.reworded or not _is_wholly_restless(difference, echo):
        return
    assert difference.old and difference.new and echo.new
    is_back = any(
        old.value.text == echo.new.spots[new.index].value.text for old, new in difference.moves
    )
    if not is_back and not any(was in echo.new.targets for was, _ in difference.relinks):
        yield from (lesson for lesson, _ in lessons_from(difference, "two fetches", moment))
