"""The ledger of a crawl that one process runs: an SQLite file in the job folder."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from researchbot.archive.registry import BATCH_SIZE, Entry
from researchbot.crawl.ledger import Ledger, Limits, Row, Update
from researchbot.errors import ResearchbotError
from researchbot.urls import host_of

_SCHEMA_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE urls (
    serial INTEGER PRIMARY KEY, key TEXT UNIQUE, host TEXT, depth INTEGER, live INTEGER,
    rank INTEGER, place INTEGER, revision INTEGER
);
CREATE INDEX queue ON urls (live, rank) WHERE rank IS NOT NULL;
CREATE INDEX host_queue ON urls (live, host, rank) WHERE rank IS NOT NULL;
CREATE INDEX registry ON urls (place) WHERE place IS NOT NULL;
CREATE TABLE entries (serial INTEGER PRIMARY KEY, json TEXT);
CREATE TABLE outside (digest TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE batches (number INTEGER PRIMARY KEY, revision INTEGER);
CREATE TABLE named (name TEXT PRIMARY KEY, value TEXT);
PRAGMA user_version = {_SCHEMA_VERSION};
COMMIT;
"""
_AMONG = "key IN (SELECT value FROM json_each(?))"
_QUEUED = "SELECT rank, serial, key, host, live FROM urls WHERE rank IS NOT NULL AND live = ?"
_PUT = """
INSERT INTO urls (key, host, depth, live, rank, revision) VALUES (?, ?, ?, ?, ?, 1)
ON CONFLICT (key) DO UPDATE SET
    depth = excluded.depth, live = excluded.live, rank = excluded.rank, revision = revision + 1
RETURNING serial, place
"""


class SqliteLedger(Ledger):
    """Leases are kept in memory: the crawl's lock admits one process, and they end with it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._leases: dict[str, tuple[str, bool]] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._errors():
            try:
                self._open()
            except sqlite3.DatabaseError as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise
                self.clear()

    def _open(self) -> None:
        self._db = sqlite3.connect(self._path)
        # A commit survives the death of the process without waiting for the disk. Held by one
        # process, the log needs no shared memory, which a network file system doesn't have.
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            self._db.executescript(_SCHEMA)
        elif version != _SCHEMA_VERSION or self._query("PRAGMA quick_check") != [("ok",)]:
            raise sqlite3.DatabaseError
        self._values = dict(self._query("SELECT name, value FROM named"))
        self._counts: Counter[str] = Counter(json.loads(self._values.get("counts", "{}")))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ResearchbotError(f"{error}: {self._path}") from None

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        return self._db.execute(sql, parameters).fetchall()

    def get(self, keys: Collection[str]) -> dict[str, Row]:
        sql = (
            f"SELECT key, json, rank >> 50, revision FROM urls NATURAL JOIN entries WHERE {_AMONG}"
        )
        return {
            key: Row(key, Entry.model_validate_json(entry), tier, revision)
            for key, entry, tier, revision in self._query(sql, json.dumps(list(keys)))
        }

    def depths(self, keys: Collection[str]) -> dict[str, int]:
        sql = f"SELECT key, depth FROM urls WHERE {_AMONG}"
        return dict(self._query(sql, json.dumps(list(keys))))

    def write(self, update: Update) -> bool:
        counts = self._counts.copy()
        counts.update(update.counts)
        with self._errors(), self._db:
            for row in update.rows:
                self._put(row, counts)
            if update.outside:
                digests = [(digest,) for digest in update.outside]
                sql = "INSERT OR IGNORE INTO outside VALUES (?)"
                counts["outside"] += self._db.executemany(sql, digests).rowcount
            self._query("REPLACE INTO named VALUES ('counts', ?)", json.dumps(counts))
        self._counts = counts
        self._leases.pop(update.finished or "", None)
        return True

    def _put(self, row: Row, counts: Counter[str]) -> None:
        values = (row.key, host_of(row.key), row.depth, row.entry.live, row.rank)
        [(serial, place)] = self._query(_PUT, *values)
        self._query("REPLACE INTO entries VALUES (?, ?)", serial, row.entry.model_dump_json())
        if row.entry.status is None or (row.quiet and place is not None):
            return
        if place is None:
            place = counts["registry"]
            counts["registry"] += 1
            self._query("UPDATE urls SET place = ? WHERE serial = ?", place, serial)
        self._query(
            "INSERT INTO batches VALUES (?, 1) ON CONFLICT DO UPDATE SET revision = revision + 1",
            place // BATCH_SIZE,
        )

    def lease(self, limits: Limits) -> Row | None:
        if self._counts["run"] + len(self._leases) >= limits.pages_this_run:
            return None
        new = sum(not live for _, live in self._leases.values())
        lanes = (True, False) if self._counts["live"] + new < limits.pages else (True,)
        load = Counter(host for host, _ in self._leases.values())
        busy = {host for host, count in load.items() if count >= limits.per_host}
        heads = [head for live in lanes if (head := self._head(live, busy))]
        if not heads:
            return None
        _, _, key, host, live = min(heads)
        self._leases[key] = (host, live)
        return self.get([key])[key]

    def _head(self, live: bool, busy: set[str]) -> Any:
        """Return the first row that is free. If its host is busy, step from host to host."""
        reach = len(self._leases) + 1
        for row in self._db.execute(f"{_QUEUED} ORDER BY rank, serial LIMIT ?", (live, reach)):
            if row[2] not in self._leases and row[3] not in busy:
                return row
        after = ""
        while busy:
            sql = f"{_QUEUED} AND host > ? ORDER BY host, rank, serial LIMIT ?"
            rows = self._query(sql, live, after, reach)
            if not rows:
                break
            after = rows[0][3]
            for row in rows:
                if row[2] not in self._leases and row[3] not in busy:
                    return row
        return None

    def release(self, key: str) -> None:
        self._leases.pop(key, None)

    def counts(self) -> Counter[str]:
        return self._counts.copy()

    def value(self, name: str) -> str | None:
        return self._values.get(name)

    def set_value(self, name: str, value: str) -> None:
        with self._errors(), self._db:
            self._query("REPLACE INTO named VALUES (?, ?)", name, value)
        self._values[name] = value

    def keys(self) -> Iterator[list[str]]:
        sql, last = "SELECT serial, key FROM urls WHERE serial > ? ORDER BY serial LIMIT 200", 0
        while rows := self._query(sql, last):
            last = rows[-1][0]
            yield [key for _, key in rows]

    def queue(self) -> Iterator[tuple[int, str]]:
        with self._errors():
            yield from self._db.execute(
                "SELECT rank >> 50, (SELECT json FROM entries WHERE serial = urls.serial) "
                "FROM (SELECT serial, rank FROM urls WHERE rank IS NOT NULL "
                "ORDER BY rank, serial LIMIT -1) AS urls"
            )

    def batch(self, number: int) -> Iterator[str]:
        sql = (
            "SELECT json FROM urls NATURAL JOIN entries WHERE place BETWEEN ? AND ? ORDER BY place"
        )
        first = number * BATCH_SIZE
        return (entry for (entry,) in self._db.execute(sql, (first, first + BATCH_SIZE - 1)))

    def batch_revisions(self) -> dict[int, int]:
        return dict(self._query("SELECT number, revision FROM batches"))

    def clear(self) -> None:
        self.close()
        for suffix in ("-wal", "-shm", ""):
            self._path.with_name(self._path.name + suffix).unlink(missing_ok=True)
        with self._errors():
            self._open()

    def close(self) -> None:
        self._leases.clear()
        self._db.close()
