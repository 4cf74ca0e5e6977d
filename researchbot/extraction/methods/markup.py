"""Candidates from what the markup calls things: headings, class names, links and pictures."""

from collections.abc import Iterator

from researchbot.extraction.document import HEADINGS
from researchbot.extraction.selectors import content
from researchbot.extraction.target import Finding, Region, Target
from researchbot.extraction.traits import standing
from researchbot.extraction.words import caption_key


def from_markup(region: Region, target: Target) -> Iterator[Finding]:
    document = region.document
    if target.concept.id == "name":
        heading = document.headline
        if region.card:
            heading = next((e for e in region.elements if e.tag in HEADINGS), None)
        if heading:
            yield Finding(document.text_of(heading), "markup", 0.9, heading.step, heading)
    for element in region.elements:
        if element.end - element.start < 6 and any(
            caption_key(name) in target.words for name in element.names
        ):
            score = 0.7 * standing(document, element, bool(region.card))
            raw = content(document, element, target.type)
            yield Finding(raw, "markup", score, element.step, element)
            return


def main_link(region: Region) -> str | None:
    """The URL of the page that a card or row stands for."""
    for datum in region.data or ():
        if datum.path == ("url",):
            return region.document.absolute(datum.value)
    links = [e for e in region.elements if e.tag == "a" and e.get("href")[:1] not in ("", "#")]
    links += [e for root in region.roots[:1] for e in root.lineage() if e.tag == "a"]
    links.sort(key=lambda e: not any(a.tag in HEADINGS for a in region.lineage(e)))
    return next(filter(None, (region.document.absolute(e.get("href")) for e in links)), None)
