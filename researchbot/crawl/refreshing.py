"""Decides whether a page that a crawl fetches again has really changed, and keeps it if so."""

from scrapy.http import Response

from researchbot.archive.checks import Checks
from researchbot.archive.evidence import Capture, sha256
from researchbot.archive.judging import Case, Judgement
from researchbot.archive.notebook import Notebook
from researchbot.archive.registry import Entry, Version
from researchbot.crawl.examining import Examiner, remember, stand_in_reason
from researchbot.crawl.keeping import Keeper, Kept, ObstacleError
from researchbot.crawl.run import SiteRun

_GRACE_SECONDS = 1


class Refresher:
    def __init__(self, site: SiteRun) -> None:
        spider, source = site.spider, site.source
        self._spider, self._site = spider, site
        self._notebook = Notebook(spider.archive, source.source_hash)
        self._examiner = Examiner(spider, source, self._fetch, _GRACE_SECONDS)
        self.options = source.read_options(spider.settings["MARKDOWN_CONVERTER"])
        self._keeper = Keeper(spider.archive, source.source_hash, self.options)

    def note_unchanged(self, entry: Entry) -> None:
        self._notebook.rest(entry.url)

    async def keep(self, entry: Entry, capture: Capture | None, last: Version | None) -> Kept:
        """Raise ObstacleError if the response only stands in for the page."""
        judgement = None
        if capture and last and sha256(capture.body) != last.original_hash:
            judgement = await self._examine(entry, capture, last)
        with self._spider.interruptible(_GRACE_SECONDS):
            kept: Kept = await self._spider.workers.run(
                self._keeper.keep, capture, last, entry.depth == 0, judgement
            )
        if judgement:
            remember(self._notebook, judgement)
            kept.is_unsettled = judgement.sifting.is_unsettled and not kept.is_new
        return kept

    async def _examine(self, entry: Entry, capture: Capture, last: Version) -> Judgement:
        is_start = entry.depth == 0
        case = Case(
            capture,
            entry.url,
            last.path,
            entry.versions[-2].path if len(entry.versions) > 1 else None,
            is_start=is_start,
            reported=self._reported() if is_start else None,
        )
        judgement = await self._examiner.examine(case, entry.url)
        if reason := stand_in_reason(judgement):
            remember(self._notebook, judgement)
            raise ObstacleError(reason)
        return judgement

    def _reported(self) -> str | None:
        watch = Checks(self._spider.archive, self._site.source.source_hash).watch()
        return watch.baseline if watch.reports else None

    async def _fetch(self, url: str) -> Response:
        crawl = self._site.crawl
        request = self._spider.request(
            url,
            self._site.source,
            scope=crawl.frontier.scope,
            render=crawl.options.render,
            meta={"max_retry_times": 0, "pages_only": True},
        )
        return await self._spider.fetch(request)
