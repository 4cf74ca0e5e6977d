"""Politeness: whose turn it is at each host."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from researchbot.network.clocks import HostClock
from researchbot.network.failures import FetchError

_LONGEST_SHARED_PAUSE = 24 * 3600


@dataclass
class _Host:
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    crawl_delay: float = 0
    last_answer: float = float("-inf")
    not_before: float = 0


class Hosts:
    """Keeps requests to a host apart, one at a time.

    The delay runs from the end of one request to the start of the next. Counted from start to
    start, a slow connection followed by a quick one would reach the server too close together.
    """

    def __init__(self, delay: float, longest_wait: float, clock: HostClock | None) -> None:
        self.delay = delay
        self.longest_wait = longest_wait
        self._clock = clock
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)

    def set_crawl_delay(self, name: str, seconds: float) -> None:
        host = self._hosts[name]
        if seconds > max(host.crawl_delay, self.delay):
            host.crawl_delay = seconds

    def delay_of(self, name: str) -> float:
        return self._hosts[name].crawl_delay or self.delay

    def pause(self, name: str, seconds: float) -> None:
        """Send the host nothing for this long."""
        host = self._hosts[name]
        host.not_before = max(host.not_before, time.monotonic() + seconds)
        if self._clock is not None:
            self._clock.pause(name, min(seconds, _LONGEST_SHARED_PAUSE))

    @asynccontextmanager
    async def turn(self, name: str) -> AsyncIterator[None]:
        host = self._hosts[name]
        if not self.delay_of(name):
            await self._wait(name, host)
            try:
                yield
            finally:
                host.last_answer = time.monotonic()
            return
        async with host.queue:
            await self._wait(name, host)
            while self._clock is not None and (wait := self._clock.take(name)):
                await self._sleep(name, wait)
            try:
                yield
            finally:
                host.last_answer = time.monotonic()
                if self._clock is not None:
                    self._clock.give_back(name, min(self.delay_of(name), self.longest_wait))

    async def _wait(self, name: str, host: _Host) -> None:
        while True:
            due = max(host.not_before, host.last_answer + self.delay_of(name))
            wait = due - time.monotonic()
            if wait <= 0:
                return
            await self._sleep(name, wait)

    async def _sleep(self, name: str, wait: float) -> None:
        if wait > max(self.longest_wait, self.delay) + 1:
            reason = f"{name} asks for a wait of {wait:,.0f} s, which is over MAX_HOST_WAIT"
            raise FetchError("busy", reason, timedelta(seconds=wait))
        await asyncio.sleep(wait)
