"""What a page has taught so far, and what no history may silence."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from researchbot.changes.differences import Discrepancy
from researchbot.changes.lessons import NoiseRule, Origin, pattern_of
from researchbot.changes.ticking import PlacedValue
from researchbot.changes.values import count_words

SMALL = 100
CALM_CHECKS = 4
MAX_FORMS = 4000
MAX_LESSONS = 200


class Standing(BaseModel):
    """A form of the page that has been held back, and has not gone away."""

    signature: str
    since: datetime
    checks: int = 0


class Experience(BaseModel):
    """What one page has taught so far."""

    url: str = ""
    lessons: list[NoiseRule] = []
    undone: list[str] = []
    """The ids of lessons that a person took back. They are not learned again."""
    streaks: dict[str, list[int]] = {}
    """For each would-be lesson, which way its value went on each of the last checks."""
    changes_in_a_row: int = 0
    calm_checks: int = 0
    """How many checks in a row, up to CALM_CHECKS, have found nothing since a change."""
    crossings: dict[str, int] = {}
    """For each form of a block, how often it has come or gone."""
    crossed_at: datetime | None = None
    standing: Standing | None = None
    doubted: str = ""
    """The digest of a page that the last check took for an error page."""
    reported: str = ""
    """The last change that was let through. After a kill it is found again, and counts once."""

    def learn(self, lesson: NoiseRule) -> bool:
        """False if it must not be learned."""
        if lesson.id in self.undone:
            return False
        others = [one for one in self.lessons if one.id != lesson.id]
        self.lessons = [*others, lesson][-MAX_LESSONS:]
        return True

    def rest(self) -> None:
        """Note that a check found nothing to report or to hold back."""
        self.streaks, self.changes_in_a_row, self.standing, self.doubted = {}, 0, None, ""
        if self.crossings:
            self.calm_checks = min(self.calm_checks + 1, CALM_CHECKS)

    def cross(self, forms: set[str], moment: datetime) -> None:
        for form in sorted(forms):
            self.crossings[form] = min(self.crossings.pop(form, 0) + 1, 2)
        self.crossings = dict(list(self.crossings.items())[-MAX_FORMS:])
        self.crossed_at, self.calm_checks = moment, 0


def is_protected(difference: Discrepancy, selected: bool) -> bool:
    """History alone never silences a price, a table's cell or what `keep` selects."""
    if selected or not difference.sides or difference.alters_an_offer:
        return True
    return any(
        entry.holder == "cell" and entry.block.tag != "control" for entry in difference.sides
    )


def lessons_from(
    difference: Discrepancy, origin: Origin, moment: datetime
) -> Iterator[tuple[NoiseRule, int]]:
    """A lesson for each thing that moved, with the way it went: 1, -1, or 2 for up by one."""
    entry = difference.new
    assert entry is not None
    known: dict[str, Any] = {"origin": origin, "example": difference.example, "learned_at": moment}
    for old, new in difference.moves:
        pattern = pattern_of(entry.shape.skeleton)
        lesson = NoiseRule(kind="values", pattern=pattern, slots=(new.index,), **known)
        if not count_words(pattern):
            lesson = lesson.model_copy(update={"place": entry.place})
        yield lesson, _way(old, new)
    for _, now in difference.relinks:
        yield NoiseRule(kind="link", pattern=entry.link_pattern(now), **known), 1


def _way(old: PlacedValue, new: PlacedValue) -> int:
    before, after = old.value.whole, new.value.whole
    if before is None or after is None:
        return 1
    is_serial = after == before + 1 and (after < SMALL or 1900 < after < 2100)
    return 2 if is_serial else 1 if after > before else -1
