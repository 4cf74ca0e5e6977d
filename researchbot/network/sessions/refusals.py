"""Remembers that a site refused a login, so that runs from cron can't lock the account."""

import asyncio
import hashlib
import json
import time
from contextlib import suppress

from researchbot.network.failures import FetchError
from researchbot.protocols import Running
from researchbot.sources.model import Source
from researchbot.store.files import write_atomic
from researchbot.urls import origin_of, source_hash

FREE_TRIES = 3
REST_SECONDS = 24 * 3600


def account_of(source: Source) -> str:
    """Name what the source signs in to. Sources with one login at one site share their tries."""
    assert source.login is not None
    site = source_hash(origin_of(source.login.url or source.url))
    return f"{site}-{_digest(source.login.values)[:8]}"


class Refusals:
    """The file tells other values from the refused ones by two bytes, too few to reveal either."""

    def __init__(self, spider: Running, source: Source) -> None:
        account = account_of(source)
        self.turn = asyncio.Lock()
        """Held during an attempt, so that the next one knows how it ended."""
        self._path = spider.archive.cache / "logins" / account
        self._mark = _digest([account, source.login_values()])[:4]
        self._run, self._writes = spider.settings["RUN_ID"], spider.writes
        self._was_refused = False

    def _read(self) -> tuple[int, str]:
        """Return how often these values were refused, and in which run last."""
        with suppress(OSError, ValueError):
            mark, count, run = self._path.read_text().split()
            if mark == self._mark:
                return int(count), run
        return 0, ""

    def has_one_in_this_run(self) -> bool:
        return self._was_refused or self._read()[1] == self._run

    def require_a_try(self) -> None:
        count, _ = self._read()
        if count >= FREE_TRIES and 0 <= time.time() - self._path.stat().st_mtime < REST_SECONDS:
            raise FetchError(
                "login",
                f"the site refused the login's user name or password {count} times, so they are "
                f"tried once a day; change them, or delete {self._path}",
            )

    def note(self) -> None:
        self._was_refused = True
        if self._writes:
            with suppress(OSError):
                noted = f"{self._mark} {self._read()[0] + 1} {self._run}"
                write_atomic(self._path, noted, durable=False)

    def forget(self) -> None:
        if self._writes:
            with suppress(OSError):
                self._path.unlink()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
