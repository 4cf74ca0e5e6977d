"""Times whole crawls of two documentation sites, beside other crawlers.

    python -m benchmarks.crawl_speed [--only NAME,NAME] [--runs N]

Each peer is installed into an environment of its own, under build/peers.
"""

import argparse
import statistics
import subprocess
import tempfile
import venv
from pathlib import Path

from benchmarks.harness import DOCS, measure, nginx, researchbot

PEERS = {
    "scrapy": ("stock_scrapy.py", ["scrapy>=2.19,<2.20", "markdownify"]),
    "crawlee": ("with_crawlee.py", ["crawlee[parsel]", "markdownify"]),
    "crawl4ai": ("with_crawl4ai.py", ["crawl4ai"]),
}
OURS = ("markdownify", "native")


def environment(folder: Path, packages: list[str]) -> Path:
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (folder / "installed").touch()
    return python


def crawl(name: str, url: str, environments: Path) -> tuple[float, int, float]:
    """Return the seconds, the pages stored and the peak memory of all processes."""
    with tempfile.TemporaryDirectory() as folder:
        if name in PEERS:
            script, packages = PEERS[name]
            python = environment(environments / name, packages)
            command = [str(python), str(Path(__file__).parent / "peers" / script), url, folder]
        else:
            converter = f"MARKDOWN_CONVERTER={name}"
            command = researchbot("crawl", url, "--delay", 0, "--data", folder, "-s", converter)
        cost = measure(command, CRAWL4_AI_BASE_DIRECTORY=str(environments / name))
        return cost.seconds, len(list(Path(folder).rglob("*.md"))), cost.tree_mb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join([*PEERS, *OURS]))
    parser.add_argument("--runs", type=int, default=1, help="the median is shown")
    parser.add_argument("--environments", type=Path, default=Path("build/peers").absolute())
    arguments = parser.parse_args()
    for site, root in DOCS.items():
        stock = None
        with nginx(root) as served:
            for name in arguments.only.split(","):
                url = f"{served.origin}/index.html"
                runs = [crawl(name, url, arguments.environments) for _ in range(arguments.runs)]
                seconds, pages, memory = map(statistics.median, zip(*runs, strict=True))
                stock = (seconds, pages) if name == "scrapy" else stock
                comparable = stock and pages >= stock[1]
                ratio = f"{stock[0] / seconds:5.1f}x stock" if comparable else ""
                print(
                    f"{site:11}{name:12}{seconds:7.1f} s {pages:6.0f} pages "
                    f"{memory:5.0f} MB {ratio}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
