"""What the agents gain from memory, and how fast they read a site that they have learned.

python benchmarks/learning.py [--sites N] [--only PART] [--crawl URL --fields A,B]

learning: ten episodes on each simulated shop, each in a section not seen before, with and without
memory, beside breadth-first search. reading: a stored crawl, read a second time. search: queries
on 100,000 stored pages of made-up words, whose frequencies follow Zipf's law.
"""

import argparse
import itertools
import random
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from scrapy.crawler import AsyncCrawlerProcess

from researchbot.archive.registry import BATCH_SIZE, Entry, Registry, Version
from researchbot.archive.search import search, update_index
from researchbot.runtime.launch import drive, project_settings, run_spider
from researchbot.simulator.pages import shop_pages
from researchbot.simulator.server import serving
from researchbot.simulator.shop import FIELDS, Shop
from researchbot.simulator.trials import breadth_first, simulate
from researchbot.store.folder import Archive
from researchbot.times import now

EPISODES = 10
SEARCHED_PAGES = 100_000


async def learning(runner, folder: Path, sites: int) -> None:
    seeds = range(1, sites + 1)
    shops = [Shop("clean", seed) for seed in seeds]
    total, last = zip(*(breadth_first(shop, shop.names[0]) for shop in shops), strict=True)
    print(f"breadth-first: {mean(total):.1f} requests, {mean(last):.1f} to the last record")
    for memory in (True, False):
        runs = [
            (
                await simulate(
                    runner, folder / f"{memory}{seed}", "clean", seed, EPISODES, {"memory": memory}
                )
            ).episodes
            for seed in seeds
        ]
        print(f"memory {'on' if memory else 'off'}, mean of {sites} sites")
        for number in (1, 2, EPISODES):
            own = [run[number - 1] for run in runs]
            print(
                f"  episode {number}: {mean(t.requests for t in own):.1f} requests,"
                f" {mean(t.requests_to_last_record for t in own):.1f} to the last record,"
                f" F1 {mean(t.accuracy for t in own):.3f}"
            )
        gains = [1 - run[-1].requests / run[0].requests for run in runs]
        print(f"  fewer requests: {mean(gains):.0%} (from {min(gains):.0%} to {max(gains):.0%})")


async def reading(runner, folder: Path, url: str, fields: str) -> None:
    settings = {"RESEARCHBOT_DATA": str(folder)}
    await run_spider(runner, "site", {"url": url, "max_pages": 1000}, settings)
    for label in ("first", "learned"):
        wall, cpu = time.monotonic(), time.process_time()
        spider = await run_spider(runner, "extract", {"source": url, "fields": fields}, settings)
        wall, cpu = time.monotonic() - wall, time.process_time() - cpu
        done = spider.journal.progress
        print(
            f"archive, {label} run: {done.records} records from {done.pages} pages,"
            f" {done.pages / wall:.0f} pages a second ({done.pages / cpu:.0f} by CPU time)"
        )


def searching(folder: Path) -> None:
    archive, chance = Archive(folder), random.Random(1)
    words = ["".join(chance.choices("bcdfgklmnprtvaiou", k=7)) for _ in range(50_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for batch in range(SEARCHED_PAGES // BATCH_SIZE):
        entries = []
        for number in range(batch * BATCH_SIZE, (batch + 1) * BATCH_SIZE):
            path, text = (
                f"evidence/parsed/{batch}/{number}",
                chance.choices(words, cum_weights=weights, k=300),
            )
            (folder / path).mkdir(parents=True)
            (folder / path / "content.md").write_text(" ".join(text))
            version = Version(fetched_at=now(), content_hash="", original_hash="", path=path)
            entry = Entry(
                url=f"https://site.test/{number}",
                status="fetched",
                title=" ".join(text[:5]),
                path=path,
                versions=[version],
            )
            entries.append(entry.model_dump_json())
        Registry(archive, f"{batch:016x}").write(0, entries)
    started = time.process_time()
    update_index(archive)
    print(
        f"search: indexed {SEARCHED_PAGES:,} pages in {time.process_time() - started:.0f} s of CPU"
    )
    kinds = {
        "one rare word": lambda: chance.choice(words[1000:]),
        "two common words": lambda: " ".join(chance.sample(words[20:200], 2)),
        "a word on every page": lambda: chance.choice(words[:3]),
    }
    for kind, query in kinds.items():
        times = []
        for _ in range(15):
            started = time.process_time()
            search(archive, query())
            times.append(time.process_time() - started)
        print(f"  {kind}: median {median(times) * 1000:.0f} ms of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sites", type=int, default=5)
    parser.add_argument("--only", choices=("learning", "reading", "search"))
    parser.add_argument(
        "--crawl", metavar="URL", help="a site of your own to time, not a simulated one"
    )
    parser.add_argument("--fields", default=",".join(FIELDS))
    args = parser.parse_args()

    async def run(runner) -> None:
        with tempfile.TemporaryDirectory() as name:
            if args.only in (None, "learning"):
                await learning(runner, Path(name) / "learning", args.sites)
            if args.only in (None, "reading"):
                with serving(shop_pages(Shop("clean", 1))) as (origin, _):
                    await reading(runner, Path(name) / "reading", args.crawl or origin, args.fields)
            if args.only in (None, "search"):
                searching(Path(name) / "search")

    drive(AsyncCrawlerProcess(project_settings({"DOWNLOAD_DELAY": 0, "PRINT_SUMMARY": False})), run)


if __name__ == "__main__":
    main()
