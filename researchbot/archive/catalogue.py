"""An index of every crawl's registry, to find a URL or list a page of entries without a scan.

It is cache/catalogue.sqlite, and is rebuilt when it is missing or damaged. Each query first takes
in the registry files that have changed.
"""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeVar

from researchbot.archive.index import stale_files, with_index
from researchbot.archive.registry import Entry, Status, read_batch
from researchbot.store.files import DamagedError
from researchbot.store.folder import Archive
from researchbot.urls import url_key

T = TypeVar("T")
Showing = Literal[Status, "changed"]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, stamp TEXT, fault TEXT);
CREATE TABLE IF NOT EXISTS entries (
    crawl TEXT, file TEXT, place INTEGER, key TEXT, status TEXT, start INTEGER, stored_at REAL,
    changed_at REAL, words TEXT, json TEXT
);
CREATE INDEX IF NOT EXISTS by_file ON entries (file);
CREATE INDEX IF NOT EXISTS by_key ON entries (key, stored_at);
CREATE INDEX IF NOT EXISTS in_order ON entries (crawl, status, file, place, words);
CREATE INDEX IF NOT EXISTS starts ON entries (crawl) WHERE start;
CREATE INDEX IF NOT EXISTS by_change ON entries (changed_at, crawl) WHERE changed_at IS NOT NULL;
"""


class Listed(NamedTuple):
    """An entry, without its links, and the crawl that has it."""

    source_hash: str
    entry: Entry


class Catalogue:
    """Safe to share between threads."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._writing = threading.Lock()

    def update(self) -> None:
        self._query(None, lambda _: None)

    def faults(self, crawl: str) -> list[str]:
        """Return a message for each of a crawl's registry files that can't be read."""
        query = "SELECT fault FROM files WHERE fault IS NOT NULL AND instr(name, ?) = 1"
        return (
            self._query(crawl, lambda db: [r[0] for r in db.execute(query, (f"{crawl}/",))]) or []
        )

    def entries(
        self, crawl: str | None, showing: Showing, text: str = "", *, limit: int, offset: int = 0
    ) -> tuple[list[Listed], int]:
        """Return some entries with `text` in their URL, title or reason, and how many there are.

        Those that changed or went after they were first stored come newest first.
        """
        changed = showing == "changed"
        where = "changed_at IS NOT NULL" if changed else "status = :status"
        where += " AND crawl = :crawl" if crawl else ""
        where += " AND instr(words, :text)" if text else ""
        order = "changed_at DESC" if changed else "file, place"
        values = {"status": showing, "crawl": crawl, "text": text.casefold()}

        def read(index: sqlite3.Connection) -> tuple[list[Listed], int]:
            rows = index.execute(
                f"SELECT crawl, json FROM entries WHERE {where} ORDER BY {order}"
                " LIMIT :limit OFFSET :offset",
                values | {"limit": limit, "offset": offset},
            )
            total = index.execute(f"SELECT count(*) FROM entries WHERE {where}", values)
            return _listed(rows), total.fetchone()[0]

        return self._query(crawl, read) or ([], 0)

    def find(self, url: str) -> Listed | None:
        """Return a URL's entry, following redirects. The crawl with the latest version counts."""
        query = "SELECT crawl, json FROM entries WHERE key = ? ORDER BY stored_at DESC LIMIT 1"

        def read(index: sqlite3.Connection) -> Listed | None:
            found, target, seen = None, url, set()
            while target and target not in seen:
                seen.add(target)
                for found in _listed(index.execute(query, (url_key(target),))):
                    target = "" if found.entry.versions else found.entry.redirects_to or ""
            return found

        return self._query(None, read)

    def start_page(self, crawl: str) -> Listed | None:
        """Return the stored page that a crawl's start URL leads to."""
        query = "SELECT crawl, json FROM entries INDEXED BY starts WHERE crawl = ? AND start"
        found = self._query(crawl, lambda index: _listed(index.execute(query, (crawl,))))
        return found[0] if found else None

    def stored(self, keys: Iterable[str]) -> set[str]:
        """Return those URL keys that lead to a stored page, as of the last query."""
        query = (
            "SELECT key FROM entries WHERE key IN (SELECT value FROM json_each(?))"
            " AND stored_at IS NOT NULL"
        )
        wanted = (json.dumps(list(keys)),)
        return self._using(lambda index: {row[0] for row in index.execute(query, wanted)}) or set()

    def _query(self, crawl: str | None, read: Callable[[sqlite3.Connection], T]) -> T | None:
        def afresh(index: sqlite3.Connection) -> T:
            self._update(index, crawl)
            return read(index)

        return self._using(afresh)

    def _using(self, function: Callable[[sqlite3.Connection], T]) -> T | None:
        """Return None if nothing has been crawled, so that reading creates no file."""
        if not self._archive.crawls.is_dir():
            return None
        return with_index(self._archive, "catalogue", _SCHEMA, function)

    def _update(self, index: sqlite3.Connection, crawl: str | None) -> None:
        for name, stamp in stale_files(self._archive, index, crawl).items():
            with self._writing, index:
                self._take_in(index, name, stamp)

    def _take_in(self, index: sqlite3.Connection, name: str, stamp: str | None) -> None:
        if index.execute("SELECT 1 FROM files WHERE name=? AND stamp=?", (name, stamp)).fetchall():
            return  # Another thread has just done it.
        index.execute("DELETE FROM entries WHERE file = ?", (name,))
        index.execute("DELETE FROM files WHERE name = ?", (name,))
        if stamp is None:
            return
        rows, fault = [], None
        try:
            entries = enumerate(read_batch(self._archive.crawls / name))
            rows = [(name.partition("/")[0], name, at, *_columns(entry)) for at, entry in entries]
        except DamagedError as error:
            fault = str(error)
        except ValueError as error:
            fault = f"{self._archive.crawls / name} has a malformed URL ({error})"
        index.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        index.execute("INSERT INTO files VALUES (?, ?, ?)", (name, stamp, fault))


def _columns(entry: Entry) -> tuple[object, ...]:
    stored_at = entry.versions[-1].fetched_at if entry.versions else None
    changed_at = entry.gone_at or (stored_at if len(entry.versions) > 1 else None)
    return (
        url_key(entry.url),
        entry.status,
        entry.depth == 0 and entry.live,
        stored_at and stored_at.timestamp(),
        changed_at and changed_at.timestamp(),
        f"{entry.url}\n{entry.title}\n{entry.reason}".casefold(),
        entry.model_dump_json(exclude={"links"}, exclude_defaults=True),
    )


def _listed(rows: Iterable[tuple[str, str]]) -> list[Listed]:
    return [Listed(crawl, Entry.model_validate_json(text)) for crawl, text in rows]
