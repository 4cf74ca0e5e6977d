"""A politeness clock for each host that all processes on an archive share."""

import os
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from researchbot.store.files import Lock
from researchbot.store.folder import Archive

POLL_SECONDS = 0.05
_SKEW_SECONDS = 1


class HostClock(ABC):
    @abstractmethod
    def take(self, host: str) -> float:
        """Take the host's turn and return 0, or return the seconds to wait before asking again."""

    @abstractmethod
    def give_back(self, host: str, delay: float) -> None:
        """End the turn. The next one starts no sooner than `delay` from now."""

    @abstractmethod
    def pause(self, host: str, seconds: float) -> None:
        """Give no turn for this long."""


class FileClock(HostClock):
    """A turn is a lock on the host's file, whose modification time says when the next is due.

    Its access time says when that was decided, which shows if the clock has been put back since.
    """

    def __init__(self, archive: Archive, delay: float) -> None:
        self._folder = archive.cache / "hosts"
        self._delay = delay
        self._turns: dict[str, Lock] = {}

    def take(self, host: str) -> float:
        lock = self._lock(host)
        is_new = not lock.path.exists()
        if not lock.acquire():
            return POLL_SECONDS
        wait = 0 if is_new else self._due(lock.path) - time.time()
        if wait > 0:
            lock.release()
            return wait
        self._turns[host] = lock
        self.pause(host, self._delay)  # In case this process is killed during its turn.
        return 0

    def give_back(self, host: str, delay: float) -> None:
        self.pause(host, delay)
        self._turns.pop(host).release()

    def pause(self, host: str, seconds: float) -> None:
        path, moment = self._lock(host).path, time.time()
        with suppress(FileNotFoundError, PermissionError):
            if self._due(path) < moment + seconds:
                os.utime(path, (moment, moment + seconds))

    def _due(self, path: Path) -> float:
        """When the next turn is due. A wait that was set in the future starts again from now."""
        status, moment = path.stat(), time.time()
        if status.st_atime <= moment + _SKEW_SECONDS:
            return status.st_mtime
        due = moment + max(status.st_mtime - status.st_atime, self._delay)
        try:
            os.utime(path, (moment, due))
        except PermissionError:  # Another user's file, which would make us wait for ever.
            return moment
        return due

    def _lock(self, host: str) -> Lock:
        return Lock(self._folder / f"host-{quote(host, safe='')[:200]}")
