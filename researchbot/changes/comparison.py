"""Compare two readings of a page, block by block."""

import hashlib
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass

from researchbot.changes.alignment import align, gaps
from researchbot.changes.forms import restated
from researchbot.changes.model import Comparison, Noise, Passage, Rules, Verdict
from researchbot.changes.targets import stable_target
from researchbot.changes.volatile import MASK, mask, plain
from researchbot.changes.zones import HEADINGS, zones
from researchbot.reading.page import GAUGE, Block, Page

DEFAULT_RULES = Rules()
IGNORED = "ignore pattern"
LOOK_AHEAD = 12
"""How many added blocks a removed one is held against, in search of its edited form."""
MIN_LIKENESS = 0.4

_ELEMENT = re.compile(r"\[[^\]]{0,80}\]")
_SPACE_NOT_IN_A_NUMBER = re.compile(r"(?<!\d) | (?!\d)")


@dataclass(eq=False, slots=True)
class _Entry:
    """A block as it is compared."""

    block: Block
    position: int
    section: str
    outside: str | None
    text: str
    """The block's text less whatever is volatile or ignored."""
    targets: dict[str, str]
    """Each stable link target, with the link as written."""
    masked: dict[str, list[str]]

    @property
    def key(self) -> tuple[str, ...]:
        return (self.text, *self.targets)

    @property
    def dismissal(self) -> str | None:
        """Why the block's coming or going is noise, if it is."""
        if self.masked and not self.targets and not self.text.strip(MASK + " .,:|·•()-"):
            return next(iter(self.masked))
        return self.outside


_Match = tuple[_Entry, _Entry]


def compare(before: Page, after: Page, rules: Rules = DEFAULT_RULES) -> Comparison:
    """Judge whether a page really changed. Both pages must have been read with their blocks."""
    restatements = restated(before, after, rules)
    if _wording(before) == _wording(after) and not restatements:
        return Comparison(verdict="unchanged", changed=False)
    old, new = _entries(before, rules), _entries(after, rules)
    aligned = align([entry.key for entry in old], [entry.key for entry in new])
    hunks = [
        ([old[i] for i in left], [new[j] for j in right])
        for left, right in gaps(aligned, len(old), len(new))
    ]
    strays = _take_strays(hunks)
    matches = [(old[i], new[j]) for i, j in aligned] + strays

    noise = [found for match in matches if (found := _ticked(*match))]
    passages: list[Passage] = []
    for removed, added in hunks:
        for difference in _differences(removed, added):
            if isinstance(difference, Noise):
                noise.append(difference)
            else:
                passages.append(difference)
    passages += restatements
    moved = _moved(matches, after.kind == "json") if strays else []

    verdict: Verdict = "changed" if passages else "reordered" if moved else "noise"
    if rules.ignore_order:
        noise += [Noise(reason="order", before=one.before, after=one.after) for one in moved]
    else:
        passages += moved
    if verdict == "noise" and not noise:
        noise = [Noise(reason="layout", after=entry.block.text) for _, entry in strays]
    return Comparison(
        verdict=verdict,
        changed=bool(passages),
        passages=passages,
        noise=noise,
        signature=_signature(new, restatements) if passages else "",
    )


def _signature(entries: list[_Entry], restatements: list[Passage]) -> str:
    keys = [entry.key for entry in entries if not entry.dismissal]
    keys += [(passage.after, *map(stable_target, passage.links_added)) for passage in restatements]
    return hashlib.sha256(repr(keys).encode()).hexdigest()


def _wording(page: Page) -> list[tuple[str, tuple[str, ...]]]:
    return [(block.text, block.links) for block in page.blocks]


def _entries(page: Page, rules: Rules) -> list[_Entry]:
    patterns = [re.compile(pattern) for pattern in rules.ignore]
    outside = zones(page.blocks, chosen=rules.chosen_content)
    dates = _entry_dates(page)
    entries = []
    section = ""
    for position, block in enumerate(page.blocks):
        text, ignored = _without(patterns, block.text)
        text = plain(text)
        if block.tag != "pre":
            text = " ".join(text.split())
        is_data = block.tag in ("tr", "pre") or page.kind == "json" or block in dates
        text, masked = mask(text, data=is_data, gauge=block.context.endswith(GAUGE))
        links = block.links if text else ()
        targets = {stable_target(_without(patterns, link)[0]): link for link in links}
        if ignored or any(pattern.search(link) for pattern in patterns for link in links):
            masked[IGNORED] = [*ignored, *links]
        entries.append(_Entry(block, position, section, outside[position], text, targets, masked))
        if block.tag in HEADINGS and not outside[position]:
            section = block.text
    return entries


def _entry_dates(page: Page) -> set[Block]:
    """The dates of a feed's entries, unless it stamps them all with the same one."""
    if page.kind != "feed":
        return set()
    dates = [block for block in page.blocks if block.context.endswith("entry p date")]
    return set() if len(dates) > len(set(dates)) == 1 else set(dates)


def _without(patterns: list[re.Pattern[str]], text: str) -> tuple[str, list[str]]:
    dropped = []
    for pattern in patterns:
        dropped += [match[0] for match in pattern.finditer(text) if match[0]]
        text = pattern.sub("", text)
    return text, dropped


def _take_strays(hunks: list[tuple[list[_Entry], list[_Entry]]]) -> list[_Match]:
    """Take the blocks that only changed place out of the hunks."""
    waiting: dict[tuple[str, ...], deque[_Entry]] = defaultdict(deque)
    for removed, _ in hunks:
        for entry in removed:
            waiting[entry.key].append(entry)
    strays = [
        (waiting[entry.key].popleft(), entry)
        for _, added in hunks
        for entry in added
        if waiting.get(entry.key)
    ]
    taken = {entry for match in strays for entry in match}
    for hunk in hunks:
        for side in hunk:
            side[:] = [entry for entry in side if entry not in taken]
    return strays


def _moved(matches: list[_Match], is_json: bool) -> list[Passage]:
    """Content blocks whose order among the others changed."""

    def place(entry: _Entry) -> tuple[str, int]:
        # The members of a JSON object have no order; only an array's elements do.
        path = _ELEMENT.sub("", entry.block.text).partition(": ")[0] if is_json else ""
        return path, entry.position

    content = [(old, new) for old, new in matches if not (old.dismissal or new.dismissal)]
    was = sorted((old for old, _ in content), key=place)
    now = sorted((new for _, new in content), key=place)
    stayed = {j for _, j in align([entry.key for entry in was], [entry.key for entry in now])}
    return [
        Passage(
            kind="moved", before=entry.block.text, after=entry.block.text, section=entry.section
        )
        for index, entry in enumerate(now)
        if index not in stayed
    ]


def _ticked(old: _Entry, new: _Entry) -> Noise | None:
    """What differs between two blocks that count as the same."""
    if old.block.text == new.block.text and old.block.links == new.block.links:
        return None
    reasons = [why for why in old.masked | new.masked if old.masked.get(why) != new.masked.get(why)]
    if old.block.text != new.block.text:
        reason = ", ".join(reasons) or "typography"
        return Noise(reason=reason, before=old.block.text, after=new.block.text)
    shared = set(old.block.links) & set(new.block.links)
    return Noise(
        reason=", ".join(reasons) or "token in a link",
        before=" ".join(link for link in old.block.links if link not in shared),
        after=" ".join(link for link in new.block.links if link not in shared),
    )


def _differences(removed: list[_Entry], added: list[_Entry]) -> Iterator[Passage | Noise]:
    if removed and added and _run_together(removed) == _run_together(added):
        before, after = (" ".join(one.block.text for one in side) for side in (removed, added))
        yield Noise(reason="layout", before=before, after=after)
        return
    for old, new in _paired(removed, added):
        before, after = (entry.block.text if entry else "" for entry in (old, new))
        present = [entry for entry in (old, new) if entry]
        if all(entry.dismissal or not entry.text for entry in present):
            yield Noise(reason=present[-1].dismissal or "layout", before=before, after=after)
        elif old and new and _run_together([old]) == _run_together([new]):
            yield Noise(reason="layout", before=before, after=after)
        else:
            was, now = (entry.targets if entry else {} for entry in (old, new))
            yield Passage(
                kind="edited" if old and new else "removed" if old else "added",
                before=before,
                after=after,
                section=present[-1].section,
                links_removed=tuple(link for target, link in was.items() if target not in now),
                links_added=tuple(link for target, link in now.items() if target not in was),
            )


def _run_together(entries: list[_Entry]) -> tuple[str, list[str]]:
    """The text and links of some blocks, whatever the breaks and spaces. In code these matter."""
    text = " ".join(entry.text for entry in entries)
    if not all(entry.block.tag == "pre" for entry in entries):
        text = _SPACE_NOT_IN_A_NUMBER.sub("", " ".join(text.split()))
    return text, list(dict.fromkeys(target for entry in entries for target in entry.targets))


def _paired(
    removed: list[_Entry], added: list[_Entry]
) -> Iterator[tuple[_Entry | None, _Entry | None]]:
    """Each removed block with its edited form, if it has one; the rest alone; all in order."""
    if len(removed) == len(added) == 1 and removed[0].outside == added[0].outside:
        yield removed[0], added[0]
        return
    old_words, new_words = ([set(one.text.split()) for one in side] for side in (removed, added))
    done = 0
    for index, (old, words) in enumerate(zip(removed, old_words, strict=True)):
        scores = [_likeness(words, other) for other in new_words[done : done + LOOK_AHEAD]]
        best = max(scores, default=0.0)
        found = done + scores.index(best) if scores else done
        rivals = old_words[index + 1 : index + LOOK_AHEAD]
        if best < MIN_LIKENESS or any(_likeness(one, new_words[found]) > best for one in rivals):
            yield old, None
            continue
        yield from ((None, new) for new in added[done:found])
        yield old, added[found]
        done = found + 1
    yield from ((None, new) for new in added[done:])


def _likeness(a: set[str], b: set[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)
