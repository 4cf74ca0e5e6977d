"""The navigator role: which page comes next, and why."""

from collections import deque
from dataclasses import replace
from itertools import islice

from scrapy.crawler import Crawler

from researchbot.agents import requests
from researchbot.agents.memory.models import Option
from researchbot.agents.navigation.explorer import Explorer
from researchbot.agents.navigation.hops import hop_links
from researchbot.agents.navigation.leads import Lead
from researchbot.agents.navigation.links import url_shape
from researchbot.agents.navigation.queue import LeadQueue
from researchbot.agents.navigation.routes import Routes
from researchbot.agents.pages import Visit
from researchbot.agents.roles.base import Role
from researchbot.urls import url_key

_RIVALS = 3


class Navigator(Role):
    name = "navigator"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._routes = Routes(self._policy.random)
        self._queue = LeadQueue(self._routes.score, self._policy.progress)
        self._explorer = Explorer(self._policy, self._routes, self._queue)
        self._listed: deque[Visit] = deque()
        self._met: dict[tuple[str, str], Lead] = {}
        """The visits that were made, by kind and key."""

    async def use_routes(self, request: requests.UseRoutes) -> None:
        self._routes.remembered.update(request.routes)

    async def list_visits(self, request: requests.ListVisits) -> None:
        self._listed.extend({visit.key: visit for visit in request.visits}.values())

    async def queue(self, request: requests.QueueVisits) -> int:
        if request.again:
            self._queue.done -= {visit.key for visit in request.visits}
        via = self._lead(request.via) if request.via else None
        return sum(self._queue.add(Lead.of(visit, via)) for visit in request.visits)

    async def next_visit(self, request: requests.NextVisits) -> list[Visit]:
        listed, done = self._listed, self._queue.done
        while listed and listed[0].key in done:
            listed.popleft()
        self._policy.progress.queued = len(listed) or len(self._queue.waiting)
        if listed:
            return [visit for visit in islice(listed, 1 + request.ahead) if visit.key not in done]
        best = self._queue.best(full=self._explorer.budget_is_full())
        if best is None:
            return []
        ahead = [lead for lead in self._queue.leaders(1 + request.ahead) if lead is not best]
        return [lead.visit() for lead in (best, *ahead[: request.ahead])]

    async def take(self, request: requests.TakeVisit) -> Visit:
        visit = request.visit
        lead, rivals = self._queue.waiting.get(visit.key), []
        self._queue.strike(visit.key)
        if lead and lead.kind == visit.kind:
            rivals = [
                Option(
                    name=rival.url, score=round(self._routes.score(rival), 3), reason=rival.reason
                )
                for rival in self._queue.leaders(_RIVALS)
            ]
        else:
            lead = Lead.of(visit, self._lead(request.via) if request.via else None)
        self._met[visit.kind, visit.key] = lead
        self._routes.count(lead)
        self._report("extractor", "page_candidate", url=visit.url, relevance=round(visit.score, 3))
        return replace(visit, rivals=rivals, memory=self._routes.history(lead))

    async def arrive(self, request: requests.Arrive) -> bool:
        key = url_key(request.page.url)
        unread = key not in self._queue.done or request.page.visit.post is not None
        self._queue.strike(key)
        return unread

    async def recover(self, request: requests.Recover) -> None:
        self._explorer.pager.recover(self._lead(request.visit), request.why)

    async def credit(self, request: requests.Credit) -> None:
        lead = self._lead(request.visit)
        lead.gave_rows |= request.rows
        self._explorer.credit(lead)

    async def expand(self, request: requests.Expand) -> None:
        ref, bounds = request.page, self._policy.bounds(request.page.visit.start)
        # A record's own page has nothing more to give once the record is written.
        for record in request.records:
            if record.link and bounds.reaches(record.link):
                self._queue.strike(url_key(record.link))
        if request.follow:
            before, page = len(self._queue.waiting), self._pages.open(ref)
            self._explorer.expand(self._lead(ref.visit), page, request.records, request.fresh)
            if added := len(self._queue.waiting) - before:
                self._report("coordinator", "links_queued", url=ref.url, links=added)

    async def hops(self, request: requests.FindHops) -> list[Visit]:
        page, visits = self._pages.open(request.page), []
        for anchor, prior, reason in hop_links(page, request.record):
            visit = page.visit.onward(anchor.url, "hop", reason, prior)
            shape = url_shape(anchor.url, visit.start, varies=True)
            lacking = ", ".join(request.record.missing)
            visit.route = f"hop to {shape} in {anchor.place} for {lacking}"
            if weighed := self._explorer.weigh_hop(Lead.of(visit)):
                visits.append(weighed)
        if visits:
            self._report("coordinator", "hops_found", url=page.url, links=len(visits))
        return sorted(visits, key=lambda visit: -visit.score)

    async def weigh_hop(self, request: requests.WeighHop) -> Visit | None:
        return self._explorer.weigh_hop(Lead.of(request.visit))

    async def reconsider(self, request: requests.Reconsider) -> None:
        if added := self._explorer.reconsider(request.empty):
            self._report("coordinator", "links_queued", links=added)

    async def travels(self, _: requests.TellTravels) -> requests.Travels:
        return requests.Travels(dict(self._routes.counts), self._explorer.unfollowed())

    def _lead(self, visit: Visit) -> Lead:
        if (visit.kind, visit.key) not in self._met:
            self._met[visit.kind, visit.key] = Lead.of(visit)
        return self._met[visit.kind, visit.key]
