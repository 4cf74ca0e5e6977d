"""Which of a page's links are queued, and which are passed over."""

from collections.abc import Collection

from researchbot.agents.navigation import links
from researchbot.agents.navigation.leads import Lead
from researchbot.agents.navigation.onward import Onward
from researchbot.agents.navigation.pagination import Pager
from researchbot.agents.navigation.queue import LeadQueue
from researchbot.agents.navigation.routes import OWN_PAGE, PROOF, Routes
from researchbot.agents.pages import Gist, ParsedPage, Visit, site_of
from researchbot.agents.policy import Policy
from researchbot.crawl.traps import endless_url
from researchbot.urls import url_key

_NARROW_DEPTH = 3


class Explorer:
    def __init__(self, policy: Policy, routes: Routes, queue: LeadQueue) -> None:
        self._policy = policy
        self._routes = routes
        self._queue = queue
        self.pager = Pager(policy, self._offer)
        self._goal = links.stems(" ".join(links.goal_words(policy.task)))
        self._trusts_memory = True
        self._passed_over: dict[str, Lead] = {}
        self._outside: dict[str, Lead] = {}
        self._chores: set[str] = set()
        self._unlisted: set[str] = set()
        """Records that only another record's page has linked to."""

    def credit(self, lead: Lead) -> None:
        """A page gave a new record, so each page on the way to it was worth its request."""
        if lead.parent and lead.parent.gave_rows and not lead.parent.size:
            self._unlisted.add(lead.key)
        for each in lead.lineage():
            if each.useful:
                return
            each.useful = True
            self._policy.counts["useful"] += 1
            self._routes.credit(each)

    def expand(self, lead: Lead, page: ParsedPage, records: list[Gist], fresh: bool) -> None:
        """Queue what a page links to. `fresh` is whether any of its records was new."""
        task = self._policy.task
        is_list = task.records == "many" or not records
        inside = not lead.narrow and page.url in self._policy.bounds(lead.start).area
        leads = is_list and (lead.narrow or lead.kind == "page") and lead.depth < _NARROW_DEPTH
        told = bool(task.next) and lead.kind in ("listed", "page", "form")
        if not (inside or leads or told):
            return
        ways = Onward(page, records, task.next)
        pagers = {*ways.nexts, *ways.numbers} if is_list or told else set()
        anchors = []
        if inside or not records:
            anchors = [anchor for anchor in page.anchors if anchor.url not in pagers]
            anchors = anchors if inside else _results(page, anchors)
        added = self._follow(lead, page, anchors, is_list, paged=bool(pagers))
        if is_list or told:
            items = [str(record.values) for record in records] or sorted(page.cards.urls)
            items = items or [anchor.url for anchor in anchors if not anchor.furniture]
            self.pager.turn(lead, page, items, ways, fresh if records else added > 0)

    def weigh_hop(self, lead: Lead) -> Visit | None:
        """Return the visit, scored, unless it is out of scope, a chore, or on a useless route."""
        if not self._policy.bounds(lead.start).reaches(lead.url):
            return None
        if self._policy.task.detail and lead.route.startswith(OWN_PAGE):
            return lead.visit()
        if links.is_chore(lead.url, card=True):
            self._chores.add(lead.key)
            return None
        route = self._routes.record(lead)
        if route.visits >= 3 * PROOF and not route.useful and not self._routes.probe(lead):
            self._passed_over.setdefault(lead.key, lead)
            return None
        lead.score = self._routes.score(lead)
        return lead.visit()

    def reconsider(self, empty: Collection[str]) -> int:
        self._trusts_memory = False
        outside = [lead for lead in self._outside.values() if site_of(lead.start) in empty]
        passed_over = [lead for lead in self._passed_over.values() if lead.kind != "hop"]
        return sum(map(self._queue.add, [*passed_over, *outside]))

    def unfollowed(self) -> dict[str, int]:
        """Count the links that were left alone, by the reason."""
        kinds = {
            "of kinds that have never led to a record here": self._passed_over.keys(),
            "out of the start URL's path (`scope: host` takes them in)": self._outside.keys(),
            "to files, logins and the like": self._chores,
        }
        met = self._queue.done | self._queue.waiting.keys()
        return {why: left for why, keys in kinds.items() if (left := len(keys - met))}

    def budget_is_full(self) -> bool:
        """Tell whether the entries that wait would use it up. Useless kinds don't count."""
        left, waiting = self._policy.pages_left, 0
        if not left or len(self._queue.waiting) < left:
            return False
        for leads in self._queue.items.values():
            route = self._routes.record(next(iter(leads.values())))
            waiting += len(leads) if route.useful or route.visits < PROOF else 0
            if waiting >= left:
                return True
        return False

    def _follow(
        self, here: Lead, page: ParsedPage, anchors: list[links.Anchor], is_list: bool, paged: bool
    ) -> int:
        task, start, added = self._policy.task, here.start, 0
        bounds = self._policy.bounds(start)
        shown = task.examples if task.records == "one" else []
        examples = {links.url_shape(example.url, start, varies=True) for example in shown}
        anchors = [anchor for anchor in anchors if anchor.url in bounds.reach]
        for anchor, route in zip(anchors, links.routes_of(anchors, start), strict=True):
            key, card = url_key(anchor.url), is_list and anchor.url in page.cards.urls
            if is_list and key in self._unlisted:
                # Next week a new record may be on this list alone.
                self._unlisted.remove(key)
                self.credit(here)
            if key in self._queue.done:
                continue
            if links.is_chore(anchor.url, card=card) or endless_url(anchor.url):
                self._chores.add(key)
                continue
            alike = bool(examples) and links.url_shape(anchor.url, start, varies=True) in examples
            prior, reason = links.link_prior(anchor, card=card, like_example=alike, goal=self._goal)
            prior *= 1 if is_list else 0.9
            lead = here.lead(anchor.url, "card" if card else "link", reason, prior, route)
            lead.item = card or (paged and not page.cards.urls and not anchor.furniture)
            if card or here.narrow or anchor.url in bounds.area or self._routes.record(lead).useful:
                added += self._admit(lead)
            elif not anchor.furniture:
                self._outside.setdefault(key, lead)
        return added

    def _admit(self, lead: Lead) -> bool:
        if self._trusts_memory and self._routes.is_dead_end(lead):
            if not self._routes.probe(lead):
                self._passed_over.setdefault(lead.key, lead)
                return False
            lead.reason += "; tried in case the site has changed"
        return self._queue.add(lead)

    def _offer(self, lead: Lead) -> bool:
        """Queue a list's further page. Tell whether it now waits."""
        if not self._policy.bounds(lead.start).reaches(lead.url):
            return False
        return self._queue.add(lead) or lead.key in self._queue.waiting


def _results(page: ParsedPage, anchors: list[links.Anchor]) -> list[links.Anchor]:
    """Of a page of results: its cards, or if it has none the links in its content."""
    if page.cards.urls or page.visit.kind in ("card", "link"):
        return [anchor for anchor in anchors if anchor.url in page.cards.urls]
    return [anchor for anchor in anchors if not anchor.furniture]
