"""Puts a change through the tests that need more than two readings, in their order."""

from dataclasses import dataclass

from researchbot.changes.comparison import Contrast
from researchbot.changes.crowds import Imprint, dismiss_furniture, imprint_of, stand_in
from researchbot.changes.experience import Experience
from researchbot.changes.flipping import forms_of, hold_against_forms
from researchbot.changes.lessons import digest
from researchbot.changes.refetching import hold_against_second_fetch
from researchbot.changes.streaks import hold_against_streaks


@dataclass
class Sifting:
    """What the tests found, beside the differences that they dismissed."""

    imprint: Imprint | None = None
    """Set if the page seemed to have changed."""
    is_outage: bool = False
    is_error_page: bool = False
    is_flipping: bool = False
    is_unsettled: bool = False
    """Whether what was dismissed may prove real, so that the next check must read the page."""
    has_settled: bool = False
    """Whether a form that was held back has stood long enough to be reported."""


def sift(
    contrast: Contrast, again: Contrast | None, experience: Experience, is_previous: bool
) -> Sifting:
    """Dismiss from `contrast` what behaves as noise, and add this check to `experience`.

    `again` leads from the new reading to that of a second fetch.
    """
    dismiss_furniture(contrast)
    if not contrast.changed:
        experience.rest()
        return Sifting()
    imprint = imprint_of(contrast)
    outages = (lesson.forms for lesson in contrast.rules.lessons if lesson.kind == "outage")
    if (imprint.after,) in outages:
        return Sifting(imprint, is_outage=True)
    doubt = stand_in(contrast)
    if doubt == "surely" or (doubt and experience.doubted != imprint.after):
        experience.doubted = imprint.after
        return Sifting(imprint, is_error_page=True)
    sifting = Sifting(imprint)
    if _event(contrast, imprint) != experience.reported:
        _hold_against_history(contrast, again, experience, sifting, is_previous)
    return sifting


def _hold_against_history(
    contrast: Contrast,
    again: Contrast | None,
    experience: Experience,
    sifting: Sifting,
    is_previous: bool,
) -> None:
    assert sifting.imprint is not None
    event, moment = _event(contrast, sifting.imprint), contrast.moment
    if again is not None:
        sifting.is_unsettled = hold_against_second_fetch(contrast, again, experience, moment)
    hold_against_streaks(contrast, experience, moment)
    if not contrast.changed:
        return
    if hold_against_forms(contrast, experience, moment, is_previous=is_previous):
        sifting.is_flipping = sifting.is_unsettled = True
        return
    standing = experience.standing
    sifting.has_settled = standing is not None and standing.signature == contrast.signature()
    experience.cross(forms_of(contrast), moment)
    experience.standing, experience.doubted, experience.reported = None, "", event
    experience.changes_in_a_row = min(experience.changes_in_a_row + 1, 2)
    sifting.imprint = imprint_of(contrast)


def _event(contrast: Contrast, imprint: Imprint) -> str:
    return digest(imprint.before, contrast.signature())
