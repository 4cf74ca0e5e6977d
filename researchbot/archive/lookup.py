"""Finding crawls in an archive by what a person types."""

from researchbot.archive.crawl_state import CrawlState, StateFiles, crawl_hashes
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


def select_sources(archive: Archive, name: str | None) -> list[str] | None:
    """Return the source hashes that a name stands for, or with no name None, which is all."""
    archive.require()
    if name is None:
        return None
    if name not in crawl_hashes(archive) and (source := Sources(archive).find(typed_url(name))):
        return [source.source_hash]
    return [state.source_hash for state in select_crawls(archive, name)]


def _crawls_around(archive: Archive, url: str) -> list[CrawlState]:
    states = load_crawls(archive)[0]
    found = [state for state in states if _loose(state.url) == _loose(url)]
    found = found or [
        state for state in states if url in Scope(state.url, state.configuration.scope)
    ]
    if len(found) != 1:
        raise ResearchbotError(f"no crawl starts at {url}; `researchbot status` lists the crawls")
    return found


def _loose(url: str) -> str:
    return url_key(url).partition("://")[2].rstrip("/")
