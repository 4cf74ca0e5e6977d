"""From what each crawl and each log of checks saw of a page, to its versions in true order."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import groupby

from researchbot.archive.history.model import Ending, Period, Sighting, Span, Witness
from researchbot.times import is_ahead

_FIRST = (0, datetime.min.replace(tzinfo=UTC))


def in_order(sightings: Iterable[Sighting]) -> list[Sighting]:
    """Merge the sightings, which come grouped by witness and each witness's in its own order."""
    listed = sorted(sightings, key=lambda sighting: not sighting.is_crawled)
    ranked: list[tuple[tuple[int, datetime], Sighting]] = []
    for _, group in groupby(listed, lambda sighting: sighting.witness):
        own = list(group)
        # Whatever its date, a check comes after the crawl that acquired the page.
        rank = _FIRST if own[0].is_crawled else min((r for r, _ in ranked), default=_FIRST)
        for sighting in own:
            is_misdated = not sighting.serial and sighting.at > own[-1].at and is_ahead(sighting.at)
            rank = rank if is_misdated else max(rank, _rank(sighting, listed))
            ranked.append((rank, sighting))
    return [sighting for _, sighting in sorted(ranked, key=lambda pair: pair[0])]


def _rank(sighting: Sighting, others: list[Sighting]) -> tuple[int, datetime]:
    if sighting.serial is None:
        return max(other.serial or 0 for other in others if other.at <= sighting.at), sighting.at
    return sighting.serial, sighting.at


class Timeline:
    """Takes sightings in order, and makes of them versions and the spans of each."""

    def __init__(self, url: str, are_alike: Callable[[Sighting, Sighting], bool]) -> None:
        """`url` is for checks that came before any crawl."""
        self.periods: list[Period] = []
        self.spans: list[Span] = []
        self._url = url
        self._are_alike = are_alike
        self._holders: set[Witness] = set()
        self._last: dict[Witness, tuple[Sighting, Period]] = {}

    def add_all(self, sightings: list[Sighting]) -> None:
        for sighting, moment in zip(sightings, _rising_times(sightings), strict=True):
            if sighting.kind == "new" or sighting.kind == "same":
                self._see(sighting, moment)
            else:
                self._miss(sighting.witness, sighting.kind, moment)

    def _see(self, sighting: Sighting, moment: datetime) -> None:
        self._url = sighting.url or self._url
        self._holders.add(sighting.witness)
        if self.periods and self._belongs_to(self.periods[-1], sighting):
            period = self.periods[-1]
            period.seen.append(sighting.at)
            if sighting.kind == "new":
                period.copies.append(sighting)
        else:
            period = Period(self._url, [sighting], [sighting.at])
            self.periods.append(period)
        self._last[sighting.witness] = sighting, period
        span = self.spans[-1] if self.spans else None
        if span and span.until is None:
            if span.period is period and span.url == self._url:
                return
            span.until = moment
        self.spans.append(Span(self._url, period, moment))

    def _belongs_to(self, period: Period, sighting: Sighting) -> bool:
        last, its_period = self._last.get(sighting.witness, (None, None))
        if last and its_period is period:
            if last.path == sighting.path:
                return True
            if sighting.is_crawled or not (_is_a_crawls(last) or _is_a_crawls(sighting)):
                return False  # Each stores another version only when it judges that it changed.
        return self._are_alike(period.copies[0], sighting)

    def _miss(self, witness: Witness, ending: Ending, moment: datetime) -> None:
        """That one crawl leaves a page out says nothing of the site, while another holds it."""
        if ending == "dropped":
            self._holders.discard(witness)
        else:
            self._holders.clear()
        if self.spans and self.spans[-1].until is None and not self._holders:
            self.spans[-1].until, self.spans[-1].ending = moment, ending


def _is_a_crawls(sighting: Sighting) -> bool:
    """A check may name a crawl's copy, as when the source is acquired afresh."""
    return sighting.path.startswith("evidence/")


def _rising_times(sightings: list[Sighting]) -> list[datetime]:
    """Return times that keep to the order. One from a wrong clock takes its neighbour's."""
    times = [sighting.at for sighting in sightings]
    for place in reversed(range(len(times) - 1)):
        if times[place] > times[place + 1] and is_ahead(times[place]):
            times[place] = times[place + 1]
    for place in range(1, len(times)):
        times[place] = max(times[place], times[place - 1])
    return times
