"""Finding crawls and pages in an archive by what a person types."""

from researchbot.archive.crawl_state import CrawlState, StateFiles, crawl_hashes
from researchbot.archive.registry import Entry, Registry
from researchbot.errors import ResearchbotError
from researchbot.sources.collection import Sources
from researchbot.sources.scope import Scope
from researchbot.store.folder import Archive
from researchbot.urls import typed_url, url_key


def load_crawls(archive: Archive) -> tuple[list[CrawlState], list[ResearchbotError]]:
    """Return the state of each crawl, and an error for each that can't be read."""
    states, errors = [], []
    for source_hash in crawl_hashes(archive):
        try:
            if state := StateFiles(archive, source_hash).read():
                states.append(state)
        except ResearchbotError as error:
            errors.append(error)
    return states, errors


def select_crawls(archive: Archive, name: str | None) -> list[CrawlState]:
    """Return the crawl with this start URL, alias or source hash. With no name, return them all."""
    archive.require()
    if name is None:
        states, errors = load_crawls(archive)
        if errors:
            raise errors[0]
        return states
    if name not in crawl_hashes(archive):
        url = typed_url(name)
        if source := Sources(archive).find(url):
            name = source.source_hash
        else:
            return _crawls_around(archive, url)
    state = StateFiles(archive, name).read()
    if state is None:
        raise ResearchbotError(f"the source {name} has not been crawled yet")
    return [state]


def _crawls_around(archive: Archive, url: str) -> list[CrawlState]:
    states = load_crawls(archive)[0]
    found = [state for state in states if _loose(state.url) == _loose(url)]
    found = found or [
        state for state in states if url in Scope(state.url, state.configuration.scope)
    ]
    if len(found) != 1:
        raise ResearchbotError(f"no crawl starts at {url}; `researchbot status` lists the crawls")
    return found


def find_page(archive: Archive, url: str) -> tuple[str, Entry] | None:
    """Return the source hash and the entry of a URL, following its recorded redirects.

    Of several crawls that have it, the one with the latest version counts. A URL that differs only
    in its scheme or a last slash will do if there is no exact match.
    """
    url, near = typed_url(url), []
    for source_hash in crawl_hashes(archive):
        for entry in Registry(archive, source_hash):
            if _loose(entry.url) == _loose(url):
                near.append((source_hash, entry))
    exact = [found for found in near if url_key(found[1].url) == url_key(url)]
    if not near:
        return None
    source_hash, entry = max(exact or near, key=lambda found: _recency(found[1]))
    seen = set()
    while entry.redirects_to and entry.url not in seen and not entry.versions:
        seen.add(entry.url)
        entry = Registry(archive, source_hash).find(entry.redirects_to) or entry
    return source_hash, entry


def _loose(url: str) -> str:
    return url_key(url).partition("://")[2].rstrip("/")


def _recency(entry: Entry) -> float:
    return entry.versions[-1].fetched_at.timestamp() if entry.versions else 0
