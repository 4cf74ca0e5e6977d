"""The `global_knowledge` channel: JSON texts by topic and key, in SQLite or in Redis."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from researchbot.agents.memory.database import Database

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings


class Knowledge(ABC):
    @abstractmethod
    def get(self, topic: str, key: str) -> str | None: ...

    @abstractmethod
    def keys(self, topic: str) -> list[str]: ...

    @abstractmethod
    def items(self, topic: str) -> dict[str, str]: ...

    @abstractmethod
    def change(self, topic: str, key: str, function: Callable[[str | None], str]) -> None:
        """Replace a text by `function` of it, atomically. The function may be called again."""

    @abstractmethod
    def delete(self, topic: str, key: str) -> None: ...


class SqliteKnowledge(Knowledge):
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, topic: str, key: str) -> str | None:
        query = "SELECT json FROM global_knowledge WHERE topic = ? AND key = ?"
        return next((row[0] for row in self._database.read(query, topic, key)), None)

    def keys(self, topic: str) -> list[str]:
        query = "SELECT key FROM global_knowledge WHERE topic = ? ORDER BY key"
        return [row[0] for row in self._database.read(query, topic)]

    def items(self, topic: str) -> dict[str, str]:
        query = "SELECT key, json FROM global_knowledge WHERE topic = ? ORDER BY key"
        return dict(self._database.read(query, topic))

    def change(self, topic: str, key: str, function: Callable[[str | None], str]) -> None:
        with self._database.writing() as connection:
            row = topic, key, function(self.get(topic, key))
            connection.execute("INSERT OR REPLACE INTO global_knowledge VALUES (?, ?, ?)", row)

    def delete(self, topic: str, key: str) -> None:
        with self._database.writing() as connection:
            query = "DELETE FROM global_knowledge WHERE topic = ? AND key = ?"
            connection.execute(query, (topic, key))


class RedisKnowledge(Knowledge):
    """One hash for each topic."""

    def __init__(self, settings: "BaseSettings") -> None:
        from researchbot.store.redis_connection import RedisLink

        self._link = RedisLink(settings)

    def get(self, topic: str, key: str) -> str | None:
        return self._link.call(lambda: self._link.server.hget(_name(topic), key))

    def keys(self, topic: str) -> list[str]:
        return sorted(self._link.call(lambda: self._link.server.hkeys(_name(topic))))

    def items(self, topic: str) -> dict[str, str]:
        found = self._link.call(lambda: self._link.server.hgetall(_name(topic)))
        return dict(sorted(found.items()))

    def change(self, topic: str, key: str, function: Callable[[str | None], str]) -> None:
        def attempt(pipeline: Any) -> None:
            text = function(pipeline.hget(_name(topic), key))
            pipeline.multi()
            pipeline.hset(_name(topic), key, text)

        self._link.call(lambda: self._link.server.transaction(attempt, _name(topic)))

    def delete(self, topic: str, key: str) -> None:
        self._link.call(lambda: self._link.server.hdel(_name(topic), key))


def _name(topic: str) -> str:
    return f"researchbot:knowledge:{topic}"
