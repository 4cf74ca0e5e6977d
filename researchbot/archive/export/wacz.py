"""Writes versions as a WACZ file: a WARC with an index and a list of pages, in a ZIP.

py-wacz can't be used for it, as it needs the WARC on disk first and builds the index in memory.
"""

import hashlib
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from surt import surt

from researchbot import __version__
from researchbot.archive.evidence import sha256
from researchbot.archive.export.selection import Selection
from researchbot.archive.export.warc import write_warc
from researchbot.times import now

_WARC = "data.warc.gz"
_PAGES_HEADER = {"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}


def write_wacz(pages: Selection, file: IO[bytes]) -> Counter[str]:
    with ZipFile(file, "w") as archive, closing(sqlite3.connect("")) as scratch:
        package, listing = _Package(archive), _Listing(scratch)
        # Players read records by their offset, so the ZIP must not compress the WARC again.
        with package.adding(f"archive/{_WARC}", ZIP_STORED) as warc:
            counts = write_warc(pages, warc, listing.note)
        with package.adding("indexes/index.cdx", ZIP_DEFLATED) as index:
            for (line,) in scratch.execute("SELECT line FROM records ORDER BY line"):
                index.write(f"{line}\n".encode())
        with package.adding("pages/pages.jsonl", ZIP_DEFLATED) as listed:
            listed.write(f"{json.dumps(_PAGES_HEADER)}\n".encode())
            for (line,) in scratch.execute("SELECT page FROM records WHERE page IS NOT NULL"):
                listed.write(f"{line}\n".encode())
        package.describe()
    return counts


class _Listing:
    """Each record's line in the CDXJ index, and each page's in the list of pages."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        scratch.execute("CREATE TABLE records (line TEXT, page TEXT)")

    def note(self, record: Any, offset: int, length: int, title: str | None) -> None:
        url, date = record.rec_headers["WARC-Target-URI"], record.rec_headers["WARC-Date"]
        http = record.http_headers
        kind = http.get_header("content-type", "") if http else record.content_type
        fields = {
            "url": url,
            "mime": "warc/revisit" if record.rec_type == "revisit" else kind.partition(";")[0],
            "status": http.get_statuscode() if http else "200",
            "digest": record.rec_headers["WARC-Payload-Digest"],
            "length": str(length),
            "offset": str(offset),
            "filename": _WARC,
        }
        key = url if url.startswith("urn:") else surt(url)
        line = f"{key} {re.sub(r'[^0-9]', '', date)[:14]} {json.dumps(fields)}"
        page = {"id": sha256(line.encode())[:16], "url": url, "ts": date, "title": title or url}
        row = (line, None if title is None else json.dumps(page))
        self._scratch.execute("INSERT INTO records VALUES (?, ?)", row)


class _Hashing:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.hash = file, hashlib.sha256()

    def write(self, content: bytes) -> None:
        self.hash.update(content)
        self._file.write(content)


class _Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._resources: list[dict[str, object]] = []

    @contextmanager
    def adding(self, path: str, compression: int) -> Iterator[IO[bytes]]:
        info = ZipInfo(path, now().timetuple()[:6])
        info.compress_type = compression
        with self._archive.open(info, "w", force_zip64=True) as file:
            hashing = _Hashing(file)
            yield cast(IO[bytes], hashing)
        digest = f"sha256:{hashing.hash.hexdigest()}"
        name = path.rpartition("/")[2]
        # Without a type, a validator takes the list of pages for a table, and refuses it.
        self._resources.append(
            {"name": name, "path": path, "hash": digest, "bytes": info.file_size, "type": "file"}
        )

    def describe(self) -> None:
        package = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "created": f"{now():%Y-%m-%dT%H:%M:%SZ}",
            "software": f"researchbot {__version__}",
            "resources": self._resources,
        }
        content = json.dumps(package, indent=2).encode()
        digest = {"path": "datapackage.json", "hash": f"sha256:{sha256(content)}"}
        self._archive.writestr("datapackage.json", content)
        self._archive.writestr("datapackage-digest.json", json.dumps(digest, indent=2))
