"""Finding a list's further pages, by its links or by counting."""

import re
from urllib.parse import urlsplit

from researchbot.agents.links import Anchor
from researchbot.agents.pages import Page
from researchbot.extraction.document import Element

_NEXT = re.compile(
    r"(?:(?:go to )?next(?: page| \d+| results)?|older(?: posts| entries)?|(?:load|show) more"
    r"|more results|weiter|nächste(?: seite)?|(?:page )?suivante?|siguiente|successiv[ao]|próxim[ao]"
    r"|volgende|далее|次へ|下一页)? ?[›»>→❯]{0,2}"
)
_NAMED_NUMBER = re.compile(
    r"(?i)(?:[?&/_-](?:page|paged|pg|seite|pagina|offset|start|skip)[=/_-]?|[?&]p=)(\d{1,7})(?!\d)"
)
_NUMBER = re.compile(r"\d{1,7}")


def further_pages(page: Page) -> tuple[list[Anchor], list[Anchor]]:
    """Return the links that say "next", and those that are page numbers."""
    nexts = [a for a in page.anchors if _says_next(a.element, a.text)]
    for link in page.document.select("link[rel~=next][href]"):
        if url := page.document.absolute(link.get("href")):
            nexts.append(Anchor(url.partition("#")[0], "next", link, False))
    numbers = [a for a in page.anchors if _is_number(a, page.url)]
    return nexts, numbers


def has_dead_next(page: Page) -> bool:
    """Tell whether a control says "next" but leads nowhere without JavaScript."""
    for element in page.document.select("a, button"):
        text = page.document.join(element.start, min(element.end, element.start + 3))
        boxes = filter(None, (element, element.parent))
        off = any(
            "disabled" in b.names or "disabled" in b.attrs or b.get("aria-disabled") == "true"
            for b in boxes
        )
        if text and len(text) > 2 and _NEXT.fullmatch(text.casefold()) and not off:
            return True
    return False


def page_after(url: str, before: str | None) -> str | None:
    """Guess the next page's URL by counting on from this one's, and the one `before` it."""
    tail = len(url) - len(url.split("/", 3)[-1]) - 1
    if match := _NAMED_NUMBER.search(url, tail):
        earlier = _NAMED_NUMBER.search(before or "")
        step = 1
        if re.search("offset|start|skip", match[0], re.IGNORECASE):
            step = int(match[1]) - (int(earlier[1]) if earlier else 0)
        return _renumbered(url, match.span(1), step)
    if before and _NUMBER.sub("", url) == _NUMBER.sub("", before):
        for own, earlier in zip(_NUMBER.finditer(url), _NUMBER.finditer(before), strict=False):
            if own[0] != earlier[0] and own.start() > tail:
                return _renumbered(url, own.span(), int(own[0]) - int(earlier[0]))
    return None


def second_page(url: str) -> str:
    return f"{url}{'&' if urlsplit(url).query else '?'}page=2"


def _renumbered(url: str, span: tuple[int, int], step: int) -> str | None:
    old = url[span[0] : span[1]]
    number = str(int(old) + step).zfill(len(old) if old[0] == "0" else 0)
    return url[: span[0]] + number + url[span[1] :] if step > 0 else None


def _says_next(element: Element, text: str) -> bool:
    if "next" in element.get("rel").lower().split():
        return True
    if text and _NEXT.fullmatch(text.casefold()):
        return True
    named = element.names + (element.parent.names if element.parent else ())
    return "next" in named and len(text) < 25


def _is_number(anchor: Anchor, url: str) -> bool:
    text = anchor.text.casefold().removeprefix("page ")
    if not text.isdecimal() or len(text) > 5:
        return False
    if _NAMED_NUMBER.search(anchor.url):
        return text != "1"
    box = anchor.element.path[:4]
    return text != "1" and text in anchor.url and "pag" in " ".join(box).lower()
