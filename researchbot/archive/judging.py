"""Holds a response against the baseline, both read by today's reader. Runs in a worker."""

from dataclasses import dataclass, replace

from researchbot.archive.checks import Versions
from researchbot.archive.evidence import Capture, sha256
from researchbot.changes import Comparison, Rules, compare
from researchbot.reading import Page, ReadOptions, UnreadableError, read_page
from researchbot.store.files import DamagedError


@dataclass
class Judgement:
    page: Page
    """The new reading, without its blocks and links."""
    changed: bool = False
    comparison: Comparison | None = None
    """None when there was no text to compare."""
    has_baseline: bool = True
    is_blank: bool = False
    is_previous: bool = False
    """Whether the page is back at what it said before the baseline."""

    @property
    def content_hash(self) -> str:
        return sha256(self.page.markdown.encode())


@dataclass(frozen=True)
class Judge:
    versions: Versions
    options: ReadOptions
    rules: Rules

    def judge(
        self, capture: Capture, baseline: str | None, previous: str | None, known_hash: str | None
    ) -> Judgement:
        page = self._read(capture)
        judgement = Judgement(replace(page, blocks=[], links=[]))
        judgement.is_blank = page.kind == "html" and not (page.blocks or page.markdown.strip())
        if page.obstacle or "selector-missing" in page.flags:
            return judgement
        if found := self._against(baseline, capture, page):
            judgement.changed, judgement.comparison = found
        else:
            judgement.has_baseline = False
            judgement.changed = known_hash not in (judgement.content_hash, sha256(capture.body))
        if judgement.changed and (found := self._against(previous, capture, page)):
            judgement.is_previous = not found[0]
        return judgement

    def between(self, before: str, after: str) -> tuple[bool, Comparison | None]:
        """Whether two stored versions really differ, and how if they have text."""
        old, new = self.versions.capture(before), self.versions.capture(after)
        return self._compare(old, new, self._read(new))

    def _against(
        self, path: str | None, capture: Capture, page: Page
    ) -> tuple[bool, Comparison | None] | None:
        try:
            return self._compare(self.versions.capture(path), capture, page) if path else None
        except (DamagedError, UnreadableError):
            return None

    def _compare(self, old: Capture, new: Capture, after: Page) -> tuple[bool, Comparison | None]:
        before = self._read(old)
        if self.options.keep and "selector-missing" in (*before.flags, *after.flags):
            # The selectors were chosen for another design, so they can't say what differs.
            options = self.options.model_copy(update={"keep": ()})
            rules = self.rules.model_copy(update={"chosen_content": False})
            plain = Judge(self.versions, options, rules)
            return plain._compare(old, new, plain._read(new))
        if before.kind != "html" and not (before.blocks or after.blocks):
            return old.body != new.body, None
        comparison = compare(before, after, self.rules)
        return comparison.changed, comparison

    def _read(self, capture: Capture) -> Page:
        served = capture.body, capture.headers, capture.url
        return read_page(*served, self.options, blocks=True, any_file=True)
