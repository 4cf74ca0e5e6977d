"""Mail, chat, push and webhooks as channels, through Apprise.

None of them can be asked what it has. So an event leaves a channel's queue once it is sent, and a
kill or a timeout in between sends it again.
"""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from researchbot.errors import UsageError
from researchbot.notify import messages
from researchbot.notify.channels import Channel, DeliveryReport
from researchbot.notify.events import Occurrence
from researchbot.notify.outbox import Outbox
from researchbot.notify.told import Mark, Told, marks_in
from researchbot.store.files import write_atomic
from researchbot.text import printable
from researchbot.times import is_recent, now

if TYPE_CHECKING:
    from apprise import NotifyBase
    from scrapy.settings import BaseSettings

PAUSES = {"run": timedelta(0), "daily": timedelta(hours=23, minutes=30)}
"""The least time between two messages. A daily cron job is never on the second."""
MARKS_KEPT = 1_000
_EVERY_SOURCE = {"all", "always"}


@dataclass
class AlertChannel(Channel):
    service: "NotifyBase"
    name: str
    tags: set[str]
    pause: timedelta
    queue: str = field()

    def deliver(self, outbox: Outbox) -> DeliveryReport:
        with outbox.archive.lock(f"alerts-{self.queue}"):
            state = outbox.queues.get(self.queue)
            if not state.waiting or (self.pause and is_recent(state.sent_at, self.pause)):
                return DeliveryReport()
            events = sorted(filter(None, map(outbox.journal.get, state.waiting)), key=_serial)
            wanted = [event for event in events if self._wants(event)]
            # Git leaves jobs/ alone, so it remembers what an archive that was put back forgets.
            memory = outbox.archive.jobs / "alerts" / f"{self.queue}.txt"
            marks = _recall(memory)
            news = _untold(wanted, Told(marks))
            # If the run ends in mid-send, nobody knows what the last word on these pages is.
            _remember(memory, [*marks, *map(_in_doubt, news)])
            problem = self._send(messages.compose(news, self._room())) if news else None
            if not problem:
                _remember(memory, [*marks, *map(Mark.of, wanted)])
            done = {event.id for event in events} - {event.id for event in wanted if problem}
            with outbox.queues.editing(self.queue) as state:
                state.waiting = [one for one in state.waiting if one not in done]
                state.failing = bool(problem)
                state.sent_at = now() if news and not problem else state.sent_at
        if problem:
            return DeliveryReport(waiting=len(news), problem=problem)
        return DeliveryReport(delivered=len(news))

    def test(self) -> str | None:
        return self._send(messages.sample(self._room()))

    def _wants(self, event: Occurrence) -> bool:
        if not self.tags or self.tags & _EVERY_SOURCE or event.source_url is None:
            return True
        return any(tag.casefold() in self.tags for tag in event.tags)

    def _room(self) -> int:
        """The characters of a body, less a margin for the title and for escapes."""
        return int(self.service.body_maxlen * 0.8)

    def _send(self, message: messages.Alert) -> str | None:
        from apprise import Apprise, NotifyType

        kind = NotifyType.WARNING if message.is_problem else NotifyType.INFO
        sender = Apprise(self.service)
        with sender.notify(message.body, message.title, kind, body_format="text") as result:
            said = next((entry.message for entry in result.logs()), "it gave no reason")
            return None if result else self._without_secrets(said)

    def _without_secrets(self, text: str) -> str:
        address = self.service.url().partition("://")[2]
        secrets = re.findall(r"[^:@/?&=,]+", address.partition("?")[0])
        secrets += re.findall(r"=([^&]{6,})", address)
        for secret in sorted({*secrets, *map(unquote, secrets)}, key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text, flags=re.IGNORECASE)
        return printable(text)[:200].rstrip(".")


def alert_channels(settings: "BaseSettings") -> list[Channel]:
    pause = PAUSES.get(str(settings["RESEARCHBOT_DIGEST"] or "run").strip().lower())
    if pause is None:
        raise UsageError(f"RESEARCHBOT_DIGEST must be {' or '.join(PAUSES)}")
    given = settings["RESEARCHBOT_NOTIFY"] or ""
    setting = " ".join(given) if isinstance(given, list | tuple) else str(given)
    if not setting.strip():
        return []
    from researchbot.notify.channels.apprise_urls import services_of

    channels: dict[str, AlertChannel] = {}
    for number, service in enumerate(services_of(setting), 1):
        queue, tags = _id_of(service), {str(tag).casefold() for tag in service.tags} or {"all"}
        name = f"channel {number} ({service.service_name})"
        channels.setdefault(queue, AlertChannel(service, name, tags, pause, queue)).tags |= tags
    return list(channels.values())


def _id_of(service: "NotifyBase") -> str:
    """A name that may be committed: it is short, and slow to guess a password by."""
    address, _, query = service.url().partition("?")
    # Apprise writes some lists in the order of a set.
    url = " ".join([address, *sorted(re.split("[&=,]|%2C", query))])
    return hashlib.scrypt(url.encode(), salt=b"researchbot", n=2**13, r=8, p=1, dklen=4).hex()


def _serial(event: Occurrence) -> int:
    return event.serial


def _untold(events: list[Occurrence], told: Told) -> list[Occurrence]:
    news = []
    for event in events:
        mark = Mark.of(event)
        if not told.has(mark):
            repeated = set(told.repeated(mark))
            told.add(mark)
            if not repeated or repeated != set(mark.states):
                news.append(event.without(repeated))
    return news


def _in_doubt(event: Occurrence) -> Mark:
    mark = Mark.of(event)
    return mark._replace(nonce="unsure", states=dict.fromkeys(mark.states, "unsure"))


def _recall(memory: Path) -> list[Mark]:
    try:
        return marks_in(memory.read_text(errors="replace"))
    except FileNotFoundError:
        return []


def _remember(memory: Path, marks: list[Mark]) -> None:
    lines = list(dict.fromkeys(map(str, marks)))[-MARKS_KEPT:]
    write_atomic(memory, "\n".join(lines), durable=False)
