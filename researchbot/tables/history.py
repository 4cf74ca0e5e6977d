"""Every version of a watched table, as rows or as one CSV with a date column."""

from collections.abc import Iterator
from datetime import datetime
from typing import IO

from researchbot.errors import ResearchbotError
from researchbot.exporters import RecordCsvExporter
from researchbot.sources.collection import Source
from researchbot.store.folder import Archive
from researchbot.tables.rows import Row
from researchbot.tables.table_files import TableFiles, TableVersion

_NOTES = ("_change", "_id", "_url", "_fetched_at", "_stored")


def states(archive: Archive, source: Source) -> Iterator[tuple[TableVersion, list[Row]]]:
    """Each version, oldest first, with the whole table as it stood then."""
    rows: dict[int, Row] = {}
    for version in TableFiles(archive, source.source_hash).versions():
        removed = set(version.removed)
        rows = {n: row | {"_change": None} for n, row in rows.items() if n not in removed}
        rows |= {row["_id"]: row for row in version.rows}
        yield version, list(rows.values())


def write_history(
    archive: Archive,
    source: Source,
    file: IO[bytes],
    since: datetime | None = None,
    at: datetime | None = None,
) -> int:
    """Write all rows of each version from `since` on, or of the one that held `at`. Count them."""
    versions = TableFiles(archive, source.source_hash).versions()
    known = [(version.at, version.columns) for version in versions]
    if not known:
        raise ResearchbotError(_why_none(source))
    columns = list(dict.fromkeys(column for _, own in known for column in own))
    date = "_date" if "date" in map(str.casefold, columns) else "date"
    past = [number for number, (made, _) in enumerate(known) if not at or made <= at]
    wanted = set(past[-1:] if at else past)
    exporter, count = RecordCsvExporter(file, fields_to_export=[date, *columns, *_NOTES]), 0
    for number, (version, rows) in enumerate(states(archive, source)):
        if number in wanted and (not since or version.at >= since):
            count += len(rows)
            for row in rows:
                exporter.export_item(row | {date: f"{version.at:%Y-%m-%dT%H:%M:%SZ}"})
    return count


def _why_none(source: Source) -> str:
    if source.extract is None:
        return f"{source.url} is not a watched table: it has no `extract` key"
    return f"{source.url} has not been read yet; `researchbot run` does that"
