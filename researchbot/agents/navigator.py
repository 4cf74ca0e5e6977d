"""The navigator: which page comes next, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from researchbot.agents import links
from researchbot.agents.frontier import VisitQueue
from researchbot.agents.hops import hop_links
from researchbot.agents.memory.lessons import Route
from researchbot.agents.memory.models import Option
from researchbot.agents.pages import ParsedPage, Visit, site_of
from researchbot.agents.pagination import Pager, further_pages
from researchbot.agents.policy import Policy
from researchbot.agents.routes import PROOF, Routes
from researchbot.crawl.traps import endless_url
from researchbot.extraction import Record
from researchbot.sources.scope import Scope
from researchbot.urls import resolve, url_key

_NARROW_DEPTH = 3


@dataclass
class Bounds:
    """Links are explored within `area`. A list's records and pages may be anywhere in `reach`."""

    area: Scope
    reach: Scope

    def reaches(self, url: str) -> bool:
        try:
            return url in self.reach and "@" not in urlsplit(url).netloc
        except ValueError:
            return False


class Navigator:
    def __init__(self, policy: Policy, remembered: Callable[[str], dict[str, Route]]) -> None:
        self._policy = policy
        self._goal = links.stems(" ".join(links.goal_words(policy.task)))
        self._bounds: dict[str, Bounds] = {}
        self.routes = Routes(remembered, policy.random)
        self._frontier = VisitQueue(self.routes.score, policy.progress)
        self._pager = Pager(policy, self._offer)
        self._trusts_memory = True
        self._passed_over: dict[str, Visit] = {}
        self._outside: dict[str, Visit] = {}
        self._chores: set[str] = set()
        self._unlisted: set[str] = set()
        """Records that only another record's page has linked to."""

    def bounds(self, start: str) -> Bounds:
        if start not in self._bounds:
            kind = self._policy.task.scope
            is_file = "." in urlsplit(start).path.rpartition("/")[2]
            folder = resolve(start, ".") if is_file else start
            area, reach = Scope(folder, kind or "path"), Scope(folder, kind or "host")
            self._bounds[start] = Bounds(area, reach)
        return self._bounds[start]

    def add(self, visit: Visit) -> bool:
        return self._frontier.add(visit)

    def restart(self, visit: Visit) -> None:
        """Queue a start page, even if a search has led to it before."""
        self._frontier.done.discard(visit.key)
        self.add(visit)

    def next_visit(self, halted: Callable[[Visit], bool]) -> Visit | None:
        """Take the most promising page, unless the run must stop before it."""
        visit = self._frontier.best(full=self._budget_is_full())
        if visit is None or halted(visit):
            return None
        self.take(visit)
        visit.rivals = [
            Option(name=rival.url, score=round(self.routes.score(rival), 3), reason=rival.reason)
            for rival in self.upcoming(3)
        ]
        return visit

    def upcoming(self, most: int) -> list[Visit]:
        return self._frontier.leaders(most)

    def take(self, visit: Visit) -> Visit:
        """Count a page as read."""
        self._frontier.strike(visit.key)
        self.routes.count(visit)
        return visit

    def is_done(self, url: str) -> bool:
        return url_key(url) in self._frontier.done

    def strike_links(self, page: ParsedPage, records: list[Record]) -> None:
        """A record's own page has nothing more to give once the record is written."""
        for record in records:
            if record.link and self.bounds(page.visit.start).reaches(record.link):
                self._frontier.strike(url_key(record.link))

    def adopt(self, page: ParsedPage) -> None:
        """Take in the place that a start URL redirects to."""
        if page.visit.kind == "listed":
            self.bounds(page.visit.start).area.adopt(page.url)
            self.bounds(page.visit.start).reach.adopt(page.url)

    def arrive(self, page: ParsedPage) -> bool:
        """Note where a fetch ended. Return False if it was redirected to a page already read."""
        visit, key = page.visit, url_key(page.url)
        if key == url_key(visit.url):
            return True
        self.adopt(page)
        fresh = key not in self._frontier.done or visit.post is not None
        self._frontier.strike(key)
        return fresh

    def credit(self, visit: Visit) -> None:
        """A page gave a new record, so each page on the way to it was worth its request."""
        if visit.parent and visit.parent.gave_rows and not visit.parent.size:
            self._unlisted.add(visit.key)
        for each in visit.lineage():
            if each.useful:
                return
            each.useful = True
            self._policy.counts["useful"] += 1
            self.routes.credit(each)

    def expand(self, page: ParsedPage, records: list[Record], fresh: bool) -> int:
        """Queue what a page links to. `fresh` is whether any of its records was new."""
        visit, many = page.visit, self._policy.task.records == "many"
        self.strike_links(page, records)
        before, is_list = len(self._frontier.waiting), many or not records
        inside = not visit.narrow and page.url in self.bounds(visit.start).area
        leads = is_list and (visit.narrow or visit.kind == "page") and visit.depth < _NARROW_DEPTH
        if not inside and not leads:
            return 0
        nexts, numbers = further_pages(page) if is_list else ([], [])
        pagers = {anchor.url for anchor in (*nexts, *numbers)}
        anchors = [anchor for anchor in page.anchors if anchor.url not in pagers]
        if not inside:
            anchors = [] if records else self._results(page, anchors)
        added = self._follow(page, anchors, is_list, paged=bool(pagers))
        if is_list:
            items = [str(record.values) for record in records] or sorted(page.cards.urls)
            items = items or [anchor.url for anchor in anchors if not anchor.furniture]
            self._pager.turn(page, items, nexts, numbers, fresh if records else added > 0)
        return len(self._frontier.waiting) - before

    def recover(self, visit: Visit, why: str) -> None:
        self._pager.recover(visit, why)

    def hops(self, page: ParsedPage, record: Record) -> list[Visit]:
        """Return the links of a page that may supply what its record lacks, best first."""
        visits = []
        for anchor, prior, reason in hop_links(page, record):
            shape = links.url_shape(anchor.url, page.visit.start, varies=True)
            route = f"hop to {shape} in {anchor.place} for {', '.join(record.missing)}"
            if hop := self.hop(page.visit.lead(anchor.url, "hop", reason, prior, route)):
                visits.append(hop)
        return sorted(visits, key=lambda visit: -visit.score)

    def hop(self, visit: Visit) -> Visit | None:
        """Return the visit, scored, unless it is out of scope, a chore, or on a useless route."""
        if not self.bounds(visit.start).reaches(visit.url):
            return None
        if links.is_chore(visit.url, card=True):
            self._chores.add(visit.key)
            return None
        route = self.routes.record(visit)
        if route.visits >= 3 * PROOF and not route.useful and not self.routes.probe(visit):
            self._passed_over.setdefault(visit.key, visit)
            return None
        visit.score = self.routes.score(visit)
        return visit

    def reconsider(self, empty: set[str]) -> int:
        """Stop passing links over. For the `empty` sites, go one step out of the path too."""
        self._trusts_memory = False
        outside = [visit for visit in self._outside.values() if site_of(visit.start) in empty]
        passed_over = [visit for visit in self._passed_over.values() if visit.kind != "hop"]
        return sum(map(self.add, [*passed_over, *outside]))

    def unfollowed(self) -> dict[str, int]:
        """Count the links that were left alone, by the reason."""
        kinds = {
            "of kinds that have never led to a record here": self._passed_over.keys(),
            "out of the start URL's path (`scope: host` takes them in)": self._outside.keys(),
            "to files, logins and the like": self._chores,
        }
        met = self._frontier.done | self._frontier.waiting.keys()
        return {why: left for why, keys in kinds.items() if (left := len(keys - met))}

    def _budget_is_full(self) -> bool:
        """Tell whether the entries that wait would use it up. Useless kinds don't count."""
        left, waiting = self._policy.pages_left, 0
        if not left or len(self._frontier.waiting) < left:
            return False
        for visits in self._frontier.items.values():
            route = self.routes.record(next(iter(visits.values())))
            waiting += len(visits) if route.useful or route.visits < PROOF else 0
            if waiting >= left:
                return True
        return False

    def _results(self, page: ParsedPage, anchors: list[links.Anchor]) -> list[links.Anchor]:
        """Of a page of results: its cards, or if it has none the links in its content."""
        if page.cards.urls or page.visit.kind in ("card", "link"):
            return [anchor for anchor in anchors if anchor.url in page.cards.urls]
        return [anchor for anchor in anchors if not anchor.furniture]

    def _follow(
        self, page: ParsedPage, anchors: list[links.Anchor], is_list: bool, paged: bool
    ) -> int:
        visit, task, added = page.visit, self._policy.task, 0
        bounds, start = self.bounds(visit.start), visit.start
        shown = task.examples if task.records == "one" else []
        examples = {links.url_shape(example.url, start, varies=True) for example in shown}
        anchors = [anchor for anchor in anchors if anchor.url in bounds.reach]
        for anchor, route in zip(anchors, links.routes_of(anchors, start), strict=True):
            key, card = url_key(anchor.url), is_list and anchor.url in page.cards.urls
            if is_list and key in self._unlisted:
                # Next week a new record may be on this list alone.
                self._unlisted.remove(key)
                self.credit(visit)
            if key in self._frontier.done:
                continue
            if links.is_chore(anchor.url, card=card) or endless_url(anchor.url):
                self._chores.add(key)
                continue
            alike = bool(examples) and links.url_shape(anchor.url, start, varies=True) in examples
            prior, reason = links.link_prior(anchor, card=card, like_example=alike, goal=self._goal)
            prior *= 1 if is_list else 0.9
            lead = visit.lead(anchor.url, "card" if card else "link", reason, prior, route)
            lead.item = card or (paged and not page.cards.urls and not anchor.furniture)
            if card or visit.narrow or anchor.url in bounds.area or self.routes.record(lead).useful:
                added += self._admit(lead)
            elif not anchor.furniture:
                self._outside.setdefault(key, lead)
        return added

    def _admit(self, visit: Visit) -> bool:
        if self._trusts_memory and self.routes.is_dead_end(visit):
            if not self.routes.probe(visit):
                self._passed_over.setdefault(visit.key, visit)
                return False
            visit.reason += "; tried in case the site has changed"
        return self.add(visit)

    def _offer(self, visit: Visit) -> bool:
        """Queue a list's further page. Tell whether it now waits."""
        if not self.bounds(visit.start).reaches(visit.url):
            return False
        return self.add(visit) or visit.key in self._frontier.waiting
