"""markdownify, less the searches that make it slow on cleaned HTML."""

from textwrap import indent
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter


class _Tag(Tag):
    def find_parent(self, *_: Any, **__: Any) -> None:
        """markdownify asks every element whether it lies in a <pre>. Cleaned HTML has none."""


class _Converter(MarkdownConverter):
    def __init__(self) -> None:
        super().__init__(
            autolinks=False,
            escape_asterisks=False,
            escape_underscores=False,
            heading_style="atx",
        )
        self._counts: dict[int, int] = {}

    def process_text(self, el: Any, parent_tags: set[str] | None = None) -> str:
        """Cleaned text is already escaped, collapsed and trimmed."""
        return str(el)

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Count items as they come. The library counts all earlier siblings for each one."""
        bullet, parent = "- ", el.parent
        if parent.name == "ol":
            number = self._counts.get(id(parent), int(parent["start"]))
            self._counts[id(parent)] = number + 1
            bullet = f"{number}. "
        text = text.strip()
        if "\n" not in text:
            return f"{bullet}{text}\n"
        gap = "\n\n" if "\n\n" in text else "\n"
        return bullet + indent(text, " " * len(bullet)).lstrip(" ") + gap


def markdownify(html: str) -> str:
    soup = BeautifulSoup(html, "lxml", element_classes={Tag: _Tag}, multi_valued_attributes=None)
    return _Converter().convert_soup(soup)
