"""Crawls the PostgreSQL docs once undisturbed, and once killed five times.

python -m benchmarks.crawl_kills [SEED]
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import DOCS, measure, nginx, outcome, researchbot, verify


def main() -> None:
    chance = random.Random(int(sys.argv[1]) if sys.argv[1:] else 0)
    with nginx(DOCS["postgresql"]) as served, tempfile.TemporaryDirectory() as folder:
        calm, killed = Path(folder, "calm"), Path(folder, "killed")
        crawl = researchbot("crawl", f"{served.origin}/index.html", "--delay", 0, "--data")
        measure([*crawl, str(calm)])
        paths, expected = served.page_requests(), outcome(calm)
        pages = sum(status == "fetched" for status, *_ in expected.values())
        size = sum(path.stat().st_size for path in calm.rglob("*") if path.is_file())
        print(f"undisturbed: {pages} pages, {len(paths)} requests for {len(set(paths))} URLs")
        print(f"archive: {size / pages / 1000:.0f} kB a page, job folder included")
        for goal in sorted(chance.sample(range(len(paths)), 5)):
            process = subprocess.Popen([*crawl, str(killed)], stdout=subprocess.DEVNULL)
            time.sleep(0.5)
            while len(served.page_requests()) - len(paths) < goal:
                time.sleep(chance.uniform(0, 0.05))
            process.kill()
            print(f"killed at request {goal}: exit {process.wait()}")
        measure([*crawl, str(killed)])
        print(f"requests repeated: {len(served.page_requests()) - 2 * len(paths)}")
        print(f"same URLs, statuses, depths and hashes: {outcome(killed) == expected}")
        print(verify(killed))


if __name__ == "__main__":
    main()
