"""Follows the chain of seals, and holds the archive against it."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from researchbot.archive.evidence import sha256
from researchbot.archive.seals.chain import SEAL, SIGNATURE, Chain, Seal, SealedFile, SealedVersion
from researchbot.archive.seals.coverage import Coverage
from researchbot.archive.seals.timestamps import TimestampError, check_timestamp
from researchbot.store.files import DamagedError
from researchbot.store.folder import Archive
from researchbot.text import plural
from researchbot.times import show_time


@dataclass
class SealFindings:
    count: int = 0
    signed: int = 0
    since: datetime | None = None
    """When the first seal was made. Nothing shows that the archive was unaltered before."""
    unsealed: int = 0
    """Files of evidence that no seal covers yet."""
    notes: list[str] = field(default_factory=list)


class SealCheck:
    """`index` is a fresh one. That in cache/ is no evidence."""

    def __init__(self, archive: Archive, index: sqlite3.Connection, only: str | None) -> None:
        self._archive, self._index, self._chain = archive, index, Chain(archive)
        self._coverage = Coverage(archive, index)
        self._only = f"/{only}/" if only else ""
        self.findings = SealFindings()

    def problems(self) -> Iterator[str]:
        seals: list[Seal] = []
        try:
            self._require_head()
            seals.extend(self._chain.back_from(self._chain.head()))
        except DamagedError as error:
            yield str(error)
        else:
            self._note_strays(seals)
        for seal in seals:
            yield from self._of_signature(seal)
            try:
                self._coverage.add(seal)
                yield from self._of_items(seal)
            except DamagedError as error:
                yield str(error)
        self.findings.count, self.findings.since = (
            len(seals),
            seals[-1].sealed_at if seals else None,
        )
        self.findings.unsealed = sum(self._only in file for file in self._coverage.unsealed_files())

    def _require_head(self) -> None:
        """Only versions from a release without seals have no serial number."""
        query = "SELECT 1 FROM sightings WHERE serial > 0 AND key IS NOT NULL LIMIT 1"
        if not self._chain.head_file.exists() and self._index.execute(query).fetchall():
            raise DamagedError(f"{self._chain.head_file}: the file is missing")

    def _note_strays(self, seals: list[Seal]) -> None:
        if strays := sorted(set(self._chain.names()) - {str(seal.name) for seal in seals}):
            self.findings.notes.append(
                f"{plural(len(strays), 'seal')} not on the chain, as after a kill or a rollback: "
                + ", ".join(strays[:5])
            )

    def _of_signature(self, seal: Seal) -> Iterator[str]:
        path = seal.folder / SIGNATURE
        try:
            with suppress(FileNotFoundError):
                check_timestamp(path.read_bytes(), (seal.folder / SEAL).read_bytes())
                self.findings.signed += 1
        except TimestampError as error:
            yield f"{path}: {error}"

    def _of_items(self, seal: Seal) -> Iterator[str]:
        when = f"sealed on {show_time(seal.sealed_at)}"
        for item in seal.items():
            if isinstance(item, SealedFile):
                fault = self._only in item.file and self._of_file(item, when)
            else:
                fault = self._only in item.listed_in and self._of_version(item, when)
            if fault:
                yield fault

    def _of_file(self, item: SealedFile, when: str) -> str | None:
        if self._coverage.hash_of(item.file) != item.sha256:
            self.findings.notes.append(f"{item.file}, {when}, was lost and has been stored again")
            return None
        try:
            digest = sha256((self._archive.root / item.file).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return f"{item.file}: the file is missing; it was {when}"
        return None if digest == item.sha256 else f"{item.file}: it has changed since it was {when}"

    def _of_version(self, item: SealedVersion, when: str) -> str | None:
        query = "SELECT 1 FROM sightings WHERE kind = 'new' AND id = ? AND url IS ?"
        if self._index.execute(query, (item.version, item.url)).fetchall():
            return None
        query = "SELECT 1 FROM files WHERE name = ? AND fault IS NOT NULL"
        if self._index.execute(query, (item.listed_in,)).fetchall():
            return None  # The whole file is reported.
        return (
            f"knowledge-graph/{item.listed_in}: the version {item.path} of {item.at} is removed "
            f"or has another date; it was {when}"
        )
