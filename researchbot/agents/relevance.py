"""Whether the values read from a page are about that page, or about pages that it lists."""

import re

from researchbot.agents.links import url_shape
from researchbot.agents.pages import Page
from researchbot.extraction import Answer, Record
from researchbot.extraction.words import name_key

_NUMBER = re.compile(r"\d(?:[\d.,' ]{0,20}\d)?")
_ABOUT_THE_PAGE = {"json-ld", "opengraph"}


def listed_values(page: Page, record: Record) -> list[str]:
    """Return the fields whose values come from the page's cards."""
    document, texts = page.document, page.document.texts
    headline = document.text_of(document.headline) if document.headline else None
    if set(record.values.values()) <= {None, headline} or not page.cards.dominant:
        return []
    inside = _Haystack([text.text for text in texts if text.index in page.cards.texts])
    outside = _Haystack([text.text for text in texts if text.index not in page.cards.texts])
    given = {name: answer for name, answer in record.answers.items() if answer.value is not None}
    unsure = [name for name, answer in given.items() if answer not in outside]
    if not any(given[name] in inside for name in unsure):
        return []
    return [
        name
        for name in unsure
        if given[name] in inside or _ABOUT_THE_PAGE.isdisjoint(given[name].methods)
    ]


def without(record: Record, names: list[str], why: str) -> Record:
    """Return the record with these fields null. The values are kept among the losers."""
    answers = dict(record.answers)
    for name in names:
        old = answers[name]
        lost = [old.model_dump(exclude={"rejected", "candidates"})] if old.value is not None else []
        answers[name] = Answer.model_validate(
            {"type": old.type, "rationale": why, "rejected": [*lost, *old.rejected]}
        )
    return record.model_copy(update={"answers": answers})


def kin_of(page: Page) -> tuple[str, ...]:
    """What pages of one kind share: the shape of the URL, and the place of the headline."""
    headline = page.document.headline
    shape = url_shape(page.url, page.visit.start, varies=True).replace("~", "*")
    return page.site, shape, *(headline.path[:3] if headline else ())


class _Haystack:
    def __init__(self, texts: list[str]) -> None:
        self._text = name_key("".join(texts))
        self._numbers = {_digits(number) for text in texts for number in _NUMBER.findall(text)}

    def __contains__(self, answer: Answer) -> bool:
        if answer.type in ("price", "number"):
            return _digits(answer.value or "") in self._numbers
        return answer.type != "availability" and name_key(answer.value or "") in self._text


def _digits(number: str) -> str:
    return name_key(number).strip("0")
