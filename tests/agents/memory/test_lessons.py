"""One suite over both places that memory can live in."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from researchbot.agents.memory.episodes import Episodes
from researchbot.agents.memory.lessons import Route, Shelf, StrategyRow, open_memory
from researchbot.archive.evidence import Capture
from researchbot.extraction import selector_rule
from researchbot.runtime.launch import project_settings
from researchbot.store.files import NewerFormatError
from researchbot.times import now

PRICE, NAME = selector_rule("price", ".price"), selector_rule("name", "h1")


@pytest.fixture(params=["sqlite", "redis"])
def connect(request, archive):
    url = request.getfixturevalue("redis_server").url if request.param == "redis" else None
    settings = project_settings({"REDIS_URL": url})
    with ExitStack() as stack:
        yield lambda: open_memory(stack.enter_context(Episodes(archive)).database, settings)


def shelf(site="a.test", **parts):
    return Shelf(site=site, name="one", **parts)


def test_episodes_at_once_lose_nothing_of_each_other(connect):
    before = shelf(rules=[PRICE])
    connect().keep(before, shelf())

    def run(number):
        rules = [PRICE.model_copy(update={"successes": 2}), selector_rule(f"f{number}", "b")]
        memory = connect()
        memory.keep(shelf(rules=rules, routes={"/*": Route(visits=3, useful=1)}), before)
        memory.count_episode(
            StrategyRow(
                site="a.test", signature="listed", strategy="table-centric", episodes=1, reward=0.5
            )
        )

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, range(8)))
    stored = connect().shelf("a.test", "one")
    assert (len(stored.rules), stored.rules[0].successes) == (9, 16)
    assert stored.routes == {"/*": Route(visits=24, useful=8)}
    assert [(row.episodes, row.reward) for row in connect().strategies()] == [(8, 0.5)]


def test_forgetting_and_pruning(connect):
    memory = connect()
    for site in ("a.test", "a.test.org", "b.test", "c.test"):
        memory.keep(shelf(site, rules=[PRICE, NAME]), shelf(site))
    memory.forget("a.test")
    assert memory.forget("c.test", "price") == 1
    assert [(s.site, len(s.rules)) for s in memory.shelves()] == [
        ("a.test.org", 2),
        ("b.test", 2),
        ("c.test", 1),
    ]
    memory.prune(kept=2)
    assert [s.site for s in memory.shelves()] == ["b.test", "c.test"]


def test_an_example_keeps_its_first_page(connect):
    memory = connect()
    for body in (b"\xff first", b"second"):
        capture = Capture(url="http://a.test/", fetched_at=now(), status=200, headers={}, body=body)
        memory.keep_example("a.test", "key", capture)
    assert connect().example("a.test", "key").body == b"\xff first"
    assert memory.example("a.test", "other") is None


def test_a_newer_format_is_refused(connect):
    connect().keep(shelf(format_version=2), shelf())
    with pytest.raises(NewerFormatError):
        connect().shelves()
    with pytest.raises(NewerFormatError):
        connect().keep(shelf(), shelf())
