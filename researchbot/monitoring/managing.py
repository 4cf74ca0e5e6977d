"""Adding, changing, removing and importing sources. Bad input raises UsageError."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from researchbot.crawling.options import CrawlChoices
from researchbot.errors import ResearchbotError, UsageError, describe_invalid
from researchbot.issues import texts
from researchbot.monitoring.lists import is_url, read_listing
from researchbot.reading.parsing import decode
from researchbot.store.archive import Archive
from researchbot.store.checks import Checks
from researchbot.store.outbox import Outbox
from researchbot.store.sources import Source, Sources
from researchbot.urls import url_key

MAX_IMPORT_BYTES = 16 * 2**20
EDITABLE = (
    *("url", "name", "status", "source_type", "update_frequency", "added_at", "crawlable"),
    *("headers", "public_only", "content", "keep", "drop", "ignore", "ignore_order"),
    *CrawlChoices.model_fields,
)


class ImportReport(BaseModel):
    added: list[str] = []
    known: list[str] = []
    """URLs that were registered already, and were left as they are."""
    problems: list[str] = []
    notes: list[str] = []


def _validated(values: Mapping[str, Any]) -> Source:
    try:
        return Source.model_validate(values)
    except ValidationError as error:
        raise UsageError(describe_invalid(error)) from None


def _require_editable(values: Mapping[str, Any]) -> None:
    if unknown := sorted(set(values) - set(EDITABLE)):
        raise UsageError(f"{unknown[0]!r} is not one of {', '.join(EDITABLE)}")


def add_source(archive: Archive, values: Mapping[str, Any]) -> tuple[Source, bool]:
    """Register a source, or bring a removed one back. Also tell whether anything changed."""
    _require_editable(values)
    source, sources = _validated(values), Sources(archive)
    known = sources.find(source.url)
    if known is None:
        return sources.add(source), True
    if known.status != "deprecated":
        return known, False
    return edit_source(archive, known, {"status": "active", **values, "url": known.url}), True


def edit_source(archive: Archive, source: Source, values: Mapping[str, Any]) -> Source:
    """Set these keys. None puts a key back to its default."""
    _require_editable(values)
    wanted = source.model_dump() | dict(values)
    edited = _validated({key: value for key, value in wanted.items() if value is not None})
    changes = {key: getattr(edited, key) for key in values}
    sources = Sources(archive)
    if values.get("scope") and "crawlable" not in values:
        changes["crawlable"] = True
    if url_key(edited.url) != url_key(source.url):
        other = sources.find(edited.url)
        if other and other.source_hash != source.source_hash:
            raise UsageError(f"{edited.url} is a source already")
        # The old validators were another document's.
        changes |= {"last_etag": None, "last_modified_header": None, "next_check_after": None}
        changes["aliases"] = list(dict.fromkeys([*source.aliases, source.url]))
    if edited.update_frequency != source.update_frequency or source.check_failures:
        changes["next_check_after"] = None
    updated = sources.update(source, **changes)
    if updated.status == "deprecated":
        _close_requests(archive, updated)
    return updated


def _close_requests(archive: Archive, source: Source) -> None:
    """Close the issues that ask for work on a source, since none will be done."""
    outbox = Outbox(archive)
    access = Checks(archive, source.source_hash).watch().access_issue
    for key in filter(None, (texts.initial_key(source), access)):
        if (issue := outbox.get(key)) and issue.state == "open":
            outbox.comment(key, texts.comment("removed", "The source was removed."), close=True)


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
            source = _validated(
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
