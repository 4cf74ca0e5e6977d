"""What an HTML page says about itself."""

import json
import re
from datetime import UTC, datetime
from html import unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from researchbot.reading.links import Resolver
from researchbot.reading.page import Page

MAX_VALUE = 1000

_DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description")
_AUTHORS = ("author", "citation_author", "dc.creator", "dcterms.creator", "article:author")
_DATES = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dcterms.issued",
    "dcterms.created",
    "dc.date.issued",
    "dc.date",
    "dcterms.date",
    "date",
    "pubdate",
)
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8})*")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?!\d)")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_NOT_THE_PAGE = ("Comment", "Review", "ImageObject", "WebSite")


def tidy(text: object) -> str | None:
    """Return a value as one line of bounded length, or None if it holds no text."""
    if not isinstance(text, str):
        return None
    # JSON can spell half a surrogate pair, which cannot be written to a file.
    return " ".join(text.split())[:MAX_VALUE].encode(errors="replace").decode() or None


def language_tag(text: str | None) -> str | None:
    """Return the first language of a list, such as `en-GB`."""
    first = (text or "").partition(",")[0].strip()
    return first.replace("_", "-") if _LANGUAGE.fullmatch(first) else None


def iso_date(text: str | None) -> str | None:
    """Return YYYY-MM-DD, or None unless the text names one day beyond doubt."""
    text = (text or "").strip()[:80]
    try:
        if (match := _YEAR_FIRST.match(text)) and len(match[0]) >= len("20010203"):
            year, month, day = map(int, match.groups())
            return datetime(year, month, day, tzinfo=UTC).date().isoformat()
        if _MONTH_NAME.search(text):
            from dateutil.parser import parse

            # A part that the text leaves out comes from the default, so the two would differ.
            one, other = (
                parse(text, default=datetime(2000 + n, n, n, tzinfo=UTC), ignoretz=True).date()
                for n in (1, 3)
            )
            return one.isoformat() if one == other else None
    except (ValueError, OverflowError):
        pass
    return None


def describe(page: Page, tree: LexborHTMLParser, resolver: Resolver) -> str:
    """Fill in the page's title and metadata. Return the types that it declares itself to be."""
    meta: dict[str, str] = {}
    for node in tree.css("meta[content]"):
        attributes = node.attributes
        if value := tidy(attributes["content"]):
            for key in ("name", "property", "itemprop", "http-equiv"):
                meta.setdefault((attributes.get(key) or "").lower(), value)
    things = _linked_data(tree)
    about = [thing for thing in things if thing.get("@type") not in _NOT_THE_PAGE]
    root = tree.root.attributes if tree.root is not None else {}
    page.title = (
        _text(tree, "title:not(svg *)") or meta.get("og:title") or _text(tree, "h1, h2") or ""
    )
    languages = [root.get("lang"), root.get("xml:lang")]
    languages += map(meta.get, ("content-language", "language", "dc.language", "og:locale"))
    page.language = next(filter(None, map(language_tag, languages)), None)
    descriptions = [*map(meta.get, _DESCRIPTIONS), *(tidy(t.get("description")) for t in about)]
    page.description = next(filter(None, descriptions), None)
    authors = [*map(meta.get, _AUTHORS), *(_people(t.get("author"), things) for t in about[:20])]
    page.author = next((name for name in authors if name and "://" not in name), None) or _text(
        tree, "[itemprop=author] [itemprop=name], a[rel~=author]"
    )
    dates = [*map(meta.get, _DATES), *(tidy(thing.get("datePublished")) for thing in about)]
    for selector in ("time[itemprop=datePublished], time[pubdate]", "article time[datetime]"):
        if (time := tree.css_first(selector)) is not None:
            dates.append(time.attrs.get("datetime"))
    page.date = next(filter(None, map(iso_date, filter(None, dates))), None)
    canonical = tree.css_first("link[rel~=canonical i][href]")
    reference = meta.get("og:url") if canonical is None else canonical.attrs.get("href")
    page.canonical_url = (reference and resolver.web(reference)) or None
    return " ".join([meta.get("og:type", ""), *(str(t.get("@type")) for t in things)]).lower()


def _text(tree: LexborHTMLParser, selector: str) -> str | None:
    node = tree.css_first(selector)
    return None if node is None else tidy(node.text().replace("¶", ""))


def _linked_data(tree: LexborHTMLParser) -> list[dict[str, Any]]:
    things = []
    for script in tree.css('script[type="application/ld+json" i]'):
        try:
            data = json.loads(script.text(), strict=False)
        except (ValueError, RecursionError):
            continue
        for thing in _listed(data):
            if isinstance(thing, dict):
                things += [thing, *_listed(thing.get("@graph"))]
    return [thing for thing in things if isinstance(thing, dict)]


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _people(authors: object, things: list[dict[str, Any]]) -> str | None:
    names = []
    for author in _listed(authors)[:20]:
        if isinstance(author, dict):
            same = (t for t in things if "@id" in author and t.get("@id") == author["@id"])
            author = author.get("name") or next(same, author).get("name")
        if name := tidy(author):
            names.append(unescape(name))
    return tidy(", ".join(names))
