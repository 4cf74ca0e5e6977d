"""The navigator: which page comes next, and why."""

import heapq
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from urllib.parse import urljoin

from researchbot.agents import links, pagination
from researchbot.agents.hops import hop_links
from researchbot.agents.pages import Page, Visit, site_of
from researchbot.agents.policy import Policy
from researchbot.crawling.scope import Scope
from researchbot.crawling.traps import endless_url
from researchbot.extraction import Record
from researchbot.store.agents.memory import Route
from researchbot.store.agents.models import Option
from researchbot.urls import url_key

PROOF = 3
"""A route is passed over once this many of its pages were all useless."""
PROBE_CHANCE = 0.1
MAX_GUESSES = 3
MAX_DEPTH = 10
_NARROW_DEPTH = 3
_STALE = 0.05
_PAGE_PRIOR = 0.96


@dataclass
class Bounds:
    """Links are explored within `area`. A list's own records and pages may be anywhere in `reach`."""

    area: Scope
    reach: Scope


class Navigator:
    def __init__(self, policy: Policy, remembered: Callable[[str], dict[str, Route]]) -> None:
        self._policy = policy
        self._remembered = remembered
        self._goal = links.stems(" ".join(links.goal_words(policy.task)))
        self._bounds: dict[str, Bounds] = {}
        self._heap: list[tuple[float, int, Visit]] = []
        self._order = count()
        self._waiting: dict[str, Visit] = {}
        self._done: set[str] = set()
        self._probed: set[tuple[str, str]] = set()
        self._trusts_memory = True
        self.passed_over: dict[str, Visit] = {}
        self.outside: dict[str, Visit] = {}
        self.routes: defaultdict[str, dict[str, Route]] = defaultdict(dict)
        """This episode's counts, by site."""

    def bounds(self, start: str) -> Bounds:
        if start not in self._bounds:
            kind = self._policy.task.scope
            is_file = "." in start.partition("?")[0].split("/", 3)[-1].rpartition("/")[2]
            folder = urljoin(start, ".") if is_file and start.count("/") > 2 else start
            self._bounds[start] = Bounds(
                Scope(folder, kind or "path"), Scope(folder, kind or "host")
            )
        return self._bounds[start]

    def add(self, visit: Visit) -> bool:
        """Queue a page, unless it has been read or waits with a better claim."""
        rival = self._waiting.get(visit.key)
        if visit.key in self._done or (rival and rival.prior >= visit.prior):
            return False
        self._waiting[visit.key] = visit
        self.passed_over.pop(visit.key, None)
        self.outside.pop(visit.key, None)
        heapq.heappush(self._heap, (-self._score(visit), next(self._order), visit))
        self._policy.progress.queued = len(self._waiting)
        return True

    def next_visit(self, halted: Callable[[Visit], bool]) -> Visit | None:
        """Take the most promising page. Scores are checked as they come up, since routes learn."""
        while self._heap:
            was, order, visit = heapq.heappop(self._heap)
            if self._waiting.get(visit.key) is not visit:
                continue
            visit.score = self._score(visit)
            if visit.score < -was - _STALE:
                heapq.heappush(self._heap, (-visit.score, order, visit))
                continue
            if halted(visit):
                heapq.heappush(self._heap, (was, order, visit))
                return None
            self.strike(visit.key)
            visit.rivals = [
                Option(name=rival.url, score=round(self._score(rival), 3), reason=rival.reason)
                for _, _, rival in heapq.nsmallest(3, self._heap[:7])
                if self._waiting.get(rival.key) is rival
            ]
            self._count(visit)
            return visit
        return None

    def strike(self, key: str) -> None:
        self._done.add(key)
        for waiting in (self._waiting, self.passed_over, self.outside):
            waiting.pop(key, None)
        self._policy.progress.queued = len(self._waiting)

    def strike_links(self, records: list[Record]) -> None:
        """A record's own page has nothing more to give once the record is written."""
        for record in records:
            if record.link and (key := _key(record.link)):
                self.strike(key)

    def restart(self, visit: Visit) -> None:
        """Queue a start page, even if a search has led to it before."""
        self._done.discard(visit.key)
        self.add(visit)

    def adopt(self, page: Page) -> None:
        """Take in the place that a start URL redirects to."""
        if page.visit.kind == "listed":
            self.bounds(page.visit.start).area.adopt(page.url)
            self.bounds(page.visit.start).reach.adopt(page.url)

    def is_done(self, url: str) -> bool:
        return url_key(url) in self._done

    def arrive(self, page: Page) -> bool:
        """Note where a fetch ended. Return False if it was redirected to a page already read."""
        visit, key = page.visit, url_key(page.url)
        if key == url_key(visit.url):
            return True
        self.adopt(page)
        fresh = key not in self._done or visit.post is not None
        self.strike(key)
        return fresh

    def credit(self, visit: Visit) -> None:
        """A page gave a new record, so each page on the way to it was worth its request."""
        for each in visit.lineage():
            if each.useful:
                return
            each.useful = True
            self._policy.counts["useful"] += 1
            if route := self.routes[site_of(each.start)].get(each.route):
                route.useful += 1

    def expand(self, page: Page, records: list[Record], fresh: bool) -> int:
        """Queue what a page links to. `fresh` is whether any of its records was new."""
        visit, before = page.visit, len(self._waiting)
        many = len(records) > 1 or any(record.link for record in records)
        self.strike_links(records)
        is_list = many or not records or self._policy.task.records == "many"
        inside = not visit.narrow and page.url in self.bounds(visit.start).area
        leads = is_list and (visit.narrow or visit.kind == "page") and visit.depth < _NARROW_DEPTH
        if not inside and not leads:
            return 0
        nexts, numbers = pagination.further_pages(page) if is_list else ([], [])
        added = self._follow_links(page, inside, is_list, {a.url for a in (*nexts, *numbers)})
        if is_list:
            visit.size = len(records) if many else len(page.cards.urls) or added
            self._follow_pages(page, nexts, numbers, fresh or (added > 0 and not many))
        return len(self._waiting) - before

    def recover(self, visit: Visit, why: str) -> None:
        """A page of a list could not be had: try the one that should come after it."""
        if visit.kind != "page" or visit.parent is None or visit.guesses >= MAX_GUESSES:
            return
        # Without a link to it, a missing page is simply the end of the list.
        if visit.guesses and visit.parent.size:
            return
        last = visit.parent
        if not self._guess(visit, pagination.page_after(visit.url, last.url), why):
            earlier = last.parent.url if last.parent else None
            self._guess(visit, pagination.page_after(last.url, earlier), why)

    def hops(self, page: Page, record: Record) -> list[Visit]:
        """Return the links of a page that may supply what its record lacks, best first."""
        visits = []
        for anchor, prior, reason in hop_links(page, record):
            route = f"hop to {links.url_shape(anchor.url, page.visit.start, varies=True)} in {anchor.place}"
            if hop := self.hop(page.visit.lead(anchor.url, "hop", reason, prior, route)):
                visits.append(hop)
        return sorted(visits, key=lambda visit: -visit.score)

    def hop(self, visit: Visit) -> Visit | None:
        """Return the visit, scored, unless it is out of scope or its route has proved useless."""
        route = self._route(visit)
        if not _key(visit.url) or visit.url not in self.bounds(visit.start).reach:
            return None
        if route.visits >= 3 * PROOF and not route.useful and not self._probe(visit):
            return None
        visit.score = self._score(visit)
        return visit

    def take(self, visit: Visit) -> Visit:
        """Count a page that is read at once and never queued."""
        self.strike(visit.key)
        self._count(visit)
        return visit

    def reconsider(self, empty: set[str]) -> int:
        """Stop passing links over. For the `empty` sites, go one step out of the path too."""
        self._trusts_memory = False
        outside = [visit for visit in self.outside.values() if site_of(visit.start) in empty]
        return sum(map(self.add, [*self.passed_over.values(), *outside]))

    def _follow_links(self, page: Page, inside: bool, is_list: bool, pagers: set[str]) -> int:
        visit, bounds, added = page.visit, self.bounds(page.visit.start), 0
        examples = {
            links.url_shape(example.url, visit.start, varies=True)
            for example in self._policy.task.examples
            if self._policy.task.records == "one"
        }
        anchors = [a for a in page.anchors if a.url not in pagers and a.url in bounds.reach]
        for anchor, route in zip(anchors, links.routes_of(anchors, visit.start), strict=True):
            if self.is_done(anchor.url) or links.is_chore(anchor.url) or endless_url(anchor.url):
                continue
            card = anchor.url in page.cards.urls
            alike = (
                bool(examples) and links.url_shape(anchor.url, visit.start, varies=True) in examples
            )
            prior, reason = links.link_prior(anchor, card=card, like_example=alike, goal=self._goal)
            lead = visit.lead(anchor.url, "card" if card else "link", reason, prior, route)
            if not inside:
                plain = (
                    not page.cards.urls
                    and not anchor.furniture
                    and visit.kind not in ("card", "link")
                )
                if not (card or plain) or (self._policy.task.records == "many" and visit.useful):
                    continue
            elif (
                anchor.url not in bounds.area
                and not (card and is_list)
                and not self._route(lead).useful
            ):
                if not anchor.furniture and lead.key not in self._waiting:
                    self.outside.setdefault(lead.key, lead)
                continue
            if lead.depth <= MAX_DEPTH:
                added += self._admit(lead)
        return added

    def _admit(self, visit: Visit) -> bool:
        known = self._remembered(site_of(visit.start)).get(visit.route)
        if (
            self._trusts_memory
            and known
            and known.visits >= PROOF
            and not self._route(visit).useful
        ):
            if visit.key in self._waiting or not self._probe(visit):
                if visit.key not in self._waiting:
                    self.passed_over.setdefault(visit.key, visit)
                return False
            visit.reason += "; tried in case the site has changed"
        return self.add(visit)

    def _probe(self, visit: Visit) -> bool:
        """Now and then, let one page of a useless route through."""
        key = site_of(visit.start), visit.route
        first = key not in self._probed
        self._probed.add(key)
        return first and self._policy.random.random() < PROBE_CHANCE

    def _follow_pages(
        self, page: Page, nexts: list[links.Anchor], numbers: list[links.Anchor], fresh: bool
    ) -> None:
        visit, ahead = page.visit, False
        prior = _PAGE_PRIOR if fresh else 0.1
        if not fresh and visit.guesses:
            return
        for anchors, reason in ((nexts, "the list's next page"), (numbers, "a page of the list")):
            for anchor in anchors:
                if _key(anchor.url) and anchor.url in self.bounds(visit.start).reach:
                    own = prior if anchors is nexts else prior - 0.01
                    self.add(visit.lead(anchor.url, "page", reason, own))
                    ahead = ahead or url_key(anchor.url) in self._waiting
        if ahead or not fresh or not visit.size:
            return
        before = visit.parent if visit.kind == "page" else None
        after = pagination.page_after(page.url, before.url if before else None)
        if nexts or pagination.has_dead_next(page):
            first = None if before else pagination.second_page(page.url)
            self._guess(visit, after or first, 'its "next" control leads to no new page')
        elif (
            before
            and visit.size >= before.size
            and not (numbers and not visit.guesses and self._is_last(page, numbers))
        ):
            self._guess(visit, after, 'the page is full, yet has no "next" link')

    def _is_last(self, page: Page, numbers: list[links.Anchor]) -> bool:
        return all(self.is_done(anchor.url) for anchor in numbers if _key(anchor.url))

    def _guess(self, visit: Visit, url: str | None, why: str) -> bool:
        if not url or not self._policy.plan.allows("recover-pagination"):
            return False
        guess = visit.lead(url, "page", f"counted on from {visit.url}", 0.9)
        guess.guesses = 1 if visit.size else visit.guesses + 1
        if url not in self.bounds(visit.start).reach or not self.add(guess):
            return False
        self._policy.decide("navigator", "RECOVER_PAGINATION", 0.5, why, target=url, url=visit.url)
        return True

    def _count(self, visit: Visit) -> None:
        if visit.route:
            site = site_of(visit.start)
            if known := self._remembered(site).get(visit.route):
                visit.memory = [
                    f"{visit.route}: {known.useful} of {known.visits} pages were useful"
                ]
            self.routes[site].setdefault(visit.route, Route()).visits += 1

    def _route(self, visit: Visit) -> Route:
        site = site_of(visit.start)
        both = [
            r
            for r in (self._remembered(site).get(visit.route), self.routes[site].get(visit.route))
            if r
        ]
        return Route(visits=sum(r.visits for r in both), useful=sum(r.useful for r in both))

    def _score(self, visit: Visit) -> float:
        """The route's record, with the link's own looks counting as two pages and as a quarter."""
        if not visit.route:
            return visit.prior
        route = self._route(visit)
        return 0.7 * (2 * visit.prior + route.useful) / (2 + route.visits) + 0.25 * visit.prior


def _key(url: str) -> str | None:
    try:
        return url_key(url)
    except ValueError:
        return None
