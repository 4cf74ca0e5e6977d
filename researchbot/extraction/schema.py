"""Proposes fields for a page when the task names none."""

from collections import Counter
from math import log

from researchbot.extraction.document import Document
from researchbot.extraction.extractor import extract
from researchbot.extraction.layouts import COLUMNS, Layout, layouts
from researchbot.extraction.methods.labels import captions, pair_for, pair_value
from researchbot.extraction.models import Options
from researchbot.extraction.target import Region, target_for
from researchbot.extraction.task import FieldSpec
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


def propose_fields(document: Document, records: str = "one") -> dict[str, FieldSpec]:
    """Fields that the page can answer: its columns or captions, and the well-known ones."""
    many = records == "many"
    regions = [Region.page(document)]
    if many:
        found = [layout for layout in layouts(document) if layout.card != COLUMNS]
        regions = max(found, key=_richness).regions[:10] if found else []
    headings = [heading for region in regions[:1] for heading, _ in region.cells if heading]
    counts = Counter(caption for region in regions for caption in _captions(region))
    names = headings or [c for c, count in counts.items() if count * 2 >= len(regions)]
    fields: dict[str, FieldSpec] = {}
    for caption in names:
        if name := "_".join(words(caption)[:6]):
            fields.setdefault(name, FieldSpec(name=name, labels=[caption]))
    if not headings:
        covered = {concept_for(name).id for name in fields}
        fields = {name: FieldSpec(name=name) for name in _USUAL if name not in covered} | fields
    fields = dict(list(fields.items())[: 4 * MAX_PROPOSED])
    options = Options(records="many" if many else "one", learn=False)
    answers = [record.answers for record in extract(document, fields, (), options).records]
    answered = [
        name
        for name in fields
        if 3 * sum(a[name].confidence >= 0.5 for a in answers) > len(answers)
    ]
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


def _richness(layout: Layout) -> float:
    region = layout.regions[len(layout.regions) // 2]
    size = min(len(region.texts) or len(region.data or ()), 6)
    if region.cells:
        size *= 2 if region.cells[-1][0] else 1
    weight = standing(Region.page(region.document), region.roots[0]) if region.roots else 1.0
    return log(1 + len(layout.regions)) * size * weight
