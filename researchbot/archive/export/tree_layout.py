"""Where each page goes in a tree shaped like the site."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote, urlsplit

from researchbot.archive.evidence import sha256

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]$')
_PAGE_ENDING = re.compile(r"\.(?:x?html?|md|markdown)$", re.IGNORECASE)
_LONGEST_NAME = 100


def lay_out(keys: Iterable[str], are_copies: Callable[[str, str], bool]) -> dict[str, str]:
    """Give each URL key a file of its own, also where file names ignore letter case.

    Two that want one name and are copies of one page, as /docs/ and /docs/index.html, share it.
    """
    # In a fixed order, so that two URLs that want one name get the same files every time.
    ordered = sorted(keys, key=lambda key: (len(key), key))
    with_hosts = len({key.split("/")[2] for key in ordered}) > 1
    files: dict[str, str] = {}
    owners: dict[str, str] = {}
    for key in ordered:
        name = _name(key, with_hosts)
        owner = owners.setdefault(name.casefold(), key)
        if owner == key:
            files[key] = f"{name}.md"
        elif are_copies(owner, key):
            files[key] = files[owner]
        else:
            files[key] = f"{name}-{_digest(key)}.md"
    return files


def _name(key: str, with_hosts: bool) -> str:
    parts = urlsplit(key)
    *folders, name = unquote(parts.path, errors="replace").split("/")[1:]
    stem = _PAGE_ENDING.sub("", name) or "index"
    for more in filter(None, (parts.query, parts.fragment.strip("!/"))):
        stem += "_" + unquote(more, errors="replace").replace("/", "_")
    folders = [parts.netloc, *folders] if with_hosts else folders
    # A folder may not end as a file does, or the two could have one name.
    names = [re.sub(r"(?i)\.md$|(?<=^llms)\.txt$", _undotted, _safe(f)) for f in folders if f]
    return "/".join([*names, _safe(stem)])


def _undotted(match: re.Match[str]) -> str:
    return match[0].lower().replace(".", "_")


def _safe(name: str) -> str:
    safe = _UNSAFE.sub("_", name).encode()
    if len(safe) <= _LONGEST_NAME:
        return safe.decode()
    return f"{safe[:_LONGEST_NAME].decode(errors='ignore')}-{_digest(name)}"


def _digest(text: str) -> str:
    return sha256(text.encode())[:8]
