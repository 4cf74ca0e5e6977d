"""Count false alarms and misses over successive snapshots of pages, as the monitor meets them.

    python benchmarks/streams.py FOLDER [--explain]

Each SITE-N.tar.xz holds 00.html, 01.html and so on, and labels.json, whose `steps` each have `at`
and a `label`: first, changed, quiet or unclear. A third of the sites, chosen by a hash of the name,
is counted apart: it was set aside until the first figures had been taken.
"""

import argparse
import hashlib
import json
import tarfile
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from researchbot.archive.evidence import Capture
from researchbot.archive.judging import Case, Judge, Judgement
from researchbot.archive.notebook import WATCHED
from researchbot.changes.words import abridge, marked, word_diff
from researchbot.crawl.examining import remember, stand_in_reason
from researchbot.reading import Page, read_page
from researchbot.sources.model import Source
from researchbot.store.folder import Archive
from researchbot.times import now

URL = "https://site.example/page"
HEADERS = {"content-type": "text/html"}


class RecallingJudge(Judge):
    """Reads each snapshot once, where the monitor would read the baseline on every check."""

    def read(self, capture: Capture) -> Page:
        return _read(capture.body)


@lru_cache(maxsize=32)
def _read(body: bytes) -> Page:
    return read_page(body, HEADERS, URL, blocks=True)


def is_set_aside(name: str) -> bool:
    site = name.partition("-")[0]
    return int(hashlib.sha256(site.encode()).hexdigest(), 16) % 3 == 0


def snapshots(path: Path, *, dated: bool) -> Iterator[tuple[str, Capture]]:
    with tarfile.open(path) as bundle:
        files = {member.name: bundle.extractfile(member).read() for member in bundle}
    for number, step in enumerate(json.loads(files["labels.json"])["steps"]):
        at = datetime.fromisoformat(step["at"]) if dated else now()
        body = files[f"{number:02}.html"]
        yield step["label"], Capture(url=URL, fetched_at=at, status=200, headers=HEADERS, body=body)


def watch(steps: Iterator[tuple[str, Capture]]) -> Iterator[tuple[str, bool, Judgement]]:
    """Each later step's label, whether it is reported, and its judgement.

    A confirming fetch would bring the same snapshot, so none is made.
    """
    with tempfile.TemporaryDirectory() as folder:
        source = Source(url=URL)
        judge = RecallingJudge.of(Archive(folder), source)
        _, first = next(steps)
        baseline, previous = judge.versions.keep(source.source_hash, first, judge.read(first)), None
        for label, capture in steps:
            judgement = judge.judge(Case(capture, WATCHED, baseline, previous))
            remember(judge.notebook, judgement)
            is_shell = judgement.is_blank or "javascript-shell" in judgement.page.flags
            is_reported = judgement.changed and not (is_shell or stand_in_reason(judgement))
            if is_reported:
                kept = judge.versions.keep(source.source_hash, capture, judgement.page)
                baseline, previous = kept, baseline
            yield label, is_reported, judgement


def is_the_same(judgement: Judgement) -> bool:
    return judgement.comparison is not None and judgement.comparison.verdict == "unchanged"


def explain(judgement: Judgement) -> None:
    if found := judgement.comparison:
        parts = [(one.kind, one) for one in found.passages] or [(n.reason, n) for n in found.noise]
        for why, one in parts[:3]:
            print(f"    {why}: {marked(abridge(word_diff(one.before, one.after), 40))[:160]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--explain", action="store_true", help="show the passages of each error")
    parser.add_argument("--undated", action="store_true", help="as if checked seconds apart")
    arguments = parser.parse_args()

    parts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path in sorted(arguments.folder.glob("*.tar.xz")):
        counts = parts["once set aside" if is_set_aside(path.name) else "tuned on"]
        counts["pages"] += 1
        steps = watch(snapshots(path, dated=not arguments.undated))
        for number, (label, is_reported, judgement) in enumerate(steps, 1):
            counts[label] += 1
            if error := {("quiet", True): "alarm", ("changed", False): "miss"}.get(
                (label, is_reported)
            ):
                counts[error] += 1
                counts["flip"] += error == "miss" and judgement.sifting.is_flipping
                counts["same"] += error == "miss" and is_the_same(judgement)
                if arguments.explain:
                    print(f"{path.name}, step {number}: {error}")
                    explain(judgement)

    print("| Sites | Pages | Alarms | Misses | Flips among them | Same text and links |")
    print("|---|---|---|---|---|---|")
    for name, c in sorted(parts.items(), reverse=True):
        alarms, misses = f"{c['alarm']} of {c['quiet']}", f"{c['miss']} of {c['changed']}"
        print(f"| {name} | {c['pages']} | {alarms} | {misses} | {c['flip']} | {c['same']} |")


if __name__ == "__main__":
    main()
