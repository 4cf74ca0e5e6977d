"""The verifier role: which records count, and what several pages say together."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from researchbot.agents.memory.models import Option
from researchbot.agents.pages import ParsedPage, Reading, Visit
from researchbot.agents.policy import Policy
from researchbot.agents.relevance import heads_list, kin_of, listed_values, without
from researchbot.agents.repeats import Repeats
from researchbot.archive.evidence import Capture
from researchbot.extraction import Record, merge_records, same_value, template_similarity
from researchbot.extraction.words import shorten
from researchbot.text import plural

MAX_HELD_BYTES = 100 * 2**20
"""Past this, a doubtful page is judged at once, on what is known so far."""
_ALIKE = 0.6
_SAME = 0.8
_PROOF = 3
_LISTED = "the value belongs to a page that this one lists"


@dataclass
class _Kin:
    """Pages of one kind."""

    pages: int = 0
    full: int = 0
    values: int = 0
    sketches: list[str] = field(default_factory=list)
    routes: set[str] = field(default_factory=set)
    """The kinds of card that led to its full pages."""


@dataclass
class Held:
    """A page with few values. It is a record with gaps only if its like are records."""

    visit: Visit
    capture: Capture
    kin: _Kin
    site: str
    sketch: str
    values: int
    lists: bool


class Verifier:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._kins: defaultdict[tuple[str, ...], _Kin] = defaultdict(_Kin)
        self._held: list[Held] = []
        self._held_bytes = 0
        self._richest: Counter[str] = Counter()
        """By site: the most fields that a page has answered."""
        self._repeats = Repeats()

    def own_values(self, reading: Reading) -> list[str]:
        """Return the fields that the page answers about itself. If few, the rest become null."""
        if not reading.records:
            return []
        record = reading.records[0]
        listed = [] if self._is_proven(reading) else listed_values(reading.page, record)
        own = [n for n, value in record.values.items() if value is not None and n not in listed]
        if listed and (reading.mode == "hop" or 2 * len(own) <= len(record.answers)):
            reading.records[0] = without(record, listed, _LISTED)
            reading.teach_nothing()
        return own

    def _is_proven(self, reading: Reading) -> bool:
        """Trusted selectors gave several values on a kind of page that is known to hold records."""
        record = reading.records[0]
        if not reading.extraction.fast_path or len(record.answers) - len(record.missing) < _PROOF:
            return False
        kin = self._kins.get(kin_of(reading.page))
        if kin is None or kin.full < _PROOF:
            return False
        return any(template_similarity(reading.page.sketch, each) >= _SAME for each in kin.sketches)

    def judge(self, page: ParsedPage, values: int) -> bool:
        """Tell whether a page that was come upon is a record. A doubtful one is held back."""
        kin, wanted = self._kins[kin_of(page)], len(self._policy.fields)
        kin.pages += 1
        kin.values += values
        self._richest[page.site] = max(self._richest[page.site], values)
        if 2 * values > wanted:
            kin.full += 1
            if len(kin.sketches) < 3:
                kin.sketches.append(page.sketch)
            if page.visit.kind == "card":
                kin.routes.add(page.visit.route)
            return True
        held = False
        if values > 1 or (values and not heads_list(page)):
            lists = values > 1 and page.cards.dominant
            doubt = Held(page.visit, page.capture, kin, page.site, page.sketch, values, lists)
            held = self._held_bytes < MAX_HELD_BYTES
            if (kin.full >= _PROOF or not held) and self._is_record(doubt):
                return True
            if held:
                self._held.append(doubt)
                self._held_bytes += len(page.capture.body)
        self._policy.counts["no record"] += 1
        self._policy.decide(
            "verifier",
            "HOLD_PAGE" if held else "SKIP_PAGE",
            1 - values / wanted,
            f"it answers {values} of {plural(wanted, 'field')} about itself",
            url=page.url,
            fallback="keep it if pages like it prove to be records" if held else None,
            observation=page.describe(),
        )
        return False

    def release(self) -> list[Held]:
        """Return the held pages that proved to be records."""
        held = list(filter(self._is_record, self._held))
        self._held, self._held_bytes = [], 0
        self._policy.counts["no record"] -= len(held)
        return held

    def _is_record(self, page: Held) -> bool:
        kin, wanted, richest = page.kin, len(self._policy.fields), self._richest[page.site]
        if any(template_similarity(page.sketch, each) >= _ALIKE for each in kin.sketches):
            return page.values > 1 or page.visit.route in kin.routes or 3 * kin.full >= kin.pages
        # A site may lack most of the fields, or have them on only a few of its records.
        usual = kin.pages > 2 and 3 * kin.values >= wanted * kin.pages and not page.lists
        return page.values > 1 and (usual or (2 * richest <= wanted and page.values == richest))

    def fresh(self, reading: Reading) -> list[Record]:
        """Return the records that no other page has given."""
        records, page = reading.records, reading.page
        if reading.mode == "many":
            seen = self._repeats.of_list(page, records)
        else:
            seen = [self._repeats.of_page(page, record) for record in records]
        fresh = [record for record, old in zip(records, seen, strict=True) if not old]
        if repeats := len(records) - len(fresh):
            self._policy.counts["repeats"] += repeats
            why = f"{repeats:,} of its {plural(len(records), 'record')} came from another page"
            self._policy.decide("verifier", "DROP_REPEATS", 1.0, why, url=reading.page.url)
        return fresh

    def join(self, record: Record, reading: Reading) -> Record:
        """Add what another page says about a record, and settle where they differ."""
        other = reading.records[0]
        joined = merge_records([record, other], reading.options.scoring)
        for name, answer in other.answers.items():
            mine, final = record.answers[name], joined.answers[name]
            if mine.value is None and answer.value is not None:
                final.evidence += f" (on {other.url})"
            elif (
                mine.value and answer.value and not same_value(mine.value, answer.value, mine.type)
            ):
                self._policy.decide(
                    "verifier",
                    "SETTLE_CONFLICT",
                    final.confidence,
                    final.rationale,
                    target=name,
                    url=other.url,
                    value=final.value,
                    evidence=[
                        f'"{shorten(a.value or "")}" on {r.url}'
                        for a, r in ((mine, record), (answer, other))
                    ],
                    alternatives=[
                        Option(name=shorten(a.value), score=a.confidence, reason=a.evidence)
                        for a in final.rejected[:3]
                    ],
                )
        return joined

    def accept(self, page: ParsedPage, records: list[Record]) -> int:
        """Count records that are about to be written."""
        policy = self._policy
        site = policy.sites[page.site]
        scores = [a.confidence for r in records for a in r.answers.values() if a.value is not None]
        nulls = [name for record in records for name in record.missing]
        for name in nulls:
            site.nulls[name] = site.nulls.get(name, 0) + 1
        site.rows += len(records)
        policy.progress.records += len(records)
        policy.confidence += sum(scores)
        policy.counts["values"] += len(scores)
        why = (
            f"{plural(len(scores), 'value')} had the right type and beat all rivals; "
            f"{plural(len(nulls), 'null')}"
        )
        policy.decide(
            "verifier",
            "ACCEPT_RECORDS",
            min(scores, default=0),
            why,
            target=str(len(records)),
            url=page.url,
        )
        return len(records)
