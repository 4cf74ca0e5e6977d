"""The pages that wait to be read, best first."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count

from researchbot.agents.memory.models import Progress
from researchbot.agents.navigation.leads import Lead

_STALE = 0.05


class LeadQueue:
    def __init__(self, score: Callable[[Lead], float], progress: Progress) -> None:
        self._score = score
        self._progress = progress
        self._heap: list[tuple[float, int, Lead]] = []
        self._put_off: list[tuple[float, int, Lead]] = []
        self._order = count()
        self.waiting: dict[str, Lead] = {}
        self.items: defaultdict[tuple[str, str], dict[str, Lead]] = defaultdict(dict)
        """The waiting entries of lists, by start URL and route."""
        self.done: set[str] = set()

    def add(self, lead: Lead) -> bool:
        """Queue a page, unless it has been read or waits with a better claim."""
        rival = self.waiting.get(lead.key)
        if lead.key in self.done or (rival and rival.prior >= lead.prior):
            return False
        self._remove(lead.key)
        self.waiting[lead.key] = lead
        if lead.item:
            self.items[lead.start, lead.route][lead.key] = lead
        heapq.heappush(self._heap, (-self._score(lead), next(self._order), lead))
        self._progress.queued = len(self.waiting)
        return True

    def best(self, *, full: bool) -> Lead | None:
        """Return the best page, which stays queued. Its score may have fallen while it waited.

        While the budget is `full`, a list's further page is put off if it only leads to more pages.
        """
        while self._put_off and not full:
            heapq.heappush(self._heap, self._put_off.pop())
        while self._heap:
            was, order, lead = self._heap[0]
            lead.score = self._score(lead)
            if self.waiting.get(lead.key) is not lead:
                heapq.heappop(self._heap)
            elif full and lead.kind == "page" and not any(v.gave_rows for v in _list_of(lead)):
                self._put_off.append(heapq.heappop(self._heap))
            elif lead.score < -was - _STALE:
                heapq.heapreplace(self._heap, (-lead.score, order, lead))
            else:
                return lead
        return None

    def leaders(self, most: int) -> list[Lead]:
        """Return a few of the best pages."""
        top = (lead for _, _, lead in sorted(self._heap[:31]))
        return [lead for lead in top if self.waiting.get(lead.key) is lead][:most]

    def strike(self, key: str) -> None:
        self.done.add(key)
        self._remove(key)

    def _remove(self, key: str) -> None:
        if (lead := self.waiting.pop(key, None)) is None:
            return
        self._progress.queued = len(self.waiting)
        if lead.item:
            del self.items[lead.start, lead.route][key]
            if not self.items[lead.start, lead.route]:
                del self.items[lead.start, lead.route]


def _list_of(lead: Lead) -> Iterator[Lead]:
    """Yield the pages of a list, from this one back to its first."""
    for each in lead.lineage():
        yield each
        if each.kind != "page":
            return
