"""Noticing that a page has more than the task gets from it."""

from functools import cached_property

from researchbot.agents.navigation.onward import Onward
from researchbot.agents.navigation.relevance import heads_list, listed_values
from researchbot.agents.pages import Gist, ParsedPage
from researchbot.agents.policy import Policy
from researchbot.extraction import Record, template_similarity
from researchbot.urls import url_key

_ALIKE = 0.6
_DATA_ROWS = "thead + tbody > tr, tr:has(> th + th) ~ tr, tr:has(> td + td + td)"


class Lookout:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._sites_seen: set[str] = set()
        self._list_sketches: dict[str, str] = {}
        """By site, how its latest page of rows was built."""

    def look_at(self, page: ParsedPage, records: list[Record]) -> None:
        policy, many = self._policy, self._policy.task.records == "many"
        if policy.discovers:
            if many:
                self._check_further_page(page, records)
        elif many:
            self._check_end(page, records)
        elif page.site not in self._sites_seen:
            self._sites_seen.add(page.site)
            if _is_list(page, records):
                hint = "this looks like a list; `--records many` gives a record for each entry"
                policy.doubts.add(page.url, hint)

    def _check_further_page(self, page: ParsedPage, records: list[Record]) -> None:
        """An empty page that is built like the list is its end. Any other may be an outage."""
        visit = page.visit
        if records:
            self._list_sketches[page.site] = page.sketch
        elif visit.kind == "page" and visit.after_rows and not visit.guesses:
            likeness = template_similarity(page.sketch, self._list_sketches.get(page.site, ""))
            if likeness < _ALIKE:
                self._policy.miss(page.url, "the list leads here, but this is no page of it")

    def _check_end(self, page: ParsedPage, records: list[Record]) -> None:
        nexts = Onward(page, list(map(Gist.of, records)), None).nexts if records else []
        if nexts and self._listed.isdisjoint(map(url_key, nexts)):
            hint = f"the list goes on at {nexts[0]}; `--follow` or `--next` reads its other pages"
            self._policy.doubts.add(page.url, hint)

    @cached_property
    def _listed(self) -> set[str]:
        return set(map(url_key, self._policy.starts))


def _is_list(page: ParsedPage, records: list[Record]) -> bool:
    if page.cards.dominant and len(page.cards.urls) > 2:
        return not records or heads_list(page) or bool(listed_values(page, records[0]))
    texts = len(page.document.texts)
    # A row that holds much of the page is its layout.
    sizes = [row.end - row.start for row in page.document.select(_DATA_ROWS)]
    sizes = [size for size in sizes if 3 * size < texts]
    return len(sizes) > 2 and 2 * sum(sizes) > texts
