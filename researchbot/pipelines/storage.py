"""Stores each page of a crawl. Only then does its URL leave the frontier."""

from typing import Any, Self

from scrapy.crawler import Crawler

from researchbot.crawl.recording import Download, Recorder
from researchbot.crawl.run import Crawling
from researchbot.items import CrawledPage
from researchbot.protocols import spider_of


class MarkdownStoragePipeline:
    def __init__(self, spider: Crawling) -> None:
        self._spider = spider
        self._recorder = Recorder(spider.site)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler, Crawling))

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Download):
            return item
        with self._spider.failing_on_error():
            return CrawledPage.of(await self._recorder.record(item), self._spider.archive)
