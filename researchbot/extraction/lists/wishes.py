"""Fields as they are looked for among columns, and how well a column's names say them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from statistics import fmean

from researchbot.extraction.lists.model import Column
from researchbot.extraction.lists.weights import Features
from researchbot.extraction.target import Target, target_for
from researchbot.extraction.task.model import FieldSpec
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

    def is_for_another(self, heading: str) -> bool:
        others = (name for name in self.fields if name != self.spec.name)
        return any(target_for(name, "text").caption_fit(heading) > 0.8 for name in others)

    def is_sort_word(self, term: str) -> bool:
        return bool(self.sort) and self.sort in (_SORTS.get(term), term)


def wishes_for(fields: Mapping[str, FieldSpec], as_text: Iterable[str] = ()) -> list[Wish]:
    texts = set(as_text)
    wishes = []
    for position, (name, spec) in enumerate(fields.items()):
        type_ = "text" if name in texts and spec.type is None else spec.value_type
        wishes.append(Wish(spec, target_for(name, type_, tuple(spec.labels)), position, fields))
    return wishes


def naming_of(wish: Wish, column: Column) -> Features:
    """What the column's heading and class names say for and against the field."""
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
