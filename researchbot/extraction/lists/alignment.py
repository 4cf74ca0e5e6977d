"""Lines up the parts of many rows, some of which lack a part or have one more."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from researchbot.extraction.dom.document import INLINE
from researchbot.extraction.lists.kinds import Kind
from researchbot.extraction.lists.places import Place

MAX_SLOTS = 80
_TELLING = ("date", "money")


class Token(NamedTuple):
    """What is known of a part, apart from its text."""

    place: Place
    inner: Place
    """For a line, the way on from its block to its first text."""
    kind: Kind
    label: str = ""


class Slot:
    """A column in the making. It is known by the commonest of the tokens that it has taken."""

    def __init__(self, token: Token) -> None:
        self.token = token
        self._taken: Counter[Token] = Counter()

    def take(self, token: Token, rows: int) -> None:
        self._taken[token] += rows
        if self._taken[token] > self._taken[self.token]:
            self.token = token


Pattern = tuple[Token, ...]


def align(rows: Sequence[Pattern]) -> tuple[list[Slot], dict[Pattern, list[Slot | None]]]:
    """The slots in order, and for each pattern of row the slot of each of its tokens.

    Rows of one pattern are aligned once, so a long list costs little more than a short one.
    """
    counts = Counter(rows)
    aligner = _Aligner(list(counts))
    # Full and common rows come first, so that the others have slots to choose from.
    patterns = sorted(counts, key=lambda pattern: -len(pattern) * counts[pattern] ** 0.25)
    placed = {pattern: aligner.add(pattern, counts[pattern]) for pattern in patterns}
    return aligner.slots, placed


class _Aligner:
    def __init__(self, patterns: list[Pattern]) -> None:
        self.slots: list[Slot] = []
        self._likeness: dict[tuple[Token, Token], float] = {}
        self._patterns_with: defaultdict[Place, set[int]] = defaultdict(set)
        for number, pattern in enumerate(patterns):
            for token in pattern:
                self._patterns_with[token.place].add(number)

    def add(self, pattern: Pattern, rows: int) -> list[Slot | None]:
        matched = self._by_label(pattern) | self._in_order(pattern)
        placed: list[Slot | None] = []
        position = 0
        for at, token in enumerate(pattern):
            slot = matched.get(at)
            if slot is None and len(self.slots) < MAX_SLOTS:
                slot = Slot(token)
                self.slots.insert(position, slot)
            if slot is not None:
                slot.take(token, rows)
                position = max(position, self.slots.index(slot) + 1)
            placed.append(slot)
        return placed

    def _by_label(self, pattern: Pattern) -> dict[int, Slot]:
        """A labelled part has its slot wherever it stands."""
        free = defaultdict(list)
        for slot in self.slots:
            free[slot.token.label].append(slot)
        return {
            at: free[token.label].pop(0)
            for at, token in enumerate(pattern)
            if token.label and free[token.label]
        }

    def _in_order(self, pattern: Pattern) -> dict[int, Slot]:
        """The pairing of the other parts with slots that keeps their order and is most alike."""
        tokens = [(at, token) for at, token in enumerate(pattern) if not token.label]
        slots = [slot for slot in self.slots if not slot.token.label]
        best = [[0.0] * (len(slots) + 1) for _ in range(len(tokens) + 1)]
        for i in reversed(range(len(tokens))):
            for j in reversed(range(len(slots))):
                paired = self._alike(tokens[i][1], slots[j].token) + best[i + 1][j + 1]
                best[i][j] = max(paired, best[i + 1][j], best[i][j + 1])
        matched, i, j = {}, 0, 0
        while i < len(tokens) and j < len(slots):
            likeness = self._alike(tokens[i][1], slots[j].token)
            if likeness and best[i][j] == likeness + best[i + 1][j + 1]:
                matched[tokens[i][0]] = slots[j]
                i, j = i + 1, j + 1
            elif best[i][j] == best[i][j + 1]:
                j += 1
            else:
                i += 1
        return matched

    def _alike(self, one: Token, other: Token) -> float:
        if (one, other) not in self._likeness:
            self._likeness[one, other] = self._compare(one, other)
        return self._likeness[one, other]

    def _compare(self, one: Token, other: Token) -> float:
        same_kind = _family(one.kind) == _family(other.kind)
        bonus = same_kind + 0.25 * (one.kind == other.kind) + 0.75 * (one.inner == other.inner)
        if one.place == other.place:
            return 2 + bonus + (same_kind and one.kind in _TELLING)
        # Two places that some row has both of are two things.
        if not self._patterns_with[one.place].isdisjoint(self._patterns_with[other.place]):
            return 0.0
        if _is_struck(one.place) != _is_struck(other.place):
            return 0.0
        if _tags(one.place) == _tags(other.place):
            return 1 + bonus if same_kind or one.place[-1:] == other.place[-1:] else 0.0
        is_rewrapped = one.place[-1:] == other.place[-1:] or _is_wrapped(one.place, other.place)
        return 0.5 + bonus if same_kind and is_rewrapped else 0.0


def _family(kind: Kind) -> str:
    return {"prose": "words", "number": "code"}.get(kind, kind)


def _tags(place: Place) -> list[str]:
    return [step.partition(".")[0] for step in place]


def _is_struck(place: Place) -> bool:
    return not {"del", "s", "strike"}.isdisjoint(_tags(place))


def _is_wrapped(one: Place, other: Place) -> bool:
    """Whether they differ only by a link, emphasis or a paragraph that one row's author added."""
    first, second = (
        [tag for tag in _tags(place) if tag not in INLINE and tag != "p"] for place in (one, other)
    )
    return first == second
