"""Registering the sources that a list names."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from researchbot.errors import ResearchbotError, UsageError
from researchbot.reading.parsing import decode
from researchbot.sources.collection import Sources
from researchbot.sources.lists import is_url, read_listing
from researchbot.sources.model import EDITABLE, checked_source
from researchbot.store.folder import Archive
from researchbot.urls import url_key

MAX_IMPORT_BYTES = 16 * 2**20


class ImportReport(BaseModel):
    added: list[str] = []
    known: list[str] = []
    """URLs that were registered already, and were left as they are."""
    problems: list[str] = []
    notes: list[str] = []


def import_sources(
    archive: Archive, content: bytes, suffix: str = "", defaults: Mapping[str, Any] | None = None
) -> ImportReport:
    """Register each new source in a list. A bad entry is named, and the rest are still added."""
    if len(content) > MAX_IMPORT_BYTES:
        raise UsageError(f"it is larger than {MAX_IMPORT_BYTES >> 20} MiB; import it in parts")
    text = decode(content, {})
    if "\ufffd" in text or "\0" in text:
        raise UsageError('it is not plain text; in a spreadsheet, save it as "CSV UTF-8"')
    listing = read_listing(text, suffix)
    if not listing.entries:
        raise UsageError("it lists no URL")
    report = ImportReport(notes=listing.notes)
    if ignored := {key for _, values in listing.entries for key in values} - set(EDITABLE):
        report.notes.append(f"ignored: {', '.join(sorted(ignored))}")
    sources = Sources(archive)
    known = {url_key(url) for one in sources.load()[0] for url in (one.url, *one.aliases)}
    for place, values in listing.entries:
        try:
            source = checked_source(
                {**(defaults or {}), **{k: values[k] for k in EDITABLE if k in values}}
            )
            if not is_url(str(values["url"]).strip()):
                raise UsageError(f"{values['url']!r} is not a URL")
            if url_key(source.url) in known:
                report.known.append(source.url)
                continue
            report.added.append(sources.add(source).url)
            known.add(url_key(source.url))
        except ResearchbotError as error:
            report.problems.append(f"{place}: {error}")
    return report
