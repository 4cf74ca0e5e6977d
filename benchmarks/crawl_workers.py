"""Many workers on Redis: python -m benchmarks.crawl_workers [faults] [speed] [cost]"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import redis

from benchmarks.harness import (
    DOCS,
    free_port,
    measure,
    nginx,
    outcome,
    researchbot,
    start_redis,
    start_server,
    verify,
)

DELAY = 0.02


def start_workers(count: int, command: list[str], port: int, **more: str) -> list[subprocess.Popen]:
    environment = os.environ | {"REDIS_URL": f"redis://127.0.0.1:{port}"} | more
    return [
        subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) for _ in range(count)
    ]


def faults(folder: Path) -> None:
    """Three workers, of which one is killed, and a Redis that comes back empty."""
    port = free_port()
    store = start_redis(port)
    with nginx(DOCS["postgresql"]) as served:
        crawl = researchbot("crawl", f"{served.origin}/index.html", "--data")
        workers = start_workers(3, [*crawl, str(folder / "shared"), f"--delay={DELAY}"], port)
        try:
            for goal, victim in ((150, workers[0]), (300, store)):
                while len(served.requests()) < goal:
                    time.sleep(0.1)
                victim.kill()
                victim.wait()
            time.sleep(2)
            store = start_redis(port)
            codes = [worker.wait() for worker in workers]
        finally:
            store.kill()
        times = sorted(moment for moment, _ in served.requests())
        measure([*crawl, str(folder / "alone"), "--delay=0"])
    result = outcome(folder / "shared")
    print(
        f"exit codes {codes}; "
        f"{sum(r[0] == 'fetched' for r in result.values())} pages in {len(times)} requests"
    )
    print(
        f"same as one process: {result == outcome(folder / 'alone')}; {verify(folder / 'shared')}"
    )
    print(f"least gap {min(b - a for a, b in pairwise(times)):.3f} s at a delay of {DELAY} s")


def crawl_generated(
    folder: Path, workers: int, pages: int, latency: float, *options: str
) -> tuple[float, dict]:
    """Return the seconds, and what Redis says of itself afterwards."""
    site_port, port = free_port(), free_port()
    site = [sys.executable, "-m", "benchmarks.generated_site", str(site_port), str(pages)]
    servers = [
        start_server([*site, "--hosts=500", f"--latency={latency}"], site_port),
        start_redis(port),
    ]
    try:
        before = redis.Redis(port=port).info("memory")["used_memory"]
        command = researchbot(
            "crawl", "http://h0.site.test/0", "--scope=domain", "--data", folder, *options
        )
        # The made-up host names must not go to a real resolver, whose timeouts would be measured.
        network = {"http_proxy": f"http://127.0.0.1:{site_port}", "RES_OPTIONS": "attempts:0"}
        started = time.perf_counter()
        for worker in start_workers(workers, command, port, **network):
            assert worker.wait() == 0
        seconds = time.perf_counter() - started
        info = redis.Redis(port=port).info("all")
        return seconds, info | {"grown": info["used_memory"] - before}
    finally:
        for server in servers:
            server.kill()


def speed(folder: Path, latency: float = 1) -> None:
    """500 hosts that each take a second to answer, at the default delay and concurrency."""
    for pages in (2_000, 6_000):
        archives = {n: folder / f"{pages}-{n}" for n in (1, 4)}
        seconds = {n: crawl_generated(archives[n], n, pages, latency)[0] for n in archives}
        assert all(len(outcome(archive)) == pages for archive in archives.values())
        print(
            f"{pages} pages: one worker {seconds[1]:.1f} s, four {seconds[4]:.1f} s, "
            f"{seconds[1] / seconds[4]:.2f}x",
            flush=True,
        )


def cost(folder: Path, pages: int = 3_000) -> None:
    """What a fetched URL with about five links takes of Redis."""
    _, info = crawl_generated(folder, 1, pages, 0, "--delay=0.001")
    cpu = info["used_cpu_sys"] + info["used_cpu_user"]
    print(
        f"a URL: {info['grown'] / pages:.0f} bytes, "
        f"{info['total_reads_processed'] / pages:.1f} round trips, "
        f"{info['total_commands_processed'] / pages:.0f} commands, "
        f"{cpu / pages * 1000:.2f} ms of Redis's CPU"
    )


if __name__ == "__main__":
    for part in (faults, speed, cost):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
