"""Saves what a check learnt. It comes last, so a new ETag never hides an unreported change."""

from typing import TYPE_CHECKING, Self, cast

from scrapy.crawler import Crawler

from researchbot.monitoring import toolkit
from researchbot.monitoring.findings import Finding, Result

if TYPE_CHECKING:
    from researchbot.spiders.monitor import MonitorSpider


class SourceUpdatePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._session = cast("MonitorSpider", crawler.spider).session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Finding) -> Result:
        session = self._session
        if not session.dry_run:
            with session.sparing_others(item.source):
                toolkit.update_source_monitoring_metadata(session, item)
            session.release(item.source)
        session.report.results.append(item.result())
        return session.report.results[-1]
