"""Where each page goes in a tree shaped like the site, and links between the files."""

import hashlib
import posixpath
import re
from collections.abc import Callable
from urllib.parse import quote, unquote, urlsplit

from researchbot.urls import url_key

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]$')
_PAGE_ENDING = re.compile(r"\.(?:x?html?|md|markdown)$", re.IGNORECASE)
_LONGEST_NAME = 100
_FENCE = re.compile(r"[ >]*(?:(?:[-*+]|\d+[.)]) +)*(`{3,}|~{3,})([^`]*)$")
# Escapes and code spans are matched too, so that what is inside them is passed over.
_LINKS = re.compile(
    r"\\.|(?P<ticks>`+).*?(?P=ticks)"
    r"|\]\((?:<(?P<angled>https?://[^<>\s]*)>|(?P<bare>https?://(?:[^\s()]|\([^\s()]*\))*))"
    r"|<(?P<auto>https?://[^<>\s]*)>"
)


class TreeLayout:
    """Gives each URL a file of its own, also where file names ignore letter case."""

    def __init__(self, *, with_hosts: bool) -> None:
        self._with_hosts = with_hosts
        self._files: dict[str, str] = {}
        self._taken: set[str] = set()

    def place(self, url: str) -> str:
        key = url_key(url)
        if key not in self._files:
            parts = urlsplit(key)
            *folders, name = unquote(parts.path, errors="replace").split("/")[1:]
            stem = _PAGE_ENDING.sub("", name) or "index"
            if parts.query:
                stem += "_" + unquote(parts.query, errors="replace").replace("/", "_")
            folders = [parts.netloc, *folders] if self._with_hosts else folders
            # A folder may not end as a file does, or the two could have one name.
            names = [re.sub(r"(?i)\.md$", "_md", _safe(f)) for f in folders if f]
            path = "/".join([*names, _safe(stem)])
            if f"{path}.md".casefold() in self._taken:
                path += f"-{_digest(key)}"
            self._files[key] = f"{path}.md"
            self._taken.add(f"{path}.md".casefold())
        return self._files[key]

    def alias(self, url: str, target: str) -> None:
        """Send links to `url`, which redirects, to the target's file."""
        if url_key(target) in self._files:
            self._files.setdefault(url_key(url), self._files[url_key(target)])

    def relink(self, markdown: str, url: str) -> str:
        """Make links to other exported pages relative. The rest stay absolute."""
        folder = posixpath.dirname(self.place(url)) or "."

        def relative(target: str) -> str | None:
            address, mark, fragment = target.partition("#")
            try:
                file = self._files.get(url_key(address))
            except ValueError:
                return None
            return file and quote(posixpath.relpath(file, folder)) + mark + fragment

        return _rewrite_links(markdown, relative)


def _rewrite_links(markdown: str, rewrite: Callable[[str], str | None]) -> str:
    def replace(match: re.Match[str]) -> str:
        target = match["angled"] or match["bare"] or match["auto"]
        new = rewrite(target) if target else None
        if new is None:
            return match[0]
        return f"[{target}]({new})" if match["auto"] else match[0].replace(target, new)

    lines, fence = markdown.split("\n"), ""
    for index, line in enumerate(lines):
        match = _FENCE.match(line)
        if fence:
            if match and match[1].startswith(fence) and not match[2].strip():
                fence = ""
        elif match:
            fence = match[1]
        elif "http" in line:
            lines[index] = _LINKS.sub(replace, line)
    return "\n".join(lines)


def _safe(name: str) -> str:
    safe = _UNSAFE.sub("_", name).encode()
    if len(safe) <= _LONGEST_NAME:
        return safe.decode()
    return f"{safe[:_LONGEST_NAME].decode(errors='ignore')}-{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
