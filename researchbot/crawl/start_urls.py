"""The crawls that waiting workers take from Redis, where scrapy-redis users push their URLs."""

import json
from contextlib import suppress

from scrapy.settings import BaseSettings

from researchbot.store.redis_connection import RedisLink


class StartUrls:
    """A URL that is taken stays among those under way until its crawl ends, so a kill loses none.

    scrapy-redis's own spider pops the URL and forgets it, and feeds it to one worker alone.
    """

    def __init__(self, settings: BaseSettings, spider_name: str) -> None:
        self.key = settings["REDIS_START_URLS_KEY"] % {"name": spider_name}
        self._keys = [self.key, f"{self.key}:under_way"]
        self._link = RedisLink(settings)
        self._take = self._link.script("researchbot.crawl", "start_url.lua")

    def take(self) -> str | None:
        """Return what was pushed first, or else a crawl that is under way, to join it."""
        return self._link.call(lambda: self._take(self._keys))

    def finish(self, pushed: str) -> None:
        self._link.call(lambda: self._link.server.srem(self._keys[1], pushed))

    def close(self) -> None:
        self._link.server.close()


def url_in(pushed: str) -> str:
    """scrapy-redis takes a bare URL, or JSON with the key "url"."""
    with suppress(ValueError, KeyError, TypeError):
        return str(json.loads(pushed)["url"])
    return pushed
