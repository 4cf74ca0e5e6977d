"""Proposes fields for a page when the task names none."""

from researchbot.extraction.dom.document import Document
from researchbot.extraction.extractor import extract
from researchbot.extraction.lists.proposal import propose_columns
from researchbot.extraction.methods.labels import captions, pair_for, pair_value
from researchbot.extraction.models import Options
from researchbot.extraction.target import Region, target_for
from researchbot.extraction.task.model import FieldSpec
from researchbot.extraction.traits import standing
from researchbot.extraction.vocabulary import concept_for
from researchbot.extraction.words import words

MAX_PROPOSED = 25
_USUAL = (
    "name",
    "price",
    "availability",
    "sku",
    "brand",
    "author",
    "date",
    "rating",
    "company",
    "location",
    "address",
    "phone",
    "email",
)


def propose_fields(
    document: Document, records: str = "one", rows: str | None = None
) -> dict[str, FieldSpec]:
    """Fields that the page can answer: its columns, or its captions and the well-known ones."""
    if records == "many":
        return propose_columns(document, rows)
    fields: dict[str, FieldSpec] = {}
    for caption in _captions(Region.page(document)):
        if name := "_".join(words(caption)[:6]):
            fields.setdefault(name, FieldSpec(name=name, labels=[caption]))
    covered = {concept_for(name).id for name in fields}
    fields = {name: FieldSpec(name=name) for name in _USUAL if name not in covered} | fields
    fields = dict(list(fields.items())[: 4 * MAX_PROPOSED])
    found = extract(document, fields, (), Options(learn=False)).records
    answers = found[0].answers if found else {}
    answered = [name for name, answer in answers.items() if answer.confidence >= 0.5]
    return {name: fields[name] for name in answered[:MAX_PROPOSED]}


def _captions(region: Region) -> list[str]:
    anything = target_for("value", "text")
    return list(
        dict.fromkeys(
            pair.caption
            for pair in (pair_for(region, *each) for each in captions(region))
            if (pair.strength > 0.85 or (pair.strength and pair.text.parent.tag == "td"))
            and 0 < len(words(pair.caption)) <= 4
            and pair.caption[0].isalpha()
            and standing(region, pair.text.parent) == 1
            and pair_value(region, pair, anything)
        )
    )
