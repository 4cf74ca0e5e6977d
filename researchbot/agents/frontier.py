"""The pages that wait to be read, best first."""

import heapq
from collections.abc import Callable
from itertools import count

from researchbot.agents.pages import Visit
from researchbot.store.agents.models import Progress

_STALE = 0.05


class Frontier:
    def __init__(self, score: Callable[[Visit], float], progress: Progress) -> None:
        self._score = score
        self._progress = progress
        self._heap: list[tuple[float, int, Visit]] = []
        self._order = count()
        self.waiting: dict[str, Visit] = {}
        self.done: set[str] = set()

    def add(self, visit: Visit) -> bool:
        """Queue a page, unless it has been read or waits with a better claim."""
        rival = self.waiting.get(visit.key)
        if visit.key in self.done or (rival and rival.prior >= visit.prior):
            return False
        self.waiting[visit.key] = visit
        heapq.heappush(self._heap, (-self._score(visit), next(self._order), visit))
        self._progress.queued = len(self.waiting)
        return True

    def best(self) -> Visit | None:
        """Return the best page, which stays queued. Its score may have fallen while it waited."""
        while self._heap:
            was, order, visit = self._heap[0]
            visit.score = self._score(visit)
            if self.waiting.get(visit.key) is not visit:
                heapq.heappop(self._heap)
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
        if self.waiting.pop(key, None):
            self._progress.queued = len(self.waiting)
