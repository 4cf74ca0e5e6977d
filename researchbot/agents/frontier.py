"""The pages that wait to be read, best first."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count

from researchbot.agents.memory.models import Progress
from researchbot.agents.pages import Visit

_STALE = 0.05


class VisitQueue:
    def __init__(self, score: Callable[[Visit], float], progress: Progress) -> None:
        self._score = score
        self._progress = progress
        self._heap: list[tuple[float, int, Visit]] = []
        self._put_off: list[tuple[float, int, Visit]] = []
        self._order = count()
        self.waiting: dict[str, Visit] = {}
        self.items: defaultdict[tuple[str, str], dict[str, Visit]] = defaultdict(dict)
        """The waiting entries of lists, by start URL and route."""
        self.done: set[str] = set()

    def add(self, visit: Visit) -> bool:
        """Queue a page, unless it has been read or waits with a better claim."""
        rival = self.waiting.get(visit.key)
        if visit.key in self.done or (rival and rival.prior >= visit.prior):
            return False
        self._remove(visit.key)
        self.waiting[visit.key] = visit
        if visit.item:
            self.items[visit.start, visit.route][visit.key] = visit
        heapq.heappush(self._heap, (-self._score(visit), next(self._order), visit))
        self._progress.queued = len(self.waiting)
        return True

    def best(self, *, full: bool) -> Visit | None:
        """Return the best page, which stays queued. Its score may have fallen while it waited.

        While the budget is `full`, a list's further page is put off if it only leads to more pages.
        """
        while self._put_off and not full:
            heapq.heappush(self._heap, self._put_off.pop())
        while self._heap:
            was, order, visit = self._heap[0]
            visit.score = self._score(visit)
            if self.waiting.get(visit.key) is not visit:
                heapq.heappop(self._heap)
            elif full and visit.kind == "page" and not any(v.gave_rows for v in _list_of(visit)):
                self._put_off.append(heapq.heappop(self._heap))
            elif visit.score < -was - _STALE:
                heapq.heapreplace(self._heap, (-visit.score, order, visit))
            else:
                return visit
        return None

    def leaders(self, most: int) -> list[Visit]:
        """Return a few of the best pages."""
        top = (visit for _, _, visit in sorted(self._heap[:31]))
        return [visit for visit in top if self.waiting.get(visit.key) is visit][:most]

    def strike(self, key: str) -> None:
        self.done.add(key)
        self._remove(key)

    def _remove(self, key: str) -> None:
        if (visit := self.waiting.pop(key, None)) is None:
            return
        self._progress.queued = len(self.waiting)
        if visit.item:
            del self.items[visit.start, visit.route][key]
            if not self.items[visit.start, visit.route]:
                del self.items[visit.start, visit.route]


def _list_of(visit: Visit) -> Iterator[Visit]:
    """Yield the pages of a list, from this one back to its first."""
    for each in visit.lineage():
        yield each
        if each.kind != "page":
            return
