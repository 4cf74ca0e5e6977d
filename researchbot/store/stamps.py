"""Telling cheaply which files have changed since they were last read."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def names_in(folder: str | Path) -> list[str]:
    """Return what a folder holds, less hidden files. A missing folder holds nothing."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries if not entry.name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []


def stamps(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Return, for each of the files that exists, a text that differs once it is written again."""
    found = {}
    for name in names:
        with suppress(FileNotFoundError, NotADirectoryError):
            status = os.stat(f"{folder}/{name}")  # noqa: PTH116 - pathlib would triple the time
            found[name] = f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"
    return found
