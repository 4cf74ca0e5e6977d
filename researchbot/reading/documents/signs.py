"""How each kind of document is recognised, without loading its reader."""

import re
from collections.abc import Callable

from researchbot.reading.documents.served import OPENING, ZIP, Served

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OPENAPI = re.compile(rb"""(?:"|\n|\A\W{0,3})(?:openapi|swagger)"?\s*:\s*["']?[23]\.""")
_CSV_TYPES = ("/csv", "/x-csv", "-separated-values", "/vnd.ms-excel")


def is_pdf(served: Served) -> bool:
    return served.body[:OPENING].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-")


def has_part(name: str) -> Callable[[Served], bool]:
    """Word for the web calls its main part document2.xml."""
    return lambda served: not served.members.isdisjoint((f"{name}.xml", f"{name}2.xml"))


def is_odf(kind: str) -> Callable[[Served], bool]:
    """An OpenDocument file starts with its type, unpacked."""
    declared = f"application/vnd.oasis.opendocument.{kind}".encode()
    return lambda served: served.body.startswith(ZIP) and declared in served.body[:200]


def is_locked_office(served: Served) -> bool:
    return _has_stream(served, "EncryptedPackage")


def is_xls(served: Served) -> bool:
    """A Word or PowerPoint file may have a workbook inside it."""
    others = ("WordDocument", "PowerPoint Document")
    return _has_stream(served, "Workbook") and not any(_has_stream(served, one) for one in others)


def _has_stream(served: Served, name: str) -> bool:
    return served.body.startswith(_COMPOUND_FILE) and f"{name}\0".encode("utf-16-le") in served.body


def is_feed(served: Served) -> bool:
    return served.root in ("rss", "feed", "rdf")


def is_html(served: Served) -> bool:
    media = served.media
    if "html" in media:
        return True
    if "json" in media or is_markdown(served) or (media.startswith("text/") and "xml" not in media):
        return False
    return served.root == "html" or (served.starts_like_html and "xml" not in media)


def is_markdown(served: Served) -> bool:
    named = "markdown" in served.media or served.ending in ("md", "markdown")
    return named and "json" not in served.media


def is_openapi(served: Served) -> bool:
    """A source that selects a part by JSONPath wants the JSON itself."""
    if served.options.keep or served.options.drop:
        return False
    return (b"openapi" in served.body or b"swagger" in served.body) and bool(
        _OPENAPI.search(served.body)
    )


def is_csv(served: Served) -> bool:
    named = served.media.endswith(_CSV_TYPES) or served.ending in ("csv", "tsv")
    return named and not served.root and "json" not in served.media


def is_json(served: Served) -> bool:
    return "json" in served.media or served.opening.lstrip().startswith(("{", "["))
