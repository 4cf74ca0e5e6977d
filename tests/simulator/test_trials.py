import json

import pytest
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.utils.defer import deferred_from_coro

from researchbot.runtime.launch import project_settings
from researchbot.simulator.pages import shop_pages
from researchbot.simulator.shop import Shop
from researchbot.simulator.trials import accuracy, breadth_first, simulate


@pytest.fixture
def trial(tmp_path_factory):
    def run(scenario, seed=1, **choices):
        runner, folder = AsyncCrawlerRunner(project_settings()), tmp_path_factory.mktemp("shop")
        return deferred_from_coro(simulate(runner, folder, scenario, seed, 2, choices))

    return run


def test_a_seed_fixes_the_site():
    first, again, other = (shop_pages(Shop("noisy-html", seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_wrong_missing_and_repeated_values_all_cost():
    shop = Shop("clean", 1)
    products = {product.path: product for product in shop.sections[shop.names[0]]}
    rows = [product.values | {"_url": url} for url, product in products.items()]
    assert accuracy(rows, products) == 1
    for spoiled in (rows[1:], rows + rows[:1], [rows[0] | {"price": "1.00"}, *rows[1:]]):
        assert 0.9 < accuracy(spoiled, products) < 1


async def test_memory_saves_requests_at_no_cost_in_accuracy(trial):
    first, later = (await trial("clean")).episodes
    assert later.requests <= 0.7 * first.requests and later.accuracy >= first.accuracy > 0.95
    shop = Shop("clean", 1)
    in_all, to_last_record = breadth_first(shop, first.section)
    assert first.requests <= in_all and first.requests_to_last_record <= to_last_record
    first, later = (await trial("clean", memory=False)).episodes
    assert later.requests >= first.requests


@pytest.mark.parametrize("scenario", ["noisy-html", "missing-fields", "redesign"])
async def test_the_agents_recover(trial, scenario):
    assert (await trial(scenario)).recovery > 0.9


def test_the_command_reports_each_measure_and_leaves_the_archive_alone(shell, archive):
    (report,) = json.loads(shell("researchbot", "simulate", "broken-pagination", "--json").stdout)
    assert report["completion"] == report["recovery"] == report["generalisation"] == 1
    assert report["cost"] > 32 and report["latency"] > 0
    assert not archive.root.exists()
