"""Proposes fields for a page when the task names none."""

from collections import Counter
from math import log
from typing import NamedTuple

from researchbot.extraction.dom.document import Document
from researchbot.extraction.extractor import extract
from researchbot.extraction.layouts import COLUMNS, ROWS, Layout, layout_selected, layouts
from researchbot.extraction.methods.labels import captions, pair_for, pair_value
from researchbot.extraction.models import Options
from researchbot.extraction.target import Region, target_for
from researchbot.extraction.task.model import FieldSpec
from researchbot.extraction.traits import CHROME, OTHERS, apart, standing
from researchbot.extraction.vocabulary import concept_for
from researchbot.extraction.words import words
from researchbot.reading.tables import has_header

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


class _Proposal(NamedTuple):
    fields: dict[str, FieldSpec]
    values: int
    """How many values the page gives for them."""


def propose_fields(
    document: Document, records: str = "one", rows: str | None = None
) -> dict[str, FieldSpec]:
    """Fields that the page can answer: its columns or captions, and the well-known ones."""
    if records != "many":
        return _proposal(document, [Region.page(document)], False).fields
    if rows:
        return _proposal(document, layout_selected(document, rows).regions[:10], True).fields
    found = [layout for layout in layouts(document) if layout.card != COLUMNS]
    if not found:
        return {}
    richest = max(found, key=_richness)
    best = _proposal(document, richest.regions[:10], True)
    # Paragraphs and menus often outnumber a table's rows, so it is what they answer that counts.
    table = max(filter(_is_headed_table, found), key=_filled_cells, default=richest)
    if table is not richest:
        columns = _proposal(document, table.regions[:10], True)
        if columns.fields and (len(best.fields) < 2 or 2 * columns.values >= best.values):
            return columns.fields
    return best.fields


def _proposal(document: Document, regions: list[Region], many: bool) -> _Proposal:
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
    ][:MAX_PROPOSED]
    values = sum(a[name].confidence >= 0.5 for a in answers for name in answered)
    return _Proposal({name: fields[name] for name in answered}, values)


def _is_headed_table(layout: Layout) -> bool:
    """Whether these are rows under column headings, and not a bar of links or the like."""
    first = layout.regions[0]
    if layout.card != ROWS or sum(bool(heading) for heading, _ in first.cells) < 2:
        return False
    table = next(element for element in first.roots[0].lineage() if element.tag == "table")
    if apart(Region.page(first.document), table) & (CHROME | OTHERS):
        return False
    # Plain cells pass for headings only over several rows that have no headings of their own.
    return has_header(table.node) or (len(layout.regions) > 2 and first.roots[0].tag == "td")


def _filled_cells(layout: Layout) -> int:
    return sum(len(region.roots) for region in layout.regions)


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
