"""What outlives an episode: selectors, routes, example pages and the strategy table.

with Episodes(archive) as episodes:
    table = open_memory(episodes.database, project_settings()).strategies()
"""

import base64
import gzip
import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel, ValidationError, computed_field

from researchbot.agents.memory.database import Database
from researchbot.agents.memory.knowledge import Knowledge, RedisKnowledge, SqliteKnowledge
from researchbot.agents.memory.models import Strategy
from researchbot.archive.evidence import Capture
from researchbot.errors import describe_invalid
from researchbot.extraction import FieldSpec, Rule
from researchbot.store.files import FORMAT_VERSION, DamagedError, require_known_format
from researchbot.times import now

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

ANY_SITE = "*"
MAX_SHELVES = 5_000
MAX_ROUTES = 500
MAX_CORRECTIONS = 50
_TOPICS = ("shelves", "templates", "examples", "strategies")
_RECENT = 10


class _Stored(BaseModel):
    format_version: int = FORMAT_VERSION


S = TypeVar("S", bound=_Stored)


class Route(BaseModel):
    """How one kind of link has fared. A page is useful if it gave a record or led to one."""

    visits: int = 0
    useful: int = 0


class Correction(BaseModel):
    """What a person said about a field, and the rules that it displaced."""

    field: str
    said: str
    url: str
    at: datetime
    displaced: list[Rule]


class Shelf(_Stored):
    """What is known of one site for one set of fields and examples."""

    site: str
    name: str
    rules: list[Rule] = []
    routes: dict[str, Route] = {}
    sketch: str = ""
    proposed: dict[str, list[str]] = {}
    """For a task that names no fields: those proposed, with their captions."""
    fields: list[FieldSpec] = []
    """The same fields whole. An older shelf has only `proposed`."""
    corrections: list[Correction] = []
    episodes: int = 0
    updated_at: datetime | None = None

    @property
    def key(self) -> str:
        return f"{self.site} {self.name}"

    def correct(self, rules: list[Rule], said: str, url: str) -> None:
        """Put a person's rules for one field in the place of its others."""
        field = rules[0].field
        displaced = [rule for rule in self.rules if rule.field == field]
        made = Correction(field=field, said=said, url=url, at=now(), displaced=displaced)
        self.corrections = [*self.corrections, made][-MAX_CORRECTIONS:]
        self._put(field, rules)

    def undo(self, correction: Correction) -> None:
        self.corrections = [each for each in self.corrections if each != correction]
        self._put(correction.field, correction.displaced)

    def _put(self, field: str, rules: list[Rule]) -> None:
        self.rules = rules + [rule for rule in self.rules if rule.field != field]


class Template(_Stored):
    """A shelf's fingerprint, kept apart so that finding a similar site reads little."""

    site: str
    name: str
    sketch: str
    fields: list[str]
    updated_at: datetime


class StrategyRow(_Stored):
    """One strategy on one kind of task, on one site or on ANY_SITE."""

    site: str
    signature: str
    strategy: Strategy
    episodes: int = 0
    successes: int = 0
    reward: float = 0.0
    """A mean that follows about the last ten episodes."""
    requests: int = 0
    records: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success_rate(self) -> float:
        return self.successes / self.episodes if self.episodes else 0.0


class _ExamplePage(_Stored):
    url: str
    fetched_at: datetime
    content_type: str
    body: str


class Memory:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def shelf(self, site: str, name: str) -> Shelf | None:
        text = self._knowledge.get("shelves", f"{site} {name}")
        return _parse(Shelf, text) if text else None

    def shelves(self) -> list[Shelf]:
        return [_parse(Shelf, text) for text in self._knowledge.items("shelves").values()]

    def templates(self) -> list[Template]:
        return [_parse(Template, text) for text in self._knowledge.items("templates").values()]

    def keep(self, shelf: Shelf, before: Shelf) -> None:
        """Store what changed from `before` to `shelf`, on top of what others stored meanwhile."""
        self._change("shelves", shelf.key, before, lambda stored: _merged(stored, before, shelf))
        template = Template(
            **shelf.model_dump(include={"site", "name", "sketch"}),
            fields=sorted({rule.field for rule in shelf.rules}),
            updated_at=now(),
        )
        self._change("templates", shelf.key, template, lambda _: template)

    def example(self, site: str, key: str) -> Capture | None:
        """Return an example's page as it was first seen."""
        text = self._knowledge.get("examples", f"{site} {key}")
        if text is None:
            return None
        page = _parse(_ExamplePage, text)
        body = gzip.decompress(base64.b64decode(page.body))
        headers = {"content-type": page.content_type}
        return Capture(
            url=page.url, fetched_at=page.fetched_at, status=200, headers=headers, body=body
        )

    def keep_example(self, site: str, key: str, capture: Capture) -> None:
        page = _ExamplePage(
            url=capture.url,
            fetched_at=capture.fetched_at,
            content_type=capture.headers.get("content-type", ""),
            body=base64.b64encode(gzip.compress(capture.body, 3)).decode(),
        )
        self._change("examples", f"{site} {key}", page, lambda first: first)

    def strategies(self) -> list[StrategyRow]:
        """Return the strategy table. Its ANY_SITE rows sum up the others."""
        return [_parse(StrategyRow, text) for text in self._knowledge.items("strategies").values()]

    def count_episode(self, episode: StrategyRow) -> None:
        """Add a row that describes one episode to the table."""

        def add(row: StrategyRow) -> StrategyRow:
            counts = ("episodes", "successes", "requests", "records")
            row = row.model_copy(update={n: getattr(row, n) + getattr(episode, n) for n in counts})
            row.reward += (episode.reward - row.reward) / min(row.episodes, _RECENT)
            return row

        empty = StrategyRow(**episode.model_dump(include={"site", "signature", "strategy"}))
        self._change("strategies", f"{empty.site} {empty.signature} {empty.strategy}", empty, add)

    def forget(self, site: str | None = None, field: str | None = None) -> int:
        """Forget everything, a site, or a field's selectors. Return how many entries went."""
        gone = 0
        if field is not None:

            def without(shelf: Shelf) -> Shelf:
                shelf.rules = [rule for rule in shelf.rules if rule.field != field]
                shelf.corrections = [each for each in shelf.corrections if each.field != field]
                return shelf

            for shelf in self.shelves():
                if site in (None, shelf.site):
                    gone += sum(rule.field == field for rule in shelf.rules)
                    self._change("shelves", shelf.key, shelf, without)
            return gone
        for topic in _TOPICS:
            for key in self._knowledge.keys(topic):
                if site in (None, key.partition(" ")[0]):
                    self._knowledge.delete(topic, key)
                    gone += 1
        return gone

    def corrections(self, site: str | None, field: str | None) -> list[tuple[Shelf, Correction]]:
        """Return the corrections of a site and a field, or of any, the latest last."""
        made = [
            (shelf, each)
            for shelf in self.shelves()
            for each in shelf.corrections
            if site in (None, shelf.site) and field in (None, each.field)
        ]
        return sorted(made, key=lambda pair: pair[1].at)

    def undo(self, shelf: Shelf, correction: Correction) -> None:
        def without(stored: Shelf) -> Shelf:
            stored.undo(correction)
            return stored

        self._change("shelves", shelf.key, shelf, without)

    def prune(self, kept: int = MAX_SHELVES) -> None:
        """Drop the shelves that have gone unused for longest."""
        if len(self._knowledge.keys("templates")) > kept:
            for old in sorted(self.templates(), key=lambda each: each.updated_at)[:-kept]:
                for topic in ("shelves", "templates"):
                    self._knowledge.delete(topic, f"{old.site} {old.name}")

    def _change(self, topic: str, key: str, default: S, function: Callable[[S], S]) -> None:
        def change(text: str | None) -> str:
            stored = _parse(type(default), text) if text else default.model_copy(deep=True)
            return function(stored).model_dump_json()

        self._knowledge.change(topic, key, change)


def open_memory(database: Database, settings: "BaseSettings") -> Memory:
    """Return the memory that the settings name: Redis with REDIS_URL, else the archive's own."""
    return Memory(RedisKnowledge(settings) if settings["REDIS_URL"] else SqliteKnowledge(database))


def _parse(model: type[S], text: str) -> S:
    try:
        stored = model.model_validate_json(text)
    except ValidationError as error:
        if error.errors()[0]["type"] not in ("json_invalid", "model_type"):
            require_known_format(json.loads(text).get("format_version"), Path("agent memory"))
        raise DamagedError(
            f"agent memory is damaged ({describe_invalid(error)}); "
            "`researchbot memory forget --all` clears it"
        ) from None
    require_known_format(stored.format_version, Path("agent memory"))
    return stored


def _merged(stored: Shelf, before: Shelf, after: Shelf) -> Shelf:
    old, theirs = ({rule.id: rule for rule in shelf.rules} for shelf in (before, stored))
    rules = {}
    for rule in after.rules:
        if rule.id in theirs:
            counts = {
                name: getattr(rule, name)
                + getattr(theirs[rule.id], name)
                - getattr(old.get(rule.id), name, 0)
                for name in ("successes", "failures")
            }
            rules[rule.id] = rule.model_copy(update=counts)
        elif rule.id not in old:
            rules[rule.id] = rule
    rules |= {id_: rule for id_, rule in theirs.items() if id_ not in old and id_ not in rules}
    routes = dict(stored.routes)
    for name, route in after.routes.items():
        was, other = before.routes.get(name, Route()), routes.get(name, Route())
        routes[name] = Route(
            visits=other.visits + route.visits - was.visits,
            useful=other.useful + route.useful - was.useful,
        )
    busiest = sorted(routes.items(), key=lambda pair: -pair[1].visits)[:MAX_ROUTES]
    changes = {"rules": list(rules.values()), "routes": dict(busiest), "updated_at": now()}
    # Those made or undone elsewhere meanwhile stay so.
    corrections = [
        c for c in stored.corrections if c in after.corrections or c not in before.corrections
    ]
    corrections += [c for c in after.corrections if c not in before.corrections]
    changes["corrections"] = corrections
    return after.model_copy(update=changes | {"episodes": stored.episodes + 1})
