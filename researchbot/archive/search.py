"""Full-text search of the archive's current pages.

    hits = search(archive, 'vacuum "free space"', limit=20)      # best first

The index, cache/search.sqlite, is rebuilt when it is missing or damaged. Each search first takes
in the registry files that have changed, so the first one after a large crawl is slow;
`update_index` does that ahead of time.
"""

import json
import re
import sqlite3
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from researchbot.archive.evidence import Evidence
from researchbot.archive.index import stale_files, with_index
from researchbot.archive.registry import read_batch
from researchbot.errors import UsageError
from researchbot.store.files import DamagedError
from researchbot.store.folder import Archive

MAX_QUERY_CHARS = 1_000
MAX_TERMS = 32
MAX_RANKED = 20_000
"""A query that matches more pages than this is ranked among its title matches and the newest."""

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, stamp TEXT);
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY, file TEXT, source TEXT, url TEXT, path TEXT, fetched_at TEXT
);
CREATE INDEX IF NOT EXISTS by_file ON pages (file);
CREATE INDEX IF NOT EXISTS by_source ON pages (source);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(
    title, body, tokenize = 'porter unicode61 remove_diacritics 2'
);
"""
_TERM = re.compile(r'(-?)(?:["“”]([^"“”]*)["“”]|(\S+))')
_MARKUP = re.compile(r"\]\([^()\s]*\)|!?\[|^#+ |^```.*|\*\*|[`|\x02\x03]|-{3,}|\\(?=\W|_)", re.M)
# These scripts put no spaces between words, so each character is indexed as a word.
_DENSE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_GAP = "\u200b"


class Hit(BaseModel):
    url: str
    title: str
    source_hash: str
    path: str
    fetched_at: datetime
    score: float
    snippet: str
    """Plain text."""
    marks: list[tuple[int, int]]
    """Where each match starts and ends in the snippet."""


def search(
    archive: Archive,
    query: str,
    *,
    limit: int = 20,
    offset: int = 0,
    sources: Sequence[str] | None = None,
) -> list[Hit]:
    """Find the pages with every word. A query may have "a phrase", prefix*, -word and OR.

    `sources` are source hashes. Raise UsageError for a query that is too long or has no word.
    """
    match = _expression(query)
    if not archive.crawls.is_dir():
        return []

    def run(index: sqlite3.Connection) -> list[Hit]:
        _update(archive, index)
        best = _ranked(index, match, sources, limit + offset)[offset:]
        return [_hit(index, match, id_, score) for id_, score in best]

    return with_index(archive, "search", _SCHEMA, run)


def update_index(archive: Archive) -> None:
    if archive.crawls.is_dir():
        with_index(archive, "search", _SCHEMA, lambda index: _update(archive, index))


def _update(archive: Archive, index: sqlite3.Connection) -> None:
    if stale_files(archive, index):
        with archive.lock("search"):
            for name, stamp in stale_files(archive, index).items():
                with index:
                    _take_in(archive, index, name, stamp)


def _take_in(archive: Archive, index: sqlite3.Connection, name: str, stamp: str | None) -> None:
    entries = read_batch(archive.crawls / name) if stamp else []
    live = {entry.path: entry for entry in entries if entry.live and entry.path}
    for id_, path in index.execute("SELECT id, path FROM pages WHERE file = ?", (name,)).fetchall():
        if live.pop(path, None) is None:
            index.execute("DELETE FROM pages WHERE id = ?", (id_,))
            index.execute("DELETE FROM texts WHERE rowid = ?", (id_,))
    evidence = Evidence(archive)
    for path, entry in live.items():
        try:
            body = _MARKUP.sub(_unmarked, evidence.markdown(path))
        except DamagedError:  # `researchbot verify` reports it. The title can still be found.
            body = ""
        row = name, Path(name).parts[0], entry.url, path, entry.versions[-1].fetched_at.isoformat()
        id_ = index.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        texts = id_, _spaced(entry.title), _spaced(body)
        index.execute("INSERT INTO texts (rowid, title, body) VALUES (?, ?, ?)", texts)
    index.execute("DELETE FROM files WHERE name = ?", (name,))
    if stamp:
        index.execute("INSERT INTO files VALUES (?, ?)", (name, stamp))


def _unmarked(match: re.Match[str]) -> str:
    return " " if match[0] in "|[" else ""


def _spaced(text: str) -> str:
    return text if text.isascii() else _DENSE.sub(rf"{_GAP}\g<0>{_GAP}", text)


def _expression(query: str) -> str:
    """Quote every term, so that nothing typed is taken for FTS5's own syntax."""
    terms = _TERM.findall(query[:MAX_QUERY_CHARS])
    if len(query) > MAX_QUERY_CHARS or len(terms) > MAX_TERMS:
        raise UsageError(
            f"a query has at most {MAX_TERMS} terms and {MAX_QUERY_CHARS:,} characters"
        )
    groups: list[list[str]] = []
    unwanted, either = [], False
    for minus, phrase, word in terms:
        if word == "AND" or (word == "OR" and groups):
            either = word == "OR"
        elif words := re.findall(r"[^\W_]+", _spaced(phrase or word)):
            term = '"' + " ".join(words) + ('"*' if word.endswith("*") else '"')
            if minus and not word.startswith("-"):
                unwanted.append(term)
            elif either:
                groups[-1].append(term)
            else:
                groups.append([term])
            either = False
    if not groups:
        raise UsageError("the query has no word to look for")
    wanted = " AND ".join(f"({' OR '.join(group)})" for group in groups)
    return f"({wanted})" + "".join(f" NOT {term}" for term in unwanted)


def _ranked(
    index: sqlite3.Connection, match: str, sources: Sequence[str] | None, limit: int
) -> list[tuple[int, float]]:
    where = "FROM texts WHERE texts MATCH :match"
    if sources is not None:
        of_sources = "SELECT id FROM pages WHERE source IN (SELECT value FROM json_each(:sources))"
        where += f" AND +rowid IN ({of_sources})"
    values = {"match": match, "sources": json.dumps(sources), "limit": limit}

    def best(expression: str) -> tuple[list[tuple[int, float]], bool]:
        own = values | {"match": expression}
        edge = f"SELECT rowid {where} ORDER BY rowid DESC LIMIT 1 OFFSET {MAX_RANKED}"
        (first,) = index.execute(edge, own).fetchone() or (0,)
        scores = f"SELECT rowid, -bm25(texts, 8, 1) AS score {where} AND rowid > {first}"
        found = index.execute(f"{scores} ORDER BY score DESC, rowid LIMIT :limit", own)
        return found.fetchall(), bool(first)

    rows, cut = best(match)
    if cut:
        rows = list((dict(best(f"title: ({match})")[0]) | dict(rows)).items())
    return sorted(rows, key=lambda row: (-row[1], row[0]))[:limit]


def _hit(index: sqlite3.Connection, match: str, id_: int, score: float) -> Hit:
    source, url, path, fetched_at, title, marked = index.execute(
        "SELECT source, url, path, fetched_at, title, snippet(texts, 1, char(2), char(3), '…', 28)"
        " FROM texts JOIN pages ON id = texts.rowid WHERE texts MATCH ? AND texts.rowid = ?",
        (match, id_),
    ).fetchone()
    snippet, marks = "", []
    for number, part in enumerate(re.split("[\x02\x03]", " ".join(marked.split()))):
        start, snippet = len(snippet), snippet + part.replace(_GAP, "")
        if number % 2:
            marks.append((start, len(snippet)))
    return Hit(
        url=url,
        title=title.replace(_GAP, ""),
        source_hash=source,
        path=path,
        fetched_at=fetched_at,
        score=round(score, 3),
        snippet=snippet,
        marks=marks,
    )
