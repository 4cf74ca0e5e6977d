"""Saves what a check learnt. It comes last, so a new ETag never hides an unreported change."""

from typing import Any, Self

from scrapy.crawler import Crawler

from researchbot.monitoring import toolkit
from researchbot.monitoring.findings import Finding
from researchbot.monitoring.session import Monitoring
from researchbot.protocols import spider_of


class SourceUpdatePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._spider = spider_of(crawler, Monitoring)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Finding):
            return item
        session = self._spider.session
        if not session.dry_run:
            with self._spider.failing_on_error(), session.sparing_others(item.source):
                toolkit.update_source_monitoring_metadata(session, item)
            session.release(item.source)
        session.report.results.append(item.result())
        return session.report.results[-1]
