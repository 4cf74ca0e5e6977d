"""The SQLite file that every episode on an archive shares."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from researchbot.errors import ResearchbotError
from researchbot.store.files import FORMAT_VERSION, DamagedError, require_known_format
from researchbot.store.folder import Archive

_BUSY_SECONDS = 60
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE episodes (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE NOT NULL, task_key TEXT NOT NULL,
    status TEXT NOT NULL, cancel INTEGER NOT NULL DEFAULT 0, json TEXT NOT NULL,
    task TEXT NOT NULL, progress TEXT NOT NULL DEFAULT '{{}}'
);
CREATE INDEX by_task ON episodes (task_key, serial);
CREATE INDEX by_status ON episodes (status, serial);
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, episode TEXT NOT NULL, kind TEXT NOT NULL,
    json TEXT NOT NULL
);
CREATE INDEX in_order ON events (episode, id);
CREATE INDEX by_kind ON events (episode, kind, id);
CREATE TABLE pauses (
    id INTEGER PRIMARY KEY AUTOINCREMENT, episode TEXT NOT NULL, json TEXT NOT NULL, verdict TEXT
);
CREATE INDEX by_episode ON pauses (episode, id);
CREATE TABLE global_knowledge (
    topic TEXT, key TEXT, json TEXT NOT NULL, PRIMARY KEY (topic, key)
);
CREATE VIEW agent_messages AS SELECT id, episode, json FROM events WHERE kind = 'message';
CREATE VIEW task_state AS SELECT id AS episode, status, task, progress FROM episodes;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Database:
    """A connection, opened on first use, for one thread at a time. Only a write makes the file."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.path = archive.agents / "memory.sqlite"
        self._connection: sqlite3.Connection | None = None

    def read(self, sql: str, *values: Any) -> list[Any]:
        if self._connection is None and not self.path.exists():
            return []
        with self._errors():
            return self._open().execute(sql, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. It takes the write lock first, so what it reads stays true."""
        with self._errors():
            connection = self._open()
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            if not self.path.exists():
                self.archive.create()
                self.path.parent.mkdir(exist_ok=True)
            connection = sqlite3.connect(
                self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(connection)
            except BaseException:
                connection.close()
                raise
            self._connection = connection
        return self._connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        def version() -> int:
            return connection.execute("PRAGMA user_version").fetchone()[0]

        # SQLite's busy timeout doesn't cover a change of journal, so openers take turns.
        with self.archive.lock("agents"):
            require_known_format(version(), self.path)
            # No write-ahead log: it doesn't work in a data folder that machines share.
            connection.execute("PRAGMA journal_mode = DELETE")
            if not version():
                connection.executescript(_SCHEMA)
        connection.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise ResearchbotError(f"{self.path}: {error}") from None
        except sqlite3.DatabaseError as error:
            raise DamagedError(
                f"{self.path} is damaged ({error}); restore it, or move it away to start afresh"
            ) from None
