"""The kinds of document that are read. A new kind is a reader in this package and a line here."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from researchbot.reading.documents import signs
from researchbot.reading.documents.served import Served
from researchbot.reading.page import Kind, Page


class Format(NamedTuple):
    kind: Kind
    reader: str
    """`module:function`, from Served to Page. It is imported when a document needs it."""
    shows: Callable[[Served], bool] = lambda _: False
    """Whether the content is of this kind, whatever it is called."""
    endings: str = ""
    types: str = ""
    """Media types, or their beginnings, without `application/`."""

    def read(self, served: Served) -> Page:
        page: Page = resolve_name(f"{__package__}.{self.reader}")(served)
        return page

    def has_type(self, media: str) -> bool:
        return media.removeprefix("application/").startswith(tuple(self.types.split()))

    def has_ending(self, ending: str) -> bool:
        return ending in self.endings.split()


BINARY_FORMATS = (Format("pdf", "pdf:read_pdf", signs.is_pdf, "pdf", "pdf x-pdf acrobat text/pdf"),)
"""Known by their content. One that is only called so is damaged, and its reader says that."""

TEXT_FORMATS = (
    Format("feed", "feed:read_feed", signs.is_feed, "rss atom"),
    Format("html", "html:read_html", signs.is_html, "html htm xhtml"),
    Format("markdown", "text:read_markdown", signs.is_markdown, "md markdown"),
    Format("json", "data:read_json", signs.is_json, "json"),
    Format("text", "text:read_text", lambda _: True, "txt xml", "yaml x-yaml toml"),
)
"""The first that fits is taken."""

FORMATS = BINARY_FORMATS + TEXT_FORMATS
