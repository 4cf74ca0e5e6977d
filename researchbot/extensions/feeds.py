"""Feeds of records: checked before the run, and able to fail it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from researchbot.errors import ResearchbotError, UsageError
from researchbot.exporters import existing_header

if TYPE_CHECKING:
    from researchbot.runtime.spider import BaseSpider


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
    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
            for slot in self.slots:
                if slot.file is not None and "postprocessing" not in slot.feed_options:
                    slot.file.flush()  # A full disk shows now, and a kill loses no row.
        except BrokenPipeError:
            cast("BaseSpider", spider).fail(ResearchbotError("the output was closed"))
        except Exception as error:
            cast("BaseSpider", spider).fail(error)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        failed = cast("BaseSpider", spider).failure is not None
        # Opening the file would empty it: a run that fails with no rows leaves the last one's.
        if failed and not slot.itemcount and slot.file is None and Path(slot.uri).exists():
            return
        try:
            if slot.file is not None and "postprocessing" not in slot.feed_options:
                slot.finish_exporting()
                slot.file.flush()
            await super()._close_slot(slot, spider)
        except OSError as error:
            cast("BaseSpider", spider).fail(error)
