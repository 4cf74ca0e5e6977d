"""What happens on many pages of a site at once is not about any of them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal
from urllib.parse import urlsplit

from researchbot.changes import hints
from researchbot.changes.comparison import Contrast
from researchbot.changes.differences import Discrepancy
from researchbot.changes.entries import BlockEntry
from researchbot.changes.lessons import REASONS, NoiseRule, digest
from researchbot.changes.values import count_words

MANY = 3
"""Pages, with the one in question."""
MAX_KEPT_SHARE = 0.25
"""A page that keeps less of its text than this has been replaced."""
STAND_IN_WORDS = 80
SHRUNK = 5


@dataclass(frozen=True)
class Imprint:
    """What a change looks like to the site's other pages."""

    before: str
    after: str
    """Digests of the content."""
    replaced: bool
    outer: frozenset[str]
    """The blocks that came or went outside the page's own content."""
    is_all_outer: bool
    example: str

    @property
    def is_suspect(self) -> bool:
        """Whether other pages could show the change to be none."""
        return self.replaced or self.is_all_outer

    def lesson(self, others: Collection["Imprint"], moment: datetime) -> NoiseRule | None:
        """What the changes of other pages show this one to be, if not a change."""
        stand_ins = {one.before for one in others if one.replaced and one.after == self.after}
        sharers = {one.before for one in others if self.outer <= one.outer}
        lesson = partial(NoiseRule, origin="many pages", example=self.example, learned_at=moment)
        # Pages are told apart by what they said before, since one page can have many URLs.
        if self.replaced and len(stand_ins | {self.before}) >= MANY:
            return lesson(kind="outage", forms=(self.after,))
        if self.is_all_outer and len(sharers | {self.before}) >= MANY:
            return lesson(kind="furniture", forms=tuple(sorted(self.outer)))
        return None


def imprint_of(contrast: Contrast) -> Imprint:
    outer = [one for one in contrast.differences if _is_outer(one)]
    is_all_outer = len(outer) == len(contrast.differences) and not contrast.moved
    return Imprint(
        before=_content_digest(contrast.old, ""),
        after=_content_digest(contrast.new, contrast.after.url),
        replaced=_is_replaced(contrast),
        outer=frozenset(entry.form for one in outer for entry in one.sides),
        is_all_outer=bool(outer) and is_all_outer,
        example=next((one.example for one in reversed(contrast.differences)), ""),
    )


def dismiss_furniture(contrast: Contrast) -> None:
    """Dismiss the blocks that have been seen to come or go on many pages at once."""
    lessons = (lesson for lesson in contrast.rules.lessons if lesson.kind == "furniture")
    if known := {form for lesson in lessons for form in lesson.forms}:
        outer = filter(_is_outer, contrast.differences)
        shared = [one for one in outer if all(entry.form in known for entry in one.sides)]
        contrast.dismiss(shared, REASONS["many pages"])


def stand_in(contrast: Contrast) -> Literal["surely", "maybe"] | None:
    """Whether a page has lost its title and nearly all of its text to an error page."""
    before, after = contrast.before, contrast.after
    if after.kind != "html" or not _is_replaced(contrast) or (after.title == before.title != ""):
        return None
    old, new = _words(contrast.old), _words(contrast.new)
    if new > STAND_IN_WORDS or any(entry.offer for entry in _content(contrast.new)):
        return None
    frame = {entry.text for entry in contrast.old if entry.outside}
    lost_its_frame = bool(frame) and frame.isdisjoint(entry.text for entry in contrast.new)
    if any(hints.TROUBLE.search(text) for text in (after.title, after.markdown)):
        # A page that was as short before may be there to tell of errors.
        if old > 2 * new or lost_its_frame:
            return "surely"
        return "maybe" if after.title != before.title else None
    has_shrunk = old > SHRUNK * new and (lost_its_frame or old > SHRUNK * STAND_IN_WORDS)
    return "maybe" if has_shrunk else None


def _is_outer(difference: Discrepancy) -> bool:
    sides = difference.sides
    return bool(sides) and not (any(entry.is_own for entry in sides) or difference.alters_an_offer)


def _content(entries: list[BlockEntry]) -> list[BlockEntry]:
    return [entry for entry in entries if not entry.outside and entry.is_own] or entries


def _words(entries: list[BlockEntry]) -> int:
    return sum(count_words(entry.text) for entry in _content(entries))


def _content_digest(entries: list[BlockEntry], url: str) -> str:
    """A maintenance page may repeat the address that was asked for, and give a reference."""
    path = urlsplit(url).path
    texts = []
    for entry in _content(entries):
        passing = {spot.index for spot in entry.spots if spot.reason or spot.value.kind == "token"}
        words = entry.shape.filled(passing).split()
        texts.append([word for word in words if not (path and "/" in word and path in word)])
    return digest(texts)


def _is_replaced(contrast: Contrast) -> bool:
    old, new = _content(contrast.old), _content(contrast.new)
    words = {word for entry in new for word in entry.shape.skeleton.split()}
    kept = sum(len(entry.text) for entry in old if _is_mostly_in(entry, words))
    return kept < MAX_KEPT_SHARE * sum(len(entry.text) for entry in old)


def _is_mostly_in(entry: BlockEntry, words: set[str]) -> bool:
    own = entry.shape.skeleton.split()
    return sum(word in words for word in own) * 2 > len(own)
