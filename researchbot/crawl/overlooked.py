"""Links that an earlier reader missed or misread. Finding them now is no news about the site."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from researchbot.archive.registry import Entry, StoredLink
from researchbot.urls import url_key

_EMPTY_SEGMENTS = re.compile(r"(?<=[^:/])//+")


def overlooked_links(stored: list[StoredLink], reread: Iterable[str]) -> list[str]:
    """Return the keys of what a new reading of the stored original links to, unlike the old."""
    return sorted(_keys(reread) - _keys(link["url"] for link in stored))


def overlooked_pages(entries: Iterable[Entry], is_known: Callable[[Entry], bool]) -> set[str]:
    """Return the URLs, among those not yet known, that only overlooked links led to."""
    missed: set[str] = set()
    found_on: dict[str | None, list[str]] = defaultdict(list)
    for entry in entries:
        missed.update(entry.overlooked)
        if len(entry.versions) <= 1 and not is_known(entry):
            found_on[entry.found_on].append(entry.url)
    waiting = [url for urls in found_on.values() for url in urls if url_key(url) in missed]
    pages: set[str] = set()
    while waiting:
        pages.add(url := waiting.pop())
        waiting += found_on.pop(url, [])
    return pages


def as_before(
    links: list[StoredLink], stored: list[StoredLink], is_live: Callable[[str], bool]
) -> list[StoredLink]:
    """Go on asking for `a/b` where a page links to `a//b`, if the archive holds it by that name.

    The first release dropped empty segments. Where the server did too, both are one page.
    """

    def spelling(link: StoredLink) -> StoredLink:
        path, mark, query = link["url"].partition("?")
        former = _EMPTY_SEGMENTS.sub("/", path) + mark + query
        if former == link["url"] or _keys([link["url"]]) <= known():
            return link
        is_held = _keys([former]) <= known() and is_live(former)
        return StoredLink(url=former, text=link["text"]) if is_held else link

    known = cache(lambda: _keys(link["url"] for link in stored))
    return list(map(spelling, links)) if stored else links


def _keys(urls: Iterable[str]) -> set[str]:
    keys = set()
    for url in urls:
        with suppress(ValueError):
            keys.add(url_key(url))
    return keys
