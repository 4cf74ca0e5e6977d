"""Copies of robots.txt files, good for a day."""

import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from researchbot.store.files import write_atomic
from researchbot.store.folder import Archive

KEEP_SECONDS = 24 * 3600


class RobotsCache:
    def __init__(self, archive: Archive) -> None:
        self._folder = archive.cache / "robots"

    def get(self, origin: str, max_age: float) -> str | None:
        path = self._path(origin)
        with suppress(OSError):
            if 0 <= time.time() - path.stat().st_mtime < max_age:
                return path.read_bytes().decode(errors="replace")
        return None

    def put(self, origin: str, text: str) -> None:
        with suppress(OSError):  # Without the copy, the next run only has one more request to make.
            write_atomic(self._path(origin), text, durable=False)

    def _path(self, origin: str) -> Path:
        return self._folder / f"{quote(origin, safe='')}.txt"
