"""Lists the registries' entries a part at a time, from the index."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Literal, NamedTuple

from researchbot.archive.indexing.intake import with_archive_index, with_fresh_index
from researchbot.archive.registry import Entry, Status
from researchbot.store.folder import Archive

Showing = Literal[Status, "changed"]


class Listed(NamedTuple):
    """An entry, without its links, and the crawl that has it."""

    source_hash: str
    entry: Entry


class Catalogue:
    """Safe to share between threads."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def faults(self, crawl: str) -> list[str]:
        """Return a message for each registry file of a crawl that the last query found damaged."""
        query = "SELECT fault FROM files WHERE fault IS NOT NULL AND instr(name, ?) = 1"
        return self._column(query, f"crawls/{crawl}/")

    def entries(
        self, crawl: str | None, showing: Showing, text: str = "", *, limit: int, offset: int = 0
    ) -> tuple[list[Listed], int]:
        """Return some entries with `text` in their URL, title or reason, and how many there are.

        Those that changed or went after they were first stored come newest first.
        """
        changed = showing == "changed"
        where = "changed_at IS NOT NULL" if changed else "status = :status"
        where += " AND source = :crawl" if crawl else ""
        where += " AND instr(words, :text)" if text else ""
        order = "changed_at DESC" if changed else "file, place"
        values = {"status": showing, "crawl": crawl, "text": text.casefold()}

        def read(index: sqlite3.Connection) -> tuple[list[Listed], int]:
            rows = index.execute(
                f"SELECT source, json FROM entries WHERE {where} ORDER BY {order}"
                " LIMIT :limit OFFSET :offset",
                values | {"limit": limit, "offset": offset},
            )
            listed = [Listed(source, Entry.model_validate_json(entry)) for source, entry in rows]
            total = index.execute(f"SELECT count(*) FROM entries WHERE {where}", values)
            return listed, total.fetchone()[0]

        return with_fresh_index(self._archive, read)

    def stored(self, keys: Iterable[str]) -> set[str]:
        """Return those URL keys that lead to a stored page, as of the last query."""
        query = (
            "SELECT key FROM entries WHERE key IN (SELECT value FROM json_each(?))"
            " AND stored_at IS NOT NULL"
        )
        return set(self._column(query, json.dumps(list(keys))))

    def _column(self, query: str, value: str) -> list[str]:
        return with_archive_index(
            self._archive, lambda index: [row[0] for row in index.execute(query, (value,))]
        )
