"""Chooses the list to read: the one that the user named, or the one that answers the fields."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from researchbot.extraction.dom.document import Document
from researchbot.extraction.lists.cards import card_listing, lone_cards
from researchbot.extraction.lists.grids import read_sheet
from researchbot.extraction.lists.matching import Pick, match
from researchbot.extraction.lists.model import ListRow, PageList, sample
from researchbot.extraction.lists.ranking import Ranked, ranked_listings
from researchbot.extraction.lists.runs import runs_from
from researchbot.extraction.lists.tables import COLUMNS, table_listing
from researchbot.extraction.lists.wishes import Wish
from researchbot.extraction.models import Options, Rule
from researchbot.extraction.selectors import select_elements

MAX_TRIED = 6
ANSWERS = 12.0
"""What it adds to a list's log-odds to answer every field."""
LONE_ODDS = 6.0
_PLAIN_SELECTOR = re.compile(
    r"(?:[a-z]\w*(?:\.[A-Za-z_][\w-]*)? > )?[a-z]\w*(?:\.[A-Za-z_][\w-]*)?"
)


@dataclass
class Choice:
    listing: PageList
    picks: dict[str, Pick]
    odds: float


def listings_of(document: Document, rows: str | None = None, with_lone: bool = False) -> Ranked:
    if rows:
        return [(0.0, listing) for listing in _selected(document, rows)]
    lone = [(LONE_ODDS, listing) for listing in lone_cards(document)] if with_lone else []
    return sorted([*ranked_listings(document), *lone], key=lambda pair: -pair[0])


def choose(
    document: Document, wishes: list[Wish], rules: Sequence[Rule], options: Options
) -> Choice | None:
    ranked = listings_of(document, options.rows, with_lone=True)
    if not options.rows:
        ranked = _shortlist(
            [*ranked, *_remembered(document, ranked, rules)], wishes, rules, options
        )
    best, most = None, float("-inf")
    for odds, listing in ranked:
        if odds + ANSWERS <= most:
            break
        if not options.rows and _are_facts(listing, wishes):
            continue
        picks = match(document, listing, wishes, rules)
        shares = [_answered(document, listing, wish, picks.get(wish.spec.name)) for wish in wishes]
        merit = odds + ANSWERS * sum(shares) / len(shares)
        if merit > most and (options.rows or _is_a_list(listing, picks, shares, options)):
            best, most = Choice(listing, picks, odds), merit
    return best


def _shortlist(
    ranked: Ranked, wishes: list[Wish], rules: Sequence[Rule], options: Options
) -> Ranked:
    """The best lists, and those that a rule or a heading speaks for, wherever they rank."""
    taught = {rule.locator.card for rule in rules if rule.origin not in ("observed", "similar")}
    kept, called = [], []
    for odds, listing in ranked:
        is_taught = listing.name in taught
        if listing.method not in options.methods and not is_taught:
            continue
        odds += 3 * is_taught + 6 * (listing.method in options.prefer)
        if (is_taught and not listing.headings) or _headings_fit(listing, wishes, rules):
            called.append((odds, listing))
        elif not listing.needs_names:
            kept.append((odds, listing))
    data = [pair for pair in kept[MAX_TRIED:] if not pair[1].rows[0].roots][:2]
    return sorted([*kept[:MAX_TRIED], *data, *called[: 2 * MAX_TRIED]], key=lambda pair: -pair[0])


def _headings_fit(listing: PageList, wishes: list[Wish], rules: Sequence[Rule]) -> bool:
    labels = {rule.locator.label for rule in rules if rule.locator.card == listing.name}
    fitting = sum(
        heading in labels or any(wish.target.caption_fit(heading) > 0.8 for wish in wishes)
        for heading in listing.headings[:100]
    )
    is_one_thing = listing.name == COLUMNS and len(listing.rows) == 1
    return fitting >= (min(2, len(wishes)) if listing.needs_names and not is_one_thing else 1)


def _remembered(document: Document, ranked: Ranked, rules: Sequence[Rule]) -> Ranked:
    """A known kind of card that is too rare on this page to look like a list."""
    names = {rule.locator.card for rule in rules} - {listing.name for _, listing in ranked}
    found = []
    for name in sorted(names):
        selector = name.removesuffix(" and what follows")
        if _PLAIN_SELECTOR.fullmatch(selector):
            found += [(LONE_ODDS, each) for each in _cards(document, name, selector)]
    return [(odds, listing) for odds, listing in found if len(listing.rows) < 3]


def _answered(document: Document, listing: PageList, wish: Wish, pick: Pick | None) -> float:
    """From 0 to 1, how well a list answers a field."""
    if pick:
        return (0.5 + 0.5 * pick.confidence) * pick.column.fill**0.25
    if not wish.spec.selector:
        return 0.0
    counts = [
        sum(len(select_elements(document, wish.spec.selector, root)) for root in row.roots)
        for row in sample(listing.rows, 8)
    ]
    return (sum(1 / count for count in counts if count) / len(counts)) ** 0.5


def _is_a_list(
    listing: PageList, picks: dict[str, Pick], shares: list[float], options: Options
) -> bool:
    """Any list of links gives names. It takes a second field to make it a list of records."""
    if sum(map(bool, shares)) >= min(2, len(shares)):
        return True
    # Cards that are known as records stay so when a column empties, as when all are sold out.
    rules = (pick.rule for pick in picks.values() if pick.rule)
    is_known = any(rule.origin != "observed" or rule.locator.card == listing.name for rule in rules)
    is_headed = any(pick.column.heading and pick.confidence > 0.9 for pick in picks.values())
    return bool(picks) and (bool(options.detail) or is_known or is_headed)


def _are_facts(listing: PageList, wishes: list[Wish]) -> bool:
    """Whether the rows open with the names of fields, and so are the facts about one thing."""
    first = next((column for column in listing.top_columns if column.level != "section"), None)
    if first is None or listing.headings or any(wish.spec.column for wish in wishes):
        return False
    texts = [cell.text for cell in first.filled[:30]]
    named = sum(any(wish.target.caption_fit(text) == 1 for wish in wishes) for text in texts)
    return named >= min(2, len(texts) / 6) > 0 and first.profile.variety == 1


@lru_cache(maxsize=1)
def _selected(document: Document, rows: str) -> list[PageList]:
    """What a task's `rows` selects. A table's rows keep their table's headings."""
    elements = select_elements(document, rows)
    if not elements or any(element.tag != "tr" for element in elements):
        return _cards(document, rows, rows)
    chosen = set(elements)
    tables = (next(e for e in row.lineage() if e.tag == "table") for row in elements)
    sheets = [read_sheet(document, table, chosen) for table in dict.fromkeys(tables)]
    listing = table_listing(document, sheets)
    return [listing] if listing.rows else []


def _cards(document: Document, name: str, selector: str) -> list[PageList]:
    elements = select_elements(document, selector)
    opens_runs = name != selector or any(element.tag == "dt" for element in elements[:1])
    rows = runs_from(document, elements) if opens_runs and elements else []
    rows = rows or [ListRow([each], each.start, each.end) for each in elements]
    return [card_listing(document, name, rows)] if rows else []
