"""The spiders as `researchbot run` uses them."""

from researchbot.archive.checks import Checks
from researchbot.errors import ResearchbotError
from researchbot.sources.collection import Sources
from researchbot.sources.model import Source
from researchbot.spiders.monitor import MonitorSpider
from researchbot.spiders.site import SiteCrawlSpider


class CheckingSpider(MonitorSpider):
    delivers = False  # An issue about a site may yet grow.


class RefreshingSpider(SiteCrawlSpider):
    our_fault = False
    """A site that can't be crawled is a finding. A full disk is a failure of the run."""

    def prepare(self) -> None:
        source = Sources(self.archive).find(self.args.url) or Source(url=self.args.url)
        known = Checks(self.archive, source.source_hash).watch()
        super().prepare()
        # A server can answer 304 for a page that the monitor has seen to change.
        self.site.trusts_validators = lambda entry: (
            not (known.validators_lie or (entry.depth == 0 and known.unnoted_issues))
        )

    def fail(self, error: BaseException) -> None:
        self.our_fault |= type(error) is not ResearchbotError
        super().fail(error)


class PageSpider(RefreshingSpider):
    """Acquires or refreshes a source that is one page, wherever it redirects to."""

    follows_links = False
