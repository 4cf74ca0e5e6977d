"""A session for programs that call the toolkit themselves."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from pydantic import BaseModel
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.utils.reactor import is_reactor_installed

from researchbot.monitoring.missions import Mission
from researchbot.monitoring.session import Session
from researchbot.runtime.launch import project_settings
from researchbot.runtime.spider import BaseSpider


class _NoArguments(BaseModel):
    pass


class _Fetcher(BaseSpider):
    """Does nothing but keep the engine, with its politeness and guards, open for others."""

    name = "toolkit"
    Arguments = _NoArguments
    trusts_robots_cache = True
    opened: "asyncio.Future[BaseSpider]"
    done: asyncio.Event

    def prepare(self) -> None:
        self.archive.require()

    async def run(self) -> AsyncIterator[Any]:
        self.opened.set_result(self)
        await self.done.wait()
        return
        yield

    def summary(self) -> list[str]:
        return []


@asynccontextmanager
async def open_session(
    data: str | os.PathLike[str],
    *,
    mission: Mission | None = None,
    settings: Mapping[str, Any] | None = None,
) -> AsyncIterator[Session]:
    """Give a session on an archive that can check sources. It works under `asyncio.run`."""

    class Fetcher(_Fetcher):
        opened = asyncio.get_running_loop().create_future()
        done = asyncio.Event()

    ours = {"RESEARCHBOT_DATA": os.fspath(data), "TWISTED_REACTOR_ENABLED": is_reactor_installed()}
    crawl = AsyncCrawlerRunner(project_settings(ours | dict(settings or {}))).crawl(Fetcher)
    try:
        await asyncio.wait([crawl, Fetcher.opened], return_when=asyncio.FIRST_COMPLETED)
        if Fetcher.opened.done():
            spider = Fetcher.opened.result()
            session = Session(spider.archive, spider, mission=mission)
            try:
                yield session
            finally:
                session.release_all()
    finally:
        Fetcher.done.set()
        await crawl
