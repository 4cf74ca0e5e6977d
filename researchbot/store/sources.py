"""The source registry: one YAML file a source, which people edit too."""

import os
import re
from contextlib import suppress
from datetime import date, datetime
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import to_jsonable_python

from researchbot.changes import Rules
from researchbot.crawling.options import CrawlChoices
from researchbot.errors import ResearchbotError, UsageError, describe_invalid
from researchbot.reading import ReadOptions
from researchbot.store import spelling
from researchbot.store.archive import Archive
from researchbot.store.files import (
    FORMAT_VERSION,
    DamagedError,
    YamlLoader,
    describe_yaml_error,
    dump_yaml,
    require_known_format,
    write_atomic,
)
from researchbot.store.yamledit import set_keys
from researchbot.times import as_utc, now
from researchbot.urls import source_hash, typed_url, url_key

Moment = Annotated[datetime, BeforeValidator(spelling.moment), AfterValidator(as_utc)]
AnyCase = BeforeValidator(spelling.choice)
Texts = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Frequency = Literal["frequent", "daily", "weekly", "monthly", "unknown"]

MAX_FILE_BYTES = 256 * 1024
_MAX_COLLECTIONS = 5_000  # Deep nesting would overflow the stack of the C parser.
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_VARIABLE = re.compile(r"^([A-Z_][A-Z0-9_]*)$|\$\{(\w+)\}|\$(\w+)", re.ASCII)


class Source(CrawlChoices):
    """Something to crawl and watch. Keys that we don't know stay in the file."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    url: str
    source_hash: str = Field("", pattern=r"^([0-9a-f]{16})?$")
    aliases: Texts = []
    name: str = ""
    status: Annotated[Literal["active", "pending_review", "deprecated"], AnyCase] = "active"
    source_type: Annotated[Literal["primary", "derived", "reference"], AnyCase] = "derived"
    update_frequency: Annotated[Frequency, AnyCase] = "unknown"
    added_at: Moment | None = None

    crawlable: bool = False
    """Whether the source is a site. If not, it is the one page."""
    headers: dict[str, str] = {}
    """Request headers, each with the environment variable that holds its value."""
    content: Annotated[Literal["main", "full"], AnyCase] = "main"
    keep: Texts = []
    drop: Texts = []
    ignore: Texts = []
    ignore_order: bool = False

    last_content_hash: str | None = None
    last_etag: str | None = None
    last_modified_header: str | None = None
    last_checked: Moment | None = None
    check_failures: int = Field(0, ge=0)
    next_check_after: Moment | None = None
    total_pages_acquired: int = 0
    acquired_path: str | None = None
    """The evidence folder of the page as first acquired, which is the monitor's first baseline."""

    path: Path | None = Field(None, exclude=True)
    """The file, once the source is registered."""
    unknown_keys: list[str] = Field([], exclude=True)

    @field_validator("max_pages", "max_depth", mode="before")
    @classmethod
    def _ungroup(cls, number: Any) -> Any:
        return spelling.whole_number(number)

    @field_validator("headers")
    @classmethod
    def _name_variables(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name) or not _VARIABLE.search(value):
                raise ValueError(f"{name!r} must be a header that names an environment variable")
        return headers

    @model_validator(mode="after")
    def _complete(self) -> Self:
        try:
            self.url = typed_url(self.url)
            self.aliases = [typed_url(alias) for alias in self.aliases]
            self.read_options()
            self.rules()
        except UsageError as error:
            raise ValueError(str(error)) from None
        except ValidationError as error:
            raise ValueError(describe_invalid(error)) from None
        if self.scope and "crawlable" not in self.model_fields_set:
            self.crawlable = True
        self.source_hash = self.source_hash or source_hash(self.url)
        self.name = " ".join(self.name.split()) or self.url.partition("://")[2].rstrip("/")
        return self

    def doubts(self) -> list[str]:
        """Return a warning for each unknown key that looks like a slip of the pen."""
        near = ((key, get_close_matches(key, KEYS, 1, 0.8)) for key in self.unknown_keys)
        return [f"the key {key!r} is ignored; did you mean {m[0]!r}?" for key, m in near if m]

    def read_options(self, converter: Any = "markdownify") -> ReadOptions:
        keep, drop = tuple(self.keep), tuple(self.drop)
        return ReadOptions(content=self.content, keep=keep, drop=drop, converter=converter)

    def rules(self) -> Rules:
        return Rules(
            ignore=tuple(self.ignore),
            ignore_order=self.ignore_order,
            chosen_content=self.content == "full" or bool(self.keep),
        )

    def request_headers(self) -> dict[str, str]:
        """Return the headers with their values from the environment. Never store or log them."""

        def value_of(match: re.Match[str]) -> str:
            variable = match[match.lastindex or 0]
            value = os.environ.get(variable, "").strip()
            if not value or not value.isprintable():
                fault = "is not one line of text" if value else "is not set"
                raise UsageError(f"{self.url} needs the variable {variable}, which {fault}")
            return value

        return {name: _VARIABLE.sub(value_of, value) for name, value in self.headers.items()}


KEYS = tuple(name for name, field in Source.model_fields.items() if not field.exclude)


class Sources:
    """The sources of an archive."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def _paths(self) -> list[Path]:
        found = self._archive.sources.glob("[!.]*.[yY]*[lL]")
        return sorted(found, key=lambda path: path.name)

    def load(self) -> tuple[list[Source], list[ResearchbotError]]:
        """Return the sources, and an error for each file that can't be read or repeats another."""
        sources, errors = [], []
        for path in self._paths():
            try:
                sources.append(read_source(path))
            except ResearchbotError as error:
                errors.append(error)
        distinct = []
        seen: dict[str, Source] = {}
        for source in sorted(sources, key=lambda s: not s.path or s.path.stem != s.source_hash):
            if other := seen.get(url_key(source.url)):
                errors.append(DamagedError(f"{source.path}: {other.path} has this URL already"))
            elif other := seen.get(source.source_hash):
                fault = (
                    f"it has the source_hash of {other.path}; in a copy, keep only your own keys"
                )
                errors.append(DamagedError(f"{source.path}: {fault}"))
            else:
                seen[url_key(source.url)] = seen[source.source_hash] = source
                distinct.append(source)
        return distinct, errors

    def find(self, url: str) -> Source | None:
        """Return the source registered with any spelling or alias of this URL."""
        key = url_key(url)
        own_file = self._archive.sources / f"{source_hash(url)}.yaml"
        if own_file.exists() and _keys_in(own_file)[:1] == (key,):
            return read_source(own_file)
        matches = [path for path in self._paths() if key in _keys_in(path)]
        if matches:
            return read_source(min(matches, key=lambda path: _keys_in(path)[0] != key))
        return read_source(own_file) if own_file.exists() else None

    def require(self, name: str) -> Source:
        """Return the source with this URL, source hash, name or file name."""
        with suppress(UsageError):
            if source := self.find(typed_url(name)):
                return source
        sources, errors = self.load()
        wanted = name.strip().casefold()
        found = [source for source in sources if wanted in _names(source)]
        if len(found) > 1:
            raise UsageError(f"{name!r} could be {found[0].url} or {found[1].url}; give the URL")
        if not found:
            hint = errors[0] if errors else "`researchbot sources list` shows them"
            raise UsageError(f"no source matches {name!r}; {hint}")
        return found[0]

    def add(self, source: Source) -> Source:
        """Register a source that `find` didn't find."""
        self._archive.create()
        path = self._archive.sources / f"{source.source_hash}.yaml"
        source = source.model_copy(update={"added_at": source.added_at or now()})
        values = source.model_dump(mode="json")
        unused = [*CrawlChoices.model_fields, "aliases", "headers", "keep", "drop", "ignore"]
        values = {k: v for k, v in values.items() if k not in unused or v not in (None, [], {})}
        with self._archive.lock(f"source-{source.source_hash}"):
            if not path.exists():
                write_atomic(path, dump_yaml(values | {"format_version": FORMAT_VERSION}))
        return read_source(path)

    def update(self, source: Source, **changes: Any) -> Source:
        """Set these keys in the file as it is now, and return the result."""
        assert source.path is not None
        with self._archive.lock(f"source-{source.source_hash}"):
            current = read_source(source.path)
            changes = {k: v for k, v in changes.items() if getattr(current, k, None) != v}
            if not changes:
                return current
            # Written down, the hash outlives a later edit of the URL.
            changes = to_jsonable_python({"source_hash": current.source_hash} | changes)
            content = source.path.read_bytes()
            written = _spellings(_load(content))
            changes = {written.get(key, key): value for key, value in changes.items()}
            text = set_keys(spelling.decode_text(content), changes)
            updated = _parse(text.encode(), source.path)
            write_atomic(source.path, text)
        return updated


def _names(source: Source) -> set[str]:
    address = source.url.rstrip("/")
    names = [source.source_hash, source.name, address, f"{address}/", address.partition("://")[2]]
    files = [source.path.name, source.path.stem] if source.path else []
    return {name.casefold() for name in names + files}


def _keys_in(path: Path) -> tuple[str, ...]:
    """Return the keys of a file's URL and aliases. A run with many crawls asks again and again."""
    try:
        status = path.stat()
        return _cached_keys(path, status.st_ino, status.st_mtime_ns, status.st_size)
    except (ResearchbotError, OSError):
        return ()


@lru_cache(maxsize=50_000)
def _cached_keys(path: Path, *_: int) -> tuple[str, ...]:
    source = read_source(path)
    return tuple(map(url_key, (source.url, *source.aliases)))


def read_source(path: Path) -> Source:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DamagedError(f"{path}: a source's file can't be over {MAX_FILE_BYTES >> 10} KiB")
        return _parse(path.read_bytes(), path)
    except OSError as error:
        raise DamagedError(f"{path}: {error.strerror}") from None


def _spellings(values: dict[Any, Any]) -> dict[str, Any]:
    """Return each key in its usual spelling, with the one in the file."""
    written = {key: key for key in values if key in KEYS}
    for key in [key for key in values if key not in written]:
        name = spelling.snake_case(key)
        written.setdefault("update_frequency" if name == "frequency" else name, key)
    return written


@lru_cache(maxsize=512)
def _load(content: bytes) -> Any:
    """A check reads its source's file three times. The result must not be changed."""
    return yaml.load(content, YamlLoader)


def _parse(content: bytes, path: Path) -> Source:
    if content.count(b"[") + content.count(b"{") + content.count(b"- ") > _MAX_COLLECTIONS:
        raise DamagedError(f"{path}: it has more than {_MAX_COLLECTIONS:,} lists and list items")
    try:
        values = _load(content)
    except (yaml.YAMLError, ValueError) as error:
        raise DamagedError(f"{path}: {describe_yaml_error(error)}") from None  # type: ignore[arg-type]
    if not isinstance(values, dict):
        raise DamagedError(f"{path}: expected keys and values, such as `url: https://…`")
    require_known_format(values.get("format_version"), path)
    given = {
        k: values[key] for k, key in _spellings(values).items() if values[key] not in (None, "")
    }
    if isinstance(given.get("name"), date):
        given["name"] = str(given["name"])
    unknown = [key for key in given if key not in KEYS and key != "format_version"]
    try:
        return Source.model_validate(given | {"path": path, "unknown_keys": unknown})
    except ValidationError as error:
        raise DamagedError(f"{path}: {describe_invalid(error)}") from None
