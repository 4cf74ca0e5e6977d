"""`extract --diff`."""

import csv
import json

import pytest

from tests.support.site import Reply
from tests.tables.conftest import KETTLES


@pytest.fixture
def run(shop, run_spider, tmp_path):
    """Extract the shop's list, and give the spider and the rows that it wrote."""

    async def run(kind="jsonlines", **given):
        path = tmp_path / f"rows.{kind}"
        feeds = {str(path): {"format": kind, "overwrite": True}}
        task = {"url": shop.url, "fields": "name,maker,price", "records": "many", "follow": True}
        spider = await run_spider(
            "extract", FEEDS=feeds, RETRY_TIMES=0, **task | {"diff": True} | given
        )
        lines = path.read_text().splitlines()
        return spider, list(csv.DictReader(lines) if kind == "csv" else map(json.loads, lines))

    return run


def told(rows):
    return [(row["_change"], row["name"], row["price"]) for row in rows]


async def test_only_what_differs_from_the_last_run_of_any_kind(shop, run):
    await run(diff=False)
    shop.sell({"Gum": 5} | {name: KETTLES[name] for name in list(KETTLES)[1:]} | {"Elm": 35})
    spider, rows = await run()
    assert told(rows) == [
        ("added", "Gum kettle", "5.00"),
        ("changed", "Elm kettle", "35.00"),
        ("removed", "Ash kettle", "50.00"),
    ]
    assert [row["_before"] and row["_before"]["price"] for row in rows] == [None, "70.00", "50.00"]
    assert "Since the last run, by name: 1 added, 1 changed, 1 removed." in spider.summary()
    spider, rows = await run()
    assert (rows, spider.exit_code) == ([], 0)


async def test_a_csv_has_the_old_values_even_if_its_first_row_is_new(shop, run):
    assert {row["_change"] for row in (await run())[1]} == {"added"}
    shop.sell({"Gum": 5} | KETTLES | {"Elm": 35})
    assert [row["_before_price"] for row in (await run("csv"))[1]] == ["", "70.00"]


async def test_rows_on_a_page_that_failed_neither_go_nor_come_back(shop, run):
    await run()
    shop.site.pages[shop.second] = Reply("", 503)
    spider, rows = await run()
    assert (rows, "no row counts as removed" in " ".join(spider.summary())) == ([], True)
    shop.sell(KETTLES | {"Fir": 80})
    assert told((await run())[1]) == [("changed", "Fir kettle", "80.00")]


async def test_an_emptied_column_fails_until_a_plain_run_accepts_it(shop, run):
    await run()
    shop.sell(KETTLES, price="<span>Sign in to see our offer</span>")
    for _ in range(2):
        assert "price had values" in str((await run())[0].failure)
    await run(diff=False)
    spider, rows = await run()
    assert (rows, spider.exit_code) == ([], 0)
