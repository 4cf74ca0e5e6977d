"""Joining a record with its own page, and with the pages that its values lead to."""

from researchbot.agents import requests
from researchbot.agents.fetching import Fetcher
from researchbot.agents.navigation.hops import echoes, other_subject
from researchbot.agents.navigation.links import url_shape
from researchbot.agents.navigation.relevance import without
from researchbot.agents.navigation.routes import OWN_PAGE
from researchbot.agents.pages import Gist, PageError, ParsedPage, Reading, Visit
from researchbot.agents.policy import Policy
from researchbot.agents.post import Post
from researchbot.agents.readings import Readings
from researchbot.agents.review import Review
from researchbot.extraction import FieldSpec, Record
from researchbot.extraction.words import shorten
from researchbot.text import plural
from researchbot.urls import url_key

MAX_HOPS = 3
"""Pages fetched for one record, beyond its own."""
UNSURE = 0.6


class Joiner:
    def __init__(
        self, policy: Policy, post: Post, fetcher: Fetcher, readings: Readings, review: Review
    ) -> None:
        self._policy = policy
        self._ask = post.ask
        self._fetcher = fetcher
        self._readings = readings
        self._review = review

    @property
    def _eager(self) -> bool:
        return self._policy.plan.strategy == "multi-hop-reasoning"

    async def complete(self, listing: Reading, records: list[Record]) -> list[Record]:
        """Join a list's records with their own pages, where that may add something."""
        page, detail = listing.page, self._policy.task.detail
        if detail and (lacking := sum(not record.link for record in records)):
            rows = f"{lacking:,} of {plural(len(records), 'row')}"
            self._policy.doubts.add(page.url, f"`detail` ({detail}) matches no link in {rows}")
        lacks_column = any(
            all(record.answers[name].value is None for record in listing.records)
            for name in self._own_fields()
        )
        joined = []
        for record in records:
            eager = self._eager and (record.missing or _unsure(record))
            wanted = self._own_fields() and (detail or lacks_column or eager)
            joined.append(await self._with_own_page(page, record) if wanted else record)
        return joined

    def _own_fields(self) -> dict[str, FieldSpec]:
        """Return the fields that a record's own page may answer. A list's column is not one."""
        return {name: spec for name, spec in self._policy.fields.items() if not spec.column}

    async def chase(self, page: ParsedPage, record: Record) -> Record:
        """Follow a record's values to the pages that have the rest of it."""
        tried = {page.visit.key}
        record = without(record, echoes(record), "it only repeats another field")
        leads = await self._leads(page, record)
        while leads and record.missing and len(tried) <= MAX_HOPS:
            visit, via = leads.pop(0)
            if visit.key in tried:
                continue
            tried.add(visit.key)
            if (other := await self._hop(visit, via)) is None:
                continue
            reading = await self._readings.read(other, "hop", self._policy.specs(record.missing))
            if await self._readings.own_values(reading):
                reading = await self._review.check(reading, ())
                await self._readings.learn_from(reading)
                if reading.records:
                    record = await self._join(record, reading)
                    await self._ask(requests.Credit(visit, rows=False))
            leads += await self._leads(other, record)
        return record

    async def _with_own_page(self, listing: ParsedPage, record: Record) -> Record:
        visit = await self._own_visit(listing, record)
        if visit is None or (own := await self._hop(visit, listing.visit)) is None:
            return record
        reading = await self._readings.read(own, "one", self._own_fields())
        subject = None
        # A link that the task names is trusted, unless it redirects.
        if reading.records and not (self._policy.task.detail and url_key(own.url) == visit.key):
            subject = other_subject(record, own, reading.records[0], UNSURE)
        if subject:
            why = f'it is about "{shorten(subject)}", and not about the listed record'
            if url_key(own.url) != visit.key:
                self._policy.decide("verifier", "SKIP_PAGE", 0.9, why, url=own.url)
                return record
            known = [name for name in self._own_fields() if name not in record.missing]
            reading.records[0] = without(reading.records[0], known, why)
        reading = await self._review.check(reading, record.missing)
        if reading.records:
            await self._readings.own_values(reading)
            if not subject:
                await self._readings.learn_from(reading)
            joined = await self._join(record, reading)
            if len(joined.missing) < len(record.missing) or _unsure(record):
                await self._ask(requests.Credit(visit, rows=False))
            record = joined
        return await self.chase(own, record) if self._eager else record

    async def _own_visit(self, listing: ParsedPage, record: Record) -> Visit | None:
        if not record.link:
            return None
        lacking = ", ".join(record.missing)
        why = f"the list lacks {lacking}" if lacking else "to verify the list's values"
        visit = listing.visit.onward(record.link, "hop", why, 0.9)
        visit.route = OWN_PAGE + url_shape(record.link, visit.start, varies=True)
        weighed = await self._ask(requests.WeighHop(visit))
        if weighed is None and self._policy.task.detail:
            self._policy.miss(listing.url, f"`detail` leads to {visit.url}, which is out of scope")
        return weighed

    async def _leads(self, page: ParsedPage, record: Record) -> list[tuple[Visit, Visit]]:
        """Return the visits that may fill a record's gaps, each with the one it is found by."""
        if not record.missing:
            return []
        visits = await self._ask(requests.FindHops(page.ref, Gist.of(record)))
        return [(visit, page.visit) for visit in visits]

    async def _hop(self, visit: Visit, via: Visit) -> ParsedPage | None:
        if self._fetcher.halted(visit):
            return None
        visit = await self._ask(requests.TakeVisit(visit, via))
        try:
            return await self._fetcher.get(visit, keep=True)
        except PageError:
            return None

    async def _join(self, record: Record, reading: Reading) -> Record:
        other, scoring = reading.records[0], reading.options.scoring
        return await self._ask(requests.JoinRecords(reading.page.ref, record, other, scoring))


def _unsure(record: Record) -> list[str]:
    answers = record.answers.items()
    return [name for name, a in answers if a.value is not None and a.confidence < UNSURE]
