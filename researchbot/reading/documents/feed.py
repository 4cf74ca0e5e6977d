"""RSS and Atom feeds, rewritten as an HTML page with a section for each entry.

feedparser would lose changes. It keeps one value for each name, so of two <g:color> only the last
is left, a <g:price> inside <g:shipping> is mixed up with the entry's own, and an extension field
with attributes loses its text.
"""

import re
from collections.abc import Iterator
from html import escape
from html.entities import html5

from lxml import etree
from lxml.etree import _Element as Element

from researchbot.reading.documents.data_rows import repeats_joined
from researchbot.reading.documents.html import read_rewritten
from researchbot.reading.documents.served import Served
from researchbot.reading.links import Resolver
from researchbot.reading.metadata import iso_date, language_tag, tidy
from researchbot.reading.page import Page
from researchbot.reading.parsing import parse_text

MAX_LABEL = 200

_DECLARATION = re.compile(r"\A\s*(?:<\?xml[^>]*>)?")
_REFERENCE = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#\w+;)(\w+;)?", re.DOTALL)
_XML = "{http://www.w3.org/XML/1998/namespace}"
_OWN_NAMESPACES = frozenset(
    {
        None,
        "http://www.w3.org/2005/Atom",
        "http://purl.org/atom/ns#",
        "http://purl.org/rss/1.0/",
        "http://backend.userland.com/rss2",
    }
)
_OWN_FIELDS = frozenset(
    """title link description summary content category enclosure author guid id source comments
    pubDate published updated issued created modified""".split()
)
_BOOKKEEPING = frozenset(
    {
        "{http://purl.org/dc/elements/1.1/}date",
        "{http://purl.org/dc/terms/}modified",
        "{http://www.w3.org/2007/app}edited",
        "{http://purl.org/rss/1.0/modules/slash/}comments",
        "{http://purl.org/syndication/thread/1.0}total",
        "{http://search.yahoo.com/mrss/}community",
    }
)
"""Extensions that their standards define as a time of saving, or a count of comments or views."""
_SHOWN = (("title",), ("description", "summary"), ("encoded", "content"), ("creator", "author"))


def read_feed(served: Served) -> Page:
    root = _parse(served)
    channel = next(root.iterchildren("{*}channel"), root)
    title, description = _text(channel, "title"), _text(channel, "description", "subtitle")
    html = [f"<h1>{escape(title)}</h1>", _markup(channel, "description", "subtitle")]
    html += map(_entry, root.iter("{*}item", "{*}entry"))
    base = Resolver(served.url).web(root.get(_XML + "base") or "")
    page = read_rewritten("".join(html), served, "feed", base)
    page.title = tidy(title) or ""
    page.description, page.author = tidy(description), tidy(_author(channel))
    page.language = language_tag(_text(channel, "language") or root.get(_XML + "lang"))
    page.date = iso_date(_text(channel, "updated", "pubDate", "lastBuildDate", "date"))
    return page


def entry_rows(served: Served) -> list[dict[str, str]]:
    resolver = Resolver(served.url)
    return [
        {
            "title": _text(entry, "title"),
            "link": _link(entry) and resolver.absolute(_link(entry)),
            **_byline(entry),
            "summary": parse_text(_markup(entry, "description", "summary")).text(),
            **repeats_joined(_extensions(entry)),
        }
        for entry in _parse(served).iter("{*}item", "{*}entry")
    ]


def _parse(served: Served) -> Element:
    parser = etree.XMLParser(recover=True, resolve_entities=False, huge_tree=True, encoding="utf-8")
    source = _REFERENCE.sub(_well_formed, _DECLARATION.sub("", served.text))
    return etree.fromstring(source.encode(), parser)


def _well_formed(match: re.Match[str]) -> str:
    """Many feeds hold bare ampersands and HTML's entities, which an XML parser would drop."""
    if match[1]:
        return match[1]
    name = match[2] or ""
    return escape(html5[name]) if name in html5 else "&amp;" + name


def _entry(entry: Element) -> str:
    title, link = escape(_text(entry, "title")), escape(_link(entry))
    heading = f'<a href="{link}">{title or link}</a>' if link else title
    html = [f'<p class="{name}">{escape(value)}</p>' for name, value in _byline(entry).items()]
    summary, content = (
        _markup(entry, "description", "summary"),
        _markup(entry, "encoded", "content"),
    )
    html += [f"<div>{part}</div>" for part in dict.fromkeys((summary, content))]
    for node in entry.iterchildren("{*}enclosure", "{*}link"):
        enclosed = node.get("href") if node.get("rel") == "enclosure" else node.get("url")
        if enclosed:
            html.append(f'<p><a href="{escape(enclosed)}">{escape(enclosed)}</a></p>')
    html += [f'<p class="field">{escape(": ".join(pair))}</p>' for pair in _extensions(entry)]
    return f'<article class="entry"><h2>{heading}</h2>{"".join(html)}</article>'


def _byline(entry: Element) -> dict[str, str]:
    categories = [c.get("term") or c.text or "" for c in entry.iterchildren("{*}category")]
    return {
        "date": _text(entry, "pubDate", "published", "date", "updated"),
        "author": _author(entry),
        "categories": ", ".join(filter(None, map(str.strip, categories))),
    }


def _extensions(entry: Element) -> Iterator[tuple[str, str]]:
    """The fields that RSS and Atom don't define, such as a shop's price."""
    shown = [_child(entry, *names) for names in _SHOWN]
    for node in entry.iterchildren("{*}*"):
        is_own = _namespace(node) in _OWN_NAMESPACES and _name_of(node.tag) in _OWN_FIELDS
        if not is_own and node not in shown:
            yield from _values(node, _name_of(node.tag))


def _values(node: Element, label: str) -> Iterator[tuple[str, str]]:
    if node.tag in _BOOKKEEPING:
        return
    details = [f"{_name_of(key)}: {value}" for key, value in node.items()]
    text = "".join([node.text or "", *(child.tail or "" for child in node)]).strip()
    if "</" in text:
        text = parse_text(text).text(separator=" ")
    if text or details:
        yield label, text + (f" ({', '.join(details)})" if details else "")
    for child in node.iterchildren("{*}*"):
        yield from _values(child, f"{label} {_name_of(child.tag)}"[-MAX_LABEL:])


def _name_of(tag: str) -> str:
    """A prefix that the feed forgot to declare stays part of the tag."""
    return re.split("[}:]", tag)[-1]


def _namespace(node: Element) -> str | None:
    return node.tag[1:].partition("}")[0] if node.tag.startswith("{") else None


def _child(parent: Element, *names: str) -> Element | None:
    """Return the first child with text, by the first of the names that has one."""
    children = (child for name in names for child in parent.iterchildren("{*}" + name))
    return next((child for child in children if len(child) or (child.text or "").strip()), None)


def _text(parent: Element, *names: str) -> str:
    node = _child(parent, *names)
    if node is None:
        return ""
    text = "".join(node.itertext())
    return (parse_text(text).text() if node.get("type") == "html" else text).strip()


def _markup(parent: Element, *names: str) -> str:
    """Return a field as balanced HTML, so that one entry's open tag cannot swallow the next."""
    node = _child(parent, *names)
    if node is None:
        return ""
    html = node.text or ""
    if len(node):
        html = escape(html)
        html += "".join(etree.tostring(part, encoding="unicode", method="html") for part in node)
    elif node.get("type", "text" if "Atom" in node.tag else "html") == "text":
        html = escape(html)
    body = parse_text(html).body
    return (body is not None and body.inner_html) or ""


def _link(entry: Element) -> str:
    for node in entry.iterchildren("{*}link"):
        target = (node.get("href") or node.text or "").strip()
        if target and node.get("rel", "alternate") == "alternate":
            return target
    identifier = _text(entry, "guid")
    return identifier if identifier.startswith(("http://", "https://")) else ""


def _author(parent: Element) -> str:
    node = _child(parent, "creator", "author")
    return "" if node is None else _text(node, "name") or (node.text or "").strip()
