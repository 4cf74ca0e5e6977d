"""Taking one page past the roles, from its DOM to the rows that are written."""

from collections.abc import Collection
from typing import Any

from researchbot.agents.fetching import Fetcher
from researchbot.agents.hops import echoes, other_subject
from researchbot.agents.links import url_shape
from researchbot.agents.pages import Mode, PageError, ParsedPage, Reading, Visit, site_of
from researchbot.agents.policy import Policy
from researchbot.agents.relevance import without
from researchbot.agents.review import Review
from researchbot.agents.team import Team
from researchbot.agents.verifier import MAX_HELD_BYTES
from researchbot.archive.evidence import Capture
from researchbot.extraction import Record
from researchbot.extraction.words import shorten
from researchbot.urls import url_key

Rows = list[dict[str, Any]]

MAX_HOPS = 3
"""Pages fetched for one record, beyond its own."""
UNSURE = 0.6


class Harvest:
    def __init__(self, policy: Policy, team: Team, fetcher: Fetcher, review: Review) -> None:
        self._policy = policy
        self._team = team
        self._fetcher = fetcher
        self._review = review
        self._no_lists: list[tuple[Visit, Capture]] = []
        """In a task of lists, the pages that had none. A site with no lists is read by these."""
        self._no_lists_bytes = 0

    async def take(self, page: ParsedPage, *, expand: bool) -> Rows:
        """Return a page's new rows. With `expand`, its links are queued too."""
        policy, team, many = self._policy, self._team, self._policy.task.records == "many"
        if not policy.fields and (many or not policy.discovers or not page.cards.dominant):
            team.extractor.propose(page, team.memory.proposed(page.site))
        found: list[Record] = []
        new: list[Record] = []
        if policy.fields and (not many or self._may_be_one(page)):
            found, new = await self._one(page)
        if policy.fields and many and not found:
            found, new = await self._many(page)
            if not found and policy.discovers:
                self._set_aside(page)
        if not found and not policy.discovers:
            policy.empty.append(page.url)
            policy.decide("extractor", "SKIP_PAGE", 1.0, "no tool found a value", url=page.url)
        rows = self._rows(page, new)
        if expand:
            team.navigator.expand(page, found, bool(new))
        elif policy.discovers:
            team.navigator.strike_links(page, found)
        return rows

    async def release(self) -> Rows:
        """Return the rows of the doubtful pages that proved to be records."""
        rows: Rows = []
        pages, self._no_lists, self._no_lists_bytes = self._no_lists, [], 0
        empty = {site for site, outcome in self._policy.sites.items() if not outcome.rows}
        for visit, capture in pages:
            if site_of(visit.start) in empty:
                page = self._fetcher.open(visit, capture)
                rows += self._rows(page, (await self._one(page))[1])
        for held in self._team.verifier.release():
            reading = self._read(self._fetcher.open(held.visit, held.capture), "one")
            self._team.verifier.own_values(reading)
            rows += self._rows(reading.page, await self._finish(reading))
        return rows

    def _set_aside(self, page: ParsedPage) -> None:
        if self._policy.sites[page.site].rows or page.visit.kind in ("listed", "page", "form"):
            return
        if self._no_lists_bytes < MAX_HELD_BYTES:
            self._no_lists.append((page.visit, page.capture))
            self._no_lists_bytes += len(page.capture.body)
        else:
            self._policy.note("Too many pages had no list; `records: one` reads each as a record.")

    def _may_be_one(self, page: ParsedPage) -> bool:
        """In a task of many records, a list too thin to read may lead to a page for each."""
        visit = page.visit
        thin = visit.parent is not None and not visit.parent.gave_rows
        hops = self._policy.plan.strategy == "multi-hop-reasoning"
        found = visit.kind in ("card", "result") or (visit.kind == "link" and hops and visit.narrow)
        own = found and (thin or visit.kind == "result")
        if not own and visit.kind in ("link", "card", "stored"):
            own = self._team.memory.is_like_example(page)
        return own and not page.cards.dominant and not _has_data_table(page)

    async def _one(self, page: ParsedPage) -> tuple[list[Record], list[Record]]:
        """Return the page's record if it is one, and the same again if it is new."""
        policy, verifier = self._policy, self._team.verifier
        reading = self._read(page, "one")
        if policy.discovers:
            values = len(verifier.own_values(reading))
            listed = page.visit.kind == "listed" and not page.cards.dominant
            hops = policy.plan.strategy == "multi-hop-reasoning"
            if hops and (values > 1 or (values and (listed or page.visit.kind == "card"))):
                before = len(reading.records[0].missing)
                reading.records[0] = await self._chase(page, reading.records[0])
                values += before - len(reading.records[0].missing)
            if not (values > 1 and listed and not policy.task.follow) and not verifier.judge(
                page, values
            ):
                return [], []
        return list(reading.records), await self._finish(reading)

    async def _finish(self, reading: Reading) -> list[Record]:
        if self._policy.discovers and not self._team.verifier.fresh(reading):
            return []
        reading = await self._review.check(reading, self._policy.fields)
        self._team.memory.absorb(reading)
        return reading.records

    async def _many(self, page: ParsedPage) -> tuple[list[Record], list[Record]]:
        policy, team = self._policy, self._team
        reading = self._read(page, "many")
        records, hops = reading.records, policy.plan.allows("follow-record")
        values = sum(len(record.answers) - len(record.missing) for record in records)
        come_upon = page.visit.kind not in ("listed", "page", "form")
        if len(records) == 1 and not records[0].link and records[0].missing:
            # A table of one thing's facts can pass for a list of one.
            whole = self._read(page, "one")
            if len(team.verifier.own_values(whole)) > values:
                if come_upon:
                    return [], []
                return list(whole.records), await self._finish(whole)
        linked = hops and sum(bool(record.link) for record in records) * 2 > len(records)
        if not records or (
            come_upon and not linked and 2 * values <= len(records) * len(policy.fields)
        ):
            return [], []
        reading = await self._review.check(reading, () if linked else policy.fields)
        team.memory.absorb(reading)
        new = team.verifier.fresh(reading) if policy.discovers else reading.records
        absent = [name for name in policy.fields if all(name in r.missing for r in reading.records)]
        if hops:
            new = [await self._complete(page, record, absent) for record in new]
        return reading.records, new

    async def _complete(self, page: ParsedPage, record: Record, absent: Collection[str]) -> Record:
        """Join a listed record with its own page, if that may add something."""
        eager = self._policy.plan.strategy == "multi-hop-reasoning"
        unsure = [
            n for n, a in record.answers.items() if a.value is not None and a.confidence < UNSURE
        ]
        if not record.link or not (absent or (eager and (record.missing or unsure))):
            return record
        why = (
            f"the list lacks {', '.join(record.missing)}"
            if record.missing
            else f"to verify {unsure[0]}"
        )
        route = f"record {url_shape(record.link, page.visit.start, varies=True)}"
        visit = self._team.navigator.hop(page.visit.lead(record.link, "hop", why, 0.9, route))
        if visit is None or (own := await self._hop(visit)) is None:
            return record
        reading = self._read(own, "one")
        subject = reading.records and other_subject(record, own, reading.records[0], UNSURE)
        if subject:
            why = f'it is about "{shorten(subject)}", and not about the listed record'
            if url_key(own.url) != visit.key:
                self._policy.decide("verifier", "SKIP_PAGE", 0.9, why, url=own.url)
                return record
            known = [name for name in record.answers if name not in record.missing]
            reading.records[0] = without(reading.records[0], known, why)
        reading = await self._review.check(reading, record.missing)
        if reading.records:
            self._team.verifier.own_values(reading)
            if not subject:
                self._team.memory.absorb(reading)
            joined = self._team.verifier.join(record, reading)
            if len(joined.missing) < len(record.missing) or unsure:
                self._team.navigator.credit(visit)
            record = joined
        return await self._chase(own, record) if eager else record

    async def _chase(self, page: ParsedPage, record: Record) -> Record:
        """Follow a record's values to the pages that have the rest of it."""
        team, tried = self._team, {page.visit.key}
        record = without(record, echoes(record), "it only repeats another field")
        leads = team.navigator.hops(page, record) if record.missing else []
        while leads and record.missing and len(tried) <= MAX_HOPS:
            visit = leads.pop(0)
            if visit.key in tried:
                continue
            tried.add(visit.key)
            if (other := await self._hop(visit)) is None:
                continue
            reading = self._read(other, "hop", record.missing)
            if team.verifier.own_values(reading):
                reading = await self._review.check(reading, ())
                team.memory.absorb(reading)
                if reading.records:
                    record = team.verifier.join(record, reading)
                    team.navigator.credit(visit)
            if record.missing:
                leads += team.navigator.hops(other, record)
        return record

    async def _hop(self, visit: Visit) -> ParsedPage | None:
        if self._fetcher.halted(visit):
            return None
        self._team.navigator.take(visit)
        try:
            return await self._fetcher.get(visit, keep=True)
        except PageError:
            return None

    def _read(self, page: ParsedPage, mode: Mode, only: Collection[str] = ()) -> Reading:
        return self._team.extractor.read(page, mode, self._team.memory.rules_for(page, mode), only)

    def _rows(self, page: ParsedPage, records: list[Record]) -> Rows:
        records = [record for record in records if len(record.missing) < len(record.answers)]
        if not records:
            return []
        page.visit.gave_rows = True
        self._team.verifier.accept(page, records)
        self._team.navigator.credit(page.visit)
        fetched_at = page.capture.fetched_at.strftime("%Y-%m-%dT%H:%M:%SZ")
        rows = [record.flat(fetched_at) for record in records]
        for row in rows:
            self._policy.journal.add("record", row)
        return rows


def _has_data_table(page: ParsedPage) -> bool:
    """Tell whether the page has a table of several rows that is wider than caption and value."""
    return page.document.tree.css_first("tr + tr + tr > :nth-child(3), thead + tbody") is not None
