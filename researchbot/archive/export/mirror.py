"""The pages as files that link to one another, down to the section."""

import posixpath
import re
import sqlite3
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import quote, unquote

from researchbot.archive.export import relinking
from researchbot.archive.export.selection import Selection
from researchbot.archive.export.tree_layout import lay_out
from researchbot.archive.history import say_the_same
from researchbot.archive.sections import anchors_of, link_to
from researchbot.store.files import dump_yaml
from researchbot.urls import url_key

_SCHEMA = """
CREATE TABLE pages (
    key TEXT PRIMARY KEY, url TEXT, path TEXT, source TEXT, version TEXT, fetched_at TEXT
);
CREATE TABLE anchors (file TEXT, name TEXT, line INTEGER, PRIMARY KEY (file, name)) WITHOUT ROWID;
"""
_LINK_SYNTAX = re.compile(r"[\\\[\]<>`*]")


class _Placed(NamedTuple):
    key: str
    url: str
    path: str
    source: str
    version: str
    fetched_at: str


class Mirror:
    """`scratch` is an empty database, for what would not fit in memory in a large archive."""

    def __init__(self, pages: Selection, scratch: sqlite3.Connection) -> None:
        self._histories, self._versions = pages.histories, pages.versions
        self._scratch = scratch
        self._file_of = lru_cache(maxsize=20_000)(self._find_file)
        scratch.executescript(_SCHEMA)
        for page in Selection(pages.histories, pages.sources, at=pages.at):
            period, copy = page.span.period, page.span.period.reading
            row = (page.url, copy.path, copy.source_hash, period.id, period.seen[0].isoformat())
            scratch.execute(
                "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", (url_key(page.url), *row)
            )
        keys = (row[0] for row in scratch.execute("SELECT key FROM pages"))
        self._files = lay_out(keys, self._are_copies)
        self.keys: dict[str, str] = {}
        """By file, the key of the URL whose page it holds."""
        for key, file in self._files.items():
            self.keys.setdefault(file, key)
        self._note_anchors()

    def file_for(self, url: str) -> str | None:
        return self._files.get(url_key(url))

    def content(self, file: str, *, front_matter: bool) -> str:
        page = self._page(self.keys[file])
        query = "SELECT name, line FROM anchors WHERE file = ? AND line IS NOT NULL"
        anchors = dict(self._scratch.execute(query, (file,)))
        relink = partial(self._relative, posixpath.dirname(file) or ".")
        text = relinking.rewrite(self._versions.markdown(page.path), relink, anchors)
        return self._front_matter(page) + text if front_matter else text

    def llms_txt(self, files: Container[str]) -> Iterator[str]:
        """Yield the lines of a list of these files, in the form that llmstxt.org gives."""
        first = self._scratch.execute("SELECT key FROM pages ORDER BY rowid LIMIT 1").fetchone()
        sites = {key.split("/")[2] for key in self._files}
        name = self._versions.metadata(self._page(first[0]).path).title if len(sites) == 1 else ""
        yield f"# {_one_line(name) or 'Archived pages'}\n\n"
        origin = next(iter(sites)) if len(sites) == 1 else f"{len(sites):,} sites"
        yield f"> A copy in Markdown of pages from {origin}.\n\n## Pages\n\n"
        for key, path in self._scratch.execute("SELECT key, path FROM pages ORDER BY rowid"):
            if self.keys[file := self._files[key]] == key and file in files:
                metadata = self._versions.metadata(path)
                note = f": {_one_line(metadata.description)}" if metadata.description else ""
                yield f"- [{_one_line(metadata.title or file)}]({quote(file)}){note}\n"

    def _front_matter(self, page: _Placed) -> str:
        metadata = self._versions.metadata(page.path)
        values = {"title": metadata.title, "url": page.url, "version": page.version}
        more = metadata.model_dump(
            include={"content_hash", "language", "description", "author", "date"}, exclude_none=True
        )
        return f"---\n{dump_yaml(values | {'fetched_at': page.fetched_at} | more)}---\n\n"

    def _page(self, key: str) -> _Placed:
        return _Placed(
            *self._scratch.execute("SELECT * FROM pages WHERE key = ?", (key,)).fetchone()
        )

    def _are_copies(self, one: str, other: str) -> bool:
        first, second = self._page(one), self._page(other)
        source = self._histories.source(first.source)
        return say_the_same(self._histories.archive, source, first.path, second.path)

    def _note_anchors(self) -> None:
        """Only anchors that something links to are written, and only their pages read again."""
        for key in self.keys.values():
            markdown = self._versions.markdown(self._page(key).path)
            targets = {self._resolve(link) for link in relinking.links_in(markdown) if "#" in link}
            wanted = [(file, name) for file, name in targets if file and name]
            self._scratch.executemany("INSERT OR IGNORE INTO anchors VALUES (?, ?, NULL)", wanted)
        for (file,) in self._scratch.execute("SELECT DISTINCT file FROM anchors").fetchall():
            page = self._page(self.keys[file])
            lines = anchors_of(self._histories, page.source, page.path).lines
            found = [(line, file, name) for name, line in lines.items()]
            self._scratch.executemany(
                "UPDATE anchors SET line = ? WHERE file = ? AND name = ?", found
            )

    def _relative(self, folder: str, link: str) -> str | None:
        """A link to an anchor that the page doesn't have leads to its top, as in a browser."""
        file, name = self._resolve(link)
        if file is None:
            return None
        query = "SELECT 1 FROM anchors WHERE file = ? AND name = ? AND line IS NOT NULL"
        exists = name and self._scratch.execute(query, (file, name)).fetchone()
        return link_to(quote(posixpath.relpath(f"/{file}", f"/{folder}")), name if exists else None)

    def _resolve(self, link: str) -> tuple[str | None, str]:
        """Return the file that a link leads to, if there is one, and the anchor that it names."""
        with suppress(ValueError):
            key = url_key(link)
            if "#" in key and (routed := self._file_of(key)):
                return routed, ""
            return self._file_of(key.partition("#")[0]), unquote(link.partition("#")[2])
        return None, ""

    def _find_file(self, key: str) -> str | None:
        return self._files.get(key) or self._files.get(self._histories.moves.destination(key))


def _one_line(text: str) -> str:
    return _LINK_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))
