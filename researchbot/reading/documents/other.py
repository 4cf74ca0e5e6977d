"""A file of a kind that is not read, known by its hash."""

import hashlib

from researchbot.reading.documents.served import Served
from researchbot.reading.page import Page


def read_other(served: Served) -> Page:
    """The page has no blocks, so any change in the bytes is a change."""
    digest = hashlib.sha256(served.body).hexdigest()
    markdown = f"A file of {len(served.body):,} bytes, with SHA-256 {digest}.\n"
    return Page(served.url, "file", markdown, served.name)
