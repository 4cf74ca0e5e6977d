"""The name of a record's subject: the heading, above all one that the page's title repeats."""

import re
from collections.abc import Iterator
from itertools import islice

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import CONTROL, HIDDEN, standing, traits
from researchbot.extraction.words import name_key, words

_SEPARATOR = re.compile(r" [|–—·•»-] | :: |: ")
_TITLE_NAMES = frozenset({"title", "name", "headline", "heading"})


def from_titles(region: Region, target: Target) -> Iterator[Clue]:
    if target.concept.id not in ("name", "model"):
        return
    # A page about one model is headed by it, but a caption that says "Model" knows better.
    weight = 1.0 if target.concept.id == "name" else 0.58
    for finding in _page_titles(region):
        finding.score *= weight
        yield finding


def heading_text(document: Document, heading: Element) -> str:
    """A heading without hidden parts, or a remark in brackets that is set apart at its end."""
    start, end = heading.start, heading.end
    texts = document.texts
    while end - start > 1 and traits(texts[start].parent) & ~traits(heading) & (HIDDEN | CONTROL):
        start += 1
    for at in range(start + 1, end):
        is_aside = traits(texts[at].parent) & ~traits(heading) & (HIDDEN | CONTROL)
        if is_aside or (texts[at].text[0] in "([" and texts[end - 1].text[-1] in ")]"):
            return document.join(start, at)
    return document.join(start, end)


def without_site_name(document: Document, title: str) -> str:
    """The part of a title that is the page's headline, where it has other parts too."""
    if document.headline is None or not _SEPARATOR.search(title):
        return title
    heading = heading_text(document, document.headline)
    return heading if name_key(heading) in _runs(title) else title


def rewords_headline(document: Document, name: str) -> bool:
    """Whether a name says much the same as the page's <h1>, in other words."""
    if document.headline is None or document.headline.tag != "h1":
        return False
    heading = heading_text(document, document.headline)
    return name_key(heading) != name_key(name) and _overlap(heading, name)


def _runs(title: str) -> set[str]:
    """The keys of every run of the title's parts."""
    parts = [name_key(part) for part in _SEPARATOR.split(title[:400])[:8]]
    return {"".join(parts[a:b]) for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)}


def _page_titles(region: Region) -> Iterator[Clue]:
    document = region.document
    title, runs = name_key(document.title), _runs(document.title)
    site = {name_key(e.get("content")) for e in document.select('meta[property="og:site_name"]')}
    found = [
        (heading_text(document, element), element, 0.62 if element.tag == "h1" else 0.3)
        for element in region.elements
        if element.tag in ("h1", "h2", "h3") and 0 < element.end - element.start < 12
    ]
    for text in region.texts:
        if len(key := document.keys[text.index]) > 3 and key in title:
            near = list(islice(text.parent.lineage(), 2))
            if text.parent.tag != "title" and not any(e.tag in ("h1", "h2", "h3") for e in near):
                named = any(not _TITLE_NAMES.isdisjoint(e.names) for e in near)
                found.append((text.text, text.parent, 0.3 if named else 0.12))
    rated = []
    for raw, element, score in found:
        key = name_key(raw)
        if key and key in title:
            share = len(key) / len(title)
            score += 0.12 + 0.1 * share + 0.08 * (key in runs) + 0.08 * title.startswith(key)
            score *= 0.6 if share < 0.15 else 1.0
        elif element is document.headline:
            score += 0.15 if title else 0.25
            score *= 0.7 if title and not _overlap(raw, document.title) else 1.0
        else:
            score *= 0.6
        score *= 0.4 if key in site else 1.0
        rated.append((min(score, 0.93) * standing(region, element), raw, element))
    rated.sort(key=lambda each: -each[0])
    for rank, (score, raw, element) in enumerate(rated[:3]):
        yield Clue(raw, "markup", score * (0.5 if rank else 1), element.step, element)
    if document.title and not region.start:
        first = re.split(r" [|–—·•»-] | :: ", document.title)[0]
        yield Clue(without_site_name(document, first), "markup", 0.3, "title")


def _overlap(heading: str, title: str) -> bool:
    own = set(words(heading[:300]))
    return 5 * len(own & set(words(title[:300]))) >= 2 * len(own)
