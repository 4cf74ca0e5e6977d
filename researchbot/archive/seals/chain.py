"""The files in knowledge-graph/seals/: a folder for each seal, and HEAD, which names the last.

seal.txt holds only hashes, so it can be handed out without telling what else the archive has.
"""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from researchbot.archive.evidence import sha256
from researchbot.archive.seals.pending import head_file
from researchbot.store.files import FORMAT_VERSION, DamagedError, require_known_format, write_atomic
from researchbot.store.folder import Archive
from researchbot.store.stamps import names_in
from researchbot.times import now

SEAL, CONTENTS, SIGNATURE = "seal.txt", "contents.jsonl", "seal.tsr"

_NAME = re.compile(r"\d{6,}-[0-9a-f]{8}")
_HEAD = re.compile(r"([0-9a-f]{64})  (\d{6,})-[0-9a-f]{8}/seal\.txt\n")
_TOP = re.compile(
    r"format_version: (?P<format>\d+)\nnumber: \d+\nsealed_at: (?P<at>\S+)\n"
    r"previous: (?P<previous>[0-9a-f]{64}|none)\ncontents: (?P<contents>[0-9a-f]{64})\n"
)


class SealedFile(BaseModel):
    file: str
    sha256: str


class SealedVersion(BaseModel):
    """A date that a registry or a log gives for a version."""

    version: str
    url: str | None
    at: str
    path: str
    listed_in: str


SealedItem = SealedFile | SealedVersion
_ITEM: TypeAdapter[SealedItem] = TypeAdapter(SealedItem)


class SealName(NamedTuple):
    number: int
    sha256: str

    def __str__(self) -> str:
        return f"{self.number:06}-{self.sha256[:8]}"


@dataclass
class Seal:
    name: SealName
    folder: Path
    sealed_at: datetime
    previous: SealName | None
    contents_hash: str

    def items(self) -> Iterator[SealedItem]:
        path = self.folder / CONTENTS
        lines = _read_checked(path, self.contents_hash).splitlines()
        try:
            yield from map(_ITEM.validate_json, lines)
        except ValidationError:
            raise DamagedError(f"{path}: a line is not in the form of a seal's") from None


class Chain:
    def __init__(self, archive: Archive) -> None:
        self.head_file = head_file(archive)
        self.folder = self.head_file.parent

    def names(self) -> list[str]:
        """Return every seal's folder, also those that a kill or a rollback left off the chain."""
        return sorted(filter(_NAME.fullmatch, names_in(self.folder)), key=lambda n: (len(n), n))

    def head(self) -> SealName | None:
        try:
            text = self.head_file.read_text(errors="replace")
        except FileNotFoundError:
            if self.names():
                raise DamagedError(f"{self.head_file}: the file is missing") from None
            return None
        match = _HEAD.fullmatch(text)
        name = match and SealName(int(match[2]), match[1])
        if text != (_head_line(name) if name else ""):
            raise DamagedError(f"{self.head_file}: it doesn't name a seal")
        return name

    def back_from(self, name: SealName | None) -> Iterator[Seal]:
        """Yield the seals, newest first. Raise DamagedError where the chain breaks."""
        while name is not None:
            seal = self._read(name)
            yield seal
            name = seal.previous

    def _read(self, name: SealName) -> Seal:
        path = self.folder / str(name) / SEAL
        top = _TOP.match(_read_checked(path, name.sha256).decode(errors="replace"))
        if top is None:
            raise DamagedError(f"{path}: it is not in the form of a seal")
        require_known_format(int(top["format"]), path)
        previous = None if top["previous"] == "none" else SealName(name.number - 1, top["previous"])
        return Seal(name, path.parent, datetime.fromisoformat(top["at"]), previous, top["contents"])

    def extend(self, previous: SealName | None, items: Sequence[SealedItem]) -> SealName:
        """Add a seal, and only then move HEAD to it. Hold the archive's lock on the seals."""
        contents = "".join(item.model_dump_json() + "\n" for item in items).encode()
        number = previous.number + 1 if previous else 1
        text = (
            f"format_version: {FORMAT_VERSION}\nnumber: {number}\n"
            f"sealed_at: {now().isoformat()}\nprevious: {previous.sha256 if previous else 'none'}\n"
            f"contents: {sha256(contents)}\nfiles:\n"
        ) + "".join(f"- {item.sha256}\n" for item in items if isinstance(item, SealedFile))
        name, staged = SealName(number, sha256(text.encode())), self.folder / ".new.tmp"
        shutil.rmtree(staged, ignore_errors=True)
        write_atomic(staged / CONTENTS, contents)
        write_atomic(staged / SEAL, text)
        self.head_file.touch()
        staged.rename(self.folder / str(name))
        write_atomic(self.head_file, _head_line(name))
        return name


def _head_line(name: SealName) -> str:
    """As `sha256sum` writes it, so that `sha256sum -c HEAD` checks it."""
    return f"{name.sha256}  {name}/{SEAL}\n"


def _read_checked(path: Path, expected: str) -> bytes:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise DamagedError(f"{path}: the file is missing") from None
    if sha256(content) != expected:
        raise DamagedError(f"{path}: its hash is not the one in the chain of seals")
    return content
