"""Writes pages one after another: as JSON Lines, as chunks, or as one Markdown file."""

import json
from collections import Counter
from typing import IO

from researchbot.archive.evidence import sha256
from researchbot.archive.export.chunks import Chunk, chunks_of
from researchbot.archive.export.selection import Selection
from researchbot.archive.history import Span
from researchbot.archive.sections import sections_of
from researchbot.text import printable


def write_lines(pages: Selection, file: IO[bytes]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for page in pages:
        counts[page.change or "exported"] += 1
        markdown = None if page.is_gone else pages.markdown(page)
        record = {
            "url": page.url,
            "title": pages.title(page),
            "fetched_at": page.news_at.isoformat(),
            "content_hash": None if markdown is None else sha256(markdown.encode()),
            "path": None if page.is_gone else page.path,
            "markdown": markdown,
            "version": None if page.is_gone else page.span.period.id,
        }
        if page.change:
            record["change"] = "removed" if page.is_gone else page.change
        _write_line(file, record)
    return counts


def write_single(pages: Selection, file: IO[bytes]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for page in pages:
        address = printable(page.url).replace("<", "%3C").replace(">", "%3E").replace(" ", "%20")
        heading = f"Source: <{address}> ({page.change or 'fetched'} {page.news_at:%Y-%m-%d})\n"
        body = "" if page.is_gone else "\n" + pages.markdown(page)
        file.write((("\n---\n\n" if counts else "") + heading + body).encode())
        counts[page.change or "exported"] += 1
    return counts


def write_chunks(pages: Selection, file: IO[bytes], size: int) -> Counter[str]:
    """With `since`, write only the chunks that have come or gone."""
    counts: Counter[str] = Counter()
    for page in pages:
        old = _chunks(pages, page.before, size)
        new = {} if page.is_gone else _chunks(pages, page.span, size)
        for change, chunks, others in (("removed", old, new), ("added", new, old)):
            for chunk in (chunk for name, chunk in chunks.items() if name not in others):
                counts[change if pages.since else "exported"] += 1
                _write_line(file, chunk._asdict() | ({"change": change} if pages.since else {}))
    return counts


def _chunks(pages: Selection, span: Span | None, size: int) -> dict[str, Chunk]:
    if span is None:
        return {}
    copy = span.period.reading
    sections = sections_of(pages.histories, copy.source_hash, copy.path)
    chunks = chunks_of(sections, span.url, pages.histories.title_of(copy), size)
    return {chunk.id: chunk for chunk in chunks}


def _write_line(file: IO[bytes], record: dict[str, object] | dict[str, str | None]) -> None:
    file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
