"""The site crawler: what is there?"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator
from scrapy import Request
from scrapy.http import Response

from researchbot.archive.crawl_state import CrawlState
from researchbot.archive.evidence import Evidence
from researchbot.archive.registry import Entry
from researchbot.crawl.acquisition import register_acquisition
from researchbot.crawl.admission import asset_kind
from researchbot.crawl.health import Health, start_failure
from researchbot.crawl.ledger import Ledger, LedgerLostError
from researchbot.crawl.ledger_sqlite import SqliteLedger
from researchbot.crawl.lifecycle import Crawl
from researchbot.crawl.seeding import read_sitemaps
from researchbot.crawl.summary import summarize
from researchbot.errors import ResearchbotError
from researchbot.items import Download
from researchbot.middlewares.redirects import redirect_target
from researchbot.middlewares.robots import robots_rules
from researchbot.network.captures import capture_of
from researchbot.network.failures import FetchError, as_fetch_error
from researchbot.runtime.spider import BaseSpider
from researchbot.sources.collection import Source, Sources
from researchbot.sources.options import CrawlChoices, PageLimit
from researchbot.urls import host_of, typed_url

T = TypeVar("T")

_POLL_SECONDS = 0.02


class SiteArguments(CrawlChoices):
    url: Annotated[str, AfterValidator(typed_url)]
    max_pages_per_run: PageLimit | None = None
    force_restart: bool = False


class SiteCrawlSpider(BaseSpider):
    name = "site"
    Arguments = SiteArguments
    args: SiteArguments
    custom_settings: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        "CONCURRENT_ITEMS": 1,  # Scrapy starts this many tasks for each response.
        "SCHEDULER": "researchbot.scheduler.FrontierScheduler",
        "ITEM_PIPELINES": {"researchbot.pipelines.storage.MarkdownStoragePipeline": 300},
        "EXTENSIONS": {"researchbot.extensions.progress.ProgressDisplay": 500},
    }
    follows_links = True

    def prepare(self) -> None:
        url = self.args.url
        self.source = Sources(self.archive).find(url) or Source(url=url)
        self.source.request_headers()  # A missing variable is reported before anything is touched.
        chosen = self.source.chosen() | self.args.chosen()
        if chosen.get("render"):
            from researchbot.network.browser import require_browser

            require_browser(self.settings)
        self.archive.create()
        self.workers.warm_up(2 if self.follows_links else 1)
        self.crawl = Crawl(
            self.archive, self.source, self.args.max_pages_per_run, follow=self.follows_links
        )
        shared = bool(self.settings["REDIS_URL"])
        self.crawl.open(self._connect, chosen, restart=self.args.force_restart, shared=shared)
        self.health = Health(host_of(url))
        self.state: CrawlState | None = None
        """The last checkpoint, once the run has ended."""
        self.notes: list[str] = []
        self.in_flight = 0
        self._reachable = False

    def _connect(self) -> Ledger:
        name = self.source.source_hash
        if self.settings["REDIS_URL"]:
            from researchbot.crawl.ledger_redis import RedisLedger

            return RedisLedger(self, self.archive, name)
        folder = Path(self.settings["JOBDIR"] or self.archive.jobs / name)
        return SqliteLedger(folder / f"frontier-{name}.sqlite")

    async def run(self) -> AsyncIterator[Any]:
        """Do what comes before the frontier: robots.txt, the start page, then the sitemaps."""
        try:
            await robots_rules(self.crawler, self.request(self.source.url, self.source))
        except FetchError as error:
            if self.stopping:
                return
            raise ResearchbotError(f"can't crawl {self.source.url}: {error.reason}") from None
        self._reachable = True
        self.wake()
        # Redis can lose what was read from the sitemaps, so its workers keep watch to the end.
        while not self.stopping and self.guarded(self._has_more_to_prepare) is not False:
            if not self.crawl.progress.sitemaps_read and self.guarded(self._start_is_settled):
                self.guarded(self._register)
                await read_sitemaps(self)
                self.wake()
            else:
                await asyncio.sleep(_POLL_SECONDS)
        return
        yield

    def _has_more_to_prepare(self) -> bool:
        crawl = self.crawl
        crawl.sync()
        at_risk = crawl.frontier.ledger.shared and crawl.has_work() and crawl.has_budget()
        return at_risk or not crawl.progress.sitemaps_read

    def _start_is_settled(self) -> bool:
        """Tell whether it is known where the start URL leads, and so which sitemaps to read."""
        if self.crawl.frontier.counts()["live"]:
            return True
        chain = self.crawl.frontier.follow_redirects(self.source.url)
        if not chain or any(row.tier is not None for row in chain):
            return False
        if not chain[-1].entry.live:
            self.fail(start_failure(self.source.url, chain[-1].entry))
        return True

    def next_request(self, per_host: int) -> Request | None:
        crawl = self.crawl
        crawl.sync()
        if not self._reachable or (not crawl.progress.sitemaps_read and self._start_is_settled()):
            return None
        while (entry := crawl.frontier.lease(crawl.limits(per_host))) is not None:
            crawl.sync()
            self.in_flight += 1
            try:
                return self._page_request(entry)
            except FetchError as error:
                update = {"status": "failed", "reason": error.reason}
                self.record(entry, entry.model_copy(update=update), error)
        return None

    def _page_request(self, entry: Entry) -> Request:
        render, headers = self.crawl.options.render, {}
        # A script can change a page whose HTML is the same, so validators prove nothing there.
        if entry.live and not render and Evidence(self.archive).is_whole(entry.path or ""):
            headers = {"If-None-Match": entry.etag, "If-Modified-Since": entry.last_modified}
        return self.request(
            entry.url,
            self.source,
            scope=self.crawl.frontier.scope,
            render=render,
            method="HEAD" if asset_kind(entry.url) and not entry.live else "GET",
            headers={name: value for name, value in headers.items() if value},
            meta={"entry": entry, "dont_redirect": True, "pages_only": True},
            errback=self._parse_failure,
        )

    def parse(self, response: Response, **_: Any) -> Iterator[Download]:
        yield Download(response.meta["entry"], capture_of(response), redirect_target(response))

    def _parse_failure(self, failure: Any) -> Iterator[Download]:
        entry, error = failure.request.meta["entry"], as_fetch_error(failure.value)
        if error.kind == "busy" and error.wait and self.health.is_main_host(entry.url):
            self.fail(ResearchbotError(f"{error.reason}; run the crawl again later"))
        if self.stopping:
            self.guarded(lambda: self.crawl.frontier.release(entry.url))
        else:
            yield Download(entry, error=error)

    def consider_adopting(self, target: str, *, permanent: bool) -> None:
        """Move the scope along with a start URL that redirects within its registered domain.

        Once pages are held, only a permanent move counts: a login page must not widen the scope.
        """
        frontier = self.crawl.frontier
        may_move = frontier.scope.has_domain(target) and (
            permanent or not frontier.counts()["live"]
        )
        if target not in frontier.scope and (may_move or not self.follows_links):
            self.crawl.adopt(target)

    def record(self, before: Entry, entry: Entry, error: FetchError | None) -> None:
        """Finish a URL. If the ledger was lost meanwhile, the URL is simply fetched again."""
        self.in_flight -= 1
        self.guarded(lambda: self.crawl.frontier.finish(entry))
        if failure := self.health.note(before, entry, error):
            self.fail(failure)

    def guarded(self, step: Callable[[], T]) -> T | None:
        """Use the crawl's store from where Scrapy would only log an error. None if it failed."""
        try:
            try:
                return step()
            except LedgerLostError:
                self.crawl.recover()
        except (ResearchbotError, OSError) as error:
            self.fail(error)
        except Exception as error:
            self.logger.exception("The crawl's store failed")
            self.fail(error)
        return None

    def _register(self) -> None:
        start = self.crawl.start_row()
        if start is not None and start.entry.live:
            chosen = self.args.chosen() | ({"crawlable": True} if self.follows_links else {})
            pages = self.crawl.frontier.counts()["live"]
            self.source = register_acquisition(
                self.archive, self.source, start.entry, pages, chosen
            )

    async def finish(self) -> None:
        self.guarded(self._register)
        if failure := self.health.verdict(self.source.url, self.guarded(self.crawl.start_row)):
            self.fail(failure)
        cause = "max_pages_per_run" if not self.guarded(self.crawl.has_budget) else "interrupted"
        self.state = self.crawl.close("error" if self.failure else cause)
        if self.state.stop_reason == "error" and not self.state.registry_count:
            self.crawl.discard()

    def summary(self) -> list[str]:
        return summarize(self) if self.state and self.state.registry_count else []


class PageSpider(SiteCrawlSpider):
    """Acquires or refreshes a source that is one page, wherever it redirects to."""

    follows_links = False
