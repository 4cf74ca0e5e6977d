"""Candidates from pictures: the one after a caption, and the one that shows the page's subject."""

import re
from collections.abc import Iterator

from researchbot.extraction.dom.nodes import Element
from researchbot.extraction.methods.labels import caption_strength
from researchbot.extraction.selectors import content
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.traits import nearness, standing
from researchbot.extraction.words import name_key, shorten, words

_ORNAMENTS = frozenset(
    {"logo", "icon", "icons", "avatar", "badge", "spacer", "pixel", "spinner", "banner", "stars"}
)
_TINY = re.compile(r"[1-4]?\d(?:px)?")


def from_captioned_pictures(region: Region, target: Target) -> Iterator[Clue]:
    """A picture has no text, so the tool that reads captions would pass over it."""
    if target.type != "image":
        return
    document, met = region.document, set()
    for image in region.by_tag.get("img", ()):
        if image.start <= region.start or image.start in met or _is_tiny(image):
            continue
        met.add(image.start)
        text = document.texts[image.start - 1]
        caption = text.text.rstrip(":： ")
        if len(caption) < 40 and (fit := target.caption_fit(caption)):
            is_marked = caption != text.text or text.parent.tag in ("dt", "th")
            strength = 1.0 if is_marked else 0.7 * caption_strength(document, text)
            score = 0.92 * fit * strength * standing(region, image)
            raw = content(document, image, "image")
            yield Clue(raw, "label", score, f'after "{shorten(caption)}"', image)


def from_main_picture(region: Region, target: Target) -> Iterator[Clue]:
    """The picture that is named like the headline, or else the first that stands just after it."""
    document, headline = region.document, region.document.headline
    if target.concept.id != "image" or region.card or headline is None:
        return
    subject = name_key(document.text_of(headline))
    rated = []
    for image in region.by_tag.get("img", ()):
        raw = content(document, image, "image")
        if not raw or not document.absolute(raw) or _is_tiny(image):
            continue
        names = (*image.names, *words(image.get("alt")[:200]), *words(raw.rpartition("/")[2][:200]))
        if any(name in _ORNAMENTS and name not in subject for name in names):
            continue
        weight = standing(region, image) * (0.6 + 0.4 * nearness(region, image.start))
        if subject and subject in name_key(image.get("alt")):
            rated.append((0.8 * weight, raw, "a picture named like the headline", image))
        elif 0 <= image.start - headline.end <= 3:
            rated.append((0.55 * weight, raw, "the picture after the headline", image))
    if rated:
        score, raw, evidence, image = max(rated, key=lambda each: each[0])
        yield Clue(raw, "markup", score, evidence, image)


def _is_tiny(image: Element) -> bool:
    return any(_TINY.fullmatch(image.get(side)) for side in ("width", "height"))
