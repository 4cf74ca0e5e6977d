"""Bytes to page: links, metadata, main content and Markdown. No I/O."""

from researchbot.reading.converters import require_converter
from researchbot.reading.media import is_page_type
from researchbot.reading.page import (
    READER_VERSION,
    Block,
    Flag,
    Kind,
    Link,
    NotAPageError,
    Obstacle,
    Page,
    ReadOptions,
    UnreadableError,
)
from researchbot.reading.parsing import parse_html
from researchbot.reading.reader import read_page
from researchbot.reading.tables import table_grid

__all__ = [
    "READER_VERSION",
    "Block",
    "Flag",
    "Kind",
    "Link",
    "NotAPageError",
    "Obstacle",
    "Page",
    "ReadOptions",
    "UnreadableError",
    "is_page_type",
    "parse_html",
    "read_page",
    "require_converter",
    "table_grid",
]
