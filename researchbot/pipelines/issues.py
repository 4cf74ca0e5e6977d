"""Puts what the monitor found in the outbox, and sends the outbox to its channels at the end."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from researchbot.monitoring import toolkit
from researchbot.monitoring.findings import Finding
from researchbot.monitoring.session import Monitoring
from researchbot.protocols import spider_of


class IssuePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._spider = spider_of(crawler, Monitoring)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        session = self._spider.session
        if session.dry_run or not isinstance(item, Finding):
            return item
        with self._spider.failing_on_error(), session.sparing_others(item.source):
            if item.check.verdict == "initial":
                toolkit.create_initial_acquisition_issue(session, item)
            if item.is_news:
                toolkit.create_content_update_issue(session, item)
            if item.is_access_news and item.check.verdict != "initial":
                toolkit.report_source_access_problem(session, item)
            return item
        raise DropItem("its issue was not filed", log_level="DEBUG")

    async def close_spider(self) -> None:
        spider, session = self._spider, self._spider.session
        if spider.writes and spider.delivers and not spider.stopping:
            await session.deliver()
