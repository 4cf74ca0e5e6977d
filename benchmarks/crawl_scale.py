"""Time and memory as a generated site grows: python -m benchmarks.crawl_scale [PAGES ...]"""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import free_port, measure, outcome, researchbot, start_server


def main() -> None:
    first = None
    for pages in map(int, sys.argv[1:] or (10_000, 100_000)):
        port = free_port()
        server = start_server(
            [sys.executable, "-m", "benchmarks.generated_site", str(port), str(pages)], port
        )
        with tempfile.TemporaryDirectory() as folder:
            options = ("--scope", "host", "--delay", 0, "--max-pages", pages, "--data", folder)
            try:
                cost = measure(researchbot("crawl", f"http://127.0.0.1:{port}/0", *options))
            finally:
                server.terminate()
            first = first or cost.seconds
            print(
                f"{len(outcome(Path(folder))):,} pages: {cost.seconds:.1f} s "
                f"({cost.seconds / first:.1f}x), "
                f"crawler {cost.own_mb:.0f} MB, with its workers {cost.tree_mb:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
