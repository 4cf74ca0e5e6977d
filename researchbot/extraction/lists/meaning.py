"""What speaks for and against a column being a field's: its heading, its type and its shape."""

import re
from itertools import pairwise
from math import log
from statistics import fmean

from researchbot.extraction.dom.document import HEADINGS, Document
from researchbot.extraction.lists.kinds import YEAR, Kind
from researchbot.extraction.lists.model import Column, PageList
from researchbot.extraction.lists.parts import DENSE, leaves
from researchbot.extraction.lists.places import BOLD, is_inside, link_of
from researchbot.extraction.lists.typed import read_cell, shows_no_price_to_pay
from researchbot.extraction.lists.weights import Features
from researchbot.extraction.lists.wishes import Wish, naming_of
from researchbot.extraction.money.currencies import CURRENCY
from researchbot.extraction.target import Target, target_for
from researchbot.extraction.traits import CONTROL, STRUCK, traits

_TYPED_KINDS: dict[str, tuple[Kind, ...]] = {
    "date": ("date",),
    "price": ("money",),
    "number": ("number", "money"),
}
_TRIED = 12


class Pairings:
    """The features of each pairing of a field with one of a list's columns."""

    def __init__(self, document: Document, listing: PageList) -> None:
        self._document = document
        self._is_headed = bool(listing.headings)
        top = [c for c in listing.top_columns if c.level not in ("attribute", "section")]
        parts = top if self._is_headed else [leaf for column in top for leaf in leaves(column)]
        above = [column for column in listing.top_columns if column.level == "section"]
        self._has_days_above = any(c.profile.kind == "date" and c.profile.variety for c in above)
        self._in_order = [c for c in parts if c.heading or c.fill >= DENSE]
        self._looks = {column: _looks(column) for column in listing.columns if column.filled}
        shown = [c for c in self._looks if c.level not in ("attribute", "section")]
        varied = [c for c in shown if not c.is_compound and c.profile.variety > 0.3 < c.fill]
        self._first = {c.profile.kind: c for c in reversed(varied)}
        self._wordy = [column for column in varied if column.profile.kind == "words"]
        wordy = [c for c in varied if c.profile.kind in ("words", "prose")]
        self._longest = max(wordy, key=lambda column: column.profile.length, default=None)

    def of(self, wish: Wish, column: Column) -> Features | None:
        """None for a column that cannot be the field's."""
        naming = naming_of(wish, column)
        is_named = naming["named"] > 0
        if not column.filled:
            # The days may stand under this heading in rows of their own.
            is_elsewhere = wish.sort == "date" and self._has_days_above
            return {"bias": 1, "fill": 1, **naming} if is_named and not is_elsewhere else None
        shape = self._shape(wish, column, is_named)
        if shape is None:
            return None
        is_plain = wish.target.type == "text" or wish.sort == "price"
        return {
            "bias": 1,
            "fill": column.fill,
            "same position": self._is_in_place(wish, column) and not naming["names another"],
            "compound": column.is_compound and not is_named and wish.sort != "url",
            "part of named": is_named and not column.heading,
            "cut": column.level == "cut" and is_plain,
            "attribute": column.level == "attribute" and wish.sort != "image",
            "above the rows": column.level == "section" and wish.sort != "section",
            "struck out": self._looks[column]["struck"] * (wish.target.concept.id != "old price"),
            **naming,
            **shape,
        }

    def _is_in_place(self, wish: Wish, column: Column) -> bool:
        """People who ask for as many fields as there are columns tend to keep their order."""
        count = len(wish.fields)
        if len(self._in_order) != count or self._in_order[wish.position] is not column:
            return False
        is_unknown = not wish.sort and not wish.target.concept.id
        return (count > 1 and is_unknown) or (count > 2 and self._is_headed)

    def _shape(self, wish: Wish, column: Column, is_named: bool) -> Features | None:
        profile, looks, sort = column.profile, self._looks[column], wish.sort
        if sort == "title" or (wish.may_be_title and column.level != "section"):
            if not (profile.variety or is_named):
                return None
            return {
                "guessed title": not sort and not is_named,
                **self._as_title(wish, column, is_named),
            }
        if sort == "code":
            return {
                "code: form": profile.share("code") + 0.8 * profile.share("number"),
                "code: distinct": profile.variety,
                "code: serial": looks["serial"] and not is_named,
                "code: length": min(profile.length, 8) / 8,
                "code: spaced": fmean(" " in cell.text for cell in column.few),
                "code: with date": any(part.profile.kind == "date" for part in column.walk()),
                "code: linked": looks["linked"],
                "code: first": column is self._first.get(profile.kind),
                "wrong form": 1 - profile.share("code", "number"),
            }
        if sort == "prose":
            return {"longest text": column is self._longest, "prose": profile.share("prose")}
        if sort == "section":
            is_heading = column.level == "section" and profile.kind == "words"
            return {"heading above": is_heading * (1 if profile.variety else 0.6)}
        if not sort:
            return self._as_text(wish.target, column)
        return self._as_typed(wish, column, is_named)

    def _as_title(self, wish: Wish, column: Column, is_named: bool) -> Features:
        profile, looks = column.profile, self._looks[column]
        wordy = profile.share("words") + 0.5 * profile.share("prose")
        if "words" not in self._first:
            # Where nothing is in words, as in a list of files, a code has to name the row.
            wordy += profile.share("code") * (column is self._first.get("code")) * looks["linked"]
        free = (each for each in self._wordy if not wish.is_for_another(each.heading))
        return {
            "title: words": wordy,
            "title: distinct": profile.variety * wordy,
            "title: linked": looks["linked"] * wordy,
            "title: heading": looks["heading"],
            "title: bold": looks["bold"],
            "title: first": column is next(free, None),
            "title: length": log(min(max(profile.length, 5), 30) / 5) * wordy,
            "title: prose": profile.share("prose"),
            "title: control": looks["control"],
            "title: with amount": any(p.key.endswith("[amount]") for p in column.parts),
            "title: no words": (1 - wordy) * (not is_named),
        }

    def _as_text(self, target: Target, column: Column) -> Features:
        texts = [cell.text for cell in column.few[:_TRIED]]
        pattern = target.concept.pattern
        is_grouping = column.level == "section" and 0 < column.profile.variety < 1
        return {
            "guessed heading": is_grouping and not target.concept.id,
            "wrong form": 1 - fmean(bool(target.form.search(text)) for text in texts),
            "pattern": fmean(bool(re.search(pattern, text)) for text in texts) if pattern else 0,
        }

    def _as_typed(self, wish: Wish, column: Column, is_named: bool) -> Features | None:
        target = target_for(wish.spec.name, wish.target.kind)
        kinds = _TYPED_KINDS.get(wish.sort, ())
        share = column.profile.share(*kinds)
        if wish.sort == "price" and CURRENCY.search(column.caption):
            share += column.profile.share("number")
        cells = column.few[:_TRIED]
        read = fmean(read_cell(self._document, column, c, target) is not None for c in cells)
        if read < 0.3:
            return {"wrong form": 1} if is_named and column.heading else None
        if wish.sort in ("url", "image"):
            return {"address": read * column.profile.variety**0.25}
        return {
            "typed": share if kinds else read,
            "readable": read,
            "not the price": wish.target.concept.id == "price"
            and not is_named
            and shows_no_price_to_pay(self._document, column),
            "typed: first": column is self._first.get(column.profile.kind),
            "typed: sorted": wish.sort == "date" and self._is_sorted(column, target),
        }

    def _is_sorted(self, column: Column, target: Target) -> bool:
        """A list tends to be in the order of its main date."""
        values = (read_cell(self._document, column, cell, target) for cell in column.few[:30])
        days = [value.text for value in values if value]
        return days in (sorted(days), sorted(days, reverse=True))


def _looks(column: Column) -> Features:
    cells = column.few[:_TRIED]
    holders = [cell.texts[0].parent if cell.texts else cell.element for cell in cells]

    def share(tags: frozenset[str]) -> float:
        return fmean(each is not None and is_inside(each, tags) for each in holders)

    numbers = [cell.text.rstrip(".") for cell in column.filled[:20]]
    steps = [
        int(b) - int(a) for a, b in pairwise(n for n in numbers if n.isdecimal() and len(n) < 9)
    ]
    is_counting = len(steps) > 2 and sum(abs(each) == 1 for each in steps) > 0.6 * len(steps)
    return {
        "linked": fmean(bool(link_of(cell)) for cell in cells),
        "heading": share(HEADINGS | {"dt"}),
        "bold": share(BOLD),
        "control": fmean(bool(each and traits(each) & CONTROL) for each in holders),
        "struck": fmean(bool(each and traits(each) & STRUCK) for each in holders),
        "serial": is_counting or all(map(YEAR.fullmatch, numbers)),
    }
