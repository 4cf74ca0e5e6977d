"""Everything that a role can be asked, and what it answers.

A request is plain data, so its JSON is the whole of it. A page travels as the name under which its
bytes are stored.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, dataclass_transform

from pydantic import TypeAdapter

from researchbot.agents.memory.lessons import Route, StrategyRow
from researchbot.agents.memory.models import Message, Plan, RoleName
from researchbot.agents.pages import Gist, Mode, PageRef, Row, Visit
from researchbot.errors import UsageError
from researchbot.extraction import (
    Example,
    Extraction,
    FieldSpec,
    Method,
    Options,
    Record,
    Rule,
    ScoringModel,
)

R = TypeVar("R")
RouteTable = dict[str, dict[str, Route]]
"""By site, then by kind of link."""


@dataclass_transform(eq_default=False)
class RoleRequest(Generic[R]):
    """A subclass is a dataclass. `type` names the role's method, which returns an R."""

    to: ClassVar[RoleName]
    type: ClassVar[str]

    def __init_subclass__(cls, to: RoleName, type: str) -> None:
        cls.to, cls.type = to, type
        _KINDS[to, type] = dataclass(eq=False, repr=False)(cls)

    def payload(self) -> dict[str, Any]:
        subject = getattr(self, "page", None) or getattr(self, "visit", None)
        return ({"url": subject.url} if subject else {}) | vars(self)

    @staticmethod
    def of(message: Message) -> "RoleRequest[Any]":
        if (kind := _KINDS.get((message.to, message.type))) is None:
            raise UsageError(f"{message.type!r} is not a request that the {message.to} answers")
        return TypeAdapter(kind).validate_python(message.payload)


_KINDS: dict[tuple[RoleName, str], type[RoleRequest[Any]]] = {}


class MakePlan(RoleRequest[Plan], to="planner", type="plan"):
    sites: list[str]
    history: list[StrategyRow]


class UseRoutes(RoleRequest[None], to="navigator", type="use_routes"):
    """Take in how each kind of link fared in earlier episodes."""

    routes: RouteTable


class ListVisits(RoleRequest[None], to="navigator", type="list_visits"):
    """Queue pages that are to be read in this order."""

    visits: list[Visit]


class QueueVisits(RoleRequest[int], to="navigator", type="queue"):
    """Queue pages by their scores, and count those that are new. `again` takes read ones too."""

    visits: list[Visit]
    via: Visit | None = None
    again: bool = False


class NextVisits(RoleRequest[list[Visit]], to="navigator", type="next_visit"):
    """Name the page to read next, and then up to `ahead` that are likely to follow it."""

    ahead: int


class TakeVisit(RoleRequest[Visit], to="navigator", type="take"):
    """Count a page as read, and add to the visit what it was chosen over."""

    visit: Visit
    via: Visit | None = None


class Arrive(RoleRequest[bool], to="navigator", type="arrive"):
    """A visit was redirected. Tell whether the page that it reached is still unread."""

    page: PageRef


class Recover(RoleRequest[None], to="navigator", type="recover"):
    """A page failed. If it was one of a list's, queue the one that should come after it."""

    visit: Visit
    why: str


class Credit(RoleRequest[None], to="navigator", type="credit"):
    """A page gave new records, or with `rows` false a part of one."""

    visit: Visit
    rows: bool


class Expand(RoleRequest[None], to="navigator", type="expand"):
    """Strike off the records' own pages, and with `follow` queue what else the page links to."""

    page: PageRef
    records: list[Gist]
    fresh: bool
    follow: bool


class FindHops(RoleRequest[list[Visit]], to="navigator", type="hops"):
    """Name the links that may supply what a record lacks, best first."""

    page: PageRef
    record: Gist


class WeighHop(RoleRequest[Visit | None], to="navigator", type="weigh_hop"):
    """Score a visit to a record's own page, or answer null if it should not be made."""

    visit: Visit


class Reconsider(RoleRequest[None], to="navigator", type="reconsider"):
    """Stop passing links over. For the sites that are `empty`, go one step out of the path too."""

    empty: list[str]


@dataclass
class Travels:
    routes: RouteTable
    unfollowed: dict[str, int]
    """How many links were left alone, by the reason."""


class TellTravels(RoleRequest[Travels], to="navigator", type="travels"):
    pass


class ProposeFields(RoleRequest[dict[str, FieldSpec]], to="extractor", type="propose"):
    page: PageRef
    mode: Mode


@dataclass
class Extracted:
    options: Options
    extraction: Extraction


class ReadPage(RoleRequest[Extracted], to="extractor", type="read"):
    """`tools` has the fields for which a person allows one tool only."""

    page: PageRef
    mode: Mode
    fields: dict[str, FieldSpec]
    rules: list[Rule]
    tools: dict[str, Method]
    scoring: ScoringModel
    verify: bool


class FindListed(RoleRequest[list[str]], to="verifier", type="listed"):
    """Name the fields whose values belong to pages that this one lists."""

    page: PageRef
    record: Record
    by_trusted_rules: bool


class JudgePage(RoleRequest[bool], to="verifier", type="judge"):
    """Tell whether a page that was come upon, and gave this many values, is a record."""

    page: PageRef
    values: int


class ReleasePages(RoleRequest[list[PageRef]], to="verifier", type="release"):
    """Name the pages that were in doubt, and have proved to be records."""


class FindRepeats(RoleRequest[list[bool]], to="verifier", type="repeats"):
    """Tell for each record whether another page has given it."""

    page: PageRef
    mode: Mode
    records: list[Gist]


class JoinRecords(RoleRequest[Record], to="verifier", type="join"):
    """Add what another page says about a record, and settle where they differ."""

    page: PageRef
    record: Record
    other: Record
    scoring: ScoringModel


class AcceptRecords(RoleRequest[list[Row]], to="verifier", type="accept"):
    """Of a page's records, answer with those that are to be written."""

    page: PageRef
    records: list[Row]


class RecallStrategies(RoleRequest[list[StrategyRow]], to="memory", type="strategy_table"):
    pass


class RecallRoutes(RoleRequest[RouteTable], to="memory", type="routes"):
    sites: list[str]


class RecallFields(RoleRequest[dict[str, FieldSpec]], to="memory", type="proposed"):
    """Name the fields that were proposed last time, so that a weekly file keeps its columns."""

    site: str


class RecallExample(RoleRequest[str | None], to="memory", type="example_page"):
    """Answer with the stored name of an example's page as it was first seen, if it was."""

    site: str
    example: Example


class LearnExamples(RoleRequest[int], to="memory", type="teach"):
    """Learn a site's examples, unless an earlier episode has. Count the rules."""

    site: str
    examples: list[tuple[PageRef, Example]]


class IsLikeExample(RoleRequest[bool], to="memory", type="is_like_example"):
    """Tell whether the page is of a kind that an example showed to be a record's own."""

    page: PageRef


class RecallRules(RoleRequest[list[Rule]], to="memory", type="rules_for"):
    page: PageRef
    mode: Mode


class Absorb(RoleRequest[None], to="memory", type="absorb"):
    """Fold in what a page taught."""

    page: PageRef
    mode: Mode
    extraction: Extraction


class Correct(RoleRequest[None], to="memory", type="correct"):
    """Keep rules from a person, in place of what was known about their field."""

    page: PageRef
    mode: Mode
    rules: list[Rule]
    said: str


class Uncorrect(RoleRequest[None], to="memory", type="undo"):
    """Take back the latest correction."""

    page: PageRef
    mode: Mode


class Remember(RoleRequest[list[Rule]], to="memory", type="remember"):
    """With `keep`, store the episode's lessons. Answer with its rules."""

    routes: RouteTable
    results: list[StrategyRow]
    keep: bool
