"""The five roles as Scrapy extensions, and the signal that carries their messages."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from twisted.python.failure import Failure

from researchbot.agents.memory.journal import Journal
from researchbot.agents.memory.models import Message, Plan, Role
from researchbot.agents.pages import ParsedPage, Reading, Visit
from researchbot.agents.team import Team
from researchbot.errors import UsageError
from researchbot.signals import agent_message
from researchbot.times import now

if TYPE_CHECKING:
    from researchbot.spiders.extract import ExtractSpider

Payload = dict[str, Any]


class Channel:
    """`agent_messages`: each message is stored, and sent as a signal."""

    def __init__(self, crawler: Crawler, journal: Journal) -> None:
        self._signals = crawler.signals
        self._journal = journal
        self._numbers = count(1)

    def send(
        self,
        sender: Role,
        to: Role,
        type_: str,
        payload: Payload,
        attachments: tuple[Any, ...] = (),
    ) -> list[Any]:
        message = Message.model_validate(
            {
                "message_id": f"msg_{next(self._numbers)}",
                "from": sender,
                "to": to,
                "type": type_,
                "payload": payload,
                "timestamp": now(),
            }
        )
        self._journal.add("message", message)
        answers = self._signals.send_catch_log(
            agent_message, message=message, attachments=attachments, dont_log=Exception
        )
        for _, answer in answers:
            if isinstance(answer, Failure):
                answer.raiseException()
        return [answer for _, answer in answers if isinstance(answer, _Done)]


class _Done(tuple[Any]):
    """The addressee's result, told apart from what other listeners return."""


class RoleExtension:
    """Does the work that is addressed to its role, and tells the role that needs it next."""

    role: ClassVar[Role]
    work: ClassVar[dict[str, tuple[Role, str, Callable[[Any], Payload]] | None]]
    """By message type, which names a method: who hears of the result, as what, and its payload."""

    def __init__(self, agent: Any, channel: Channel) -> None:
        self._agent = agent
        self._channel = channel

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = cast("ExtractSpider", crawler.spider)
        if spider.channel is None:
            raise NotConfigured
        extension = cls(getattr(spider.team, cls.role), spider.channel)
        crawler.signals.connect(extension.receive, agent_message)
        return extension

    def receive(self, message: Message, attachments: tuple[Any, ...]) -> _Done | None:
        if message.to != self.role or message.type not in self.work:
            return None
        result = getattr(self._agent, message.type)(*attachments)
        if result and (report := self.work[message.type]):
            to, type_, describe = report
            about = {"url": message.payload["url"]} if "url" in message.payload else {}
            self._channel.send(self.role, to, type_, about | describe(result))
        return _Done((result,))


def _graph(plan: Plan) -> Payload:
    steps = [step.model_dump(include={"id", "next", "fallback"}) for step in plan.steps]
    return {"strategy": plan.strategy, "steps": steps}


def _candidate(visit: Visit) -> Payload:
    return {"url": visit.url, "relevance": round(visit.score, 3)}


def _found(reading: Reading) -> Payload:
    first = reading.records[0].answers if reading.records else {}
    confidence = {name: answer.confidence for name, answer in first.items()}
    return {"records": len(reading.records), "confidence": confidence}


def _counted(name: str) -> Callable[[Any], Payload]:
    return lambda result: {name: result if isinstance(result, int) else len(result)}


class PlannerExtension(RoleExtension):
    role = "planner"
    work = {"plan": ("coordinator", "execution_graph", _graph)}


class NavigatorExtension(RoleExtension):
    role = "navigator"
    work = {
        "next_visit": ("extractor", "page_candidate", _candidate),
        "take": ("extractor", "page_candidate", _candidate),
        "expand": ("coordinator", "links_queued", _counted("links")),
        "reconsider": ("coordinator", "links_queued", _counted("links")),
        "hops": ("coordinator", "hops_found", _counted("links")),
    }


class ExtractorExtension(RoleExtension):
    role = "extractor"
    work = {
        "propose": ("verifier", "schema", lambda fields: {"fields": list(fields)}),
        "read": ("verifier", "records_found", _found),
        "override": None,
    }


class VerifierExtension(RoleExtension):
    role = "verifier"
    work = {
        "judge": None,
        "release": ("extractor", "pages_released", _counted("pages")),
        "join": ("coordinator", "record_joined", lambda record: {"missing": record.missing}),
        "accept": ("memory", "records_verified", _counted("records")),
    }


class MemoryExtension(RoleExtension):
    role = "memory"
    work = {
        "strategy_table": ("planner", "strategy_history", _counted("rows")),
        "teach": ("extractor", "selectors_learned", _counted("selectors")),
        "rules_for": ("extractor", "memory_hits", _counted("selectors")),
        "absorb": ("extractor", "selectors_learned", _counted("selectors")),
        "correct": None,
        "remember": ("coordinator", "lessons_stored", _counted("selectors")),
    }


EXTENSIONS = (
    PlannerExtension,
    NavigatorExtension,
    ExtractorExtension,
    VerifierExtension,
    MemoryExtension,
)


class _Delegate:
    """Stands for a role. Its work goes by message; its bookkeeping is read from shared state."""

    def __init__(self, agent: Any, extension: type[RoleExtension], channel: Channel) -> None:
        self._agent = agent
        self._extension = extension
        self._channel = channel

    def __getattr__(self, name: str) -> Any:
        return (
            partial(self._ask, name) if name in self._extension.work else getattr(self._agent, name)
        )

    def _ask(self, type_: str, *attachments: Any) -> Any:
        subject = attachments[0] if attachments else None
        subject = subject.page if isinstance(subject, Reading) else subject
        payload = {"url": subject.url} if isinstance(subject, (ParsedPage, Visit)) else {}
        answers = self._channel.send(
            "coordinator", self._extension.role, type_, payload, attachments
        )
        if not answers:
            raise UsageError(f"mode=multi needs the extension {self._extension.__name__}")
        return answers[0][0]


def delegated(team: Team, channel: Channel) -> Team:
    """Return the team as the coordinator sees it in multi mode."""
    delegates: dict[str, Any] = {
        e.role: _Delegate(getattr(team, e.role), e, channel) for e in EXTENSIONS
    }
    return Team(**delegates)
