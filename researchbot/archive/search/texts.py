"""Keeps the index's texts in step with the histories."""

import json
import sqlite3
from typing import NamedTuple

from researchbot.archive.checks import Versions
from researchbot.archive.history import Histories, History, Sighting
from researchbot.archive.indexing.intake import taking_turns, writing
from researchbot.archive.indexing.rows import stamp
from researchbot.archive.search import terms
from researchbot.store.files import DamagedError
from researchbot.store.folder import Archive

_KEYS_AT_ONCE = 200


class _Text(NamedTuple):
    title: str
    body: str
    names: str


def update_index(archive: Archive) -> None:
    Histories.read(archive, catch_up)


def catch_up(histories: Histories) -> None:
    index, query = histories.index, "SELECT turn, key FROM touched ORDER BY turn LIMIT ?"
    if not index.execute(query, (1,)).fetchall():
        return
    with taking_turns(histories.archive, "search"):
        while touched := index.execute(query, (_KEYS_AT_ONCE,)).fetchall():
            _take_in(Histories(histories.archive, index), touched)


def _take_in(histories: Histories, touched: list[tuple[int, str]]) -> None:
    """Files are read before the index is locked, so that others can go on using it."""
    index, moves = histories.index, histories.moves
    keys = {key for _, key in touched}
    keys |= {other for key in keys for other in moves.leading_to(key)}
    pages = {page: histories.of_page(page) for page in sorted(set(map(moves.page_of, keys)))}
    texts = {
        period.reading.path: _read(histories.archive, period.reading)
        for page, history in pages.items()
        for known in [_documents(index, page)]
        for period in (history.periods if history else ())
        if period.reading.path not in known
    }
    with writing(index):
        for page in dict.fromkeys([*pages, *keys]):
            _replace(index, page, pages.get(page), texts)
        index.executemany("DELETE FROM touched WHERE turn = ?", [(turn,) for turn, _ in touched])


def _documents(index: sqlite3.Connection, page: str) -> dict[str, int]:
    return dict(index.execute("SELECT path, id FROM documents WHERE page = ?", (page,)))


def _read(archive: Archive, copy: Sighting) -> _Text:
    versions = Versions(archive)
    try:
        body = terms.spaced(terms.plain(versions.markdown(copy.path)))
        title = terms.spaced(copy.title or versions.metadata(copy.path).title)
    except DamagedError:  # `researchbot verify` reports it. The title can still be found.
        title, body = terms.spaced(copy.title or ""), ""
    return _Text(title, body, terms.indexed_names(f"{title}\n{body}"))


def _replace(
    index: sqlite3.Connection, page: str, history: History | None, texts: dict[str, _Text]
) -> None:
    documents = _documents(index, page)
    wanted = {period.reading.path for period in history.periods} if history else set()
    for path, document in documents.items():
        index.execute("DELETE FROM spans WHERE document = ?", (document,))
        if path not in wanted:
            index.execute("DELETE FROM documents WHERE id = ?", (document,))
            index.execute("DELETE FROM texts WHERE rowid = ?", (document,))
    if history is None:
        return
    for number, span in enumerate(history.spans):
        period, copy = span.period, span.period.reading
        if copy.path not in documents:
            add = "INSERT INTO documents VALUES (NULL, ?, ?, ?) RETURNING id"
            [(documents[copy.path],)] = index.execute(add, (page, copy.path, copy.source_hash))
            add = "INSERT INTO texts (rowid, title, body, names) VALUES (?, ?, ?, ?)"
            index.execute(add, (documents[copy.path], *texts[copy.path]))
        times = stamp(period.seen[0]), stamp(span.since), span.until and stamp(span.until)
        lists = json.dumps(history.sources), json.dumps([each.path for each in period.copies])
        row = (documents[copy.path], number, span.url, period.id, *times, *lists)
        index.execute("INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
