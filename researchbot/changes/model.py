"""What a comparison takes and gives."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, field_validator

from researchbot.changes.lessons import NoiseRule

Verdict = Literal["unchanged", "noise", "reordered", "changed"]


class Rules(BaseModel):
    """A source's say in what counts as a change."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    ignore: tuple[str, ...] = ()
    """Regular expressions. What they match in a block's text or link targets is left out."""
    ignore_order: bool = False
    chosen_content: bool = False
    """The source picked its content itself, so the main-content line is not second-guessed."""
    selected: bool = False
    """It said what matters, by `keep` or `alert_when`, so history alone silences nothing."""
    lessons: tuple[NoiseRule, ...] = ()

    @field_validator("ignore")
    @classmethod
    def _must_compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
        return patterns


class Passage(BaseModel):
    """One block that differs. The side on which it is absent is empty."""

    kind: Literal["added", "removed", "edited", "moved"]
    before: str = ""
    after: str = ""
    section: str = ""
    """The nearest heading above it."""
    place: str = ""
    """Of a table's row, such as "sheet Fees, row 4, column Price"."""
    links_removed: tuple[str, ...] = ()
    links_added: tuple[str, ...] = ()


class Noise(BaseModel):
    """A difference that was dismissed, and why."""

    reason: str
    before: str = ""
    after: str = ""


class Comparison(BaseModel):
    """The verdict on two readings, with the passages behind it in document order."""

    verdict: Verdict
    changed: bool
    """Whether to report it: always for `changed`, and for `reordered` unless order is ignored."""
    passages: list[Passage] = []
    noise: list[Noise] = []
    signature: str = ""
    """If changed, a digest of the new content that noise does not alter."""
