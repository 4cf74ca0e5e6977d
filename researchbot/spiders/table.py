"""The extract spider as `researchbot run` uses it, to read a watched table."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from researchbot.agents.arguments import ExtractArguments
from researchbot.agents.strategies.planning import DEFAULT_PAGES
from researchbot.agents.web import SpiderWeb
from researchbot.extraction import Task
from researchbot.monitoring.findings import CheckFailedError
from researchbot.monitoring.table_news import TableRead
from researchbot.network.failures import FetchError
from researchbot.sources.collection import Source
from researchbot.spiders.extract import ExtractSpider
from researchbot.urls import url_key


class TableArguments(ExtractArguments):
    watched: Source
    max_pages: int
    """What is left of the run's budget."""

    def load_task(self) -> Task:
        task = self.watched.task()
        if self.max_pages < (task.budget.pages or DEFAULT_PAGES):
            task.budget = task.budget.model_copy(update={"pages": self.max_pages})
        return task


class TableWeb(SpiderWeb):
    """Every request is on the watched source's terms: its headers, login and `public_only`."""

    def __init__(self, spider: ExtractSpider, watched: Source, *, render: bool) -> None:
        super().__init__(spider, render=render)
        self._watched = watched

    def source(self, start: str) -> Source:
        return self._watched


class TableSpider(ExtractSpider):
    """Once it has ended, `read` has the rows unless it was stopped."""

    Arguments = TableArguments
    args: TableArguments

    def prepare(self) -> None:
        super().prepare()
        self.read: TableRead | None = None
        self._refusal: CheckFailedError | None = None

    def open_web(self, *, render: bool) -> SpiderWeb:
        return TableWeb(self, self.args.watched, render=render)

    async def run(self) -> AsyncIterator[Any]:
        rows = []
        async for row in super().run():
            rows.append(row)
            yield row
        if self.ran_out:
            self.read = TableRead(
                self.snapshot(rows),
                self.episodes.captures(self.episode_id),
                self._refusal,
                failures=[f"{url}: {why}" for url, why in self.policy.failures],
                out_of_budget=self.policy.cut_short,
            )

    async def fetch(self, request: Request) -> Response:
        """The agents keep a failure as a sentence. The monitor needs its cause, and any wait."""
        is_own = url_key(request.url) == url_key(self.args.watched.url)
        try:
            response = await super().fetch(request)
        except FetchError as error:
            if is_own:
                self._refusal = CheckFailedError.of_fetch(error)
            raise
        if is_own and response.status >= 400:
            self._refusal = CheckFailedError.of_status(response.status, None)
        return response
