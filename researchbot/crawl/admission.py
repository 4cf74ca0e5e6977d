"""Which URLs in the scope are worth a request."""

import fnmatch
import re
from urllib.parse import unquote, urlsplit

from researchbot.crawl.traps import endless_url
from researchbot.sources.options import CrawlOptions
from researchbot.urls import MAX_URL_LENGTH

_ASSETS = {
    extension: kind
    for kind, extensions in {
        "a stylesheet": "css",
        "a script": "js mjs wasm",
        "a web manifest": "webmanifest",
        "an image": "avif bmp gif heic ico jpeg jpg png svg svgz tif tiff webp",
        "a font": "eot otf ttf woff woff2",
        "audio or video": "aac avi flac m4a m4v mkv mov mp3 mp4 mpeg mpg ogg ogv opus wav webm wmv",
        "an archive or a program": "7z apk bz2 deb dmg exe gz iso jar msi rar rpm tar tgz xz zip",
    }.items()
    for extension in extensions.split()
}


def asset_kind(url: str) -> str | None:
    """Return what the URL's ending says it is, if that is no page."""
    _, dot, extension = urlsplit(url).path.rpartition("/")[2].rpartition(".")
    return _ASSETS.get(extension.lower()) if dot else None


def _may_be_a_page(url: str) -> bool:
    """Pages are named after "Node.js" and "File:Map.png" too, so there the server is asked."""
    path = urlsplit(url).path
    return path.endswith(".js") or ":" in unquote(path) or "/blob/" in path


class Admission:
    def __init__(self, options: CrawlOptions) -> None:
        self._max_depth = options.max_depth
        self._include = _compile(options.include)
        self._exclude = _compile(options.exclude)

    def refusal(self, url: str, depth: int) -> str | None:
        """Return the reason to skip the URL, if there is one. The start URL is always taken."""
        if depth == 0:
            return None
        if len(url) > MAX_URL_LENGTH:
            return f"the URL is longer than {MAX_URL_LENGTH:,} characters"
        if "@" in urlsplit(url).netloc:
            return "the URL holds a user name"
        if self._exclude and _matches(self._exclude, url):
            return "matches exclude"
        if self._include and not _matches(self._include, url):
            return "doesn't match include"
        if (kind := asset_kind(url)) and not _may_be_a_page(url):
            return f"not a page: {kind}"
        if depth > self._max_depth:
            return f"deeper than max_depth ({self._max_depth})"
        return None if self.is_wanted(url) else endless_url(url)

    def is_wanted(self, url: str) -> bool:
        """Tell whether `include` asks for the URL, which then is not taken for a trap."""
        return _matches(self._include, url)


def _compile(globs: list[str]) -> list[re.Pattern[str]]:
    """A glob that doesn't start with "/", "*" or a scheme may start at any segment."""
    anchored = (g if g.startswith(("/", "*", "http:", "https:")) else f"*/{g}" for g in globs)
    return [re.compile(fnmatch.translate(glob)) for glob in anchored]


def _matches(patterns: list[re.Pattern[str]], url: str) -> bool:
    parts = urlsplit(url)
    forms = {url, parts.path, unquote(parts.path), f"{parts.path}?{parts.query}".rstrip("?")}
    return any(pattern.match(form) for pattern in patterns for form in forms)
