"""Which block of one reading became which block of another."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from researchbot.changes.alignment import align, gaps
from researchbot.changes.entries import BlockEntry

LOOK_AHEAD = 12
"""How many added blocks a removed one is held against, in search of its edited form."""
MIN_LIKENESS = 0.4

Match = tuple[BlockEntry, BlockEntry]
Hunk = tuple[list[BlockEntry], list[BlockEntry]]
Pair = tuple[BlockEntry | None, BlockEntry | None]

_ELEMENT = re.compile(r"\[[^\]]{0,80}\]")


def line_up(
    old: list[BlockEntry], new: list[BlockEntry]
) -> tuple[list[Match], list[Match], list[Hunk]]:
    """The blocks that stayed, those that only changed place, and the stretches that differ."""
    aligned = align([entry.key for entry in old], [entry.key for entry in new])
    hunks = [
        ([old[i] for i in left], [new[j] for j in right])
        for left, right in gaps(aligned, len(old), len(new))
    ]
    return [(old[i], new[j]) for i, j in aligned], _take_strays(hunks), hunks


def _take_strays(hunks: list[Hunk]) -> list[Match]:
    waiting: dict[tuple[str, ...], deque[BlockEntry]] = defaultdict(deque)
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


def moved(matches: list[Match], is_json: bool) -> list[BlockEntry]:
    """Content blocks whose order among the others changed."""

    def place(entry: BlockEntry) -> tuple[str, int]:
        # The members of a JSON object have no order; only an array's elements do.
        path = _ELEMENT.sub("", entry.block.text).partition(": ")[0] if is_json else ""
        return path, entry.position

    content = [(old, new) for old, new in matches if not (old.dismissal or new.dismissal)]
    was = sorted((old for old, _ in content), key=place)
    now = sorted((new for _, new in content), key=place)
    stayed = {j for _, j in align([entry.key for entry in was], [entry.key for entry in now])}
    return [entry for index, entry in enumerate(now) if index not in stayed]


def paired(removed: list[BlockEntry], added: list[BlockEntry]) -> Iterator[Pair]:
    """Each removed block with its edited form, if it has one; the rest alone; all in order."""
    is_in_step = len(removed) == len(added) and all(
        old.shape.skeleton == new.shape.skeleton for old, new in zip(removed, added, strict=True)
    )
    if is_in_step or (len(removed) == len(added) == 1 and removed[0].outside == added[0].outside):
        yield from zip(removed, added, strict=True)
        return
    old_words, new_words = ([set(one.text.split()) for one in side] for side in (removed, added))

    def likeness(i: int, j: int) -> float:
        a, b = old_words[i], new_words[j]
        shared = 2 * len(a & b) / (len(a) + len(b) or 1)
        if shared < MIN_LIKENESS and removed[i].shape.skeleton == added[j].shape.skeleton:
            return MIN_LIKENESS
        return shared

    done = 0
    for index, old in enumerate(removed):
        scores = [likeness(index, j) for j in range(done, min(done + LOOK_AHEAD, len(added)))]
        best = max(scores, default=0.0)
        found = done + scores.index(best) if scores else done
        rivals = range(index + 1, min(index + LOOK_AHEAD, len(removed)))
        if best < MIN_LIKENESS or any(likeness(rival, found) > best for rival in rivals):
            yield old, None
            continue
        yield from ((None, new) for new in added[done:found])
        yield old, added[found]
        done = found + 1
    yield from ((None, new) for new in added[done:])
