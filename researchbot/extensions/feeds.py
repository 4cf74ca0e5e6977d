"""Feeds of records: checked before the run, and able to fail it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from researchbot.errors import ResearchbotError, UsageError
from researchbot.exporters import existing_header
from researchbot.extensions.appending import Exporting
from researchbot.protocols import spider_of


def check_feeds(settings: BaseSettings, columns: Iterable[str]) -> None:
    """Refuse a feed that can't be written. Scrapy would log that at the end, and exit 0."""
    formats = settings.getwithbase("FEED_EXPORTERS")
    for uri, options in settings.getdict("FEEDS").items():
        uri, kind = str(uri), options.get("format") or Path(uri).suffix[1:]
        if kind not in formats:
            raise UsageError(f"{uri}: the format must be one of {', '.join(map(str, formats))}")
        if urlparse(uri).scheme not in ("", "file") or "%(" in uri:
            continue
        path = Path(file_uri_to_path(uri) if uri.startswith("file:") else uri).absolute()
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise ResearchbotError(f"{uri} can't be written")
        if nearest == path and path.stat().st_size and not options.get("overwrite"):
            if kind in ("json", "xml"):
                raise UsageError(f"adding to {uri} would spoil it; use -O, or .jsonl or .csv")
            if kind == "csv":
                existing_header(path, settings.getlist("FEED_EXPORT_FIELDS") or columns)


class RecordFeeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._run = spider_of(crawler, Exporting)

    def item_scraped(self, item: Any, spider: Spider) -> None:
        with self._failing_the_run():
            super().item_scraped(item, spider)
            for slot in self.slots:
                _flush(slot)

    async def close_spider(self, spider: Spider) -> None:
        slots, self.slots = self.slots, []
        for slot in slots:
            # Opening the file would empty it: a run that fails with no rows leaves the last one's.
            if (self._run.failure or not self._run.ran_out) and Path(slot.uri).exists():
                slot.store_empty = False
            with self._failing_the_run():
                slot.finish_exporting()
                _flush(slot)
                self.slots.append(slot)
        await super().close_spider(spider)

    @contextmanager
    def _failing_the_run(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            self._run.fail(ResearchbotError("the output was closed"))
        except Exception as error:
            self._run.fail(error)


def _flush(slot: FeedSlot) -> None:
    """Make a full disk show now, while it can still fail the run."""
    if slot.file is not None and "postprocessing" not in slot.feed_options:
        slot.file.flush()
