"""The links of a page, made absolute."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from researchbot.reading.choices import choice_links
from researchbot.reading.page import Link
from researchbot.reading.parsing import DecodedTree
from researchbot.urls import WEB, resolve

MAX_LINK_TEXT = 200
MAX_BASE = 2000
"""A longer <base> is ignored: it would be repeated in every link."""

_NOWHERE = "about:blank"
_SPACE_AND_CONTROLS = "".join(map(chr, range(33)))
_PLAIN_PATH = re.compile(r"[\w-][\w.-]*(?:/[\w-][\w.-]*)*/?", re.ASCII)
_REFRESH = re.compile(r"[\s\d.]*+[;,]?\s*+(?:url\s*+=\s*+)?['\"]?([^'\"]*)", re.IGNORECASE)


class Resolver:
    """Makes references absolute, joining each distinct one only once."""

    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self.base = resolve(_NOWHERE, base) or _NOWHERE
        self._folder = resolve(self.base, "./")
        self._known: dict[str, str] = {}
        self.encoding = encoding

    def absolute(self, reference: str) -> str:
        """Return the URL with its fragment, or "" if it is malformed."""
        target, mark, fragment = reference.strip(_SPACE_AND_CONTROLS).partition("#")
        url = self._known.get(target)
        if url is None:
            if self._folder and _PLAIN_PATH.fullmatch(target):
                url = self._folder + target
            else:
                url = resolve(self.base, target, self.encoding)
            self._known[target] = url
        return url + mark + fragment if url and fragment else url

    def web(self, reference: str) -> str:
        """Return the http(s) URL without its fragment, or "" if there is none."""
        url = self.absolute(reference.partition("#")[0])
        return url if url.startswith(WEB) else ""


def page_resolver(tree: LexborHTMLParser, url: str) -> Resolver:
    """Return the resolver for a page, honouring its <base> and its encoding."""
    resolver = Resolver(url, tree.encoding if isinstance(tree, DecodedTree) else "utf-8")
    base = tree.css_first("base[href]")
    target = "" if base is None else resolver.web(base.attrs.sget("href"))
    return Resolver(target, resolver.encoding) if 0 < len(target) <= MAX_BASE else resolver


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
    """Return the targets of a page's meta refresh, anchors, image maps, frames and drop-downs."""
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
    choices = choice_links(tree, resolver.base, resolver.encoding)
    return distinct_links([*texts.items(), *choices], resolver)
