"""Remembers that a site refused a login, so that runs from cron can't lock the account."""

import hashlib
import json
import time
from contextlib import suppress

from researchbot.network.failures import FetchError
from researchbot.store.files import write_atomic
from researchbot.store.folder import Archive

FREE_TRIES = 3
REST_SECONDS = 24 * 3600


class Refusals:
    """The file tells other values from the refused ones by two bytes, too few to reveal either."""

    def __init__(self, archive: Archive, source_hash: str, values: dict[str, str]) -> None:
        self._path = archive.cache / "logins" / source_hash
        text = json.dumps([source_hash, values], sort_keys=True)
        self._mark = hashlib.sha256(text.encode()).hexdigest()[:4]

    def _count(self) -> int:
        with suppress(OSError, ValueError):
            mark, count = self._path.read_text().split()
            return int(count) if mark == self._mark else 0
        return 0

    def require_a_try(self) -> None:
        count = self._count()
        if count >= FREE_TRIES and 0 <= time.time() - self._path.stat().st_mtime < REST_SECONDS:
            raise FetchError(
                "login",
                f"the site refused the login's user name or password {count} times, so they are "
                f"tried once a day; change them, or delete {self._path}",
            )

    def note(self) -> None:
        with suppress(OSError):
            write_atomic(self._path, f"{self._mark} {self._count() + 1}", durable=False)

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()
