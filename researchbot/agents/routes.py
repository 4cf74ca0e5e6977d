"""How each kind of link has fared, in this episode and in those before."""

import random
from collections import defaultdict
from collections.abc import Callable

from researchbot.agents.memory.lessons import Route
from researchbot.agents.pages import Visit, site_of
from researchbot.text import plural

PROOF = 3
"""A route is passed over once this many of its pages in earlier episodes were all useless."""
PROBE_CHANCE = 0.1


class Routes:
    def __init__(
        self, remembered: Callable[[str], dict[str, Route]], chance: random.Random
    ) -> None:
        self._remembered = remembered
        self._chance = chance
        self._probed: set[tuple[str, str]] = set()
        self._shapes: dict[str, dict[str, Route]] = {}
        self.counts: defaultdict[str, dict[str, Route]] = defaultdict(dict)
        """This episode's, by site."""

    def count(self, visit: Visit) -> None:
        if visit.route:
            if known := self._known(visit):
                pages = plural(known.visits, "page")
                visit.memory = [f"{visit.route}: {known.useful:,} of {pages} proved useful"]
            self.counts[site_of(visit.start)].setdefault(visit.route, Route()).visits += 1

    def credit(self, visit: Visit) -> None:
        if route := self.counts[site_of(visit.start)].get(visit.route):
            route.useful += 1

    def record(self, visit: Visit) -> Route:
        """Return the counts of a visit's route, past and present together."""
        both = self._known(visit), self.counts[site_of(visit.start)].get(visit.route)
        return Route(
            visits=sum(r.visits for r in both if r), useful=sum(r.useful for r in both if r)
        )

    def score(self, visit: Visit) -> float:
        """Mostly the route's success rate, in which the link's own looks count as two pages."""
        if not visit.route:
            return visit.prior
        route = self.record(visit)
        return 0.7 * (2 * visit.prior + route.useful) / (2 + route.visits) + 0.25 * visit.prior

    def is_dead_end(self, visit: Visit) -> bool:
        known = self._known(visit)
        return known is not None and known.visits >= PROOF and not self.record(visit).useful

    def probe(self, visit: Visit) -> bool:
        """Now and then, let one page of a useless route through."""
        key = site_of(visit.start), visit.route
        first = key not in self._probed
        self._probed.add(key)
        return first and self._chance.random() < PROBE_CHANCE

    def _known(self, visit: Visit) -> Route | None:
        """A redesign moves links about, so a URL such as */reviews is known in any place."""
        site = site_of(visit.start)
        if site not in self._shapes:
            self._shapes[site] = defaultdict(Route)
            for name, route in self._remembered(site).items():
                total = self._shapes[site][name.partition(" in ")[0]]
                total.visits += route.visits
                total.useful += route.useful
        shape = visit.route.partition(" in ")[0]
        telling = self._shapes[site].get(shape) if shape[-1:].isalpha() else None
        return self._remembered(site).get(visit.route) or telling
