"""Gives a list's columns to the fields, all at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import exp

from researchbot.extraction.dom.document import Document
from researchbot.extraction.lists.meaning import Pairings
from researchbot.extraction.lists.model import Column, PageList
from researchbot.extraction.lists.places import link_of
from researchbot.extraction.lists.remembered import column_of
from researchbot.extraction.lists.typed import shows_no_price_to_pay
from researchbot.extraction.lists.weights import weighed
from researchbot.extraction.lists.wishes import Wish, wishes_for
from researchbot.extraction.models import Rule
from researchbot.extraction.task.model import FieldSpec
from researchbot.extraction.words import name_key

OPTIONS_A_FIELD = 5
BEAM = 40
CERTAIN = 0.99
LIKELY = 0.85
KNOWN_BEFORE = 1.5
"""What it adds to a column's log-odds that the field was read from it on an earlier page."""

Option = tuple[float, Column]


@dataclass
class Pick:
    """A field's column."""

    column: Column
    confidence: float
    rule: Rule | None = None
    rivals: list[Option] = field(default_factory=list)
    """Other columns that it could be, each with its probability."""


def match(
    document: Document, listing: PageList, wishes: list[Wish], rules: Sequence[Rule] = ()
) -> dict[str, Pick]:
    """Each field's column, by field name. A field that no column fits is left out."""
    known = {wish: _known(document, listing, wish, rules) for wish in wishes}
    picks = {w: pick for w, pick in known.items() if pick and _is_binding(pick)}
    open_ = [w for w in wishes if w not in picks and not (w.spec.column or w.spec.selector)]
    if open_:
        pairings = Pairings(document, listing)
        options = {w: _options(pairings, listing, w, known[w], picks) for w in open_}
        chosen = _best_together(options)
        for wish, column in chosen.items():
            picks[wish] = _pick(wish, column, options[wish], chosen, known[wish])
        _narrow(picks)
        _link_to_title(document, listing, open_, picks)
    return {wish.spec.name: picks[wish] for wish in wishes if wish in picks}


def title_column(
    document: Document, listing: PageList, among: Sequence[Column] = ()
) -> Column | None:
    """The column that best names the rows."""
    (wish,) = wishes_for({"name": FieldSpec(name="name")})
    pairings = Pairings(document, listing)
    described = ((pairings.of(wish, column), column) for column in among or listing.columns)
    options = [(weighed("column", features), column) for features, column in described if features]
    odds, best = max(options, key=lambda option: option[0], default=(0.0, None))
    return best if odds > 0 else None


def link_column(listing: PageList, title: Column | None) -> Column | None:
    """The column of the rows' own pages: the title, or else the first whose links all differ."""

    def merit(column: Column) -> float:
        links = {link_of(cell) for cell in column.few} - {""}
        return len(links) / (len(column.few) or 1) * column.fill * (2.5 if column is title else 1)

    shown = [c for c in listing.columns if c.level not in ("attribute", "section", "cut")]
    best = max([title, *shown] if title else shown, key=merit, default=None)
    return best if best and merit(best) else None


def _known(document: Document, listing: PageList, wish: Wish, rules: Sequence[Rule]) -> Pick | None:
    """The column that the task names, or that the best of the field's rules remembers."""
    if wish.spec.column:
        column = _named(listing, wish.spec)
        return Pick(column, CERTAIN) if column else None
    own = [rule for rule in rules if rule.field == wish.spec.name and rule.locator.card]
    for rule in sorted(own, key=lambda rule: (rule.origin != "person", -rule.reliability)):
        column = column_of(listing, rule.locator)
        # After a redesign, the price's class may have gone to the charge for delivery.
        is_guarded = wish.sort == "price" and not rule.locator.sidelined and not rule.locator.label
        if column and not (is_guarded and shows_no_price_to_pay(document, column)):
            return Pick(column, min(rule.reliability, CERTAIN), rule)
    return None


def _named(listing: PageList, spec: FieldSpec) -> Column | None:
    by_key = {column.key: column for column in listing.columns}
    if spec.column in by_key:
        return by_key[spec.column]
    wanted = name_key(spec.column or "")
    return next((c for c in listing.columns if c.heading and name_key(c.heading) == wanted), None)


def _is_binding(pick: Pick) -> bool:
    return pick.rule is None or pick.rule.origin in ("person", "example", "relearned")


def _options(
    pairings: Pairings, listing: PageList, wish: Wish, before: Pick | None, picks: dict[Wish, Pick]
) -> list[Option]:
    taken = {_use(other, pick.column) for other, pick in picks.items()}
    options = []
    for column in listing.columns:
        if _use(wish, column) not in taken and (features := pairings.of(wish, column)):
            is_known = before is not None and before.column is column
            options.append((weighed("column", features) + KNOWN_BEFORE * is_known, column))
    return sorted(options, key=lambda option: -option[0])[:OPTIONS_A_FIELD]


def _use(wish: Wish, column: Column) -> tuple[Column, str]:
    """A column serves one field with its text, and may serve another with its link or picture."""
    return column, wish.target.type if wish.target.type in ("url", "image") else ""


def _best_together(options: dict[Wish, list[Option]]) -> dict[Wish, Column]:
    """The assignment with the most log-odds in all. A field may stay without, at odds of one."""
    beam: list[tuple[float, dict[tuple[Column, str], Wish]]] = [(0.0, {})]
    for wish, own in options.items():
        grown = [
            (total + odds, {**used, _use(wish, column): wish})
            for total, used in beam
            for odds, column in own
            if odds > 0 and _is_free(wish, column, used)
        ]
        beam = sorted([*grown, *beam], key=lambda state: -state[0])[:BEAM]
    return {wish: column for (column, _), wish in beam[0][1].items()}


def _is_free(wish: Wish, column: Column, used: dict[tuple[Column, str], Wish]) -> bool:
    """Two fields of one sort don't share a value by taking a column and a part of it."""
    if _use(wish, column) in used:
        return False
    return not any(
        other.sort == wish.sort and _are_nested(column, taken) for (taken, _), other in used.items()
    )


def _are_nested(one: Column, other: Column) -> bool:
    return one in other.lineage() or other in one.lineage()


def _pick(
    wish: Wish,
    column: Column,
    options: list[Option],
    chosen: dict[Wish, Column],
    before: Pick | None,
) -> Pick:
    others = {_use(other, taken) for other, taken in chosen.items() if other is not wish}
    own = next(exp(odds) for odds, each in options if each is column)
    rivals = [
        (exp(odds), each)
        for odds, each in options
        if _use(wish, each) not in others and not _says_the_same(wish, each, column)
    ]
    total = 1 + own + sum(odds for odds, _ in rivals)
    rule = before.rule if before and before.column is column else None
    # "Price" may well be the unit price, but nothing on the page says so.
    most = CERTAIN if rule or wish.is_told_apart_by(column.caption) else LIKELY
    return Pick(column, min(own / total, most), rule, [(o / total, c) for o, c in rivals])


def _says_the_same(wish: Wish, one: Column, other: Column) -> bool:
    is_nested = _are_nested(one, other)
    if is_nested and (wish.target.type != "text" or (other.heading and not one.heading)):
        return True
    pairs = [(a, b) for a, b in zip(one.cells[:50], other.cells, strict=False) if a or b]
    same = sum(bool(a and b and a.text == b.text) for a, b in pairs)
    return same > (0.6 if is_nested else 0.9) * len(pairs)


def _narrow(picks: dict[Wish, Pick]) -> None:
    """When another field takes a part of a title's column, the title is the words beside it."""
    for wish, pick in picks.items():
        taken = [
            p.column for other, p in picks.items() if other is not wish and other.sort != "url"
        ]
        while wish.sort == "title" and pick.rule is None and not wish.spec.column:
            if not any(pick.column in list(each.lineage())[1:] for each in taken):
                break
            rest = [p for p in pick.column.parts if p not in taken and p.fill > 0.5]
            rest = [part for part in rest if part.profile.kind == "words"]
            if not rest:
                break
            pick.column = rest[0]


def _link_to_title(
    document: Document, listing: PageList, wishes: list[Wish], picks: dict[Wish, Pick]
) -> None:
    """A field that is just called `url` is the row's own link, unless a heading says otherwise."""
    for wish in (wish for wish in wishes if wish.target.concept.id == "url"):
        pick = picks.get(wish)
        if pick and wish.target.caption_fit(pick.column.heading) > 0.8:
            continue
        titles = (pick.column for other, pick in picks.items() if other.sort == "title")
        if column := link_column(listing, next(titles, None) or title_column(document, listing)):
            picks[wish] = Pick(column, 0.9)
