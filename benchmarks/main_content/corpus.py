"""The labelled pages of WCXB (Murrough Foley, CC BY 4.0), and the score on them."""

import gzip
import hashlib
import json
import re
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from tldextract import TLDExtract

from researchbot.reading import ReadOptions, parse_html
from researchbot.reading.content.features import Hints
from researchbot.reading.content.units import PageUnits
from researchbot.reading.webpage import survey

FOLDS = 5
HEADERS = {"content-type": "text/html; charset=utf-8"}

_SHINGLE = 4
_domains = TLDExtract(suffix_list_urls=(), cache_dir=None)


@dataclass(eq=False)
class Example:
    url: str
    kind: str
    domain: str
    body: bytes
    truth: list[str]
    layout: PageUnits
    hints: Hints
    labels: list[float]
    """For each unit, the share of its words that are main content."""

    @property
    def fold(self) -> int:
        return zlib.crc32(self.domain.encode()) % FOLDS

    @property
    def is_set_aside(self) -> bool:
        """Whether it is in the third of the domains on which nothing is tuned."""
        return hashlib.sha256(self.domain.encode()).digest()[0] % 3 == 0


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def score(found: list[str], truth: list[str]) -> tuple[float, float, float]:
    """Return precision, recall and F1 over bags of words."""
    if not found or not truth:
        return (float(found == truth),) * 3
    shared = (Counter(found) & Counter(truth)).total()
    return shared / len(found), shared / len(truth), 2 * shared / (len(found) + len(truth))


def load(folder: Path) -> list[Example]:
    """Read a folder that holds `ground-truth/` and `html/`."""
    examples = []
    for path in sorted(folder.glob("ground-truth/*.json")):
        record = json.loads(path.read_bytes())
        url = record["url"] or ""
        body = gzip.decompress((folder / "html" / f"{path.stem}.html.gz").read_bytes())
        truth = words(record["ground_truth"]["main_content"] or "")
        _, outline, hints = survey(parse_html(body, HEADERS), url, ReadOptions())
        layout = PageUnits(outline)
        kind = record["_internal"]["page_type"]["primary"]
        domain = _domains(url).domain or urlsplit(url).netloc or path.stem
        labels = _labels(layout, truth)
        examples.append(Example(url, kind, domain, body, truth, layout, hints, labels))
    if not examples:
        raise SystemExit(f"{folder} has no ground-truth/*.json")
    return examples


def _labels(layout: PageUnits, truth: list[str]) -> list[float]:
    """Let runs claim stretches of the true text, each stretch once.

    Long runs go first. Short ones follow, the nearest to a matched long one first, so that a
    heading gets its words before a menu entry that says the same.
    """
    runs = [(n, words(run.text)) for n, unit in enumerate(layout.units) for run in unit.runs]
    places = defaultdict(list)
    for size in range(1, _SHINGLE + 1):
        for start in range(len(truth) - size + 1):
            places[tuple(truth[start : start + size])].append(start)
    free = [True] * len(truth)
    matched = [0] * len(runs)

    def claim(index: int) -> None:
        text, position = runs[index][1], 0
        size = min(_SHINGLE, len(text))
        while size and position + size <= len(text):
            best, length = 0, 0
            for start in places.get(tuple(text[position : position + size]), [])[:200]:
                reach, limit = 0, min(len(text) - position, len(truth) - start)
                while (
                    reach < limit
                    and free[start + reach]
                    and truth[start + reach] == text[position + reach]
                ):
                    reach += 1
                if reach > length:
                    best, length = start, reach
            if length >= size:
                free[best : best + length] = [False] * length
                matched[index] += length
            position += length if length >= size else 1

    long = [index for index, (_, text) in enumerate(runs) if len(text) >= 2 * _SHINGLE]
    for index in sorted(long, key=lambda index: -len(runs[index][1])):
        claim(index)
    anchors = [index for index in long if matched[index] * 2 > len(runs[index][1])] or [0]
    short = sorted(set(range(len(runs))) - set(long))
    for index in sorted(short, key=lambda index: min(abs(index - at) for at in anchors)):
        claim(index)
    hits, sizes = Counter(), Counter()
    for (unit, text), count in zip(runs, matched, strict=True):
        hits[unit] += count
        sizes[unit] += len(text)
    return [hits[unit] / max(1, sizes[unit]) for unit in range(len(layout.units))]
