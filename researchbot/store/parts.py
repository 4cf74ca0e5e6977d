"""Keeps every committed file under the 100 MiB that GitHub refuses.

A larger one is cut into parts, which lie beside it. The file itself then only lists them.
"""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from researchbot.store.files import DamagedError, replacing, write_atomic

MAX_FILE_BYTES = 90 * 2**20
_HEADING = b"\0researchbot: join these parts\n"


def in_parts(name: str, content: bytes) -> dict[str, bytes]:
    """Return the files that hold this content, by name. The one called `name` comes last."""
    if len(content) <= MAX_FILE_BYTES and not content.startswith(_HEADING):
        return {name: content}
    parts = {}
    for number, start in enumerate(range(0, len(content), MAX_FILE_BYTES)):
        part = content[start : start + MAX_FILE_BYTES]
        # Named by their content, new parts never take the place of those that are still listed.
        parts[f"{name}.part-{number:03}-{hashlib.sha256(part).hexdigest()[:8]}"] = part
    return parts | {name: _HEADING + "".join(f"{one}\n" for one in parts).encode()}


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """Write a file by rename, in parts if need be."""
    files = {}
    with replacing(path) as file:
        file.writelines(chunks)
        if file.tell() > MAX_FILE_BYTES:
            file.flush()
            files = in_parts(path.name, Path(file.name).read_bytes())
            file.seek(0)
            file.truncate()
            file.write(files.pop(path.name))
            for name, part in files.items():
                write_atomic(path.with_name(name), part)
    remove_parts(path, keep=files)


def read_whole(path: Path) -> bytes:
    content = path.read_bytes()
    if not content.startswith(_HEADING):
        return content
    names = re.findall(rb"[\w.]+\.part-\d+-\w+", content)
    try:
        return b"".join(path.with_name(name.decode()).read_bytes() for name in names)
    except FileNotFoundError as error:
        raise DamagedError(f"{error.filename}: the file is missing") from None


def remove_parts(path: Path, keep: Iterable[str] = ()) -> None:
    for part in path.parent.glob(f"{path.name}.part-*"):
        if part.name not in keep:
            part.unlink(missing_ok=True)
