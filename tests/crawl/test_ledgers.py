"""One suite over both ledgers, through the frontier."""

import random
from types import SimpleNamespace

import pytest

from researchbot.archive.registry import Entry, Version
from researchbot.crawl.admission import Admission
from researchbot.crawl.frontier import Frontier, Offer
from researchbot.crawl.ledger import Limits
from researchbot.crawl.ledger_redis import RedisLedger
from researchbot.crawl.ledger_sqlite import SqliteLedger
from researchbot.runtime.launch import project_settings
from researchbot.sources.options import CrawlOptions
from researchbot.sources.scope import Scope
from researchbot.times import now

ROOMY = Limits(pages=1000, pages_this_run=1000, per_host=1000)


@pytest.fixture(params=["sqlite", "redis"])
def connect(request, tmp_path, archive):
    def open_ledger():
        if request.param == "sqlite":
            return SqliteLedger(tmp_path / "frontier.sqlite")
        settings = project_settings({"REDIS_URL": request.getfixturevalue("redis_server").url})
        return RedisLedger(SimpleNamespace(name="site", settings=settings), archive, "0" * 16)

    return lambda: Frontier(
        open_ledger(), Scope("http://a.org/", "domain"), Admission(CrawlOptions(max_depth=4)), True
    )


def fetched(entry, *links):
    version = Version(fetched_at=now(), content_hash="c", original_hash="o", path="p")
    links = [{"url": link, "text": ""} for link in links]
    return Entry(
        url=entry.url, depth=entry.depth, status="fetched", versions=[version], links=links
    )


def test_shallow_urls_go_first_and_a_busy_host_is_passed_over(connect):
    frontier = connect()
    frontier.add(
        [
            Offer("http://b.a.org/", 3),
            *(Offer(f"http://a.org/{n}", 2) for n in range(9)),
            Offer("http://a.org/top", 1),
        ]
    )
    one_a_host = ROOMY._replace(per_host=1)
    assert frontier.lease(one_a_host).url == "http://a.org/top"
    assert frontier.lease(one_a_host).url == "http://b.a.org/"
    assert frontier.lease(one_a_host) is None
    assert frontier.lease(ROOMY).url == "http://a.org/0"


def test_a_lease_that_is_not_finished_loses_nothing(connect):
    frontier = connect()
    frontier.add([Offer("http://a.org/", 0)])
    frontier.release(frontier.lease(ROOMY).url)
    assert frontier.lease(ROOMY).url == "http://a.org/"
    frontier.ledger.close()
    assert connect().lease(ROOMY).url == "http://a.org/"


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_answers_gives_the_least_depths(connect, seed):
    chance, urls = random.Random(seed), [f"http://a.org/{n}" for n in range(50)]
    links = {url: chance.sample(urls, 2) for url in urls}
    depths, edge = {urls[0]: 0}, [urls[0]]
    for url in edge:
        for target in links[url] if depths[url] <= 4 else ():
            if target not in depths:
                depths[target] = depths[url] + 1
                edge.append(target)
    frontier, held, finished = connect(), [], []
    frontier.add([Offer(urls[0], 0)])
    while True:
        held += iter(lambda: frontier.lease(ROOMY), None)
        if not held:
            break
        entry = held.pop(chance.choice([-1, -1, chance.randrange(len(held))]))
        frontier.finish(fetched(entry, *links[entry.url], "http://other.org/"))
        finished.append(entry.url)
    assert sorted(finished) == sorted(url for url in depths if depths[url] <= 4)
    assert frontier.ledger.depths(urls) == depths
    counts = frontier.counts()
    assert (counts["fetched"], counts["inside"]) == (len(finished), len(depths))
    assert (counts["outside"], counts["queued"]) == (1, 0)
