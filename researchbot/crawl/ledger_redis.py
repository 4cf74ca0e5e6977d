"""The ledger of a crawl that many workers run. The scripts in lua/ make each step atomic."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from scrapy_redis.queue import PriorityQueue

from researchbot.archive.registry import BATCH_SIZE, Entry
from researchbot.crawl.ledger import Ledger, LedgerLostError, Limits, Row, Update
from researchbot.errors import ResearchbotError
from researchbot.protocols import Running
from researchbot.store.files import write_atomic
from researchbot.store.folder import Archive
from researchbot.store.redis_connection import RedisLink
from researchbot.urls import host_of

_CHUNK = 500


class LeasingQueue(PriorityQueue):
    """scrapy-redis's sorted-set queue, whose pop leases a URL where the original forgets it.

    A URL stays in the set until it is finished, so a dead worker loses none. Everything is JSON,
    and the keys belong to one crawl, not to the spider's name.
    """

    def __init__(self, link: RedisLink, spider: Running, prefix: str, seconds: float) -> None:
        super().__init__(link.server, spider, f"{prefix}queue", serializer=json)
        self.epoch = ""
        """Names one filling of the keys, so that a worker notices when they have gone."""
        self.held: set[str] = set()
        self._link, self._prefix, self._seconds = link, prefix, seconds
        self._worker = os.urandom(8).hex()
        names = ("write", "lease", "renew")
        self._scripts = {
            name: link.script("researchbot.crawl", "ledger.lua", f"{name}.lua") for name in names
        }

    def _run(self, script: str, **arguments: Any) -> Any:
        encoded = self.serializer.dumps(arguments | {"seconds": self._seconds})
        values = [self.epoch, self._worker, encoded]
        result = self._link.call(lambda: self._scripts[script]([self._prefix], values))
        if result == "lost":
            raise _lost()
        return result

    def push(self, update: Update) -> bool:
        written = self._run(
            "write",
            rows=[_encode(row) for row in update.rows],
            counts={name: amount for name, amount in update.counts.items() if amount},
            outside=list(update.outside),
            finished=update.finished or "",
            batch_size=BATCH_SIZE,
        )
        if written:
            self.held.discard(update.finished or "")
        return bool(written)

    def pop(self, limits: Limits) -> Row | None:
        leased = self._run("lease", **limits._asdict())
        if not leased:
            return None
        self.held.add(leased[0])
        return _decode(*leased)

    def renew(self, *, alone: bool = False) -> None:
        self._run("renew", held=dict.fromkeys(self.held, True), alone=alone)


class RedisLedger(Ledger):
    shared = True

    def __init__(self, spider: Running, archive: Archive, source_hash: str) -> None:
        self._link = RedisLink(spider.settings)
        self._prefix = f"researchbot:crawl:{source_hash}:{_archive_id(archive)}:"
        seconds = spider.settings.getfloat("REDIS_LEASE")
        self._queue = LeasingQueue(self._link, spider, self._prefix, seconds)
        self.reattach()

    def reattach(self) -> None:
        epoch = self._link.call(lambda: self._link.server.get(f"{self._prefix}epoch"))
        self._queue.epoch = epoch or ""

    def _ask(self, *commands: tuple[Any, ...]) -> list[Any]:
        """Run commands, each with its key's name second, in one transaction."""

        def run() -> list[Any]:
            pipeline = self._link.server.pipeline()
            for method, name, *arguments in (("get", "epoch"), *commands):
                getattr(pipeline, method)(self._prefix + name, *arguments)
            return pipeline.execute()

        epoch, *results = self._link.call(run)
        if (epoch or "") != self._queue.epoch:
            raise _lost()
        return results

    def get(self, keys: Collection[str]) -> dict[str, Row]:
        rows, entries = self._ask(("hmget", "rows", list(keys)), ("hmget", "entries", list(keys)))
        found = zip(keys, rows, entries, strict=True)
        return {key: _decode(key, row, entry) for key, row, entry in found if row}

    def depths(self, keys: Collection[str]) -> dict[str, int]:
        rows = self._ask(("hmget", "rows", list(keys)))[0] if keys else []
        return {key: json.loads(row)[1] for key, row in zip(keys, rows, strict=True) if row}

    def write(self, update: Update) -> bool:
        return self._queue.push(update)

    def lease(self, limits: Limits) -> Row | None:
        return self._queue.pop(limits)

    def release(self, key: str) -> None:
        self._queue.held.discard(key)
        self._queue.renew()

    def renew(self, *, alone: bool = False) -> None:
        self._queue.renew(alone=alone)

    def counts(self) -> Counter[str]:
        return Counter({k: int(v) for k, v in self._ask(("hgetall", "counts"))[0].items()})

    def value(self, name: str) -> str | None:
        return self._ask(("hget", "values", name))[0]

    def set_value(self, name: str, value: str) -> None:
        try:
            self._ask(("hset", "values", name, value))
        except LedgerLostError:
            # Left in an emptied Redis, the value would pass for a sign that all is there.
            self._link.call(lambda: self._link.server.hdel(f"{self._prefix}values", name))
            raise

    def keys(self) -> Iterator[list[str]]:
        cursor = None
        while cursor != 0:
            [(cursor, rows)] = self._ask(("hscan", "rows", cursor or 0, None, _CHUNK))
            if rows:
                yield list(rows)

    def queue(self) -> Iterator[tuple[int, str]]:
        """Page by score, not by position, as other workers go on meanwhile."""
        after = "-inf"
        while ranked := self._ask(("zrangebyscore", "queue", after, "+inf", 0, _CHUNK, True))[0]:
            [entries] = self._ask(("hmget", "entries", [key for key, _ in ranked]))
            yield from zip((int(score) >> 50 for _, score in ranked), entries, strict=True)
            after = f"({int(ranked[-1][1])}"

    def batch(self, number: int) -> Iterator[str]:
        first = number * BATCH_SIZE
        [keys] = self._ask(("lrange", "registry", first, first + BATCH_SIZE - 1))
        return iter(self._ask(("hmget", "entries", keys))[0])

    def batch_revisions(self) -> dict[int, int]:
        return {int(k): int(v) for k, v in self._ask(("hgetall", "batches"))[0].items()}

    def clear(self) -> None:
        server, epoch = self._link.server, os.urandom(8).hex()

        def clear() -> None:
            server.delete(f"{self._prefix}epoch", f"{self._prefix}values")
            self._queue.clear()
            for key in server.scan_iter(f"{self._prefix}*", count=10_000):
                server.unlink(key)
            server.set(f"{self._prefix}epoch", epoch)

        self._link.call(clear)
        self._queue.epoch = epoch

    def close(self) -> None:
        self._queue.held.clear()
        with suppress(ResearchbotError):  # Then the leases run out by themselves.
            self._queue.renew()
        self._link.server.close()


def _archive_id(archive: Archive) -> str:
    """Keep apart two archives that crawl the same URL through one Redis."""
    path = archive.cache / "archive-id"
    with archive.lock("archive-id"):
        if not path.exists():
            write_atomic(path, os.urandom(4).hex())
        return path.read_text()


def _lost() -> LedgerLostError:
    return LedgerLostError("Redis has lost the crawl's keys; run the crawl again to rebuild them")


def _encode(row: Row) -> dict[str, Any]:
    return {
        "key": row.key,
        "host": host_of(row.key),
        "depth": row.depth,
        "live": int(row.entry.live),
        "tier": -1 if row.tier is None else row.tier,
        "revision": row.revision,
        "decided": row.entry.status is not None,
        "quiet": row.quiet,
        "entry": row.entry.model_dump_json(exclude_defaults=row.entry.status is None),
    }


def _decode(key: str, row: str, entry: str) -> Row:
    _, _, _, tier, _, revision, _ = json.loads(row)
    return Row(key, Entry.model_validate_json(entry), None if tier < 0 else tier, revision)
