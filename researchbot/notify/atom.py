"""Reported changes as an Atom feed (RFC 4287)."""

import re
import uuid
from datetime import UTC, datetime
from html import escape
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from researchbot.notify import quoting
from researchbot.notify.listing import ReportedChange

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


def atom_feed(changes: list[ReportedChange], name: str, own_url: str | None = None) -> bytes:
    """`name` is what the feed's id follows from."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", _urn(name))
    _add(feed, "title", "Changes seen by researchbot")
    _add(feed, "updated", _date(changes[0].at if changes else _NEVER))
    _add(SubElement(feed, "author"), "name", "researchbot")
    if own_url:
        SubElement(feed, "link", rel="self", href=quoting.harmless_url(own_url))
    for change in changes:
        entry = SubElement(feed, "entry")
        _add(entry, "id", _urn(change.id))
        _add(entry, "title", change.title)
        _add(entry, "updated", _date(change.at))
        if change.url:
            SubElement(entry, "link", href=quoting.harmless_url(change.url))
        # Readers run the lines of plain text together.
        lines = (escape(line, quote=False) for line in change.summary.splitlines())
        _add(entry, "content", "<br>\n".join(lines)).set("type", "html")
    indent(feed)
    return tostring(feed, "utf-8", xml_declaration=True) + b"\n"


def _add(parent: Element, name: str, text: str) -> Element:
    child = SubElement(parent, name)
    child.text = _NOT_IN_XML.sub("\ufffd", text)
    return child


def _urn(name: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"researchbot:{name}").urn


def _date(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")
