"""What the user should know about a list's records: rows that are missing, columns in doubt."""

from collections.abc import Iterator

from researchbot.extraction.dom.document import Document
from researchbot.extraction.lists.choosing import Choice
from researchbot.extraction.lists.matching import Pick
from researchbot.extraction.lists.model import PageList
from researchbot.extraction.lists.ranking import ranked_listings
from researchbot.extraction.lists.scripted import DATA
from researchbot.extraction.models import Answer
from researchbot.extraction.words import shorten
from researchbot.text import plural

SURE = 0.75
CLOSE = 2.0
"""Another list is worth a word when its log-odds are within this of the chosen one's."""


def about_rows(document: Document, choice: Choice, empty: int, is_selected: bool) -> Iterator[str]:
    listing = choice.listing
    if empty:
        yield f"{empty:,} of the list's {plural(len(listing.rows), 'row')} had none of the fields"
    if listing.left_out:
        count = plural(listing.left_out, "row")
        yield f"left out {count} that the list hides or builds differently; `rows` can select them"
    if not is_selected and (more := _rows_in_data(document, listing)):
        shown = plural(len(listing.rows), "row")
        yield f"the page shows {shown}, but its data has {more:,} of their kind"
    is_told = is_selected or any(
        pick.rule and pick.rule.origin != "observed" for pick in choice.picks.values()
    )
    if not is_told and (other := _other_list(document, choice)):
        headed = f' headed "{shorten(", ".join(other.headings))}"' if other.headings else ""
        yield (
            f"the page has another list, of {plural(len(other.rows), 'row')}{headed} "
            f"({other.name}), which was not read; `rows` can select it"
        )


def _other_list(document: Document, choice: Choice) -> PageList | None:
    """A list about as likely as the chosen one, most of whose rows lie outside it."""
    own = {at for start, end in _spans(choice.listing) for at in range(start, end)}
    for odds, other in ranked_listings(document) if own else ():
        spans = _spans(other)
        if odds < choice.odds - CLOSE:
            break
        outside = sum(own.isdisjoint(range(start, end)) for start, end in spans)
        if not other.needs_names and len(other.rows) > 2 and (outside > 0.5 * len(spans)):
            return other
    return None


def _rows_in_data(document: Document, listing: PageList) -> int:
    """How many items a longer list in the page's data has, if it opens with the same records."""
    longer = [
        other
        for _, other in ranked_listings(document)
        if other.name == DATA != listing.name and len(other.rows) > 1.2 * len(listing.rows) + 2
    ]
    own = {cell.text for column in listing.columns for cell in column.filled[:10] if longer}
    for other in longer:
        for column in other.cut(range(3)):
            texts = {cell.text for cell in column.filled}
            if len(texts) == 3 and texts <= own and column.profile.kind == "words":
                return len(other.rows)
    return 0


def _spans(listing: PageList) -> set[tuple[int, int]]:
    return {(row.start, row.end) for row in listing.rows if row.end > row.start}


def about_column(name: str, pick: Pick, answers: list[Answer]) -> Iterator[str]:
    where = pick.column.describe()
    if pick.confidence < SURE:
        rivals = [column.describe() for chance, column in pick.rivals[:1] if chance >= 0.1]
        doubt = f"could also be {rivals[0]}" if rivals else "is a guess"
        yield f"{name} was read from {where}, but {doubt}; an example would settle it"
    pairs = zip(pick.column.cells, answers, strict=True)
    unread = [cell.text for cell, answer in pairs if cell and answer.value is None]
    unread = [text for text in unread if any(map(str.isalnum, text))]
    if unread and answers[0].type not in ("url", "image"):
        yield (
            f"{name} is null in {plural(len(unread), 'row')} where {where} has no "
            f'{answers[0].type}, such as "{shorten(unread[0], 30)}"'
        )
