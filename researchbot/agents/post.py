"""The `agent_messages` channel: takes requests to the roles' inboxes, and keeps each message."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, TypeVar

from pydantic_core import to_json
from scrapy.signalmanager import SignalManager

from researchbot.agents.memory.journal import Journal
from researchbot.agents.memory.models import Message, RoleName
from researchbot.agents.requests import RoleRequest
from researchbot.compat import has_receivers
from researchbot.errors import UsageError
from researchbot.signals import agent_message
from researchbot.times import now

R = TypeVar("R")
Payload = dict[str, Any]
Answerer = Callable[[RoleRequest[Any]], Awaitable[Any]]


class Inbox:
    """A role's waiting requests, and the task that works through them."""

    def __init__(self, answer: Answerer) -> None:
        self.answer = answer
        self._waiting: asyncio.Queue[tuple[RoleRequest[Any], asyncio.Future[Any]]] = asyncio.Queue()
        self._worker: asyncio.Task[None] | None = None

    def put(self, request: RoleRequest[R]) -> "asyncio.Future[R]":
        self._worker = self._worker or asyncio.create_task(self._work())
        reply = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((request, reply))
        return reply

    def close(self) -> None:
        if self._worker:
            self._worker.cancel()

    async def _work(self) -> None:
        while True:
            request, reply = await self._waiting.get()
            try:
                result = await self.answer(request)
            except Exception as error:
                if not reply.cancelled():
                    reply.set_exception(error)
            else:
                if not reply.cancelled():
                    reply.set_result(result)


class Post:
    """In single mode there are no messages, and a request is answered on the spot."""

    def __init__(self, signals: SignalManager, journal: Journal) -> None:
        self._signals = signals
        self._journal = journal
        self._silent = journal.episode.mode == "single"
        self._inboxes: dict[RoleName, Inbox] = {}
        self._numbers = count(1)

    def appoint(self, role: RoleName, answer: Answerer) -> None:
        """Give a role to an extension. The last to ask has it, and ours ask first."""
        self._inboxes[role] = Inbox(answer)

    async def ask(self, request: RoleRequest[R], sender: RoleName = "coordinator") -> R:
        if (inbox := self._inboxes.get(request.to)) is None:
            raise UsageError(f"EXTENSIONS: no class has the role of the {request.to}")
        if self._silent:
            return await inbox.answer(request)
        payload = request.payload()
        asked = self._publish(sender, request.to, request.type, payload)
        # The episodes' file is kept for long, so it has only a request's plain values.
        plain = {key: value for key, value in payload.items() if isinstance(value, str | int)}
        self._journal.add("message", asked | {"payload": plain})
        result = await inbox.put(request)
        if result is not None:
            reply = {"request": asked["message_id"], "result": result}
            self._publish(request.to, sender, "reply", reply)
        return result

    async def send_again(self, message: Message, sender: RoleName) -> Any:
        if message.to == sender:
            raise UsageError(f"the {sender} would wait for ever for its own answer")
        return await self.ask(RoleRequest.of(message), sender)

    def report(self, sender: RoleName, to: RoleName, type_: str, payload: Payload) -> None:
        """Say what came of some work, for those who follow the episode. Nobody answers."""
        if not self._silent:
            self._journal.add("message", self._publish(sender, to, type_, payload))

    def close(self) -> None:
        for inbox in self._inboxes.values():
            inbox.close()

    def _publish(self, sender: RoleName, to: RoleName, type_: str, payload: Payload) -> Payload:
        message = {
            "message_id": f"msg_{next(self._numbers)}",
            "from": sender,
            "to": to,
            "type": type_,
            "payload": payload,
            "timestamp": now(),
        }
        text = to_json(message)
        self._journal.spool.add_message(text)
        if has_receivers(self._signals, agent_message):
            heard = Message.model_validate_json(text)
            self._signals.send_catch_log(agent_message, message=heard, attachments=())
        return message
