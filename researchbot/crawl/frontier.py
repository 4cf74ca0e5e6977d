"""The frontier of a crawl: add, lease, finish and release, by the same rules over any ledger."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

from researchbot.archive.registry import Entry
from researchbot.crawl.admission import Admission
from researchbot.crawl.ledger import URGENT, USUAL, Ledger, Limits, Row, Update
from researchbot.crawl.traps import Traps
from researchbot.sources.scope import Scope
from researchbot.times import now
from researchbot.urls import url_key

_REMEMBERED = 100_000


class Offer(NamedTuple):
    """A URL that a page, a redirect or a sitemap has led to."""

    url: str
    depth: int
    found_on: str | None = None
    hops: int = 0
    tier: int = USUAL


class Transaction:
    """Rows that are read, changed and written together, with the counts kept in step."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._before: dict[str, list[str]] = {}
        self._changed: dict[str, Row] = {}
        self.rows: dict[str, Row] = {}
        self.update = Update()

    def load(self, keys: Collection[str]) -> list[Row]:
        if missing := [key for key in keys if key not in self.rows]:
            for key, row in self._ledger.get(missing).items():
                self.rows[key], self._before[key] = row, _counted_as(row)
        return [self.rows[key] for key in keys if key in self.rows]

    def put(self, row: Row, *, quiet: bool = False) -> None:
        row.quiet = quiet and (row.key not in self._changed or self._changed[row.key].quiet)
        self.rows[row.key] = self._changed[row.key] = row

    def commit(self) -> bool:
        for key, row in self._changed.items():
            self.update.counts.update(_counted_as(row))
            self.update.counts.subtract(self._before.get(key, ()))
        self.update.rows = list(self._changed.values())
        return self._ledger.write(self.update)


def _counted_as(row: Row) -> list[str]:
    if row.entry.depth is None:
        return []
    names = ["inside", "new" if row.entry.waiting else row.entry.status or "new"]
    if row.entry.live:
        names.append("live")
    if row.tier is not None:
        names += ["queued", "queued_live"] if row.entry.live else ["queued"]
    return names


class Frontier:
    def __init__(self, ledger: Ledger, scope: Scope, admission: Admission, follow: bool) -> None:
        self.ledger = ledger
        self.scope = scope
        self.admission = admission
        self.traps = Traps()
        self.trapped = 0
        self._follow = follow
        # Depths only fall, so a URL known at this depth or less needs no look at the ledger.
        self._known: dict[str, int] = {}
        self._learned: dict[str, int] = {}

    def transact(self, work: Callable[[Transaction], None]) -> None:
        """Do the work and write it, starting over if another worker got in between."""
        while True:
            transaction, self._learned = Transaction(self.ledger), {}
            work(transaction)
            if transaction.commit():
                break
        if len(self._known) > _REMEMBERED:
            self.forget()
        if not self.ledger.shared:  # Redis can come back from a snapshot that knows less.
            self._known.update(self._learned)

    def forget(self) -> None:
        """Drop what is remembered of the ledger and the scope, as one of them has changed."""
        self._known.clear()

    def add(self, offers: Iterable[Offer]) -> None:
        listed = list(offers)
        self.transact(lambda transaction: self._spread(transaction, listed))

    def lease(self, limits: Limits) -> Entry | None:
        row = self.ledger.lease(limits)
        if row and row.entry.waiting:  # From here on it fares as in any refresh.
            return row.entry.model_copy(update={"waiting": False})
        return row.entry if row else None

    def release(self, url: str) -> None:
        self.ledger.release(url_key(url))

    def finish(self, entry: Entry) -> None:
        """Record what became of a URL, add what it leads to and end its lease, all at once."""
        key = url_key(entry.url)

        def work(transaction: Transaction) -> None:
            [row] = transaction.load([key]) or [Row(key, Entry(url=entry.url, depth=entry.depth))]
            if row.depth < (entry.depth or 0):  # A shorter way was found while it was fetched.
                entry.depth, entry.found_on = row.depth, row.entry.found_on
            quiet = _essence(entry) == _essence(row.entry)
            transaction.put(Row(key, entry, None, row.revision), quiet=quiet)
            transaction.update.finished = key
            transaction.update.counts["run"] += entry.status == "fetched"
            self._spread(transaction, self.offers_of(entry))

        self.transact(work)

    def hurry(self, changed_at: dict[str, datetime]) -> None:
        """Move forward the queued pages that have changed since they were stored."""
        times = {url_key(url): moment for url, moment in changed_at.items()}

        def work(transaction: Transaction) -> None:
            for row in transaction.load(times):
                versions = row.entry.versions
                if row.tier and versions and versions[-1].fetched_at < times[row.key]:
                    row.tier = URGENT
                    transaction.put(row, quiet=True)

        self.transact(work)

    def entry(self, url: str) -> Entry | None:
        row = self.row(url)
        return row.entry if row else None

    def row(self, url: str) -> Row | None:
        return self.ledger.get([url_key(url)]).get(url_key(url))

    def follow_redirects(self, url: str) -> list[Row]:
        """Return the rows from this URL on to where its recorded redirects end or loop."""
        chain: dict[str, Row] = {}
        target: str | None = url
        while target and url_key(target) not in chain and (row := self.row(target)):
            chain[row.key] = row
            target = row.entry.redirects_to
        return list(chain.values())

    def counts(self) -> Counter[str]:
        return self.ledger.counts()

    def offers_of(self, entry: Entry) -> list[Offer]:
        if entry.depth is None:
            return []
        if entry.status == "redirected" and entry.redirects_to:
            return [Offer(entry.redirects_to, entry.depth, entry.url, entry.hops + 1)]
        if not (entry.live and self._follow):
            return []
        return [Offer(link["url"], entry.depth + 1, entry.url) for link in entry.links]

    def _spread(self, transaction: Transaction, offers: list[Offer]) -> None:
        """Take in offers. One that brings a URL nearer the start does so for its links too."""
        while inside := self._sort_out(transaction, offers):
            offers = []
            depths = self.ledger.depths([key for key in inside if key not in transaction.rows])
            transaction.load([key for key, depth in depths.items() if inside[key].depth < depth])
            for key, offer in inside.items():
                row = transaction.rows.get(key)
                if row is None and key not in depths:
                    row = Row(key, Entry(url=offer.url, depth=None))
                if row is not None and offer.depth < row.depth:
                    self._reach(row, offer)
                    transaction.put(row)
                    offers += self.offers_of(row.entry)
                self._learned[key] = row.depth if row else depths[key]

    def _sort_out(self, transaction: Transaction, offers: list[Offer]) -> dict[str, Offer]:
        """Count the offers that are out of scope, and return by key the others that may be news."""
        inside: dict[str, Offer] = {}
        for offer in offers:
            try:
                key = url_key(offer.url)
            except ValueError:
                continue
            if self._known.get(key, offer.depth + 1) <= offer.depth:
                continue
            if offer.url not in self.scope:
                transaction.update.outside.add(blake2b(key.encode(), digest_size=8).hexdigest())
                self._learned[key] = 0
            elif key not in inside or offer.depth < inside[key].depth:
                inside[key] = offer
        return inside

    def _reach(self, row: Row, offer: Offer) -> None:
        entry = row.entry
        undecided = entry.depth is None or entry.ruled_out
        entry.depth, entry.found_on, entry.hops = offer.depth, offer.found_on, offer.hops
        if not undecided:
            return
        if reason := self.admission.refusal(entry.url, offer.depth):
            entry.skip(reason, now())
            entry.ruled_out = True
            return
        entry.ruled_out = False
        trap = self.traps.refusal(entry.url, offer.found_on)
        if trap and not self.admission.is_wanted(entry.url):
            entry.skip(trap, now())
            self.trapped += 1
        else:
            row.tier = offer.tier


def _essence(entry: Entry) -> dict[str, object]:
    """Leave out what can differ on every visit to a page that hasn't changed."""
    return vars(entry) | dict.fromkeys(("etag", "last_modified", "links", "title", "flags"))
