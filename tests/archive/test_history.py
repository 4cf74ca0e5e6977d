"""One history for each URL: across sources, moves, restarts and wrong clocks."""

import json
import shutil
from datetime import timedelta

import pytest

from researchbot.archive.history import page_history
from researchbot.times import now
from tests.support import stored
from tests.support.site import Reply, page, redirect


def fees(amount, title="Fees"):
    return page(title, text=f"A berth costs {amount} euros a night.")


def ids(cli, url):
    return [row["version"] for row in json.loads(cli("show", url, "--versions", "--json").stdout)]


def exported(cli, *options):
    rows = map(json.loads, cli("export", *options).stdout.splitlines())
    return {"/" + row["url"].split("/", 3)[3]: row.get("change", row["markdown"]) for row in rows}


async def test_two_sources_share_a_history_whose_ids_last(site, crawl, cli, archive):
    url = site.url("/docs/fees")
    site.pages = {
        "/": page("Home", "/docs/"),
        "/docs/": page("Docs", "fees"),
        "/docs/fees": fees(10),
    }
    await crawl(site.url("/"))
    then, [first] = now().isoformat(), ids(cli, url)
    site.pages["/docs/fees"] = fees(12)
    await crawl(site.url("/docs/"))
    await crawl(site.url("/"))
    assert "10 euros" in cli("show", url, "--at", then).stdout
    assert "[-10-]{+12+}" in cli("diff", url).stdout
    assert "[-10-]{+12+}" in cli("diff", url, "--from", first).stdout
    assert cli("show", url, "--at", first, "--original").stdout == fees(10)
    assert "no version" in cli("show", url, "--at", "f" * 12).stderr
    assert len(json.loads(cli("search", "berth", "--json").stdout)) == 1
    assert "10 euros" in exported(cli, "--at", then)["/docs/fees"]
    listed = ids(cli, url)
    assert len(listed) == 2 and listed[0] == first
    shutil.rmtree(archive.cache)
    assert ids(cli, url) == listed


async def test_a_move_keeps_the_history_even_when_the_redirect_goes(site, crawl, cli):
    site.pages = {"/": page("Home", "/old"), "/old": fees(10)}
    await crawl(site.url("/"))
    then = now().isoformat()
    site.pages |= {"/old": redirect("/via"), "/via": redirect("/new"), "/new": fees(12, "Prices")}
    await crawl(site.url("/"))
    for path in ("/old", "/new"):
        assert "[-10-]{+12+}" in cli("diff", site.url(path)).stdout
    assert exported(cli, "--since", then) == {"/old": "removed", "/new": "added"}
    assert list(exported(cli, "--at", then)) == ["/", "/old"]
    [hit] = json.loads(cli("search", "berth", "--all-versions", "--json").stdout)
    assert (hit["url"], hit["gone_at"]) == (site.url("/new"), None)
    site.pages |= {"/": page("Home", "/new"), "/old": None}
    await crawl(site.url("/"), force_restart=True)
    assert len(ids(cli, site.url("/new"))) == 2


async def test_a_whole_site_moves(site, make_site, crawl, cli):
    site.pages = {"/": page("Home", "/fees"), "/fees": fees(10)}
    await crawl(site.url("/"))
    other = make_site({"/": page("Home", "/fees"), "/fees": fees(12)})
    site.pages = {"*": lambda hit: redirect(other.url(hit.path))}
    await crawl(site.url("/"))
    assert "[-10-]{+12+}" in cli("diff", other.url("/fees")).stdout


async def test_pages_that_are_sent_to_another_page_keep_their_own_histories(site, crawl, cli):
    site.pages = {"/": page("Home", "/a", "/b", "/c"), "*": lambda hit: page(hit.path)}
    await crawl(site.url("/"))
    site.pages |= {"/a": redirect("/"), "/b": redirect("/all"), "/c": redirect("/all")}
    await crawl(site.url("/"))
    assert [len(ids(cli, site.url(path))) for path in ("/", "/a", "/b", "/all")] == [1] * 4
    shown = cli("show", site.url("/a"))
    assert "notes on /a" in shown.stdout and "gone since" in shown.stderr


async def test_a_page_that_moves_back(site, crawl, cli):
    site.pages = {"/": page("Home", "/a"), "/a": fees(10)}
    for change in (
        {},
        {"/a": redirect("/b"), "/b": fees(12)},
        {"/a": fees(15), "/b": redirect("/a")},
    ):
        site.pages |= change
        await crawl(site.url("/"))
    assert len(ids(cli, site.url("/a"))) == 3
    assert "[-12-]{+15+}" in cli("diff", site.url("/b")).stdout
    assert list(exported(cli)) == ["/", "/a"]


async def test_a_restart_leaves_what_waits_or_fails_as_it_was(site, crawl, cli, archive):
    paths = [f"/{name}" for name in "abcd"]
    site.pages = {"/": page("Home", *paths), "*": lambda hit: page(hit.path)}
    await crawl(site.url("/"), CONCURRENT_REQUESTS=1)  # A restart keeps the order of the answers.
    then = now().isoformat()
    await crawl(site.url("/"), force_restart=True, max_pages_per_run=2)
    assert stored.state(archive)["visited_count"] == 2
    assert (len(exported(cli)), exported(cli, "--since", then)) == (5, {})
    assert "gone" not in cli("show", site.url("/d")).stderr
    assert len(json.loads(cli("search", "notes", "--json").stdout)) == 5
    shutil.rmtree(archive.jobs)
    site.pages |= {"/c": Reply(status=500), "/d": Reply(status=404)}
    await crawl(site.url("/"), RETRY_TIMES=0)
    assert exported(cli, "--since", then) == {"/d": "removed"}
    assert "/c" not in cli("pages", "--status", "removed").stdout
    assert "/c" in cli("pages", "--status", "failed").stdout


@pytest.mark.parametrize("years", [10, -10])
@pytest.mark.parametrize("numbered", [True, False], ids=["today", "first release"])
async def test_a_wrong_clock_leaves_the_order(site, crawl, run_spider, archive, years, numbered):
    for amount in (10, 12, 15):
        site.pages["/"] = fees(amount)
        if amount > 10:
            await run_spider("monitor", force=True)
        await crawl(site.url("/"))
    [registry], [log] = archive.crawls.glob("*/pages_*"), archive.checks.glob("*/log.jsonl")
    [entry], checks = stored.entries(archive), list(map(json.loads, log.read_text().splitlines()))
    wrong = (now() + timedelta(days=365 * years)).isoformat()
    entry["versions"][1]["fetched_at"] = checks[0]["at"] = wrong
    for record in [] if numbered else entry["versions"] + checks:
        del record["serial"]
    registry.write_text(json.dumps([entry]))
    log.write_text("".join(json.dumps(check) + "\n" for check in checks))
    history = page_history(archive, site.url("/"))
    texts = [(archive.root / period.path / "content.md").read_text() for period in history.periods]
    assert [text.split("costs ")[1][:2] for text in texts] == ["10", "12", "15"]
    assert history.span_for(now()).period is history.periods[-1]


async def test_search_says_when_words_came_and_went(site, crawl, cli):
    moments = []
    for text in (
        "Dogs are welcome.",
        "Dogs are welcome. Cats too.",
        "No pets.",
        "Dogs are welcome.",
    ):
        site.pages["/"] = page("Rules", text=text)
        for _ in range(2):  # A page that differs at every look would be taken for a rotation.
            await crawl(site.url("/"))
        moments.append(now().isoformat())

    def hits(*query):
        return json.loads(cli("search", *query, "--json").stdout)

    assert hits("cats") == hits("cats", "--at", moments[0]) == []
    assert [hit["snippet"] for hit in hits("pets", "--at", moments[2])] == ["Rules No pets."]
    again, earlier = hits("dogs", "--all-versions")
    assert again["gone_at"] is None and again["first_seen"] > moments[2]
    assert earlier["first_seen"] < moments[0] and moments[1] < earlier["gone_at"] < moments[2]
    assert "Cats too" in cli("show", site.url("/"), "--at", earlier["version"]).stdout
    assert "gone since" in cli("search", "cats", "--all-versions").stdout
    assert cli("search", "cats", "--all-versions", "--at", "7d").exit_code == 2


async def test_what_only_the_monitor_saw_is_searched_and_exported(site, crawl, run_spider, cli):
    site.pages["/"] = fees(10)
    await crawl(site.url("/"))
    for amount in (10, 12, 12):
        site.pages["/"] = fees(amount)
        await run_spider("monitor", force=True)
        assert f"{amount} euros" in cli("search", "berth").stdout
    assert "12 euros" in exported(cli)["/"]
