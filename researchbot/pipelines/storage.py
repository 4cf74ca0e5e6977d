"""Stores each page of a crawl. Only then does its URL leave the frontier."""

from http.client import responses
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Self, cast

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from researchbot.archive.evidence import Capture, Evidence, sha256
from researchbot.archive.registry import Entry, Status
from researchbot.crawl.keeping import Keeper, Kept, ObstacleError, reader_id
from researchbot.items import CrawledPage
from researchbot.middlewares.backoff import PASSING_STATUSES
from researchbot.network.failures import FetchError
from researchbot.reading import NotAPageError, UnreadableError
from researchbot.times import now
from researchbot.urls import url_key
from researchbot.workers import WorkerError

if TYPE_CHECKING:
    from researchbot.spiders.site import SiteCrawlSpider

GONE_STATUSES = (404, 410)
_PERMANENT_STATUSES = (301, 308)
_GRACE_SECONDS = 1


class MarkdownStoragePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._spider = spider = cast("SiteCrawlSpider", crawler.spider)
        self._max_hops = crawler.settings.getint("REDIRECT_MAX_TIMES")
        self._evidence = Evidence(spider.archive)
        source = spider.source
        options = source.read_options(crawler.settings["MARKDOWN_CONVERTER"])
        self._keeper = Keeper(spider.archive, source.source_hash, options, source.rules())

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> CrawledPage:
        visit = ItemAdapter(item)
        before: Entry = visit["entry"]
        entry = before.model_copy(update={"redirects_to": None, "passing": False})
        if visit["error"] is not None:
            _note_error(entry, visit["error"])
        elif visit["redirects_to"] is not None:
            entry.http_status = visit["capture"].status
            self._note_redirect(entry, visit["redirects_to"])
        else:
            await self._note_response(entry, visit["capture"])
        self._spider.record(before, entry, visit["error"])
        return CrawledPage.model_validate(entry, from_attributes=True)

    def _note_redirect(self, entry: Entry, target: str) -> None:
        frontier = self._spider.crawl.frontier
        if entry.hops >= self._max_hops:
            _end(entry, "failed", f"more than {self._max_hops} redirects")
            return
        # A redirect that is still queued is last run's, and may have been turned round since.
        onward = frontier.follow_redirects(target)
        settled = takewhile(lambda row: row.tier is None or row.key == url_key(entry.url), onward)
        if url_key(entry.url) in (row.key for row in settled):
            _end(entry, "failed", "redirects in a loop")
            return
        permanent = entry.http_status in _PERMANENT_STATUSES
        if entry.depth == 0:
            self._spider.consider_adopting(target, permanent=permanent)
        inside = target in frontier.scope
        if entry.live and permanent:  # A passing redirect often leads to a login page.
            entry.gone_at = now()
        _end(entry, "redirected", f"to {target}" if inside else f"out of scope: to {target}")
        entry.redirects_to = target

    async def _note_response(self, entry: Entry, capture: Capture) -> None:
        status = capture.status
        confirmed = status == 304 and bool(entry.versions)
        if not confirmed and not 200 <= status < 300:
            if status in GONE_STATUSES and entry.live:
                entry.gone_at = now()
            removed = "removed: " if status in GONE_STATUSES and entry.versions else ""
            _end(entry, "failed", f"{removed}HTTP {status} {responses.get(status, '')}".strip())
            entry.http_status, entry.passing = status, status in PASSING_STATUSES
            return
        entry.http_status = 200 if confirmed else status
        try:
            await self._keep(entry, None if confirmed else capture)
        except NotAPageError as error:
            entry.skip(str(error), now())
        except (UnreadableError, WorkerError) as error:
            _end(entry, "failed", str(error))
            entry.passing = isinstance(error, ObstacleError)
        else:
            _end(entry, "fetched", "")
            if entry.gone_at is not None:
                entry.absences = [*entry.absences, (entry.gone_at, now())]
                entry.gone_at = None
            if not confirmed:
                entry.etag = capture.headers.get("etag")
                entry.last_modified = capture.headers.get("last-modified")

    async def _keep(self, entry: Entry, capture: Capture | None) -> None:
        last = entry.versions[-1] if entry.versions else None
        if last is not None and last.reader == reader_id(self._keeper.options):
            if capture is None:
                return
            if sha256(capture.body) == last.original_hash and self._evidence.is_intact(last.path):
                return
        with self._spider.interruptible(_GRACE_SECONDS):
            kept: Kept = await self._spider.workers.run(self._keeper.keep, capture, last)
        entry.versions = [*(entry.versions if kept.is_new else entry.versions[:-1]), kept.version]
        entry.content_hash, entry.path = kept.version.content_hash, kept.version.path
        entry.title, entry.flags, entry.links = kept.title, kept.flags, kept.links
        self._spider.crawl.frontier.traps.note(entry.url, kept.likeness)


def _note_error(entry: Entry, error: FetchError) -> None:
    if error.kind in ("robots", "scope", "private", "not-a-page"):
        entry.skip(error.reason, now())
    else:
        _end(entry, "failed", error.reason)
    entry.http_status, entry.passing = None, error.passing


def _end(entry: Entry, status: Status, reason: str) -> None:
    entry.status, entry.reason = status, reason
