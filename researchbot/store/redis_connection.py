"""A connection to Redis that waits out a restart, and then gives up in plain words."""

import logging
import time
from collections.abc import Callable
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry
from scrapy_redis.connection import get_redis_from_settings

from researchbot.errors import ResearchbotError, UsageError

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

T = TypeVar("T")

logger = logging.getLogger(__name__)
_RETRY_SECONDS = 0.1


class RedisLink:
    """`server` answers in text. Use it inside `call`, with commands that are safe to repeat."""

    def __init__(self, settings: "BaseSettings") -> None:
        self._patience = settings.getfloat("REDIS_PATIENCE")
        self._failure: ResearchbotError | None = None
        ours = {
            "decode_responses": True,
            "socket_connect_timeout": 5,
            "retry_on_timeout": False,
            "retry": Retry(NoBackoff(), 0),
        }
        chosen = type(settings)({"REDIS_URL": settings["REDIS_URL"]})
        chosen["REDIS_PARAMS"] = ours | settings.getdict("REDIS_PARAMS")
        try:
            self.server: Any = get_redis_from_settings(chosen)
        except ValueError:
            raise UsageError("REDIS_URL must look like redis://HOST:6379/0") from None
        place = self.server.connection_pool.connection_kwargs
        # Never the URL, which may hold a password.
        self._name = place.get("path") or f"{place.get('host')}:{place.get('port', 6379)}"

    def script(self, package: str, *names: str) -> Any:
        """Return a Lua script made of these files in a package's lua/ folder."""
        folder = files(package) / "lua"
        return self.server.register_script("".join((folder / n).read_text("utf-8") for n in names))

    def call(self, function: Callable[[], T]) -> T:
        """Return `function()`. While Redis is away, this blocks the whole process."""
        deadline = None
        while self._failure is None:
            try:
                return function()
            except redis.AuthenticationError:
                self._failure = ResearchbotError(f"Redis at {self._name} refused the password")
            except (redis.ConnectionError, redis.TimeoutError):
                if deadline is None:
                    deadline = time.monotonic() + self._patience
                    logger.warning("Waiting up to %g s for Redis at %s", self._patience, self._name)
                if time.monotonic() >= deadline:
                    self._failure = ResearchbotError(
                        f"Redis at {self._name} was unreachable for {self._patience:g} s; "
                        "run the command again when it is back"
                    )
                time.sleep(_RETRY_SECONDS)
            except redis.RedisError as error:
                self._failure = ResearchbotError(f"Redis at {self._name} answered: {error}")
        raise self._failure
