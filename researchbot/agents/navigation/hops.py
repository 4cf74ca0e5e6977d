"""Which link of a page leads to the facts that its record lacks."""

from collections.abc import Iterator

from researchbot.agents.navigation.links import Anchor, is_chore, stems
from researchbot.agents.pages import Gist, ParsedPage
from researchbot.extraction import FieldSpec, Record
from researchbot.extraction.words import name_key, words

_MORE = stems("details specifications specs technical datasheet profile information facts more")


def hop_links(page: ParsedPage, record: Gist) -> Iterator[tuple[Anchor, float, str]]:
    """Yield each promising link once, with its score and the reason for it."""
    wanted = {word for name in record.missing for word in stems(name)}
    values = {name_key(value): name for name, value in record.values.items() if value}
    texts, seen = page.document.texts, set()
    for anchor in page.anchors:
        if anchor.furniture or anchor.url in seen or is_chore(anchor.url):
            continue
        before = texts[anchor.element.start - 1].text if anchor.element.start else ""
        said, caption = stems(anchor.text), stems(before) if len(before) < 40 else set()
        in_card = page.cards.dominant and anchor.url in page.cards.urls
        if field := values.get(name_key(anchor.text)):
            found = 0.85, f"its text is the record's {field}"
        elif in_card:
            continue
        elif named := sorted(wanted & (said | caption)):
            found = 0.8, f"it is captioned {', '.join(named)}, which the record lacks"
        elif said & _MORE and len(said) < 5:
            found = 0.6, "it promises more about the record"
        else:
            continue
        seen.add(anchor.url)
        yield anchor, *found


def other_subject(record: Record, page: ParsedPage, said: Record, sure: float) -> str | None:
    """Return what the page that a record links to is about, if that is something else.

    `said` is the page's own record. A value with less confidence than `sure` proves nothing.
    """
    headline = page.document.headline
    subject = name_key(page.document.text_of(headline)) if headline else None
    for name, value in said.values.items():
        mine = record.answers[name]
        if not value or not mine.value or name_key(value) != subject:
            continue
        if name_key(mine.value) == subject:
            return None
        # A row may link to its maker, and a list may shorten a name.
        related = any(each and name_key(each) == subject for each in record.values.values())
        short, long = sorted((set(words(mine.value)), set(words(value))), key=len)
        cut = subject.startswith(name_key(mine.value))
        if related or not (cut or mine.confidence < sure or 2 * len(short & long) > len(short)):
            return value
    return None


def echoes(record: Record) -> list[str]:
    """Return the fields, such as `maker_country`, that only repeat the one they are about."""
    given = {name: value for name, value in record.values.items() if value is not None}
    return [
        name
        for name, value in given.items()
        if any(value == other and stems(about) < stems(name) for about, other in given.items())
    ]


def hop_field(spec: FieldSpec) -> FieldSpec:
    """On the maker's own page, `maker_country` is captioned just "Country"."""
    rest = " ".join(words(spec.name)[1:])
    return spec.model_copy(update={"labels": [*spec.labels, rest]}) if rest else spec
