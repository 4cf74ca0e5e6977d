"""The source registry: one YAML file a source, which people edit too."""

import os
import re
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import to_jsonable_python

from researchbot.changes import Rules
from researchbot.crawling.options import AnyCase, CrawlChoices
from researchbot.errors import ResearchbotError, UsageError, describe_invalid
from researchbot.reading import ReadOptions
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

Moment = Annotated[datetime, AfterValidator(as_utc)]
Texts = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Frequency = Literal["frequent", "daily", "weekly", "monthly", "unknown"]

_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_VARIABLE = re.compile(r"^([A-Z_][A-Z0-9_]*)$|\$\{(\w+)\}|\$(\w+)", re.ASCII)


class Source(CrawlChoices):
    """Something to crawl and watch. Keys that we don't know stay in the file."""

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
    check_failures: int = 0
    next_check_after: Moment | None = None
    total_pages_acquired: int = 0
    acquired_path: str | None = None
    """The evidence folder of the page as first acquired, which is the monitor's first baseline."""

    path: Path | None = Field(None, exclude=True)
    """The file, once the source is registered."""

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
        self.source_hash = self.source_hash or source_hash(self.url)
        self.name = self.name or self.url.partition("://")[2].rstrip("/")
        return self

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


class Sources:
    """The sources of an archive."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def load(self) -> tuple[list[Source], list[ResearchbotError]]:
        """Return the sources, and an error for each file that can't be read."""
        sources, errors = [], []
        for path in sorted(self._archive.sources.glob("[!.]*.y*ml")):
            try:
                sources.append(read_source(path))
            except ResearchbotError as error:
                errors.append(error)
        return sources, errors

    def find(self, url: str) -> Source | None:
        """Return the source registered with any spelling or alias of this URL."""
        key = url_key(url)
        sources = self.load()[0]
        for source in sources:
            if url_key(source.url) == key:
                return source
        for source in sources:
            if key in map(url_key, source.aliases):
                return source
        own_file = self._archive.sources / f"{source_hash(url)}.yaml"
        return read_source(own_file) if own_file.exists() else None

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
            text = set_keys(source.path.read_bytes().decode("utf-8-sig"), changes)
            updated = _parse(text.encode(), source.path)
            write_atomic(source.path, text)
        return updated


def read_source(path: Path) -> Source:
    return _parse(path.read_bytes(), path)


def _parse(content: bytes, path: Path) -> Source:
    try:
        values = yaml.load(content, YamlLoader)
    except yaml.YAMLError as error:
        raise DamagedError(f"{path}: {describe_yaml_error(error)}") from None
    if not isinstance(values, dict):
        raise DamagedError(f"{path}: expected keys and values, such as `url: https://…`")
    require_known_format(values.get("format_version"), path)
    try:
        given = {key: value for key, value in values.items() if value is not None}
        return Source.model_validate(given | {"path": path})
    except ValidationError as error:
        raise DamagedError(f"{path}: {describe_invalid(error)}") from None
