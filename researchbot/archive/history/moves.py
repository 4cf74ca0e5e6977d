"""Which URLs are one page. A page is named by the key of the URL that it moved to last."""

import sqlite3
from functools import lru_cache
from typing import NamedTuple

from researchbot.urls import url_key


class _Stored(NamedTuple):
    rank: tuple[int, str]
    content_hash: str
    title: str | None


class Moves:
    def __init__(self, index: sqlite3.Connection) -> None:
        self._index = index
        self._forerunners = lru_cache(maxsize=1_000)(self._find_forerunners)

    def page_of(self, key: str) -> str:
        seen = [key]
        while (onward := self._onward(seen[-1])) is not None:
            if onward in seen:  # Crawls of different days disagree, or the page has moved back.
                return min(seen[seen.index(onward) :], key=self._is_redirected)
            seen.append(onward)
        return seen[-1]

    def keys_of(self, page: str) -> list[str]:
        """Return the page's own key, and those of all the URLs that lead to it."""
        keys = {page: None}
        waiting = [page]
        while waiting:
            for key in self.leading_to(target := waiting.pop()):
                if key not in keys and self._onward(key) == target:
                    keys[key] = None
                    waiting.append(key)
        return list(keys)

    def leading_to(self, key: str) -> list[str]:
        rows = self._index.execute("SELECT DISTINCT key FROM entries WHERE target = ?", (key,))
        return [row[0] for row in rows]

    def destination(self, url: str) -> str:
        """Return the key at which a link to this URL ends, through redirects of any kind."""
        seen = [url_key(url)]
        while (target := self._target(seen[-1])) and target not in seen:
            seen.append(target)
        return seen[-1]

    def _is_redirected(self, key: str) -> tuple[bool, str]:
        query = "SELECT 1 FROM entries WHERE key = ? AND status = 'fetched'"
        return not self._index.execute(query, (key,)).fetchall(), key

    def _target(self, key: str, *, permanent: bool = False) -> str | None:
        rows = self._index.execute(
            "SELECT target FROM entries WHERE key = ? AND target IS NOT NULL AND permanent >= ?"
            " ORDER BY permanent DESC, stored_at DESC",
            (key, permanent),
        ).fetchall()
        return rows[0][0] if rows else None

    def _onward(self, key: str) -> str | None:
        target = self._target(key)
        if target is None or not self._versions(key):
            return target  # A URL that never had a page of its own is only a way to one.
        target = self._target(key, permanent=True)
        heir = target and self._first_stored(target)
        return target if heir and key in self._forerunners(heir) else None

    def _first_stored(self, key: str) -> str | None:
        seen = set()
        while not self._versions(key):
            seen.add(key)
            target = self._target(key)
            if target is None or target in seen:
                return None
            key = target
        return key

    def _find_forerunners(self, key: str) -> set[str]:
        """Return the stored URLs whose history this one carries on.

        Sites also redirect what they delete to a page that was always there, or many pages to one.
        That is no move, and must not mix the histories of different pages.
        """
        own = self._versions(key)
        texts = {version.content_hash for version in own}
        copies, earlier = set(), {}
        for other, theirs in self._stored_behind(key).items():
            if any(version.content_hash in texts for version in theirs):
                copies.add(other)
            elif theirs[-1].rank < own[0].rank or self._came_back(key, other):
                earlier[other] = theirs[-1].title
        if len(earlier) + len(copies) > 1:
            named = [other for other, title in earlier.items() if title == own[-1].title]
            return copies | set(named if len(named) == 1 else ())
        return copies | earlier.keys()

    def _came_back(self, key: str, other: str) -> bool:
        """Tell whether the page was away from this URL at the time when the other had it."""
        rows = self._index.execute(
            "SELECT kind FROM sightings WHERE key = :key AND at < (SELECT min(at) FROM sightings"
            " WHERE key = :other) ORDER BY at DESC LIMIT 1",
            {"key": key, "other": other},
        ).fetchall()
        return bool(rows) and rows[0][0] not in ("new", "same")

    def _stored_behind(self, key: str) -> dict[str, list[_Stored]]:
        found, seen, waiting = {}, {key}, [key]
        while waiting:
            for other in self.leading_to(waiting.pop()):
                if other not in seen:
                    seen.add(other)
                    if not (versions := self._versions(other)):
                        waiting.append(other)
                    elif self._target(other, permanent=True):
                        found[other] = versions
        return found

    def _versions(self, key: str) -> list[_Stored]:
        rows = self._index.execute(
            "SELECT serial, at, content_hash, title FROM sightings WHERE key = ? AND kind = 'new'"
            " ORDER BY serial, at",
            (key,),
        )
        return [_Stored((serial, at), *rest) for serial, at, *rest in rows]
