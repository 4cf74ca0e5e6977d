"""From a page and fields to the records of its list, and what the page taught."""

from collections.abc import Mapping, Sequence

from researchbot.extraction.dom.document import Document, collector_paused
from researchbot.extraction.lists.answers import column_answers, row_answers
from researchbot.extraction.lists.choosing import Choice, choose
from researchbot.extraction.lists.doubts import SURE, about_column, about_rows
from researchbot.extraction.lists.examples import rules_from_example
from researchbot.extraction.lists.matching import Pick, link_column, title_column
from researchbot.extraction.lists.model import ListRow, PageList
from researchbot.extraction.lists.places import first_link, link_of
from researchbot.extraction.lists.remembered import locator_of
from researchbot.extraction.lists.wishes import Wish, wishes_for
from researchbot.extraction.models import Answer, Extraction, Options, Record, Relearned, Rule
from researchbot.extraction.selectors import select_links
from researchbot.extraction.task.model import FieldSpec

# In a card these move about: a sale adds an amount, and "sold out" takes the button's place.
_WEIGHED_IN_EACH_CARD = ("price", "old price", "availability")


@collector_paused()
def read_list(
    document: Document, fields: Mapping[str, FieldSpec], rules: Sequence[Rule], options: Options
) -> Extraction:
    rules = [rule for rule in rules if rule.field in fields]
    selectors = {r.field: r.locator.css for r in reversed(rules) if r.locator.kind == "css"}
    fields = {
        name: spec.model_copy(update={"selector": spec.selector or selectors.get(name)})
        for name, spec in fields.items()
    }
    rules = [r for r in rules if r.locator.card and "learned" in options.methods]
    wishes = wishes_for(fields, as_text=(rule.field for rule in rules if rule.as_text))
    choice = choose(document, wishes, rules, options) if wishes else None
    if found_again := _from_old_values(document, wishes, rules, choice, options):
        renewed = {rule.field for rule in found_again}
        kept = [rule for rule in rules if rule.field not in renewed]
        choice = choose(document, wishes, [*found_again, *kept], options)
    if choice is None:
        told = [f"`rows` ({options.rows}) matches nothing"] if options.rows else []
        return Extraction(records=[], warnings=told)
    result = _read(document, choice, wishes, options)
    if result.records:
        _learn(result, choice, rules, options)
    return result


def _from_old_values(
    document: Document,
    wishes: list[Wish],
    rules: list[Rule],
    choice: Choice | None,
    options: Options,
) -> list[Rule]:
    """After a list's redesign, a record that it held before serves as an example."""
    values = {rule.field: rule.seen[document.url] for rule in rules if document.url in rule.seen}
    held = {name for name, pick in choice.picks.items() if pick.rule} if choice else set()
    if held.issuperset(values):
        return []
    found = rules_from_example(document, values, wishes, "relearned", options.rows)
    # One value alone may have turned up by chance.
    if len(found) < min(2, len(values)):
        return []
    return [rule for rule in found if rule.field not in held]


def _read(document: Document, choice: Choice, wishes: list[Wish], options: Options) -> Extraction:
    listing = choice.listing
    columns: dict[str, list[Answer]] = {}
    warnings: list[str] = []
    for wish in wishes:
        name = wish.spec.name
        if _is_read_by_row(listing, wish, wishes, choice.picks.get(name), options):
            columns[name] = row_answers(document, listing, wish, choice.picks.get(name), options)
        elif pick := choice.picks.get(name):
            columns[name] = column_answers(document, listing, wish, pick)
            warnings += about_column(name, pick, columns[name])
        else:
            reason = "no column of the list fits it"
            columns[name] = [Answer(type=wish.target.type, rationale=reason) for _ in listing.rows]
    links = _links(document, choice, wishes, options.detail)
    records = [
        Record(url=document.url, link=link, answers=dict(zip(columns, answers, strict=True)))
        for link, *answers in zip(links, *columns.values(), strict=True)
    ]
    filled = [record for record in records if options.detail or _has_a_value(record)]
    about_list = about_rows(document, choice, len(records) - len(filled), bool(options.rows))
    return Extraction(
        records=filled if listing.method == "table" else _without_copies(filled, listing),
        layout=listing.name,
        warnings=[*about_list, *warnings],
    )


def _has_a_value(record: Record) -> bool:
    return any(answer.value is not None for answer in record.answers.values())


def _is_read_by_row(
    listing: PageList, wish: Wish, wishes: list[Wish], pick: Pick | None, options: Options
) -> bool:
    if wish.spec.selector:
        return True
    if listing.method != "markup" or wish.spec.column or "pattern" not in options.methods:
        return False
    if pick and (pick.column.heading or (pick.rule and pick.rule.origin != "observed")):
        return False
    rivals = (w for w in wishes if w.sort == wish.sort and not w.target.concept.id)
    return wish.target.concept.id in _WEIGHED_IN_EACH_CARD and not any(rivals)


def _links(
    document: Document, choice: Choice, wishes: list[Wish], detail: str | None
) -> list[str | None]:
    """Each row's own page."""
    listing = choice.listing
    if detail:
        return [_selected_link(document, row, detail) for row in listing.rows]
    titles = (choice.picks.get(wish.spec.name) for wish in wishes if wish.sort == "title")
    title = next((pick.column for pick in titles if pick), None) or title_column(document, listing)
    column = link_column(listing, title)
    cells = column.cells if column else [None] * len(listing.rows)
    addresses = (
        (link_of(cell) if cell else "") or _any_link(listing, row)
        for row, cell in zip(listing.rows, cells, strict=True)
    )
    return [document.absolute(address) if address else None for address in addresses]


def _selected_link(document: Document, row: ListRow, detail: str) -> str | None:
    roots = row.roots
    if roots and roots[0].tag in ("td", "th"):
        # The selector is written for the <tr>, whose cells these are.
        roots = list(dict.fromkeys(cell.parent or cell for cell in reversed(roots)))
    return next((url for root in roots for url in select_links(document, detail, root)), None)


def _any_link(listing: PageList, row: ListRow) -> str:
    """A card may be linked by its picture alone, or lie inside its link."""
    if listing.method != "markup":
        return ""
    inside = (element for root in row.roots for element in root.walk())
    return first_link(inside) or first_link(row.roots[0].lineage())


def _without_copies(records: list[Record], listing: PageList) -> list[Record]:
    """Leave out cards that a carousel or a second layout repeats, and what scripts repeat."""
    kept = []
    met: dict[object, set[tuple[str, str]]] = {}
    for record in records:
        values = {(name, value) for name, value in record.values.items() if value is not None}
        identity = record.link if listing.method == "markup" else frozenset(values)
        if not (identity and identity in met and values <= met[identity]):
            kept.append(record)
            met.setdefault(identity, values)
    return kept


def _learn(result: Extraction, choice: Choice, rules: list[Rule], options: Options) -> None:
    """Count each rule's outcome, and remember the sure columns that no rule led to."""
    known = {rule.id for rule in rules}
    held = {name for name, pick in choice.picks.items() if pick.rule and pick.rule.id in known}
    result.fast_path = len(held) == len(result.records[0].answers)
    for name, pick in choice.picks.items():
        if name in held and pick.rule:
            result.outcomes[pick.rule.id] = True
        elif pick.confidence >= SURE and options.learn:
            _remember(result, choice.listing, name, pick, [r for r in rules if r.field == name])


def _remember(
    result: Extraction, listing: PageList, name: str, pick: Pick, lost: list[Rule]
) -> None:
    stored = [rule for rule in lost if rule.origin != "similar"]
    was_shown = any(rule.origin != "observed" for rule in stored)
    rule = pick.rule or Rule(
        field=name,
        locator=locator_of(listing, pick.column),
        origin="relearned" if was_shown else "observed",
        prior=round(pick.confidence, 3),
        as_text=any(each.as_text for each in stored),
    )
    result.learned.append(rule)
    result.outcomes |= {each.id: False for each in lost if each.id != rule.id}
    # A rule that described a value's place, and no column, may be lost without any redesign.
    keys = {each.locator.css for each in stored if each.locator.kind == "column"} - {""}
    if keys and rule.locator.css not in keys:
        old = max(stored, key=lambda each: each.reliability).describe()
        how = "a record that this page had before" if pick.rule else "its heading, type and shape"
        reason = f"the stored place is gone; found again by {how}"
        result.relearned.append(Relearned(field=name, old=old, new=rule.describe(), reason=reason))
