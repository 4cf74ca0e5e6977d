"""Writes stored pages out as a Markdown tree, JSON Lines or one file."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

from pydantic import TypeAdapter, ValidationError

from researchbot.archive.crawl_state import CrawlState
from researchbot.archive.evidence import Evidence
from researchbot.archive.export.tree_layout import TreeLayout
from researchbot.archive.registry import Change, Entry, Registry
from researchbot.errors import UsageError
from researchbot.store.files import write_atomic
from researchbot.store.folder import Archive
from researchbot.text import printable
from researchbot.urls import url_key

MANIFEST = ".researchbot-export.json"
_GONE = ("removed", "moved", "dropped")


@dataclass(frozen=True)
class Export:
    """The pages of these crawls, or with `since` only those added, changed and removed."""

    archive: Archive
    crawls: list[CrawlState]
    since: datetime | None

    def _entries(self) -> Iterator[Entry]:
        for state in self.crawls:
            yield from Registry(self.archive, state.source_hash)

    def _selected(self) -> Iterator[tuple[Entry, Change | None]]:
        """Yield each URL once. Of two crawls that hold it, the one that stored it last counts."""
        latest: dict[str, datetime] = {}
        for entry in self._entries() if len(self.crawls) > 1 else ():
            if entry.versions:
                key, moment = url_key(entry.url), _last_news(entry)
                latest[key] = max(moment, latest.get(key, moment))
        for entry in self._entries():
            if not entry.versions or _last_news(entry) < latest.get(
                url_key(entry.url), _last_news(entry)
            ):
                continue
            change = _change(entry, self.since) if self.since else None
            if change or (entry.live and not self.since):
                yield entry, change

    def _markdown(self, entry: Entry) -> str:
        return Evidence(self.archive).markdown(entry.versions[-1].path)

    def write_lines(self, file: IO[bytes]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for entry, change in self._selected():
            counts[change or "exported"] += 1
            gone = change in _GONE
            record = {
                "url": entry.url,
                "title": entry.title,
                "fetched_at": _last_news(entry).isoformat(),
                "content_hash": None if gone else entry.content_hash,
                "path": None if gone else entry.path,
                "markdown": None if gone else self._markdown(entry),
            }
            if change:
                record["change"] = "removed" if gone else change
            file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
        return counts

    def write_single(self, file: IO[bytes]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for entry, change in self._selected():
            address = (
                printable(entry.url).replace("<", "%3C").replace(">", "%3E").replace(" ", "%20")
            )
            heading = f"Source: <{address}> ({change or 'fetched'} {_last_news(entry):%Y-%m-%d})\n"
            body = "" if change in _GONE else "\n" + self._markdown(entry)
            file.write((("\n---\n\n" if counts else "") + heading + body).encode())
            counts[change or "exported"] += 1
        return counts

    def write_tree(self, folder: Path) -> Counter[str]:
        """Write or update a tree. Only files that an export wrote are replaced or deleted."""
        if folder.is_file():
            raise UsageError(f"{folder} is a file; a tree needs a folder")
        layout, manifest = self._layout(), _read_manifest(folder)
        known = {url_key(entry.url) for entry in self._entries() if entry.versions}
        ours = {name for name, key in manifest.items() if key in known}
        changes = {url_key(entry.url): change for entry, change in self._selected()}
        wanted = {layout.place(key): key for key, change in changes.items() if change not in _GONE}
        for name in wanted.keys() - ours:
            if (folder / name).exists():
                raise UsageError(f"{folder / name} is in the way; export to another folder")
        # Written first, so that an export that is cut short can be run again.
        write_atomic(folder / MANIFEST, json.dumps(manifest := manifest | wanted, indent=0))
        for entry, change in self._selected():
            if change not in _GONE:
                path = folder / layout.place(entry.url)
                content = layout.relink(self._markdown(entry), entry.url).encode()
                if not path.is_file() or path.read_bytes() != content:
                    write_atomic(path, content, durable=False)
        for name in ours - wanted.keys():
            stale = not self.since or manifest[name] in changes
            if stale and (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink(missing_ok=True)
                del manifest[name]
        write_atomic(folder / MANIFEST, json.dumps(manifest, indent=0, sort_keys=True))
        return Counter(change or "exported" for change in changes.values())

    def _layout(self) -> TreeLayout:
        live, redirects = [], {}
        for entry in self._entries():
            if entry.live:
                live.append(entry.url)
            elif entry.redirects_to:
                redirects[url_key(entry.url)] = url_key(entry.redirects_to)
        sites = {url_key(url).split("/")[2] for url in live}
        layout = TreeLayout(with_hosts=len(sites) > 1)
        # In a fixed order, so that two URLs that want one name get the same files every time.
        for url in sorted(live, key=lambda url: (len(url), url)):
            layout.place(url)
        for url, target in redirects.items():
            for _ in range(10):
                target = redirects.get(target, target)
            layout.alias(url, target)
        return layout


def _last_news(entry: Entry) -> datetime:
    return entry.gone_at or entry.versions[-1].fetched_at


def _read_manifest(folder: Path) -> dict[str, str]:
    """Return the files that earlier exports wrote here, each with its URL's key."""
    try:
        return TypeAdapter(dict[str, str]).validate_json((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValidationError):
        return {}


def _change(entry: Entry, since: datetime) -> Change | None:
    """A page that has come back is sent again, as an export in between may have removed it."""
    returned = entry.live and any(back >= since for _, back in entry.absences)
    return entry.change_since(since) or ("added" if returned else None)
