"""The server on a large archive: python -m benchmarks.dashboard [PAGES [SOURCES]]

One source has half of the pages, and the rest share the other half. Every fifth source has a
reported change. Each timed request asks for another page, source or word where it can, so that
none is answered from what the one before left behind. It needs nginx.

The archive takes about 2 GB. It goes in TMPDIR if that is set, or else in /dev/shm if there is
room, as a disk can take longer to delete 400,000 entries than all the rest takes.
"""

import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import timedelta
from itertools import accumulate, product, repeat
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from benchmarks.harness import free_port, nginx, researchbot, start_server
from researchbot.archive.checks import Check, Checks
from researchbot.archive.crawl_state import CrawlState, StateFiles
from researchbot.archive.evidence import Capture, Evidence
from researchbot.archive.registry import BATCH_SIZE, Entry, Registry, Version
from researchbot.notify.issues import Issue
from researchbot.notify.outbox import Outbox
from researchbot.reading import Page
from researchbot.sources.collection import Source, Sources
from researchbot.store.folder import Archive
from researchbot.times import now
from researchbot.urls import source_hash

REPEATS = 21
EPISODES = 20
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprt" for vowel in "aiou"]
WORDS = random.Random(0).sample(["".join(w) for w in product(SYLLABLES, repeat=3)], 30_000)
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_open = build_opener(ProxyHandler({})).open


def address(source: int, page: int = 0) -> str:
    return f"https://site-{source}.example/{page or ''}"


def store_version(archive: Archive, source: int, url: str, texts: list[str], age: int) -> Version:
    title, *paragraphs = texts
    body = f"<title>{title}</title><main><h1>{title}</h1><p>{'<p>'.join(paragraphs)}</main>"
    moment, headers = now() - timedelta(days=age), {"content-type": "text/html"}
    capture = Capture(url=url, fetched_at=moment, status=200, headers=headers, body=body.encode())
    page = Page(url, "html", "# " + "\n\n".join(texts) + "\n", title)
    path, metadata = Evidence(archive).store(source_hash(address(source)), capture, page)
    return Version(path=path, **metadata.model_dump(include=set(Version.model_fields)))


def write_batch(archive: Archive, source: int, size: int, batch: int) -> None:
    """Store up to 500 pages of 300 words and 20 links, and their registry file."""
    chance, entries = random.Random(f"{source} {batch}"), []
    for number in range(batch * BATCH_SIZE, min((batch + 1) * BATCH_SIZE, size)):
        url = address(source, number)
        texts = [" ".join(chance.choices(WORDS, cum_weights=ZIPF, k=k)) for k in (4, *[50] * 6)]
        versions = [store_version(archive, source, url, texts, 30)]
        if number == 0 and source % 5 == 0:
            texts[3] = f"The fee is now {source} euros. {texts[3]}"
            versions.append(store_version(archive, source, url, texts, 0))
        targets = (address(source, chance.randrange(size)) for _ in range(20))
        entry = Entry(
            url=url,
            status="fetched",
            depth=min(number, 1),
            title=texts[0],
            content_hash=versions[-1].content_hash,
            path=versions[-1].path,
            versions=versions,
            links=[{"url": target, "text": "See also"} for target in targets],
        )
        entries.append(entry)
    registry = Registry(archive, source_hash(address(source)))
    registry.write(batch, (entry.model_dump_json() for entry in entries))
    if batch == 0:
        write_source(archive, source, size, entries[0])


def write_source(archive: Archive, number: int, size: int, start: Entry) -> None:
    """Register a source with its crawl's state, a month of checks, and any change."""
    source = Source(
        url=start.url,
        crawlable=True,
        last_content_hash=start.content_hash,
        last_checked=now(),
        next_check_after=now() + timedelta(days=1),
        check_failures=int(number % 50 == 49),
        total_pages_acquired=size,
    )
    Sources(archive).add(source)
    paths = [version.path for version in start.versions]
    for age in range(29, 0, -1):
        check = Check(at=now() - timedelta(days=age), verdict="unchanged", version=paths[0])
        Checks(archive, source.source_hash).append(check)
    state = CrawlState(
        url=source.url,
        source_hash=source.source_hash,
        status="completed",
        checkpoint="generated",
        **dict.fromkeys(("started_at", "updated_at"), now()),
        **dict.fromkeys(("visited_count", "page_count", "registry_count"), size),
    )
    StateFiles(archive, source.source_hash).write(state, [])
    if len(paths) == 2:
        issue = Issue(
            **dict.fromkeys(("key", "marker"), f"content-update-{number}"),
            **dict.fromkeys(("title", "body"), f"Content Update: {source.name}"),
            kind="content-update",
            labels=[],
            created_at=now(),
            source_url=source.url,
            versions=paths,
        )
        Outbox(archive).file(issue)


def generate(archive: Archive, pages: int, sources: int) -> None:
    each = pages // 2 // (sources - 1)
    sizes = [pages - each * (sources - 1), *[each] * (sources - 1)]
    jobs = [
        (source, size, batch)
        for source, size in enumerate(sizes)
        for batch in range(-(-size // BATCH_SIZE))
    ]
    archive.create()
    with ProcessPoolExecutor() as pool:
        list(pool.map(write_batch, repeat(archive), *zip(*jobs, strict=True), chunksize=4))


def call(origin: str, path: str, body: object = None, **query: object) -> Any:
    data = None if body is None else json.dumps(body).encode()
    headers = {"Content-Type": "application/json"}
    with _open(Request(f"{origin}/api/{path}?{urlencode(query)}", data, headers)) as response:
        return json.load(response)


def time_views(origin: str, server: psutil.Process, pages: int, sources: int) -> None:
    def view(path: str, **query: object) -> Any:
        return call(origin, f"ui/{path}", **query)

    large, chance = f"crawls/{source_hash(address(0))}", random.Random(1)
    changed = range(0, sources, 5)
    views: dict[str, Callable[[int], Any]] = {
        "overview": lambda n: view("overview")["crawls"],
        "sources": lambda n: view("sources", offset=chance.randrange(sources))["items"],
        "one source": lambda n: view(f"sources/{source_hash(address(n))}")["items"],
        "changes": lambda n: view("changes", offset=n % len(changed))["items"],
        "changes found by crawls": lambda n: view("changes", show="crawled")["items"],
        "one change's words": lambda n: view(f"changes/content-update-{changed[n % len(changed)]}")[
            "items"
        ],
        "crawls": lambda n: view("crawls", offset=chance.randrange(sources))["items"],
        "largest crawl, any part": lambda n: view(large, offset=chance.randrange(pages // 2))[
            "items"
        ],
        "largest crawl, filtered": lambda n: view(large, q=WORDS[n])["items"],
        "one page": lambda n: view("page", url=address(0, chance.randrange(pages // 2)))["content"],
        "search, a rare word": lambda n: view("search", q=WORDS[2_000 + n])["items"],
        "search, two words": lambda n: view("search", q=f"{WORDS[50 + n]} {WORDS[99 + n]}")[
            "items"
        ],
        "search, a commonest word": lambda n: view("search", q=WORDS[n])["items"],
        "episodes": lambda n: view("episodes")["items"],
    }
    print(f"{'view':28}{'median ms':>10}{'worst ms':>10}{'mean CPU ms':>13}")
    for name, ask in views.items():
        times, cpu = [], sum(server.cpu_times()[:2])
        for number in range(REPEATS):
            started = time.perf_counter()
            if not ask(number):
                raise SystemExit(f"{name} came back empty")
            times.append((time.perf_counter() - started) * 1000)
        cpu = (sum(server.cpu_times()[:2]) - cpu) * 1000 / REPEATS
        print(f"{name:28}{statistics.median(times):10.0f}{max(times):10.0f}{cpu:13.0f}")


def run_episodes(origin: str, folder: Path) -> None:
    folder.mkdir()
    for number in range(EPISODES):
        text = f"<main><h1>Kettle {number}</h1><p class=price>Price: ${number + 10}.00</p></main>"
        (folder / f"{number}.html").write_text(text)

    def submit(number: int) -> str:
        task = {"urls": [f"{site.origin}/{number}.html"], "fields": ["name", "price"]}
        return call(origin, "agents/run", task)["episode_id"]

    with nginx(folder) as site:
        started, most = time.perf_counter(), 0
        with ThreadPoolExecutor(EPISODES) as pool:
            ids = list(pool.map(submit, range(EPISODES)))
        accepted, counts = time.perf_counter() - started, Counter(queued=1)
        while counts["queued"] or counts["running"]:
            time.sleep(0.2)
            counts = Counter(row["status"] for row in call(origin, "ui/episodes")["items"])
            most = max(most, counts["running"])
        took = time.perf_counter() - started
    records = [call(origin, f"agents/state/{each}")["records"] for each in ids]
    right = sum([r["price"] for r in found] == [f"{n + 10}.00"] for n, found in enumerate(records))
    print(
        f"{EPISODES} episodes at once: accepted in {accepted:.2f} s; {counts['completed']} "
        f"completed, {right} with the right record, in {took:.0f} s; at most {most} ran together"
    )


def scratch() -> str:
    roomy = Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 4 * 2**30
    return "/dev/shm" if roomy and "TMPDIR" not in os.environ else tempfile.gettempdir()


def main(pages: int = 100_000, sources: int = 1_000) -> None:
    with tempfile.TemporaryDirectory(dir=scratch()) as folder:
        archive, started = Archive(Path(folder, "data")), time.perf_counter()
        generate(archive, pages, sources)
        print(f"Generated under {scratch()} in {time.perf_counter() - started:.0f} s", flush=True)
        port, started = free_port(), time.perf_counter()
        options = ("--data", archive.root, "--port", port, "--allow-private", "--delay", 0)
        server, origin = (
            start_server(researchbot("serve", *options), port),
            f"http://127.0.0.1:{port}",
        )
        try:
            while (overview := call(origin, "ui/overview"))["indexing"]:
                time.sleep(1)
            print(
                f"{overview['page_count']:,} pages and {overview['source_count']:,} sources "
                f"indexed in {time.perf_counter() - started:.0f} s, at the first start",
                flush=True,
            )
            run_episodes(origin, Path(folder, "site"))
            process = psutil.Process(server.pid)
            time_views(origin, process, pages, sources)
            print(f"The server holds {process.memory_info().rss / 1e6:.0f} MB", flush=True)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
