"""Files that appear whole or not at all, and locks that die with their process."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Self

import yaml

from researchbot.errors import ResearchbotError

FORMAT_VERSION = 1
YamlLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_YamlDumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class DamagedError(ResearchbotError):
    """A stored file can't be read. It has been left as it is."""


class NewerFormatError(ResearchbotError):
    """A stored file was written by a later release. It has been left as it is."""


def require_known_format(version: object, path: Path) -> None:
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{path} has format version {version}, and this researchbot knows only up to "
            f"{FORMAT_VERSION}; upgrade researchbot"
        )


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """Give a file to write, which takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with _open_locked(temporary) as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
            temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def _open_locked(path: Path) -> IO[bytes]:
    """The lock tells a file that is being written from one that a killed run left."""
    while True:
        file = path.open("wb")
        with suppress(OSError):  # An export may go to a file system without locks.
            fcntl.flock(file, fcntl.LOCK_EX)
        if os.fstat(file.fileno()).st_nlink:
            return file
        file.close()  # It was taken for a leftover before it had its lock.


def remove_leftovers(folder: Path, *, deep: bool = False) -> None:
    """Delete the temporary files of writers that were killed."""
    for path in folder.glob("**/.*.tmp" if deep else ".*.tmp"):
        with suppress(OSError), path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()


def write_atomic(path: Path, content: bytes | str, *, durable: bool = True) -> None:
    """Write a file by rename. Unless `durable`, don't wait for the disk."""
    with replacing(path, durable=durable) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def dump_yaml(value: Any) -> str:
    return yaml.dump(value, Dumper=_YamlDumper, sort_keys=False, allow_unicode=True, width=10**6)


def describe_yaml_error(error: yaml.YAMLError) -> str:
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
    return f"line {mark.line + 1}: {problem}" if mark else problem


class Lock:
    """An advisory lock on a file. As a context manager it waits for its turn."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor: int | None = None

    def acquire(self, *, timeout: float | None = 0, shared: bool = False) -> bool:
        """Try to take the lock for `timeout` seconds, or with None until it is free."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666)
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        deadline = time.monotonic() + (timeout or 0)
        while True:
            try:
                fcntl.flock(descriptor, mode if timeout is None else mode | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    os.close(descriptor)
                    return False
                time.sleep(0.02)
            else:
                self._descriptor = descriptor
                return True

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def is_held(self) -> bool:
        """Tell whether anyone holds the lock, creating no file."""
        # NFS gives an exclusive lock only to a writer. A reader can still see a sole holder.
        may_write = os.access(self.path, os.W_OK)
        try:
            with self.path.open("r+b" if may_write else "rb") as file:
                fcntl.flock(file, (fcntl.LOCK_EX if may_write else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def __enter__(self) -> Self:
        self.acquire(timeout=None)
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
