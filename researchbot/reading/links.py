"""The links of a page, made absolute and otherwise left as the site wrote them."""

import re
from collections.abc import Iterable
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from researchbot.reading.page import Link

MAX_LINK_TEXT = 200
MAX_BASE = 2000
"""A longer <base> is ignored: it would be repeated in every link."""

_WEB = ("http://", "https://")
_SPACE_AND_CONTROLS = "".join(map(chr, range(33)))
_BREAKS = re.compile(r"[\t\r\n]")
_PLAIN_PATH = re.compile(r"[\w-][\w.-]*(?:/[\w-][\w.-]*)*/?", re.ASCII)
_REFRESH = re.compile(r"[\s\d.]*+[;,]?\s*+(?:url\s*+=\s*+)?['\"]?([^'\"]*)", re.IGNORECASE)


class Resolver:
    """Makes references absolute, joining each distinct one only once."""

    def __init__(self, base: str) -> None:
        self._base = base.partition("#")[0]
        self._folder = _join(self._base, "x").removesuffix("x")
        self._known: dict[str, str] = {}

    def absolute(self, reference: str) -> str:
        """Return the URL with its fragment, or "" if it is malformed."""
        target, mark, fragment = reference.strip(_SPACE_AND_CONTROLS).partition("#")
        url = self._known.get(target)
        if url is None:
            if self._folder and _PLAIN_PATH.fullmatch(target):
                url = self._folder + target
            else:
                url = _join(self._base, _BREAKS.sub("", target))
            self._known[target] = url
        return url + mark + fragment if url and fragment else url

    def web(self, reference: str) -> str:
        """Return the http(s) URL without its fragment, or "" if there is none."""
        url = self.absolute(reference.partition("#")[0])
        return url if url.startswith(_WEB) else ""


def _join(base: str, reference: str) -> str:
    try:
        url = urljoin(base, reference)
        parts = urlsplit(url)
        _ = parts.port  # Raises if the port is not a number in range.
    except ValueError:
        return ""
    if parts.scheme in ("http", "https") and not parts.hostname:
        return ""
    return parts.scheme + url[len(parts.scheme) :]


def page_resolver(tree: LexborHTMLParser, url: str) -> Resolver:
    """Return the resolver for a page, honouring its <base>."""
    resolver = Resolver(url)
    base = tree.css_first("base[href]")
    if base is not None and (target := resolver.web(base.attrs.sget("href"))):
        return Resolver(target) if len(target) <= MAX_BASE else resolver
    return resolver


def distinct_links(references: Iterable[tuple[str, str]], resolver: Resolver) -> list[Link]:
    """Return each web URL once, in order, with the first text that it was linked with."""
    texts: dict[str, str] = {}
    for reference, text in references:
        url = resolver.web(reference)
        if url and not texts.get(url):
            texts[url] = " ".join(text.split())[:MAX_LINK_TEXT]
    return [Link(url, text) for url, text in texts.items()]


def refresh_target(value: str) -> str:
    """Return the reference in a Refresh header or meta tag, or "" if it only reloads the page."""
    match = _REFRESH.match(value)
    return match[1].strip() if match else ""


def page_links(tree: LexborHTMLParser, resolver: Resolver) -> list[Link]:
    """Return the targets of a page's meta refresh, anchors, image maps and frames."""
    texts: dict[str, str] = {}
    for node in tree.css("meta[http-equiv=refresh i][content]"):
        texts[refresh_target(node.attrs.sget("content"))] = ""
    texts.pop("", None)
    for node in tree.css('a[href]:not([href^="#"]), area[href], frame[src], iframe[src]'):
        attrs, tag = node.attrs, node.tag
        reference = attrs.sget("href" if tag in ("a", "area") else "src").partition("#")[0]
        if reference and not texts.get(reference):
            text = node.text().strip() if tag == "a" else ""
            if not text and (image := node.css_first("[alt]")) is not None:
                text = image.attrs.sget("alt")
            texts[reference] = text or attrs.sget("aria-label") or attrs.sget("title")
    return distinct_links(texts.items(), resolver)
