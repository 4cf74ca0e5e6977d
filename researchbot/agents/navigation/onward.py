"""Recognising a list's "next" control and page numbers, and telling them from its rows' words."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Literal

from researchbot.agents.pages import Gist, ParsedPage
from researchbot.extraction import select_links
from researchbot.extraction.dom.document import Element

NAMED_NUMBER = re.compile(
    r"(?i)(?:[?&/_-](?:page|paged|pg|seite|pagina|offset|start|skip)[=/_-]?"
    r"|[?&]p=)(\d{1,7})(?!\d)"
)
_NEXT = re.compile(
    r"(?:(?:go to )?next(?: page| \d+| results)?|older(?: posts| entries)?|(?:load|show) more"
    r"|more results|weiter|nächste(?: seite)?|(?:page )?suivante?|siguiente|successiv[ao]"
    r"|próxim[ao]|volgende|далее|次へ|下一页)? ?[›»>→❯]{0,2}"
)
_ROW_DEPTH = 5


class Onward:
    """The ways on from a page that lists `records`. The task's `selector` names the only one."""

    def __init__(self, page: ParsedPage, records: Sequence[Gist], selector: str | None) -> None:
        self._page = page
        self._document = page.document
        self._records = records
        self.selector = selector

    @cached_property
    def nexts(self) -> list[str]:
        document = self._document
        if self.selector:
            urls: Sequence[str | None] = select_links(document, self.selector)
        else:
            links = document.select("a[href], area[href], link[rel~=next][href]")
            urls = [document.absolute(link.get("href")) for link in links if self._is_next(link)]
        pages = (url.partition("#")[0] for url in urls if url and url.startswith("http"))
        return [url for url in dict.fromkeys(pages) if url != document.url]

    @cached_property
    def numbers(self) -> list[str]:
        anchors = [] if self.selector else self._page.anchors
        return [a.url for a in anchors if _is_page_number(a.element, a.text, a.url)]

    def control(self) -> Literal["dead", "disabled"] | None:
        """Of a "next" that led nowhere: whether it is meant to work, or marks the last page."""
        for text in self._document.texts:
            says_next = 2 < len(text.text) < 30 and _NEXT.fullmatch(text.text.casefold())
            if says_next and not self._is_in_row(text.parent):
                boxes = list(islice(text.parent.lineage(), 3))
                works = any(box.tag in ("a", "button") for box in boxes)
                return "dead" if works and not any(map(_is_disabled, boxes)) else "disabled"
        return None

    def _is_next(self, link: Element) -> bool:
        if "next" in link.get("rel").lower().split():
            return True
        text = self._document.join(link.start, min(link.end, link.start + 8))
        text = text or link.get("aria-label") or link.get("title")
        named = "next" in link.names + (link.parent.names if link.parent else ()) and len(text) < 25
        return bool(named or (text and _NEXT.fullmatch(text.casefold()))) and not self._is_in_row(
            link
        )

    def _is_in_row(self, element: Element) -> bool:
        """Tell whether the smallest box around it that has any record's value has one record's."""
        for box in islice(element.lineage(), _ROW_DEPTH):
            owners = set()
            for at in range(box.start, box.end):
                owners |= self._owners.get(self._document.texts[at].text, set())
                if len(owners) > 1:
                    return False
            if owners:
                return True
        return False

    @cached_property
    def _owners(self) -> dict[str, set[int]]:
        """By text, the record that alone has it. A pager's own words and numbers prove nothing."""
        owners: dict[str, set[int]] = {}
        for number, record in enumerate(self._records if len(self._records) > 1 else ()):
            for value in filter(None, record.values.values()):
                if not value.isdecimal() and not _NEXT.fullmatch(value.casefold()):
                    owners.setdefault(value, set()).add(number)
        return {value: own for value, own in owners.items() if len(own) == 1}


def _is_disabled(element: Element) -> bool:
    return "disabled" in (*element.names, *element.attrs) or element.get("aria-disabled") == "true"


def _is_page_number(link: Element, text: str, url: str) -> bool:
    text = text.casefold().removeprefix("page ")
    if not text.isdecimal() or len(text) > 5 or text == "1":
        return False
    return bool(NAMED_NUMBER.search(url)) or (
        text in url and "pag" in " ".join(link.path[:4]).lower()
    )
