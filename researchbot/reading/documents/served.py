"""A response as the readers get it, with what its first bytes say about its kind."""

import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from email.message import Message
from functools import cached_property
from io import BytesIO
from urllib.parse import unquote

from researchbot.reading.page import ReadOptions
from researchbot.reading.parsing import decode

OPENING = 4096
ZIP = b"PK\x03\x04"

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PROLOGUE = r"\s++|<\?[^>]*+>|<!--.*?-->|<!\w[^>\[]*+(?:\[[^\]]*+\])?\s*+>"
_ROOT = re.compile(rf"(?:{_PROLOGUE})*+<(?:\w+:)?([\w-]+)", re.DOTALL)
_HTML_ROOTS = frozenset(
    "html head body title meta link script style div p h1 h2 table a b br ul pre main article"
    " section center font frameset".split()
)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


@dataclass(frozen=True)
class Served:
    body: bytes
    headers: Mapping[str, str]
    url: str
    options: ReadOptions = ReadOptions()  # noqa: RUF009  It is frozen.
    blocks: bool = False
    """Whether the page's blocks are wanted."""

    @cached_property
    def media(self) -> str:
        return media_type(self.headers.get("content-type", ""))

    @cached_property
    def name(self) -> str:
        """The file's name, as offered for saving or else as in the URL."""
        if disposition := self.headers.get("content-disposition"):
            message = Message()
            message["content-disposition"] = disposition
            if offered := message.get_filename():
                return offered
        return unquote(self.url.partition("#")[0].partition("?")[0].rpartition("/")[2])

    @cached_property
    def ending(self) -> str:
        _, dot, ending = self.name.rpartition(".")
        return ending.lower() if dot else ""

    @cached_property
    def text(self) -> str:
        return decode(self.body, self.headers)

    @cached_property
    def opening(self) -> str:
        return decode(self.body[:OPENING], self.headers)

    @cached_property
    def root(self) -> str:
        """The first element's name, if the document starts with markup."""
        return match[1].lower() if (match := _ROOT.match(self.opening)) else ""

    @property
    def starts_like_html(self) -> bool:
        return self.root in _HTML_ROOTS

    @cached_property
    def is_binary(self) -> bool:
        # A stray control character does not make a page binary.
        return not self.root and len(_CONTROLS.findall(self.opening)) * 50 > len(self.opening)

    @cached_property
    def members(self) -> frozenset[str]:
        """The names in a ZIP file, which is what an office document is."""
        if not self.body.startswith(ZIP):
            return frozenset()
        try:
            return frozenset(zipfile.ZipFile(BytesIO(self.body)).namelist())
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            return frozenset()
