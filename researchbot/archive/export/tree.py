"""Writes or updates a folder of Markdown files shaped like the site."""

import json
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from researchbot.archive.export.mirror import Mirror
from researchbot.archive.export.selection import Selection
from researchbot.errors import UsageError
from researchbot.store.files import write_atomic
from researchbot.urls import url_key

MANIFEST = ".researchbot-export.json"
LLMS_TXT = "llms.txt"


def write_tree(pages: Selection, folder: Path, *, front_matter: bool) -> Counter[str]:
    """Only files that an export wrote are replaced or deleted, and none before all are made."""
    if folder.is_file():
        raise UsageError(f"{folder} is a file; a tree needs a folder")
    with closing(sqlite3.connect("")) as scratch:
        tree = _Tree(pages, Mirror(pages, scratch), folder.resolve())
        try:
            tree.prepare(front_matter)
            tree.put_in_place()
        finally:
            shutil.rmtree(tree.staging, ignore_errors=True)
    return tree.counts


class _Tree:
    def __init__(self, pages: Selection, mirror: Mirror, folder: Path) -> None:
        self._mirror, self._folder = mirror, folder
        self._is_new = not folder.exists()
        beside = folder.with_name(f".{folder.name}.tmp") if self._is_new else None
        self.staging = beside or folder / ".researchbot-export.tmp"
        self._manifest = _read_manifest(folder)
        self._staged: list[str] = []
        self.counts: Counter[str] = Counter()
        self._wanted: set[str] = set()
        self._stale: set[str] = set()
        self._choose(pages)

    def _choose(self, pages: Selection) -> None:
        """With `since`, files that are there are kept up too: a new link may need an anchor."""
        known: set[str] = set()
        for history in pages.histories.all(pages.sources):
            known.update(url_key(span.url) for span in history.spans if self._manifest)
            for page in pages.of(history):
                file = None if page.is_gone else self._mirror.file_for(page.url)
                self.counts[page.change or "exported"] += file not in self._wanted
                self._wanted.update(filter(None, [file]))
        ours = {name for name, key in self._manifest.items() if key in known}
        for name in self._wanted - ours:
            if (self._folder / name).exists():
                raise UsageError(f"{self._folder / name} is in the way; export to another folder")
        self._wanted |= ours & self._mirror.keys.keys()
        self._stale = ours - self._wanted

    def prepare(self, front_matter: bool) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
        self.staging.mkdir(parents=True)
        for name in self._wanted:
            self._stage(name, [self._mirror.content(name, front_matter=front_matter)])
            self._manifest[name] = self._mirror.keys[name]
        if LLMS_TXT in self._manifest or not (self._folder / LLMS_TXT).exists():
            self._stage(LLMS_TXT, self._mirror.llms_txt(self._wanted))
            self._manifest[LLMS_TXT] = ""

    def _stage(self, name: str, texts: Iterable[str]) -> None:
        """A file that would not change is left alone, for the sake of tools that go by its date."""
        content, there = b"".join(text.encode() for text in texts), self._folder / name
        if not there.is_file() or there.read_bytes() != content:
            (self.staging / name).parent.mkdir(parents=True, exist_ok=True)
            (self.staging / name).write_bytes(content)
            self._staged.append(name)

    def put_in_place(self) -> None:
        if self._is_new:
            self._write_manifest(self.staging)
            self.staging.rename(self._folder)
            return
        self._write_manifest(self._folder)  # First, so that an export cut short can be run again.
        for name in self._staged:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.staging / name).replace(self._folder / name)
        for name in self._stale:
            if (self._folder / name).resolve().is_relative_to(self._folder):
                (self._folder / name).unlink(missing_ok=True)
                del self._manifest[name]
        self._write_manifest(self._folder)

    def _write_manifest(self, folder: Path) -> None:
        write_atomic(folder / MANIFEST, json.dumps(self._manifest, indent=0, sort_keys=True))


def _read_manifest(folder: Path) -> dict[str, str]:
    """Return the files that earlier exports wrote here, each with its URL's key."""
    try:
        return TypeAdapter(dict[str, str]).validate_json((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValidationError):
        return {}
