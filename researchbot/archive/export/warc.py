"""Writes versions as a WARC file, through warcio."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from http.client import responses
from io import BytesIO
from typing import IO, Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from researchbot import __version__
from researchbot.archive.attached.store import Asset, Attachments
from researchbot.archive.evidence import Capture, sha256
from researchbot.archive.export.selection import Selection
from researchbot.archive.history import History, Period
from researchbot.times import as_utc

Listener = Callable[[Any, int, int, str | None], None]
"""Hears of each record, with its offset and length, and its title if it is a page."""

_OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")
_NOTE = "Researchbot-Note"
_REBUILT = (
    "Not as it came over the wire. The body has its transfer and content encodings undone. The "
    "status line and headers are rebuilt: names are lower-cased, repeats joined, cookies left out."
)
_RENDERED = "The DOM after the page's scripts had run in a browser, not the response."
_ABOUT = (
    "Written from an archive that keeps each new version's body and headers, but no requests, "
    f"redirects or IP addresses. Each record's {_NOTE} says how it differs from what was served."
)


def write_warc(pages: Selection, file: IO[bytes], listener: Listener | None = None) -> Counter[str]:
    warc, counts = _Warc(pages, file, listener), Counter[str]()
    for history in pages.histories.all(pages.sources):
        earlier: dict[str, Any] = {}
        for period in _chosen(pages, history):
            counts["exported"] += 1
            warc.add(period, earlier)
    return counts


def _chosen(pages: Selection, history: History) -> Iterator[Period]:
    if pages.at and not pages.since:
        yield from (span.period for span in [history.span_at(pages.at)] if span)
        return
    for period in history.periods:
        began = period.seen[0]
        if not (pages.since and began < pages.since) and not (pages.at and began > pages.at):
            yield period


class _Counted:
    """A pipe, or a file inside a ZIP, can't tell its position."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.size = file, 0

    def write(self, content: bytes) -> None:
        self.size += len(content)
        self._file.write(content)

    def flush(self) -> None:
        pass


class _Warc:
    def __init__(self, pages: Selection, file: IO[bytes], listener: Listener | None) -> None:
        self._versions, self._attachments = pages.versions, Attachments(pages.histories.archive)
        self._file, self._listener = _Counted(file), listener
        self._writer = WARCWriter(self._file, gzip=True, warc_version="1.1")
        self._assets: set[int] = set()
        about = {"software": f"researchbot/{__version__}", "description": _ABOUT}
        self._writer.write_record(self._writer.create_warcinfo_record("", about))

    def add(self, period: Period, earlier: dict[str, Any]) -> None:
        """A page that returned to the very bytes of an `earlier` record only refers to it."""
        metadata = self._versions.metadata(period.path)
        if first := earlier.get(period.path):
            self._write(self._revisit(first, period.seen[0]), metadata.title)
            return
        record = self._record(self._versions.capture(period.path))
        earlier[period.path] = record.rec_headers
        self._write(record, metadata.title)
        if assets := self._attachments.of("assets", metadata.url, metadata.original_hash):
            for asset in assets.files:
                self._add_asset(asset)
        if pictures := self._attachments.of("screenshot", metadata.url, metadata.original_hash):
            for picture in pictures.files:
                note = "A picture of the stored page, made afterwards."
                capture = self._attachments.capture(
                    picture.model_copy(update={"url": f"urn:view:{picture.url}"})
                )
                self._write(self._resource(capture, note))

    def _add_asset(self, asset: Asset) -> None:
        name = int(sha256(f"{asset.url} {asset.sha256}".encode())[:24], 16)
        if name not in self._assets:
            self._assets.add(name)
            self._write(self._record(self._attachments.capture(asset)))

    def _record(self, capture: Capture) -> Any:
        if capture.rendered:
            return self._resource(capture, _RENDERED)
        headers = [
            (f"x-archive-orig-{name}" if name in _OF_THE_TRANSFER else name, " ".join(text.split()))
            for name, text in capture.headers.items()
        ]
        headers.append(("content-length", str(len(capture.body))))
        status = f"{capture.status} {responses.get(capture.status, '')}"
        http = StatusAndHeaders(status, headers, protocol="HTTP/1.1")
        return self._create(capture, "response", _REBUILT, http_headers=http)

    def _resource(self, capture: Capture, note: str) -> Any:
        kind = capture.headers.get("content-type", "application/octet-stream")
        return self._create(capture, "resource", note, warc_content_type=kind)

    def _create(self, capture: Capture, kind: str, note: str, **more: Any) -> Any:
        return self._writer.create_warc_record(
            capture.url,
            kind,
            payload=BytesIO(capture.body),
            length=len(capture.body),
            warc_headers_dict={"WARC-Date": _date(capture.fetched_at), _NOTE: note},
            **more,
        )

    def _revisit(self, first: Any, moment: datetime) -> Any:
        url = first["WARC-Target-URI"]
        return self._writer.create_revisit_record(
            url,
            first["WARC-Payload-Digest"],
            url,
            first["WARC-Date"],
            warc_headers_dict={"WARC-Date": _date(moment)},
        )

    def _write(self, record: Any, title: str | None = None) -> None:
        offset = self._file.size
        self._writer.write_record(record)
        if self._listener:
            self._listener(record, offset, self._file.size - offset, title)


def _date(moment: datetime) -> str:
    return f"{as_utc(moment):%Y-%m-%dT%H:%M:%S.%fZ}"
