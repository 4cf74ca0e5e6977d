"""Noise goes back and forth between forms already seen."""

from datetime import datetime, timedelta

from researchbot.changes.comparison import Contrast
from researchbot.changes.entries import BlockEntry
from researchbot.changes.experience import CALM_CHECKS, Experience, Standing, is_protected
from researchbot.changes.lessons import NoiseRule, digest
from researchbot.changes.values import count_words
from researchbot.changes.zones import PROSE_WORDS

QUIET_DAYS = 3
QUIET_CHECKS = 10
"""A form that was dismissed as coming and going is reported once it has stood this long."""
FORGET_AFTER = timedelta(days=14)


def hold_against_forms(
    contrast: Contrast, experience: Experience, moment: datetime, *, is_previous: bool
) -> bool:
    """Dismiss the whole change if the page only goes back and forth. Return whether it does.

    The first return is reported, so nobody is left believing what the page no longer says.
    """
    is_stale = experience.crossed_at and not _is_within(experience.crossed_at, moment, FORGET_AFTER)
    if is_stale or _is_edited_anew(contrast, experience):
        experience.crossings = {}
    forms = forms_of(contrast)
    # A third form that leads back to the first, on the third check in a row, is a rotation.
    needed = 1 if experience.changes_in_a_row >= 2 and not is_previous else 2
    selected = contrast.rules.selected
    if not forms or any(experience.crossings.get(form, 0) < needed for form in forms):
        return False
    if any(is_protected(one, selected) for one in contrast.differences):
        return False
    signature, standing = contrast.signature(), experience.standing
    if standing is None or standing.signature != signature:
        standing = Standing(signature=signature, since=moment)
    standing.checks += 1
    is_settled = not _is_within(standing.since, moment, timedelta(days=QUIET_DAYS))
    if is_settled or standing.checks > QUIET_CHECKS:
        return False
    example = contrast.differences[0].example if contrast.differences else contrast.moved[0].text
    lesson = NoiseRule(kind="forms", origin="back and forth", example=example, learned_at=moment)
    if not experience.learn(lesson):
        return False
    experience.standing = standing
    experience.cross(forms, moment)
    contrast.dismiss(contrast.differences, lesson.reason)
    contrast.dismiss_order(lesson.reason)
    return True


def forms_of(contrast: Contrast) -> set[str]:
    """The forms that come or go in a change. An order of the blocks is one too."""
    forms = {entry.form for difference in contrast.differences for entry in difference.sides}
    if contrast.moved and not contrast.rules.ignore_order:
        forms |= {_order(contrast.old), _order(contrast.new)}
    return forms


def _is_edited_anew(contrast: Contrast, experience: Experience) -> bool:
    """An edit that was taken back, and is made again after a calm, doesn't show a rotation.

    That holds for a paragraph of the content, on a page that has not yet been seen to flip.
    """
    has_flipped = any(lesson.kind == "forms" for lesson in experience.lessons)
    if has_flipped or experience.calm_checks < CALM_CHECKS:
        return False
    return any(
        entry.is_own and entry.block.main and count_words(entry.text) >= PROSE_WORDS
        for difference in contrast.differences
        if difference.passage.before != difference.passage.after
        for entry in difference.sides
    )


def _is_within(earlier: datetime, moment: datetime, age: timedelta) -> bool:
    """A date that a wrong clock put far in the future must not keep a page quiet for years."""
    return abs(moment - earlier) < age


def _order(entries: list[BlockEntry]) -> str:
    return digest([entry.key for entry in entries if not entry.dismissal])
