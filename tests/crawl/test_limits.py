"""Budgets are exact, and nothing oversized stops a crawl."""

import gzip
import json
import random
import shutil

import pytest

from researchbot.errors import ResearchbotError
from tests.support import stored
from tests.support.site import Reply, page, redirect


def hub(count):
    return {"/": page("Home", *(f"/p/{n}" for n in range(count))), "*": lambda hit: page(hit.path)}


async def test_a_crawl_goes_on_over_runs_with_no_url_twice(site, crawl_on_both, archive):
    site.pages = hub(99)
    spider = await crawl_on_both(site.url("/"), max_pages_per_run=50)
    state = stored.state(archive)
    assert (state["status"], state["stop_reason"]) == ("paused", "max_pages_per_run")
    assert (state["visited_count"], len(state["frontier"]), spider.exit_code) == (50, 50, 0)
    assert "50 URLs left" in spider.summary()[0]
    await crawl_on_both(site.url("/"), max_pages_per_run=50)
    state = stored.state(archive)
    assert (state["status"], state["visited_count"], state["frontier"]) == ("completed", 100, [])
    assert len(site.paths) == len(set(site.paths)) == 100


async def test_max_pages_counts_stored_pages_and_can_be_raised(site, crawl_on_both, archive):
    site.pages = hub(30) | {"/p/2": Reply(status=404), "/p/3": redirect("/p/4")}
    await crawl_on_both(site.url("/"), max_pages=7)
    state = stored.state(archive)
    assert (state["status"], state["stop_reason"]) == ("completed", "max_pages")
    assert (state["visited_count"], len(site.paths)) == (7, 9)
    await crawl_on_both(site.url("/"), max_pages=12)
    assert (stored.state(archive)["visited_count"], len(site.paths)) == (12, 14)
    site.hits.clear()
    await crawl_on_both(site.url("/"))  # A refresh, within the limit that is remembered.
    assert (stored.state(archive)["visited_count"], len(site.paths)) == (12, 12)


async def test_max_depth_is_exact_and_can_be_raised(site, crawl, archive):
    site.pages = {f"/{n or ''}": page(f"Level {n}", f"/{n + 1}") for n in range(16)}
    await crawl(site.url("/"), max_depth=10)
    state = stored.state(archive)
    assert (state["visited_count"], state["frontier"]) == (11, [])
    assert stored.pages(archive)["/11"]["reason"] == "deeper than max_depth (10)"
    await crawl(site.url("/"), max_depth=12)
    assert site.paths[11:] == ["/11", "/12"]


async def test_each_url_has_its_least_depth_whatever_answers_first(site, crawl_on_both, archive):
    chance = random.Random(5)
    links = {n: chance.sample(range(70), 2) for n in range(70)}
    depths, edge = {0: 0}, [0]
    for node in edge:
        for target in links[node]:
            if target not in depths:
                depths[target] = depths[node] + 1
                edge.append(target)
    site.pages = {
        f"/{n}": Reply(page(f"Page {n}", *map(str, links[n])), delay=chance.choice([0, 0, 0.15]))
        for n in links
    }
    await crawl_on_both(site.url("/0"), scope="host", max_depth=5)
    fetched = {p: e["depth"] for p, e in stored.pages(archive).items() if e["status"] == "fetched"}
    assert fetched == {f"/{n}": depth for n, depth in depths.items() if depth <= 5}
    assert len(site.paths) == len(fetched)


async def test_a_long_frontier_overflows_into_its_own_file(site, crawl_on_both, archive, cli):
    site.pages = hub(1500)
    await crawl_on_both(site.url("/"), max_pages_per_run=1)
    assert "all intact" in cli("verify").stdout
    state = stored.state(archive)
    [overflow] = archive.crawls.glob("*/frontier_overflow.jsonl")
    rest = [json.loads(line)["url"] for line in overflow.read_text().splitlines()]
    assert (len(state["frontier"]), state["frontier_overflow_count"]) == (1000, 500)
    assert [w["url"] for w in state["frontier"]] + rest == [
        site.url(f"/p/{n}") for n in range(1500)
    ]


async def test_the_overflow_file_is_read_when_the_job_folder_is_gone(site, crawl, archive):
    listed = "\n".join(site.url(f"/{n}") for n in range(1100))
    site.pages = {"/sitemap.xml": listed, "*": page("Any")}
    await crawl(site.url("/"), max_pages_per_run=1)
    shutil.rmtree(archive.jobs)
    assert (await crawl(site.url("/"), max_pages_per_run=1)).site.state.left == 1099
    [overflow] = archive.crawls.glob("*/frontier_overflow.jsonl")
    for damage in (lambda: overflow.write_text("{"), overflow.unlink):
        shutil.rmtree(archive.jobs)
        damage()
        with pytest.raises(ResearchbotError, match=r"frontier_overflow\.jsonl is damaged"):
            await crawl(site.url("/"))


async def test_a_url_past_a_limit_is_recorded_and_the_crawl_goes_on(site, crawl, archive):
    long = "/" + "x" * 3000
    starts = [
        "/big",
        "/bomb",
        "/slow",
        "/deep",
        "/hop/0",
        "/loop/a",
        "/self",
        "/ftp",
        "/odd",
        "/far",
        "/cut",
        "/r/",
    ]
    site.pages = {
        "/": page("Home", *starts, long, "/fine"),
        "/big": "x" * 200_000,
        "/bomb": Reply(gzip.compress(b"x" * 10**7), headers={"Content-Encoding": "gzip"}),
        "/slow": Reply("late", delay=3),
        "/deep": "<div>" * 5000,
        "/loop/a": redirect("/loop/b"),
        "/loop/b": redirect("/loop/a"),
        "/self": redirect("/self"),
        "/ftp": redirect("file:///etc/hostname"),
        "/odd": redirect("http://[::1/"),
        "/far": redirect(long),
        "/cut": Reply("half", headers={"Content-Length": "99", "Connection": "close"}),
        "/fine": page("Fine"),
        "*": page("Relative", "more/"),
    } | {f"/hop/{n}": redirect(f"/hop/{n + 1}") for n in range(30)}
    spider = await crawl(site.url("/"), DOWNLOAD_MAXSIZE=100_000, DOWNLOAD_TIMEOUT=2, RETRY_TIMES=0)
    reasons = {path: entry["reason"] for path, entry in stored.pages(archive).items()}
    assert "larger than the limit" in reasons["/big"]
    assert "larger than the limit" in reasons["/bomb"]
    assert reasons["/slow"] == "timed out"
    assert "nested" in reasons["/deep"]
    assert reasons["/hop/10"] == "more than 10 redirects"
    assert reasons["/loop/b"] == reasons["/self"] == "redirects in a loop"
    assert "plain http(s)" in reasons["/ftp"]
    assert "malformed" in reasons["/odd"] and "over 2,048" in reasons["/far"]
    assert reasons["/cut"] == "the response was cut short"
    assert "longer than 2,048" in reasons[long]
    assert reasons["/r/more/more/more/"] == "the path repeats itself"
    assert (reasons["/fine"], spider.exit_code) == ("", 0)
