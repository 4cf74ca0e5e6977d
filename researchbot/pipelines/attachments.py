"""Keeps the assets and the picture of a version that the monitor has stored."""

from typing import Any, Self

from scrapy.crawler import Crawler

from researchbot.crawl.attaching import Attacher
from researchbot.monitoring.findings import Finding
from researchbot.protocols import Running, spider_of


class AttachmentPipeline:
    def __init__(self, spider: Running) -> None:
        self._spider, self._attacher = spider, Attacher(spider)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler, Running))

    async def process_item(self, item: Any) -> Any:
        if (
            self._spider.writes
            and isinstance(item, Finding)
            and item.is_news
            and item.check.version
        ):
            with self._spider.failing_on_error():
                await self._attacher.attach(item.source, item.check.version)
        return item
