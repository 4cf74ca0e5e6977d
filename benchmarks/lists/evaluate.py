"""Scores list extraction three ways, with pandas.read_html beside it.

python benchmarks/lists/evaluate.py LISTS SCORE.py [--command] [--pages]
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import fmean
from typing import Any

from labelled import HEADERS, LabelledList, load, scorer

from researchbot.extraction import Options, extract, learn_examples, make_task, propose_fields

WAYS = ("no fields", "names", "one example")
Rows = list[dict[str, Any]]


def task_for(page: LabelledList, way: str, url: str) -> dict[str, Any]:
    task: dict[str, Any] = {"urls": [url], "records": "many"}
    if way != "no fields":
        task["fields"] = list(page.example)
    if way == "one example":
        task["examples"] = [{"url": url, "values": page.example}]
    return task


def in_process(page: LabelledList, way: str) -> Rows:
    document = page.document()
    task = make_task(task_for(page, way, document.url))
    fields = task.fields or propose_fields(document, "many")
    rules = learn_examples([(document, e.values) for e in task.examples], fields, "many").rules
    found = extract(document, fields, rules, Options(records="many"))
    return [record.flat("") for record in found.records]


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = {".html": HEADERS["content-type"]}

    def log_message(self, *_: object) -> None:
        pass


def by_command(page: LabelledList, way: str) -> Rows:
    """What `researchbot extract` prints, with the page on a loopback server."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "list.html").write_bytes(page.body)
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}/list.html"
            Path(folder, "task.json").write_text(json.dumps(task_for(page, way, url)))
            command = [sys.executable, "-m", "researchbot", "extract", "task.json", "--delay=0"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            server.shutdown()
    return [json.loads(line) for line in done.stdout.splitlines()]


def with_pandas(page: LabelledList) -> Rows:
    """The rows of all the page's tables, the longest table first."""
    import pandas as pd

    try:
        tables = pd.read_html(io.StringIO(page.body.decode(errors="replace")), thousands=None)
    except ValueError:
        return []
    tables.sort(key=len, reverse=True)
    return [
        dict(enumerate(row))
        for table in tables
        for row in table.astype(object).fillna("").to_numpy()
    ]


def scores(
    page: LabelledList, read: Callable[[LabelledList, str], Rows], score: Callable[..., float]
) -> list[float]:
    ours = [score(page.truth, read(page, way), way != "no fields") for way in WAYS]
    return [*ours, score(page.truth, with_pandas(page), False)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path)
    parser.add_argument("score", type=Path, help="the script that defines list_score")
    parser.add_argument("--command", action="store_true", help="run `researchbot extract`")
    parser.add_argument("--pages", action="store_true", help="only the tuned-on pages, one by one")
    args = parser.parse_args()
    read, score = by_command if args.command else in_process, scorer(args.score)
    pages = [page for page in load(args.lists) if not (args.pages and page.is_set_aside)]
    results = {page.name: scores(page, read, score) for page in pages}
    groups = {page.name: [page] for page in pages} if args.pages else {}
    groups["tuned on"] = [page for page in pages if not page.is_set_aside]
    groups["set aside"] = [page for page in pages if page.is_set_aside]
    print(f"{'':20}{'pages':>6}", *(f"{way:>12}" for way in (*WAYS, "pandas")))
    for name, members in groups.items():
        if members:
            means = map(fmean, zip(*(results[page.name] for page in members), strict=True))
            print(f"{name:20}{len(members):6}", *(f"{mean:12.3f}" for mean in means))


if __name__ == "__main__":
    main()
