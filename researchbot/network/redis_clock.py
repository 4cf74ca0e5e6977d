"""A politeness clock for each host that all workers on one Redis share, whatever they run."""

import asyncio
import math
import os
from contextlib import suppress
from typing import TYPE_CHECKING

from researchbot.errors import ResearchbotError
from researchbot.network.clocks import POLL_SECONDS, HostClock
from researchbot.store.redis_connection import RedisLink

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings


class RedisClock(HostClock):
    """Times are Redis's own expiries, so the workers' clocks need not agree."""

    def __init__(self, settings: "BaseSettings", delay: float) -> None:
        self._link = RedisLink(settings)
        self._take = self._link.script("researchbot.network", "turn.lua")
        self._pause = self._link.script("researchbot.network", "pause.lua")
        self._worker = os.urandom(8).hex()
        self._delay = delay
        self._lease = settings.getfloat("REDIS_LEASE")
        self._renewals: dict[str, asyncio.TimerHandle] = {}

    def take(self, host: str) -> float:
        keys = [*_keys(host), "researchbot:clocks"]
        arguments = [self._worker, _ms(self._lease + self._delay), _ms(self._delay)]
        wait = self._link.call(lambda: self._take(keys, arguments))
        if not wait:
            self._renew_later(host)
        return POLL_SECONDS if wait < 0 else wait / 1000

    def _renew_later(self, host: str) -> None:
        """Keep the turn through a long download. A dead worker's turn runs out."""

        def renew() -> None:
            hold = _ms(self._lease + self._delay)
            with suppress(ResearchbotError):  # Ending the turn reports it.
                self._link.call(lambda: self._link.server.pexpire(_keys(host)[0], hold))
                self._renew_later(host)

        self._renewals[host] = asyncio.get_running_loop().call_later(self._lease / 3, renew)

    def give_back(self, host: str, delay: float) -> None:
        self._renewals.pop(host).cancel()
        self._link.call(lambda: self._pause(_keys(host), [self._worker, _ms(delay), 1]))

    def pause(self, host: str, seconds: float) -> None:
        self._link.call(lambda: self._pause(_keys(host), [self._worker, _ms(seconds), 0]))


def _keys(host: str) -> list[str]:
    return [f"researchbot:turn:{host}", f"researchbot:pause:{host}"]


def _ms(seconds: float) -> int:
    return math.ceil(seconds * 1000) + 1
