"""List pages with labelled rows (court pages and parses: Free Law Project, BSD 2-Clause)."""

import gzip
import hashlib
import json
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from researchbot.extraction import Document, parse_document

HEADERS = {"content-type": "text/html; charset=utf-8"}


@dataclass
class LabelledList:
    name: str
    body: bytes
    truth: dict[str, Any]

    @property
    def site(self) -> str:
        """The pages of one site have names that start alike."""
        return self.name.partition("_")[0][:3]

    @property
    def is_set_aside(self) -> bool:
        return is_set_aside(self.site)

    @property
    def example(self) -> dict[str, str]:
        return self.truth["example"]

    def document(self) -> Document:
        return parse_document(self.body, HEADERS, f"https://{self.site}.example/{self.name}")


def site_number(site: str) -> int:
    return int(hashlib.sha256(site.encode()).hexdigest(), 16)


def is_set_aside(site: str) -> bool:
    """A third of the sites are only ever scored."""
    return site_number(site) % 3 == 0


def load(folder: Path) -> list[LabelledList]:
    """Read a folder of folders that each hold `page.html.gz` and `truth.json`."""
    pages = [
        LabelledList(
            path.parent.name,
            gzip.decompress(path.with_name("page.html.gz").read_bytes()),
            json.loads(path.read_bytes()),
        )
        for path in sorted(folder.glob("*/truth.json"))
    ]
    if not pages:
        raise SystemExit(f"{folder} has no */truth.json")
    return pages


def scorer(script: Path) -> Callable[..., float]:
    """The data set's own `list_score(truth, records, named)`."""
    return runpy.run_path(str(script))["list_score"]
