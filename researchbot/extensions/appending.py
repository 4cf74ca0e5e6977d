"""Adding records to a file, so that a run that is stopped and repeated doesn't double them.

What a run adds goes first to a copy in the cache, which is removed when the run has finished. The
task's next run finds a copy that was left, and takes those very bytes out of the file.
"""

import csv
import hashlib
import io
import shutil
from collections import deque
from itertools import chain
from pathlib import Path
from typing import IO, Any, Protocol, Self, runtime_checkable

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FileFeedStorage

from researchbot.exporters import existing_header
from researchbot.protocols import Running, spider_of
from researchbot.store.files import replacing

_LINE_ENDS = {"csv": b"\r\n", "jsonlines": b"\n", "jsonl": b"\n", "jl": b"\n"}
_NO_CSV_FIELD_LIMIT = 2**31 - 1


@runtime_checkable
class Exporting(Running, Protocol):
    """A spider that writes the records of a task."""

    task_key: str
    ran_out: bool
    """Whether the run came to its end by itself."""

    def note(self, text: str) -> None: ...


class AppendingStorage(FileFeedStorage):
    """Scrapy's storage for files. It differs only in adding to a file of lines."""

    def __init__(self, run: Exporting, uri: str, feed_options: dict[str, Any]) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._run = run
        self._file = Path(self.path).resolve()
        self._format = feed_options.get("format")
        self._adds_lines = self._format in _LINE_ENDS and not (
            feed_options.get("overwrite") or feed_options.get("postprocessing")
        )
        name = hashlib.sha256(bytes(self._file) + run.task_key.encode()).hexdigest()[:32]
        self._copy = run.archive.cache / "additions" / name
        self._lock = run.archive.lock(f"additions/{name}")
        self._copying = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        return cls(spider_of(crawler, Exporting), uri, feed_options)

    def open(self, spider: Spider) -> IO[bytes]:
        if not self._adds_lines or (self._file.exists() and not self._file.is_file()):
            return super().open(spider)
        super().open(spider).close()
        # With the lock taken, the copy belongs to another run of the task that is still alive.
        self._copying = self._lock.acquire()
        if self._copying and self._copy.exists():
            self._take_back()
        self._end_last_line()
        if not self._copying:
            return super().open(spider)
        return io.BufferedWriter(_CopiedFile(self._file, self._copy))

    def store(self, file: IO[bytes]) -> None:
        file.close()
        if self._copying and self._run.ran_out and not self._run.stopping:
            self._copy.unlink(missing_ok=True)
        self._lock.release()

    def _take_back(self) -> None:
        offset, _, added = self._copy.read_bytes().partition(b"\n")
        start = int(offset or 0)
        with self._file.open("rb+") as file:
            file.seek(start)
            tail = file.read()
            if not added or not tail:
                return
            if added.startswith(tail):
                file.truncate(start)
            elif tail.startswith(added):
                self._cut(start, added, rest=tail[len(added) :])
            else:
                self._run.note(f"{self.path} was edited since a stopped run, whose rows stay.")
                return
        self._run.note(f"The rows that a stopped run had added to {self.path} were replaced.")

    def _cut(self, start: int, added: bytes, rest: bytes) -> None:
        """Take rows out from before those that others have added since."""
        with self._file.open("rb") as old, replacing(self._file) as new:
            shutil.copymode(self._file, new.name)
            new.write(old.read(start))
            if self._format == "csv" and start == 0:
                new.write(added.splitlines(keepends=True)[0])  # The others need the header.
            new.write(rest)

    def _end_last_line(self) -> None:
        """A full disk leaves half a line, which must not spoil the next."""
        if not (size := self._file.stat().st_size):
            return
        line_end = _LINE_ENDS[self._format or ""]
        with self._file.open("ab+") as file:
            file.seek(size - 1)
            if self._format == "csv" and _ends_in_quotes(self._file):
                file.write(b'"' + line_end)
            elif file.read(1) not in line_end:
                file.write(line_end)


class _CopiedFile(io.FileIO):
    """A file to add to. Its copy has the size that the file had, and then all that is added."""

    def __init__(self, path: Path, copy: Path) -> None:
        super().__init__(str(path), "ab")
        copy.parent.mkdir(parents=True, exist_ok=True)
        self._copy = copy.open("wb", buffering=0)
        self._copy.write(b"%d\n" % path.stat().st_size)

    def write(self, data: Any) -> int:
        self._copy.write(data)
        return super().write(data)

    def close(self) -> None:
        self._copy.close()
        super().close()


def _ends_in_quotes(path: Path) -> bool:
    """Tell whether a CSV file's last cell is still open, so that it would swallow further rows."""
    header = existing_header(path, ())
    limit = csv.field_size_limit(_NO_CSV_FIELD_LIMIT)
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as lines:
            rows = csv.reader(chain(lines, ["end"]), delimiter=header.delimiter if header else ",")
            return deque(rows, maxlen=1)[0] != ["end"]
    finally:
        csv.field_size_limit(limit)
