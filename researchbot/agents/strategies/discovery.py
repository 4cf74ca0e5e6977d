"""The steps that find pages without walking links: searches and forms."""

import re
from dataclasses import replace

from researchbot.agents.fetching import Fetcher
from researchbot.agents.memory.models import Option
from researchbot.agents.navigation import forms
from researchbot.agents.navigation.links import goal_words, is_chore, stems
from researchbot.agents.pages import PageError, ParsedPage, Visit
from researchbot.agents.policy import Policy
from researchbot.agents.post import Post
from researchbot.agents.requests import QueueVisits
from researchbot.text import plural

MAX_HITS = 1_000
_NEAR = 20
"""When no page has all of the goal's words, this many are read that have some."""
_FORM_PAGE = re.compile(r"\b(?:search|find|filter|browse|look ?up)\b", re.IGNORECASE)


class Discovery:
    """Each step queues what it finds, and tells whether it found anything."""

    def __init__(self, policy: Policy, post: Post, fetcher: Fetcher) -> None:
        self._policy = policy
        self._ask = post.ask
        self._fetcher = fetcher
        self._words = goal_words(policy.task)

    async def search_archive(self) -> bool:
        from researchbot.archive.search import search  # Slow to import, and seldom needed.

        if not self._words:
            return False
        stored, archive = self._policy.stored, self._policy.journal.archive
        sources = [stored.source_hash] if stored else None
        hits = search(archive, " ".join(self._words), limit=MAX_HITS, sources=sources)
        if not hits:
            hits = search(archive, " OR ".join(self._words), limit=_NEAR, sources=sources)
        visits = []
        for rank, hit in enumerate(hits):
            why = f"the archive has it at rank {rank + 1}: {hit.snippet[:80]}"
            for start in self._policy.starts:
                if hit.url in (stored or self._policy.bounds(start).area):
                    visits.append(_result(hit.url, start, why, 0.9 - 0.3 * rank / MAX_HITS))
                    break
        return await self._queue("SEARCH_ARCHIVE", visits, len(hits))

    async def search_sitemap(self) -> bool:
        wanted, visits, listed = stems(" ".join(self._words)), [], 0
        for start in self._policy.starts:
            bounds = self._policy.bounds(start)
            if self._fetcher.halted() or not await self._fetcher.approved(
                "FETCH_SITEMAP", start, "a sitemap names pages that no link may reach"
            ):
                continue
            urls = await self._fetcher.web.sitemap(start, bounds.reach)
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
                    visits.append(_result(url, start, why, 0.7))
        return await self._queue("SEARCH_SITEMAP", visits, listed)

    async def search_site(self) -> bool:
        return bool(self._words) and await self._submit(search_only=True)

    async def submit_forms(self) -> bool:
        return await self._submit(search_only=False)

    async def _submit(self, *, search_only: bool) -> bool:
        found = False
        for start in self._policy.starts:
            visit = Visit(start, start, "listed", "its forms may lead to the records")
            if (page := await self._get(visit)) is None:
                continue
            fillings = self._fillings(page, search_only)
            if not any(filling.submissions for filling in fillings) and (
                other := await self._form_page(page)
            ):
                fillings += self._fillings(other, search_only)
            if submissions := self._choose(page, fillings):
                await self._ask(QueueVisits(submissions, via=page.visit))
                found = True
        return found

    async def _form_page(self, page: ParsedPage) -> ParsedPage | None:
        reach = self._policy.bounds(page.visit.start).reach
        for link in page.anchors:
            if _FORM_PAGE.search(link.text) and link.url in reach:
                return await self._get(
                    page.visit.onward(link.url, "link", "it may have a form", 0.6)
                )
        return None

    async def _get(self, visit: Visit) -> ParsedPage | None:
        try:
            return (
                None if self._fetcher.halted(visit) else await self._fetcher.get(visit, keep=True)
            )
        except PageError:
            return None

    def _fillings(self, page: ParsedPage, search_only: bool) -> list[forms.Filling]:
        values, words = self._policy.task.forms.values, self._words
        fillings = (
            forms.search_for(form, words) if search_only else forms.fill(form, values, words)
            for form in forms.read_forms(page.document)
        )
        return [filling for filling in fillings if filling]

    def _choose(self, page: ParsedPage, fillings: list[forms.Filling]) -> list[Visit]:
        """Return the submissions of the best form that may be sent."""
        policy, bounds = self._policy, self._policy.bounds(page.visit.start)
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
            return []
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
        visits = []
        for values in best.submissions:
            url, body = best.form.request(values)
            said = ", ".join(f"{name}={value}" for name, value in values.items())
            visit = page.visit.onward(url, "form", f"{best.reason}: {said}", 0.92)
            visits.append(replace(visit, post=body, narrow=True))
        return visits

    async def _queue(self, action: str, visits: list[Visit], total: int) -> bool:
        found = await self._ask(QueueVisits(visits))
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


def _result(url: str, start: str, why: str, score: float) -> Visit:
    return Visit(url, start, "result", why, score, narrow=True)
