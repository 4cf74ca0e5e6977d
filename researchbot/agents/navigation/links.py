"""What a page's links look like, and how promising each is before anything is known of the site."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from urllib.parse import parse_qsl, unquote, urlsplit

from researchbot.extraction import Document, Task
from researchbot.extraction.dom.document import HEADINGS, Element
from researchbot.extraction.words import words
from researchbot.reading.boilerplate import CHROME, SIDEBARS
from researchbot.reading.links import page_resolver
from researchbot.urls import MAX_URL_LENGTH, url_key

CardKind = tuple[tuple[str, ...], tuple[str, ...]]

CARD_SHARE = 0.25
"""Cards that hold this much of a page's text may be what the page is for."""

_FURNITURE_TAGS = frozenset({"nav", "footer", "aside"})
_FURNITURE = CHROME | SIDEBARS
_FILLER = frozenset(
    "a about all an and any are as at be by collect each every extract fetch find for from get give"
    " in is its list me of on or our page pull scrape site show that the their them this to what"
    " which with detail data record table info information".split()
)
_CHORE = re.compile(
    r"(?:log|sign)[-_]?(?:in|out|up|on|off)|register|(?:my[-_]?)?account|cart|basket|checkout"
    r"|wish[-_]?list|add[-_]?to[-_]?\w+|privacy(?:[-_]policy)?|cookies?[-_]policy|unsubscribe"
    r"|terms(?:[-_](?:of|and)[-_]\w+)"
)
_ACTION = re.compile(r"(?:^|&)(?:add[-_]?to[-_]?\w+|action=(?:edit|delete|add|log\w+)|replytocom)")
_PURCHASE = re.compile(
    r"/(?:(?:cart|basket|bag|wish[-_]?list|compare)/(?:add|remove|update|delete)"
    r"|add[-_]?to[-_]?(?:cart|basket|bag|wish[-_]?list)|buy[-_]?now)(?:[/.]|$)"
)
_VIEW = re.compile(r"(?:^|[&/])(?:sort\w*|order\w*|view|print|share|compare|lang|currency)\b")
_FILE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|css|js|json|xml|rss|txt|pdf|zip|t?gz|bz2|xz|mp[34]|webm"
    r"|docx?|xlsx?|pptx?|csv|epub|exe|dmg|woff2?)$"
)


@dataclass(eq=False)
class Anchor:
    url: str
    text: str
    element: Element
    furniture: bool
    """Whether the link is in the site's menus or footer."""

    @property
    def place(self) -> str:
        return " > ".join(reversed(self.element.path[:3]))


@dataclass
class Cards:
    """The repeated boxes of a page that each stand for another page."""

    urls: set[str]
    texts: set[int]
    """The indexes of the document's texts that are in them."""
    dominant: bool = False
    familiar: bool = False
    """Whether they are built like the cards of one of the site's lists, or are a search's hit."""


def find_anchors(document: Document) -> list[Anchor]:
    resolver, own = page_resolver(document.tree, document.url), url_key(document.url)
    outside: set[Element | None] = set()
    anchors = []
    for element in document.elements:
        if element.parent in outside or _is_furniture(element, document):
            outside.add(element)
        if element.tag not in ("a", "area") or element.get("href")[:1] in ("", "#"):
            continue
        url = resolver.web(element.get("href"))
        try:
            if not url or len(url) > MAX_URL_LENGTH or url_key(url) == own:
                continue
        except ValueError:
            continue
        if "@" not in urlsplit(url).netloc:
            text = document.join(element.start, min(element.end, element.start + 8))
            text = text or element.get("aria-label") or element.get("title")
            anchors.append(Anchor(url, text[:200], element, element in outside))
    return anchors


def _is_furniture(element: Element, document: Document) -> bool:
    if element.tag in _FURNITURE_TAGS:
        return True
    if element.tag in ("html", "body", "main") or not element.children:
        return False
    # A wrapper may be named for the menu that it holds, as in class="with-sidebar".
    small = (element.end - element.start) * 10 < len(document.texts) * 7
    named = element.get("role") == "navigation" or not _FURNITURE.isdisjoint(element.names)
    return small and (named or (element.tag == "header" and len(element.path) <= 4))


def find_cards(document: Document, anchors: list[Anchor], kinds: set[CardKind]) -> Cards:
    """`kinds` has the cards of the site's lists so far, by which a list of one is known too."""
    headline, texts = document.headline, document.texts
    around_headline = set(headline.lineage()) if headline and headline.tag == "h1" else set()
    groups: dict[tuple[object, ...], dict[Element, Anchor]] = defaultdict(dict)
    for anchor in anchors:
        link = anchor.element
        near = [] if anchor.furniture else list(islice(link.lineage(), 6))
        headed = any(element.tag in HEADINGS for element in near[:3])
        folder = anchor.url.partition("?")[0].rstrip("/").rpartition("/")[0]
        for box in near:
            if box.end - box.start < 2 or box in around_headline:
                continue
            # Rows such as "Director: <a>" start with a caption, and each leads somewhere else.
            leads = headed or link.start == box.start or texts[box.start].parent.tag in HEADINGS
            if leads or box.end - box.start > 2:
                groups[box.parent, box.tag, link.path[:2], leads or folder].setdefault(box, anchor)
    cards, met = Cards(set(), set()), set()
    for key, members in groups.items():
        urls = {anchor.url for anchor in members.values()}
        box, anchor = next(iter(members.items()))
        kind = box.path[:3], anchor.element.path[:2]
        if kind in kinds or len(urls) >= (2 if key[-1] is True else 3):
            met.add(kind)
            cards.urls |= urls
            cards.texts.update(i for box in members for i in range(box.start, box.end))
    content = len(texts) - sum(a.element.end - a.element.start for a in anchors if a.furniture)
    cards.dominant = bool(met) and len(cards.texts) >= CARD_SHARE * content
    cards.familiar = not kinds.isdisjoint(met)
    if cards.dominant and len(cards.urls) > 1:
        kinds |= met
    return cards


def lone_hit(document: Document, anchors: list[Anchor], sent: str) -> Cards | None:
    """Find the card of a form's only result, which no repetition gives away.

    Its link is a heading that opens a box, or has all the words of a value in the query `sent`.
    """
    headline = document.headline
    asked = [stems(value) for _, value in parse_qsl(sent) if len(value) > 2]
    for anchor in anchors:
        link = anchor.element
        if anchor.furniture or link.start == link.end or is_chore(anchor.url, card=True):
            continue
        named = any(each and each <= stems(anchor.text) for each in asked)
        headed = any(e.tag in HEADINGS for e in document.texts[link.start].parent.lineage())
        # The page's own headline is outside the card, unless the page has only the hit's.
        own = headline and (headline.tag == "h1" or not link.start <= headline.start < link.end)
        boxes = [
            box
            for box in islice(link.lineage(), 6)
            if box.end - box.start > 1
            and (named or (headed and box.start == link.start))
            and not (headline and own and box.start <= headline.start < box.end)
        ]
        if boxes:
            return Cards({anchor.url}, set(range(boxes[-1].start, boxes[-1].end)), familiar=True)
    return None


def stem(word: str) -> str:
    word = re.sub(r"ies$", "y", word)
    return re.sub(r"(?<=[xz])es$|(?<=[cs][hs])es$|(?<=\w\w[^s])s$", "", word)


def stems(text: str) -> set[str]:
    return set(map(stem, words(unquote(text[:400]))))


def goal_words(task: Task) -> list[str]:
    """The goal's words that say what is wanted, as opposed to which facts about it."""
    fields = {word for name in task.fields for word in stems(name)}
    typed = re.findall(r"[^\W_]+(?:[-.][^\W_]+)*", task.goal.casefold())
    wanted = [w for w in typed if w not in _FILLER and stem(w) not in _FILLER and len(w) > 1]
    return list(dict.fromkeys([w for w in wanted if stem(w) not in fields] or wanted))[:12]


def url_shape(url: str, start: str, *, varies: bool = False) -> str:
    """The URL less what differs between pages of one kind. `varies`: its last part does."""
    parts, own = urlsplit(url), set(urlsplit(start).path.split("/"))
    segments = [segment for segment in parts.path.split("/") if segment]
    shape = ["~" if s in own else "*" if re.search(r"[\d%_+-]", s) else s for s in segments]
    if varies and shape and not parts.query:
        shape[-1] = "*"
    names = sorted({pair.partition("=")[0] for pair in parts.query.split("&") if pair})
    return "/" + "/".join(shape) + ("?" + "&".join(names) if names else "")


def routes_of(anchors: list[Anchor], start: str) -> list[str]:
    """Name the kind of each link: the shape of its URL, and its place in the page."""
    kinds = [(a.place, a.url.rstrip("/").rpartition("/")[0]) for a in anchors]
    peers = defaultdict(set)
    for kind, anchor in zip(kinds, anchors, strict=True):
        peers[kind].add(anchor.url)
    return [
        f"{url_shape(anchor.url, start, varies=len(peers[kind]) > 2)} in {kind[0]}"
        for kind, anchor in zip(kinds, anchors, strict=True)
    ]


def is_chore(url: str, *, card: bool = False) -> bool:
    """Tell whether a link leads to a file, a login or the like. A card may well sell a basket."""
    parts = urlsplit(url.lower())
    name = parts.path.rstrip("/").rpartition("/")[2]
    named = not card and _CHORE.fullmatch(name.partition(".")[0])
    acts = _ACTION.search(parts.query) or _PURCHASE.search(parts.path)
    return bool(named or acts or _FILE.search(name))


def link_prior(
    anchor: Anchor, *, card: bool, like_example: bool, goal: Collection[str]
) -> tuple[float, str]:
    """Return how likely the link is to lead to records, and why."""
    parts = urlsplit(anchor.url.lower())
    matched = sorted(stems(f"{anchor.text} {parts.path}").intersection(goal)) if goal else []
    signs = [
        (card, 0.25, "it is one of the page's repeated cards"),
        (like_example, 0.3, "its URL is like an example's"),
        (bool(matched), 0.25, f"it mentions {', '.join(matched)}"),
        (anchor.furniture, -0.15, "it is in a menu or footer"),
        (bool(_VIEW.search(f"{parts.path}&{parts.query}")), -0.22, "it looks like another view"),
    ]
    score = 0.4 + sum(weight for holds, weight, _ in signs if holds)
    reason = "; ".join(reason for holds, _, reason in signs if holds) or "a link in the content"
    return min(score, 0.94), reason
