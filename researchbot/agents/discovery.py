"""The steps that find pages without walking links: searches and forms."""

import re

from researchbot.agents import forms
from researchbot.agents.fetching import Fetcher, Web
from researchbot.agents.links import goal_words, is_chore, stems
from researchbot.agents.memory.models import Option
from researchbot.agents.pages import PageError, ParsedPage, Visit
from researchbot.agents.policy import Policy
from researchbot.agents.stored import StoredCrawl
from researchbot.agents.team import Team
from researchbot.archive.search import search
from researchbot.store.folder import Archive
from researchbot.text import plural

MAX_HITS = 1_000
_NEAR = 20
"""When no page has all of the goal's words, this many are read that have some."""
_FORM_PAGE = re.compile(r"\b(?:search|find|filter|browse|look ?up)\b", re.IGNORECASE)


class Discovery:
    """Each step queues what it finds, and tells whether it found anything."""

    def __init__(
        self,
        policy: Policy,
        team: Team,
        fetcher: Fetcher,
        web: Web,
        archive: Archive,
        stored: StoredCrawl | None,
    ) -> None:
        self._policy = policy
        self._navigator = team.navigator
        self._fetcher = fetcher
        self._web = web
        self._archive = archive
        self._stored = stored
        self._starts = [stored.start] if stored else list(dict.fromkeys(policy.task.urls))
        self._words = goal_words(policy.task)

    async def search_archive(self) -> bool:
        if not self._words:
            return False
        sources = [self._stored.source_hash] if self._stored else None
        hits = search(self._archive, " ".join(self._words), limit=MAX_HITS, sources=sources)
        if not hits:
            hits = search(self._archive, " OR ".join(self._words), limit=_NEAR, sources=sources)
        found = 0
        for rank, hit in enumerate(hits):
            why = f"the archive has it at rank {rank + 1}: {hit.snippet[:80]}"
            for start in self._starts:
                if hit.url in (self._stored or self._navigator.bounds(start).area):
                    found += self._queue(
                        Visit(hit.url, start, "result", why, 0.9 - 0.3 * rank / MAX_HITS)
                    )
                    break
        return self._report("SEARCH_ARCHIVE", found, len(hits))

    async def search_sitemap(self) -> bool:
        wanted, found, listed = stems(" ".join(self._words)), 0, 0
        for start in self._starts:
            bounds = self._navigator.bounds(start)
            if self._fetcher.halted() or not await self._fetcher.approved(
                "FETCH_SITEMAP", start, "a sitemap names pages that no link may reach"
            ):
                continue
            urls = await self._web.sitemap(start, bounds.reach)
            listed += len(urls)
            matches = {
                url: len(wanted & stems(url.split("/", 3)[-1]))
                for url in urls
                if url in bounds.area and not is_chore(url)
            }
            most = max(matches.values(), default=0)
            for url, count in matches.items():
                if count == most and (most or not wanted):
                    why = "the sitemap lists it" + (", with the goal's words" if wanted else "")
                    found += self._queue(Visit(url, start, "result", why, 0.7))
        return self._report("SEARCH_SITEMAP", found, listed)

    async def search_site(self) -> bool:
        return bool(self._words) and await self._submit(search_only=True)

    async def submit_forms(self) -> bool:
        return await self._submit(search_only=False)

    async def _submit(self, *, search_only: bool) -> bool:
        found = False
        for start in self._starts:
            page = await self._get(
                Visit(start, start, "listed", "its forms may lead to the records")
            )
            fillings = self._fillings(page, search_only) if page else []
            if page and not any(filling.submissions for filling in fillings):
                reach = self._navigator.bounds(start).reach
                for link in [
                    a for a in page.anchors if _FORM_PAGE.search(a.text) and a.url in reach
                ][:1]:
                    if other := await self._get(
                        page.visit.lead(link.url, "link", "it may have a form", 0.6)
                    ):
                        fillings += self._fillings(other, search_only)
            if page:
                found = self._send(page, fillings) or found
        return found

    async def _get(self, visit: Visit) -> ParsedPage | None:
        try:
            page = (
                None if self._fetcher.halted(visit) else await self._fetcher.get(visit, keep=True)
            )
        except PageError:
            return None
        if page:
            self._navigator.adopt(page)
        return page

    def _fillings(self, page: ParsedPage, search_only: bool) -> list[forms.Filling]:
        values, words = self._policy.task.forms.values, self._words
        fillings = (
            forms.search_for(form, words) if search_only else forms.fill(form, values, words)
            for form in forms.read_forms(page.document)
        )
        return [filling for filling in fillings if filling]

    def _send(self, page: ParsedPage, fillings: list[forms.Filling]) -> bool:
        policy, bounds = self._policy, self._navigator.bounds(page.visit.start)
        for filling in fillings:
            if filling.form.post and not policy.task.forms.allow_post:
                filling.problems.append(
                    "forms.allow_post: the form is sent by POST, which the task must allow"
                )
            elif not bounds.reaches(filling.form.action):
                filling.problems.append(
                    f"the form is sent to {filling.form.action}, which is out of scope"
                )
        fillings.sort(key=lambda filling: (bool(filling.problems), -filling.score))
        if not fillings or fillings[0].problems:
            why = "; ".join(fillings[0].problems) if fillings else "the page has no form that fits"
            policy.decide("navigator", "SKIP_FORMS", 1.0, why, url=page.url, tools=["forms"])
            if policy.plan.strategy == "form-centric":
                policy.note(f"No form of {page.url} was sent: {why}.")
                policy.errors.setdefault(page.site, why)
            return False
        best = fillings[0]
        policy.decide(
            "navigator",
            "CHOOSE_FORM",
            best.score,
            best.reason,
            target=best.form.action,
            url=page.url,
            alternatives=[
                Option(name=f.form.action, score=f.score, reason="; ".join(f.problems) or f.reason)
                for f in fillings[1:4]
            ],
            tools=["forms"],
        )
        for values in best.submissions:
            url, body = best.form.request(values)
            said = ", ".join(f"{name}={value}" for name, value in values.items())
            visit = page.visit.lead(url, "form", f"{best.reason}: {said}", 0.92)
            visit.post, visit.depth = body, 0
            self._queue(visit)
        return True

    def _queue(self, visit: Visit) -> bool:
        visit.narrow, visit.item = True, visit.kind == "result"
        return self._navigator.add(visit)

    def _report(self, action: str, found: int, total: int) -> bool:
        why = f"it gave {plural(total, 'page')}; new, in scope and fitting the goal: {found:,}"
        self._policy.decide(
            "navigator",
            action,
            float(found > 0),
            why,
            target=" ".join(self._words),
            tools=["search"],
        )
        return found > 0
