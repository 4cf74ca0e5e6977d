"""Runs the real spider on a simulated shop, and scores its records against the answers."""

import json
import time
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import urljoin

from pydantic import BaseModel
from scrapy.crawler import AsyncCrawlerRunner
from selectolax.lexbor import LexborHTMLParser

from researchbot.agents.memory.episodes import Episodes
from researchbot.errors import ResearchbotError
from researchbot.runtime.launch import run_spider
from researchbot.simulator.pages import shop_pages, shown_values
from researchbot.simulator.server import serving
from researchbot.simulator.shop import FIELDS, Product, Scenario, Shop

Rows = Sequence[Mapping[str, Any]]


class Trial(BaseModel):
    """One episode, in a section that no earlier one saw."""

    section: str
    strategy: str
    records: int
    accuracy: float
    """F1 over values. A wrong value is both a false one and a missed one."""
    requests: int
    requests_to_last_record: int
    seconds: float


class Report(BaseModel):
    scenario: Scenario
    seed: int
    completion: float
    """The share of products whose record is right in every field."""
    recovery: float | None
    """The same, among the products that the scenario's fault touches."""
    generalisation: float
    """Accuracy in the sections after the first, which has the only example."""
    cost: int
    """Requests in all."""
    latency: float
    """Seconds an episode."""
    episodes: list[Trial]


async def simulate(
    runner: AsyncCrawlerRunner,
    folder: Path,
    scenario: Scenario,
    seed: int,
    episodes: int,
    choices: Mapping[str, Any],
) -> Report:
    """Run episodes on one shop, with `folder` as their archive. `choices` are spider arguments."""
    shop, trials = Shop(scenario, seed), []
    right: list[tuple[Product, bool]] = []
    folder.mkdir(parents=True, exist_ok=True)
    settings = {"RESEARCHBOT_DATA": str(folder), "DOWNLOAD_DELAY": 0, "PRINT_SUMMARY": False}
    settings |= {"REDIS_URL": None, "HTTPPROXY_ENABLED": False}
    arguments = {"task": folder / "task.json", "render": scenario == "delayed-rendering", **choices}
    with serving(shop_pages(shop)) as (origin, asked):
        example = shop.sections[shop.names[0]][0]
        for number, section in enumerate(shop.names[:episodes]):
            task = {
                "goal": f"All {section}",
                "urls": [origin + shop.list_path(section, 1)],
                "follow": True,
                "fields": FIELDS,
                "examples": [{"url": origin + example.path, "values": shown_values(example)}],
                "seed": seed + number,
            }
            arguments["task"].write_text(json.dumps(task))
            asked.clear()
            started = time.monotonic()
            spider = await run_spider(runner, "extract", arguments, settings)
            seconds = time.monotonic() - started
            if spider.interrupted:
                raise ResearchbotError("interrupted")
            with Episodes(spider.archive) as store:
                rows, plan = store.records(spider.episode_id), store.get(spider.episode_id).plan
            if plan is None:
                raise spider.failure
            products = {origin + product.path: product for product in shop.sections[section]}
            found = {row["_url"]: {name: row[name] for name in FIELDS} for row in rows}
            right += [(p, found.get(url) == p.values) for url, p in products.items()]
            trials.append(
                Trial(
                    section=section,
                    strategy=plan.strategy,
                    records=len(rows),
                    accuracy=accuracy(rows, products),
                    requests=len(asked),
                    requests_to_last_record=_last_record(asked, shop.sections[section]),
                    seconds=round(seconds, 2),
                )
            )
    troubled = [is_right for product, is_right in right if product.troubled]
    return Report(
        scenario=scenario,
        seed=seed,
        completion=mean(is_right for _, is_right in right),
        recovery=mean(troubled) if troubled else None,
        generalisation=mean(trial.accuracy for trial in trials[1:] or trials),
        cost=sum(trial.requests for trial in trials),
        latency=round(mean(trial.seconds for trial in trials), 2),
        episodes=trials,
    )


def accuracy(rows: Rows, products: Mapping[str, Product]) -> float:
    given = [
        (row["_url"], name, row[name]) for row in rows for name in FIELDS if row[name] is not None
    ]
    wanted = {
        (url, n, v) for url, p in products.items() for n, v in p.values.items() if v is not None
    }
    return 2 * len(wanted.intersection(given)) / (len(given) + len(wanted))


def breadth_first(shop: Shop, section: str) -> tuple[int, int]:
    """Count a breadth-first search's requests in a section: all, and to the last record."""
    pages, start = shop_pages(shop), shop.list_path(section, 1)
    waiting, asked = deque([start]), [start]
    while waiting:
        path = waiting.popleft()
        for link in LexborHTMLParser(pages.get(path, "")).css("a[href]"):
            target = urljoin(path, link.attributes["href"])
            if target.startswith(start) and target not in asked:
                asked.append(target)
                waiting.append(target)
    return len(asked), _last_record(asked, shop.sections[section])


def _last_record(asked: list[str], products: list[Product]) -> int:
    paths = {product.path for product in products}
    return max((at for at, path in enumerate(asked, 1) if path in paths), default=0)
