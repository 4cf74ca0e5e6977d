"""`researchbot ignore`: teach a source's noise by example, see what is known, take it back."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from researchbot.archive.checks import Checks
from researchbot.archive.judging import Judge
from researchbot.archive.notebook import SOURCE, WATCHED, Dismissals, Notebook
from researchbot.archive.registry import Registry
from researchbot.changes.entries import entries_of
from researchbot.changes.examples import lessons_by_example
from researchbot.changes.lessons import NoiseRule
from researchbot.errors import UsageError
from researchbot.sources.collection import Source, Sources
from researchbot.store.files import DamagedError
from researchbot.store.folder import Archive
from researchbot.times import now

MAX_EXAMPLE = 2000
MAX_PAGES_SEARCHED = 50


class KnownNoise(BaseModel):
    """One thing that a source's checks dismiss."""

    id: str
    reason: str
    example: str
    pattern: str
    """The wording that it is known by, with {} for each value."""
    page: str | None
    """None if it holds for all of the source's pages."""
    by_example: bool
    learned_at: datetime | None


def known_noise(archive: Archive, source: Source) -> list[KnownNoise]:
    """What was ignored by example or learned, oldest first."""
    notebook = Notebook(archive, source.source_hash)
    found = [_known(one, page.url, source) for page in notebook for one in page.lessons]
    return sorted(found, key=lambda one: one.learned_at or now())


def dismissed_noise(archive: Archive, source: Source) -> list[Dismissals]:
    """For each page, every difference that its latest comparison dismissed, with the reason."""
    return sorted(Notebook(archive, source.source_hash).dismissals(), key=lambda one: one.url)


def ignore(archive: Archive, source: Source, text: str) -> list[KnownNoise]:
    """Take changes like this text, which one of the source's pages has or had, for noise."""
    if not text.strip() or len(text) > MAX_EXAMPLE:
        raise UsageError(f"the example must be some text of at most {MAX_EXAMPLE:,} characters")
    judge = Judge.of(archive, source)
    for before, after in _latest_versions(archive, source, text):
        if (new := judge.stored(after)) is None:
            continue
        old = judge.stored(before)
        entries = entries_of(new[1], new[1], judge.rules, new[0].fetched_at)
        if found := lessons_by_example(text, entries, judge.contrast(old, new) if old else None):
            lessons = [lesson.model_copy(update={"learned_at": now()}) for lesson in found]
            with judge.notebook.editing(SOURCE) as shared:
                for lesson in lessons:
                    shared.learn(lesson)
            return [_known(lesson, SOURCE, source) for lesson in lessons]
    raise UsageError(
        f"no stored page of {source.url} has the text {text!r}; copy it from one paragraph of "
        "`researchbot show` or `researchbot diff`"
    )


def undo(archive: Archive, source: Source, which: str | None = None) -> list[KnownNoise]:
    """Take back what has this id, or this text in its example; by default, the latest.

    What was learned unasked is not learned again.
    """
    known = known_noise(archive, source)
    chosen = _named(known, which) if which else [one for one in known if one.by_example][-1:]
    if not (chosen := chosen or ([] if which else known[-1:])):
        what = f"nothing like {which!r}" if which else "nothing"
        raise UsageError(f"{what} is ignored in {source.url}; --list shows what is")
    notebook, ids = Notebook(archive, source.source_hash), {one.id for one in chosen}
    for page in [page.url for page in notebook if ids & {one.id for one in page.lessons}]:
        with notebook.editing(page) as experience:
            gone = [lesson for lesson in experience.lessons if lesson.id in ids]
            experience.lessons = [lesson for lesson in experience.lessons if lesson not in gone]
            experience.undone += [lesson.id for lesson in gone if lesson.origin != "example"]
    # Otherwise the server would answer that what was dismissed has not changed since.
    Sources(archive).update(source, last_etag=None, last_modified_header=None)
    return chosen


def _named(known: list[KnownNoise], which: str) -> list[KnownNoise]:
    text = " ".join(which.lower().split())
    exact = [one for one in known if text in (one.id, one.example.lower())]
    return exact or [one for one in known if text and text in one.example.lower()]


def _known(lesson: NoiseRule, page: str, source: Source) -> KnownNoise:
    return KnownNoise(
        id=lesson.id,
        reason=lesson.reason,
        example=lesson.example,
        pattern=f"{lesson.pattern}…{lesson.tail}" if lesson.kind == "wording" else lesson.pattern,
        page={SOURCE: None, WATCHED: source.url}.get(page, page),
        by_example=lesson.origin == "example",
        learned_at=lesson.learned_at,
    )


def _latest_versions(
    archive: Archive, source: Source, text: str
) -> Iterator[tuple[str | None, str | None]]:
    """The last two versions of the source's own page, then of those that may have the text."""
    watch = Checks(archive, source.source_hash).watch()
    yield watch.previous, watch.baseline or source.acquired_path
    versions, searched = Judge.of(archive, source).versions, 0
    words = [word.lower() for word in text.split() if word.isalpha()] or text.lower().split()
    entries = [entry for entry in Registry(archive, source.source_hash) if entry.versions]
    for entry in sorted(entries, key=lambda one: one.versions[-1].fetched_at, reverse=True):
        paths = [version.path for version in entry.versions[-2:]]
        try:
            markdown = " ".join(map(versions.markdown, paths)).lower()
        except DamagedError:
            continue
        if searched < MAX_PAGES_SEARCHED and all(word in markdown for word in words):
            searched += 1
            yield paths[0] if len(paths) > 1 else None, paths[-1]
