"""How each kind of document is recognised, without loading its reader."""

from researchbot.reading.documents.served import OPENING, Served


def is_pdf(served: Served) -> bool:
    return served.body[:OPENING].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-")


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


def is_json(served: Served) -> bool:
    return "json" in served.media or served.opening.lstrip().startswith(("{", "["))
