"""Records as well-formed XML, and as CSV that is safe to open and to add to week after week."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter, XmlItemExporter

from researchbot.errors import UsageError

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# XML forbids most of these even as references, and a terminal would act on some.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_PAGE_BREAK = re.compile(r"[\v\f]")
_HEAD_CHARS = 1_000_000


class Header(NamedTuple):
    columns: list[str]
    delimiter: str = ","


def plain_text(value: object) -> str:
    """Return a value as text with no control characters but tabs and line ends."""
    text = "" if value is None else str(value)
    return text if text.isprintable() else _NOT_TEXT.sub("", _PAGE_BREAK.sub(" ", text))


def safe_cell(value: object) -> str:
    """Return a cell's text. What a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str) and value[:1].isalnum() and value.isprintable():
        return value
    text = "; ".join(map(plain_text, value)) if isinstance(value, list) else plain_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def flat_row(record: Mapping[str, Any]) -> dict[str, Any]:
    """Spread `_confidence` and `_evidence` over columns such as `_confidence_price`."""
    row: dict[str, Any] = {}
    for name, value in record.items():
        if name == "_before" and value is None:
            # An added row has nothing before it, but must have the columns of the others.
            value = dict.fromkeys(field for field in record if not field.startswith("_"))
        if isinstance(value, dict):
            row |= {f"{name}_{key}": each for key, each in value.items()}
        else:
            row[name] = value
    return row


def csv_text(records: Iterable[Mapping[str, Any]]) -> str:
    rows = [flat_row(record) for record in records]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    lines: list[list[Any]] = [columns, *([row.get(name) for name in columns] for row in rows)]
    return "".join(map(_line, lines)) if rows else ""


def existing_header(path: Path, fields: Iterable[str]) -> Header | None:
    """Return the header of a file to add to, as a person may have saved it. None if it is empty."""
    if not path.is_file():
        return None
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            head = file.read(_HEAD_CHARS)
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8; save it as CSV UTF-8 to add to it") from None
    if not head.strip():
        return None
    wanted = {_column_key(name): name for name in fields}
    headers = [
        Header(next(csv.reader([line[:100_000]], delimiter=delimiter)), delimiter)
        for line in head.splitlines()[:20]
        for delimiter in ",;\t"
    ]
    header = max(headers, key=lambda h: len(set(map(_column_key, h.columns)) & {*wanted, "_url"}))
    known = set(map(_column_key, header.columns))
    if missing := [name for key, name in wanted.items() if key not in known]:
        raise UsageError(
            f"{path} has no column for {', '.join(missing)}; add it to the header, or write to "
            "a new file"
        )
    return header


class RecordCsvExporter(BaseItemExporter):
    """Scrapy's own would repeat the header in a file that it adds to, and nest cells."""

    def __init__(self, file: IO[bytes], delimiter: str = ",", **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._delimiter = delimiter
        self._columns: list[str] = []

    def export_item(self, item: Any) -> None:
        row = flat_row(item if isinstance(item, dict) else ItemAdapter(item).asdict())
        if self.fields_to_export:
            row = {name: row.get(name) for name in self.fields_to_export}
        if not self._columns:
            self._begin(list(row))
        if list(row) != self._columns:
            by_key = {_column_key(name): value for name, value in row.items()}
            row = {n: row[n] if n in row else by_key.get(_column_key(n)) for n in self._columns}
        self._write(row[name] for name in self._columns)

    def _begin(self, names: list[str]) -> None:
        header = None
        if getattr(self._file, "mode", "") == "ab":
            fields = [name for name in names if name[0] != "_"]
            header = existing_header(Path(self._file.name), fields)
        if header:
            self._columns, self._delimiter = header
        else:
            self._columns = names
            self._write(names)

    def _write(self, cells: Iterable[object]) -> None:
        self._file.write(_line(cells, self._delimiter).encode(self.encoding or "utf-8", "replace"))


class RecordXmlExporter(XmlItemExporter):
    """Scrapy's own would write any character and any name, and a null as "None"."""

    def get_serialized_fields(self, *args: Any, **options: Any) -> Iterable[tuple[str, Any]]:
        return _for_xml(dict(super().get_serialized_fields(*args, **options))).items()


def _for_xml(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        return [_for_xml(each) for each in value]
    if not isinstance(value, dict):
        return plain_text(value)
    children: dict[str, Any] = {}
    for name, each in value.items():
        tag = _tag(str(name))
        while tag in children:
            tag += "_"
        children[tag] = _for_xml(each)
    return children


@lru_cache(maxsize=1_000)
def _tag(name: str) -> str:
    tag = "".join(letter if _is_tag(f"a{letter}") else "_" for letter in name)
    return tag if _is_tag(tag) else f"_{tag}"


def _is_tag(name: str) -> bool:
    """Ask a parser, since XML's letters are not Python's."""
    try:
        return ElementTree.fromstring(f"<{name}/>").tag == name
    except (ElementTree.ParseError, UnicodeError):
        return False


def _line(cells: Iterable[object], delimiter: str = ",") -> str:
    # Where the list separator is a semicolon, an unquoted one would start a cell of its own.
    texts = [safe_cell(cell) for cell in cells]
    whole = "".join(texts)
    quoting: Any = csv.QUOTE_ALL if ";" in whole or "\t" in whole else csv.QUOTE_MINIMAL
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, quoting=quoting).writerow(texts)
    return line.getvalue()


@lru_cache(maxsize=1_000)
def _column_key(name: str) -> str:
    return "_".join(name.strip().lstrip("'").casefold().split())
