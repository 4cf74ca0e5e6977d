"""A source with an `extract` key, from `researchbot run` to its alerts and its history."""

import csv
import io
import json

import pytest

from researchbot.archive.evidence import Evidence
from researchbot.errors import UsageError
from researchbot.monitoring.managing import add_source
from researchbot.notify.outbox import Outbox
from researchbot.sources.collection import Sources
from tests.support.site import Reply
from tests.tables.conftest import KETTLES

TASK = {"records": "many", "follow": True, "key": ["name"], "fields": "name, maker, price"}


@pytest.fixture
def watch(shop, archive, cycle, hook):
    """Register the shop, and give a function that runs once and returns the check."""

    def register(**values):
        add_source(archive, {"url": shop.url, "name": "Kettles", "extract": TASK} | values)

        async def run(**given):
            report = await cycle(**{"force": True, "RESEARCHBOT_NOTIFY": hook.url} | given)
            assert report.problems == []
            return report.results[0] if report.results else None

        return run

    return register


def history(cli, *options):
    return list(csv.DictReader(io.StringIO(cli("export", "Kettles", "--table", *options).stdout)))


async def test_a_price_that_falls_below_a_limit_on_page_2_sends_one_alert(
    shop, watch, hook, archive, cli
):
    run = watch(alert_when={"price": {"below": 40}})
    assert (await run()).notes == ["6 rows from 2 pages"]
    assert await run(force=False) is None
    shop.sell(KETTLES | {"Ash": 45})
    assert (await run()).verdict == "changed"
    shop.sell(dict(sorted((KETTLES | {"Ash": 45}).items(), reverse=True)))
    assert (await run()).verdict == "unchanged"
    assert hook.posts == []

    shop.sell(KETTLES | {"Ash": 45, "Elm": 35})
    assert [(await run()).verdict for _ in range(2)] == ["changed", "unchanged"]
    [text], [issue] = hook.texts, Outbox(archive).scan()[0]
    for told in (text, issue.body):
        assert all(part in told for part in ("Elm kettle", "price", "70.00", "35.00"))
        assert "Ash" not in told
    assert history(cli)[-2]["_stored"] in issue.body
    assert len(json.loads(cli("changes", "--json").stdout)) == 2

    rows = history(cli)
    assert [row["price"] for row in rows if row["name"] == "Elm kettle"] == ["70.00"] * 2 + [
        "35.00"
    ]
    assert [row["_change"] for row in rows[12:]] == ["", "", "", "", "changed", ""]
    for row in rows:
        page = Evidence(archive).capture(row["_stored"])
        assert row["date"]
        assert page.url == row["_url"]
        assert f"{row['name']}</h2><span class=price>${row['price']}" in page.body.decode()
    assert len(history(cli, "--at", "2999-01-01")) == 6
    assert history(cli, "--since", "2999-01-01") == []
    assert cli("verify").exit_code == 0


@pytest.mark.parametrize("reply", [Reply("", 503), "<title>Kettles</title><h1>Back after tea</h1>"])
async def test_a_page_that_is_not_read_removes_nothing(shop, watch, hook, reply):
    run = watch()
    await run()
    shop.sell(KETTLES | {"Ash": 45})
    shop.site.pages[shop.second] = reply
    assert (await run()).reason == "0 added, 1 changed, 0 removed"
    assert (await run()).verdict == "failed"
    shop.sell({name: cost for name, cost in KETTLES.items() if name != "Elm"} | {"Ash": 45})
    assert (await run()).reason == "0 added, 0 changed, 1 removed"
    assert ["Elm" in text for text in hook.texts] == [False, True]


async def test_a_spent_budget_removes_nothing_and_is_no_failure(shop, watch, hook, archive):
    run = watch()
    await run()
    check = await run(max_pages=1)
    assert (check.verdict, "no row counts as removed" in check.notes[0]) == ("unchanged", True)
    assert (hook.posts, Sources(archive).find(shop.url).check_failures) == ([], 0)


async def test_a_redesign_that_empties_a_column_is_one_access_problem(shop, watch, hook, archive):
    run = watch()
    await run()
    shop.sell(KETTLES, price="<span>Sign in to see our offer</span>")
    assert [(await run()).cause for _ in range(2)] == ["columns-missing"] * 2
    [issue] = Outbox(archive).scan()[0]
    assert (issue.key.startswith("access-problem"), "price had values" in issue.body) == (
        True,
        True,
    )
    assert len(hook.posts) == 1

    shop.sell(KETTLES | {"Fir": 80})
    assert (await run()).reason == "0 added, 1 changed, 0 removed"
    assert Outbox(archive).get(issue.key).state == "closed"


async def test_a_fault_between_the_report_and_the_table_loses_and_doubles_nothing(
    shop, watch, hook, archive, cycle, cli
):
    run = watch()
    await run()
    [versions] = archive.root.glob("knowledge-graph/tables/*/versions")
    (versions / "000002.json").mkdir()
    shop.sell(KETTLES | {"Elm": 35})
    with pytest.raises(OSError):
        await cycle(force=True, RESEARCHBOT_NOTIFY=hook.url)
    (versions / "000002.json").rmdir()
    shop.sell(KETTLES | {"Elm": 30})
    await run()
    assert [row["price"] for row in history(cli) if "Elm" in row["name"]] == [
        "70.00",
        "35.00",
        "30.00",
    ]
    assert len(Outbox(archive).scan()[0]) == 2


async def test_a_table_that_was_never_read_is_reported_at_once(shop, watch, hook):
    shop.site.pages["/kettles/"] = Reply("", 403)
    assert (await watch()()).cause == "blocked"
    assert "403" in hook.texts[0]


async def test_a_source_from_the_public_never_reaches_a_private_address(shop, watch):
    assert (await watch(public_only=True)()).cause == "blocked"
    assert shop.site.hits == []


async def test_neither_the_monitor_nor_a_dry_run_reads_a_table(shop, watch, run_spider, cycle):
    watch()
    assert (await run_spider("monitor", force=True)).session.report.results == []
    assert [one.outcome for one in (await cycle(dry_run=True)).acquisitions] == ["planned"]
    assert shop.site.hits == []


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ({"extract": {"feilds": "a"}}, "did you mean fields"),
        ({"extract": "name, price"}, "expected a task's keys"),
        ({"extract": {"urls": "https://other.example/"}}, "own url is read"),
        ({"extract": TASK | {"key": "sku"}}, "sku is not one of the fields"),
        ({"extract": TASK, "alert_when": {"cost": {"below": 4}}}, "cost is not one of the fields"),
        (
            {"extract": {"examples": {"url": "https://other.example/", "values": {"a": "b"}}}},
            "examples must be pages of https://shop.example",
        ),
    ],
)
def test_a_task_that_cannot_work_is_refused(archive, values, fault):
    with pytest.raises(UsageError, match=fault):
        add_source(archive, {"url": "https://shop.example/"} | values)


async def test_a_sale_gives_the_price_to_pay(shop, watch, hook):
    run = watch(extract="{fields: [name, price], records: many, follow: yes}")
    await run()
    shop.sell(KETTLES)
    sale = "<del>$70.00</del> <ins>$35.00</ins>"
    shop.site.pages[shop.second] = shop.site.pages[shop.second].replace("$70.00", sale)
    await run()
    assert "price: 70.00 → 35.00" in hook.texts[0]
