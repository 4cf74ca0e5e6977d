"""URLs that a site can make up without end."""

import re
from collections import Counter
from hashlib import blake2b
from urllib.parse import urlsplit

MAX_SEGMENTS = 32
MAX_PARAMETERS = 32
CALENDAR_REPEATS = 30
CALENDAR_REASON = "looks like an endless calendar: such pages differ only in their dates"

_REPEATS = re.compile(r"((?:/[^/]+){1,4})\1{2}(?=/|$)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATED_URL = re.compile(
    rf"(?<!\d)[12]\d{{3}}[-/_.](?:(?:0?[1-9]|1[0-2])(?!\d)|{_MONTH})"
    r"|[?&;/_](?:year|month|week|day|date|ym)[=/]|(?<![a-z])[ck]alend|(?<![a-z])cal(?![a-z])",
    re.IGNORECASE,
)
_DATE_PARTS = re.compile(rf"-?\d+|\b{_MONTH}\b", re.IGNORECASE)
# Decimals and long numbers stay: they are what tells one day's table of figures from the next.
_DATE_WORDS = re.compile(
    rf"\]\([^()\s]*\)|(?<![\d.,])\d{{1,4}}(?:st|nd|rd|th)?(?![.,]?\d)"
    rf"|\b(?:{_MONTH}|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}})\b|\W",
    re.IGNORECASE,
)


def endless_url(url: str) -> str | None:
    """Return why the URL looks like one of an endless series, if it does."""
    parts = urlsplit(url)
    if parts.path.count("/") > MAX_SEGMENTS:
        return f"the path has more than {MAX_SEGMENTS} segments"
    if parts.query.count("&") >= MAX_PARAMETERS:
        return f"the URL has more than {MAX_PARAMETERS} parameters"
    repeat = _REPEATS.search(parts.path)
    if repeat and not repeat[1].replace("/", "").isdigit():  # /1/1/1 is a section or a version.
        return "the path repeats itself"
    return None


def undated_digest(url: str, markdown: str) -> bytes | None:
    """For a page with a date in its URL, return a digest of what it says apart from dates."""
    if not _DATED_URL.search(url):
        return None
    return blake2b(_DATE_WORDS.sub("", markdown).encode(), digest_size=8).digest()


class Calendars:
    """Spots kinds of dated pages that say the same over and over."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self._repeats: Counter[str] = Counter()
        self._repeating: set[str] = set()

    def note(self, url: str, digest: bytes | None) -> None:
        if digest is None:
            return
        if digest in self._seen:
            self._repeats[_shape(url)] += 1
            self._repeating.add(url)
        self._seen.add(digest)

    def is_endless(self, url: str, found_on: str | None) -> bool:
        """Tell whether an empty page links to yet another. Links from other pages always count."""
        return found_on in self._repeating and self._repeats[_shape(url)] >= CALENDAR_REPEATS


def _shape(url: str) -> str:
    return _DATE_PARTS.sub("0", url)
