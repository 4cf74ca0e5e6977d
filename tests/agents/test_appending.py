"""Adding to a file that a stopped run, a full disk or another task has left."""

import json
import time

import pytest

from researchbot.agents import roles
from tests.agents.test_feeds import rows_of
from tests.support.shop import KETTLES, numbered, products
from tests.support.site import Reply


class Quitter(roles.Verifier):
    """Stops the run at its second page."""

    async def accept(self, request):
        if "steel" in request.page.url:
            self.crawler.spider.stop()
        return request.records


@pytest.fixture
def add(site, extract):
    site.pages = products()

    def run(path, paths=tuple(site.pages), **given):
        feeds = {str(path): {"format": path.suffix[1:]}}
        return extract([site.url(each) for each in paths], FEEDS=feeds, **given)

    return run


def names_in(path):
    if path.suffix == ".csv":
        return [row["name"] for row in rows_of(path)]
    return [json.loads(line)["name"] for line in path.read_text().splitlines()]


async def test_a_record_starts_on_a_line_of_its_own(add, tmp_path):
    path = tmp_path / "o.jsonl"
    path.write_text('{"name": "Ha')
    await add(path)
    half, *lines = path.read_text().splitlines()
    assert half == '{"name": "Ha' and [json.loads(line)["name"] for line in lines] == [*KETTLES]


@pytest.mark.parametrize("half", ["Ha", '"Ha', '"Ha\r\n', '5" pot,1'])
async def test_half_a_row_swallows_no_other(add, tmp_path, half):
    path = tmp_path / "o.csv"
    path.write_bytes(f"name,price,price_currency\r\n{half}".encode())
    await add(path)
    assert names_in(path)[1:] == [*KETTLES]


@pytest.mark.parametrize("name", ["o.csv", "o.jsonl"])
async def test_a_stopped_runs_rows_are_replaced_and_no_others(add, tmp_path, name):
    path = tmp_path / name
    await add(path, EXTENSIONS={Quitter: 0})
    assert names_in(path) == [*KETTLES][:2]
    await add(path, ["/shop/glass-kettle"])
    assert "were replaced" in (await add(path)).summary
    await add(path)
    assert names_in(path) == ["Glass kettle", *KETTLES, *KETTLES]


async def test_a_file_that_was_edited_since_loses_nothing(add, tmp_path):
    path = tmp_path / "o.csv"
    await add(path, EXTENSIONS={Quitter: 0})
    path.write_bytes(path.read_bytes().replace(b"Copper kettle,", b"Mine,"))
    assert "was edited" in (await add(path)).summary
    assert names_in(path) == ["Mine", "Steel kettle", *KETTLES]


async def test_a_run_that_is_killed_and_repeated_gives_each_row_once(site, add, spawn, tmp_path):
    pages, path = products(numbered(1, 6)), tmp_path / "o.csv"
    site.pages = pages | {"/shop/model-4-kettle": Reply(delay=30)}
    urls = map(site.url, pages)
    process = spawn("researchbot", "extract", *urls, "-f", "name,price", "-o", path, "--delay=0")
    while not (path.exists() and len(names_in(path)) == 3):
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.wait()
    site.pages = pages
    await add(path, pages)
    assert names_in(path) == [*numbered(1, 6)]
