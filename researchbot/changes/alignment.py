"""Line up two sequences in near-linear time.

An exact longest common subsequence is quadratic, so long inputs are first cut at items that occur
once on each side, and what is still too long is cut into windows.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

EXACT_LIMIT = 4000
"""The most items a side that are aligned exactly. The bit-parallel table is then 2 MB."""

Pair = tuple[int, int]


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Positions of equal items, rising on both sides."""
    numbers: dict[Hashable, int] = {}
    a = [numbers.setdefault(item, len(numbers)) for item in old]
    b = [numbers.setdefault(item, len(numbers)) for item in new]
    anchors = _anchors(a, b) if max(len(a), len(b)) > EXACT_LIMIT else []
    pairs = list(anchors)
    for left, right in gaps(anchors, len(a), len(b)):
        pairs.extend(_windowed(a, b, left, right))
    return sorted(pairs)


def gaps(pairs: list[Pair], old_length: int, new_length: int) -> Iterator[tuple[range, range]]:
    """The stretches between aligned positions."""
    i = j = 0
    for next_i, next_j in [*pairs, (old_length, new_length)]:
        if next_i > i or next_j > j:
            yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1


def _anchors(a: list[int], b: list[int]) -> list[Pair]:
    """The longest rising chain of items that occur exactly once on each side."""
    in_a, in_b = Counter(a), Counter(b)
    place = {item: j for j, item in enumerate(b) if in_a[item] == in_b[item] == 1}
    tails: list[int] = []
    chains: list[tuple] = []
    for i, item in enumerate(a):
        if (j := place.get(item)) is not None:
            length = bisect_left(tails, j)
            link = (i, j, chains[length - 1] if length else None)
            tails[length : length + 1], chains[length : length + 1] = [j], [link]
    found = []
    last = chains[-1] if chains else None
    while last:
        i, j, last = last
        found.append((i, j))
    return found[::-1]


def _windowed(a: list[int], b: list[int], left: range, right: range) -> Iterator[Pair]:
    from rapidfuzz.distance import LCSseq

    i, j = left.start, right.start
    while i < left.stop and j < right.stop:
        i_end, j_end = min(i + EXACT_LIMIT, left.stop), min(j + EXACT_LIMIT, right.stop)
        found = [
            (i + run.a + step, j + run.b + step)
            for run in LCSseq.editops(a[i:i_end], b[j:j_end]).as_matching_blocks()
            for step in range(run.size)
        ]
        if (i_end, j_end) != (left.stop, right.stop) and len(found) > EXACT_LIMIT // 4:
            # Matches near a window's edge are made blind to what follows, so they are made again.
            found = found[: len(found) // 2]
            i_end, j_end = found[-1][0] + 1, found[-1][1] + 1
        yield from found
        i, j = i_end, j_end
