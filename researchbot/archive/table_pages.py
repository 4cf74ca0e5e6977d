"""The log of the pages that were stored for a watched table, which no crawl's registry lists."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from researchbot.archive.registry import Version
from researchbot.store.folder import Archive


class TablePage(Version):
    url: str
    title: str = ""


class TablePages:
    """Add to it only while holding the source's lock."""

    def __init__(self, archive: Archive, source_hash: str) -> None:
        self.path = archive.checks / source_hash / "pages.jsonl"

    def __iter__(self) -> Iterator[TablePage]:
        """Oldest first. Half a line, which a full disk can leave, is passed over."""
        with suppress(FileNotFoundError), self.path.open("rb") as lines:
            for line in lines:
                with suppress(ValidationError):
                    yield TablePage.model_validate_json(line)

    def append(self, page: TablePage) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            mend = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(mend + page.model_dump_json(exclude_defaults=True).encode() + b"\n")
