"""How each kind of link has fared, in this episode and in those before."""

import random
from collections import defaultdict

from researchbot.agents.memory.lessons import Route
from researchbot.agents.navigation.leads import Lead
from researchbot.agents.pages import site_of
from researchbot.text import plural

PROOF = 3
"""A route is passed over once this many of its pages in earlier episodes were all useless."""
PROBE_CHANCE = 0.1
OWN_PAGE = "record "
"""How the route from a row to its own page is named."""


class Routes:
    def __init__(self, chance: random.Random) -> None:
        self.remembered: defaultdict[str, dict[str, Route]] = defaultdict(dict)
        """Earlier episodes', by site."""
        self._chance = chance
        self._probed: set[tuple[str, str]] = set()
        self._shapes: dict[str, dict[str, Route]] = {}
        self.counts: defaultdict[str, dict[str, Route]] = defaultdict(dict)
        """This episode's, by site."""

    def count(self, lead: Lead) -> None:
        if lead.route:
            self.counts[site_of(lead.start)].setdefault(lead.route, Route()).visits += 1

    def history(self, lead: Lead) -> list[str]:
        if not lead.route or not (known := self._known(lead)):
            return []
        return [f"{lead.route}: {known.useful:,} of {plural(known.visits, 'page')} proved useful"]

    def credit(self, lead: Lead) -> None:
        if route := self.counts[site_of(lead.start)].get(lead.route):
            route.useful += 1

    def record(self, lead: Lead) -> Route:
        """Return the counts of a lead's route, past and present together."""
        both = self._known(lead), self.counts[site_of(lead.start)].get(lead.route)
        return Route(
            visits=sum(r.visits for r in both if r), useful=sum(r.useful for r in both if r)
        )

    def score(self, lead: Lead) -> float:
        """Mostly the route's success rate, in which the link's own looks count as two pages."""
        if not lead.route:
            return lead.prior
        route = self.record(lead)
        return 0.7 * (2 * lead.prior + route.useful) / (2 + route.visits) + 0.25 * lead.prior

    def is_dead_end(self, lead: Lead) -> bool:
        known = self._known(lead)
        return known is not None and known.visits >= PROOF and not self.record(lead).useful

    def probe(self, lead: Lead) -> bool:
        """Now and then, let one page of a useless route through."""
        key = site_of(lead.start), lead.route
        first = key not in self._probed
        self._probed.add(key)
        return first and self._chance.random() < PROBE_CHANCE

    def _known(self, lead: Lead) -> Route | None:
        """A redesign moves links about, so a URL such as */reviews is known in any place."""
        site = site_of(lead.start)
        if site not in self._shapes:
            self._shapes[site] = defaultdict(Route)
            for name, route in self.remembered[site].items():
                total = self._shapes[site][name.partition(" in ")[0]]
                total.visits += route.visits
                total.useful += route.useful
        shape = lead.route.partition(" in ")[0]
        telling = self._shapes[site].get(shape) if shape[-1:].isalpha() else None
        return self.remembered[site].get(lead.route) or telling
