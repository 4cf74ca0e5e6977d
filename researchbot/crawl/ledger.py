"""The working copy of a crawl, as SQLite and Redis both keep it. The rules are in frontier.py."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from researchbot.archive.registry import Entry
from researchbot.errors import ResearchbotError

URGENT, USUAL, RETRY = range(3)
"""The tiers of the queue. Within one, shallow URLs go first, then those found first."""

UNREACHED = 1 << 17
"""The depth of a URL that hasn't been reached since a restart."""


class LedgerLostError(ResearchbotError):
    """The working copy has gone, as when Redis restarts empty. It can be rebuilt from the text."""


@dataclass
class Row:
    key: str
    entry: Entry
    tier: int | None = None
    """None unless the URL is in the queue."""
    revision: int = 0
    """How often the row had been written when it was read."""
    quiet: bool = False
    """Whether this change is too slight to rewrite a registry file for."""

    @property
    def depth(self) -> int:
        return UNREACHED if self.entry.depth is None else self.entry.depth

    @property
    def rank(self) -> int | None:
        """The place in the queue, to which the ledger adds the row's serial number."""
        return None if self.tier is None else (self.tier << 50) + (self.depth << 32)


@dataclass
class Update:
    """What is written in one transaction."""

    rows: list[Row] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """Amounts to add to the ledger's counts."""
    outside: set[str] = field(default_factory=set)
    """Digests of URLs that are out of scope. The ledger counts the distinct ones as "outside"."""
    finished: str | None = None
    """The key whose lease ends."""


class Limits(NamedTuple):
    """What the leases of all workers together must stay within."""

    pages: int
    """For the count "live", plus leases on URLs that aren't."""
    pages_this_run: int
    """For the count "run", plus all leases."""
    per_host: int


class Ledger(ABC):
    """Rows by URL key, a queue over them, counts, and a few named values.

    A row takes the next place in the registry when its entry first has a status. The places taken
    are counted as "registry".
    """

    shared = False
    """Whether the rows can change other than through this object."""

    @abstractmethod
    def get(self, keys: Collection[str]) -> dict[str, Row]: ...

    @abstractmethod
    def depths(self, keys: Collection[str]) -> dict[str, int]:
        """Return the depths of those keys that are known. This is much cheaper than `get`."""

    @abstractmethod
    def write(self, update: Update) -> bool:
        """Write all of it, or nothing if another worker has written one of the rows meanwhile."""

    @abstractmethod
    def lease(self, limits: Limits) -> Row | None:
        """Hand out the first queued row that the limits allow. It stays queued until finished."""

    @abstractmethod
    def release(self, key: str) -> None: ...

    def renew(self, *, alone: bool = False) -> None:  # noqa: B027
        """Keep this worker's leases. End those of silent workers, or if `alone`, of all others."""

    def reattach(self) -> None:  # noqa: B027
        """After LedgerLostError, go on with whatever the store holds now."""

    @abstractmethod
    def counts(self) -> Counter[str]: ...

    @abstractmethod
    def value(self, name: str) -> str | None: ...

    @abstractmethod
    def set_value(self, name: str, value: str) -> None: ...

    @abstractmethod
    def keys(self) -> Iterator[list[str]]:
        """Yield all keys, some hundreds at a time. Rows may be written in between."""

    @abstractmethod
    def queue(self) -> Iterator[tuple[int, str]]:
        """Yield the tier and the entry's JSON of each queued row, in order."""

    @abstractmethod
    def batch(self, number: int) -> Iterator[str]:
        """Yield the JSON of the entries that belong in one registry file."""

    @abstractmethod
    def batch_revisions(self) -> dict[int, int]:
        """Return a number for each registry file that rises when it needs rewriting."""

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Release this worker's leases and let go of the store."""
