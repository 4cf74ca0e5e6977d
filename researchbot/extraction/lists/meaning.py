"""What speaks for and against a column being a field's: its heading, its type and its shape."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from math import log
from statistics import fmean

from researchbot.extraction.dom.document import HEADINGS, Document
from researchbot.extraction.lists.kinds import YEAR
from researchbot.extraction.lists.model import Column, PageList
from researchbot.extraction.lists.parts import DENSE, leaves
from researchbot.extraction.lists.places import BOLD, is_inside, link_of
from researchbot.extraction.lists.typed import read_cell, shows_no_price_to_pay
from researchbot.extraction.lists.weights import Features
from researchbot.extraction.money.currencies import CURRENCY
from researchbot.extraction.target import Target, target_for
from researchbot.extraction.task.model import FieldSpec
from researchbot.extraction.traits import CONTROL, STRUCK, traits
from researchbot.extraction.vocabulary import concept_for
from researchbot.extraction.words import caption_key, words

# The last word of a field's name says what sort of value it has, whatever the subject.
_SORTS = {
    **dict.fromkeys(("name", "title", "headline", "subject", "caption"), "title"),
    **dict.fromkeys(("number", "no", "nr", "num", "id", "code", "ref", "reference"), "code"),
    **dict.fromkeys(("sku", "gtin", "isbn"), "code"),
    **dict.fromkeys(("description", "summary", "text", "definition", "detail"), "prose"),
    **dict.fromkeys(("category", "section", "group"), "section"),
}
_TYPED_KINDS = {"date": ("date",), "price": ("money",), "number": ("number", "money")}
_TRIED = 12


def _terms(text: str) -> list[str]:
    return [caption_key(word) for word in words(text[:120].replace("#", " number "))]


def _is_like(one: str, other: str) -> bool:
    """Whether two words are one, or one is short for the other, or both have one stem."""
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) > 2 and long.startswith(short[:6]))


def _shared(terms: Sequence[str], others: Iterable[str]) -> float:
    others = list(others)
    return fmean(any(_is_like(term, each) for each in others) for term in terms) if terms else 0.0


@dataclass(eq=False)
class Wish:
    """A field, as it is looked for among columns."""

    spec: FieldSpec
    target: Target
    position: int
    fields: Mapping[str, FieldSpec]

    @cached_property
    def sort(self) -> str:
        """The type, or for a text the sort of text."""
        if self.target.kind != "text" and not self.spec.column:
            return self.target.kind
        last = _terms(self.target.concept.id or self.target.name)[-1:]
        return _SORTS.get("".join(last), "")

    @cached_property
    def qualifiers(self) -> list[str]:
        """The words of the name that tell it from other fields of its sort."""
        terms = _terms(self.target.name)
        return [term for term in terms if not self.is_sort_word(term)]

    @cached_property
    def context(self) -> list[str]:
        """The other fields' words, which tend to say what each row is about."""
        terms = (term for name in self.fields if name != self.spec.name for term in _terms(name))
        return [term for term in terms if term not in _SORTS and concept_for(term).type == "text"]

    @cached_property
    def related(self) -> set[str]:
        concept = self.target.concept
        terms = _terms(concept.names) + _terms(concept.captions.partition(";")[0])
        return {term for term in terms if len(term) > 3 and term not in _SORTS}

    def is_told_apart_by(self, heading: str) -> bool:
        """False where the name has a qualifier, such as "sale", and the heading lacks it."""
        if self.target.concept.id or not self.qualifiers or self.target.caption_fit(heading) > 0.8:
            return True
        return _shared(self.qualifiers, _terms(heading)) > 0

    @cached_property
    def may_be_title(self) -> bool:
        """The first field tends to name the row, if nothing else does."""
        is_unknown = not self.sort and not self.target.concept.id
        has_title = any(_SORTS.get(_terms(name)[-1]) == "title" for name in self.fields)
        return is_unknown and self.position == 0 and not has_title

    def is_sort_word(self, term: str) -> bool:
        return bool(self.sort) and self.sort in (_SORTS.get(term), term)


def wishes_for(fields: Mapping[str, FieldSpec], as_text: Iterable[str] = ()) -> list[Wish]:
    texts = set(as_text)
    wishes = []
    for position, (name, spec) in enumerate(fields.items()):
        type_ = "text" if name in texts and spec.type is None else spec.value_type
        wishes.append(Wish(spec, target_for(name, type_, tuple(spec.labels)), position, fields))
    return wishes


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
        wordy = [c for c in varied if c.profile.kind in ("words", "prose")]
        self._longest = max(wordy, key=lambda column: column.profile.length, default=None)

    def of(self, wish: Wish, column: Column) -> Features | None:
        """None for a column that cannot be the field's."""
        naming = _naming(wish, column)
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
            return {"guessed title": not sort and not is_named, **self._as_title(column, is_named)}
        if sort == "code":
            return {
                "code: form": profile.share("code") + 0.8 * profile.share("number"),
                "code: distinct": profile.variety,
                "code: serial": looks["serial"] and not is_named,
                "code: length": min(profile.length, 8) / 8,
                "code: spaced": fmean(" " in cell.text for cell in column.few),
                "code: with date": any(part.key.endswith("[date]") for part in column.parts),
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

    def _as_title(self, column: Column, is_named: bool) -> Features:
        profile, looks = column.profile, self._looks[column]
        wordy = profile.share("words") + 0.5 * profile.share("prose")
        if "words" not in self._first:
            # Where nothing is in words, as in a list of files, a code has to name the row.
            wordy += profile.share("code") * (column is self._first.get("code")) * looks["linked"]
        return {
            "title: words": wordy,
            "title: distinct": profile.variety * wordy,
            "title: linked": looks["linked"] * wordy,
            "title: heading": looks["heading"],
            "title: bold": looks["bold"],
            "title: first": column is self._first.get("words"),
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
        share = column.profile.share(*kinds)  # type: ignore[arg-type]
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


def _naming(wish: Wish, column: Column) -> Features:
    target, caption = wish.target, column.caption
    fit = max(target.caption_fit(part) for part in (caption, *caption.split(" / ")))
    terms = _terms(caption)
    if wish.qualifiers and fit < 0.8 and all(map(wish.is_sort_word, terms)):
        fit = 0.0
    qualified = _shared(wish.qualifiers, terms)
    meant = concept_for(caption).id
    same_sort = any(map(wish.is_sort_word, terms)) or (meant == "name" and wish.sort == "title")
    if qualified == 1 and (same_sort or not wish.sort) and len(terms) <= len(target.words):
        fit = max(fit, 0.9)
    is_named = fit >= 0.8
    is_related = not wish.related.isdisjoint(terms)
    is_alike = bool(fit or qualified or same_sort or is_related)
    return {
        "named": fit * is_named,
        "named exactly": fit == 1,
        "loosely named": (bool(fit) or is_related) and not is_named,
        "qualifier in heading": qualified * (not is_named),
        "sort in heading": same_sort and not is_named,
        "context in heading": bool(wish.sort and _shared(terms, wish.context)) and not is_named,
        "other heading": bool(terms) and not is_alike,
        "names another": not is_alike and bool(meant and column.heading),
        "class": _class_fit(wish, column),
    }


def _class_fit(wish: Wish, column: Column) -> float:
    """How well the names that the site's author gave to the elements say the field."""
    element = column.few[len(column.few) // 2].element if column.few else None
    if element is None or column.level == "cut":
        return 0.0
    if column.level == "attribute":
        terms = _terms(column.key.rpartition("@")[2])
    else:
        texts = column.few[len(column.few) // 2].texts
        inner = texts[0].parent if len(texts) == 1 else element
        own = (e for e in islice(inner.lineage(), 4) if e.end - e.start <= len(texts) + 1)
        terms = [caption_key(name) for each in own for name in each.names]
    pairs = [*terms, *map("".join, pairwise(terms))]
    if any(wish.target.captions.get(term, 0) > 0.8 for term in pairs):
        return 1.0
    is_qualified = bool(wish.qualifiers) and set(wish.qualifiers) <= set(terms)
    last = _terms(wish.target.name)[-1]
    is_sort = any(wish.is_sort_word(t) or (len(last) > 3 and t.endswith(last)) for t in terms)
    return 0.5 * is_qualified + 0.5 * (is_sort and bool(wish.sort))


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
