"""The extraction task that a user writes, and its validation."""

import hashlib
import json
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from researchbot.extraction.models import FieldType
from researchbot.extraction.selectors import check_selector
from researchbot.extraction.vocabulary import concept_for
from researchbot.extraction.words import name_key

MAX_FIELDS = 200
MAX_EXAMPLES = 200
EMPTY = (None, "", "~", "null", "Null", "NULL")
TYPE_SPELLINGS = {
    **dict.fromkeys(("str", "string"), "text"),
    **dict.fromkeys(("int", "integer", "float", "decimal"), "number"),
    "money": "price",
    "datetime": "date",
    "link": "url",
}


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _names(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in re.split(r"[,;\n]", value) if part.strip()]
    return value


def _web_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"{url!r} is not an http:// or https:// URL")
    return url


WebUrl = Annotated[str, AfterValidator(_web_url)]
Selector = Annotated[str, AfterValidator(check_selector)]


class _Section(BaseModel):
    """A part of a task file. Keys may be in any letter case, and an empty one is left out."""

    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        tidy = {}
        for typed, value in data.items():
            key = re.sub(r"[ -]", "_", str(typed).strip().lower())
            if key not in cls.model_fields and f"{key}s" in cls.model_fields:
                key += "s"
            if key in tidy:
                raise ValueError(f"{key} is given twice")
            tidy[key] = value
        return {key: value for key, value in tidy.items() if value not in EMPTY}


class FieldSpec(_Section):
    """One field to extract. `labels` are further captions that it may have on a page."""

    name: str
    type: FieldType | None = None
    required: bool = False
    many: bool = False
    """The field has several values, such as authors. The row then holds a list."""
    selector: Selector | None = None
    labels: Annotated[list[str], BeforeValidator(_names)] = []
    column: str | None = None
    """In a list, the one column to read. Unless a type is given, its text stays as written."""

    @field_validator("type", mode="before")
    @classmethod
    def _type_spelling(cls, value: Any) -> Any:
        return TYPE_SPELLINGS.get(_lower(value), _lower(value)) if isinstance(value, str) else value

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str) -> str:
        if name.startswith("_") or not name_key(name):
            raise ValueError("a field's name needs a letter or digit, and cannot start with _")
        return name

    @property
    def value_type(self) -> FieldType:
        """The declared type, or else the one that the name implies."""
        return self.type or ("text" if self.column else concept_for(self.name).type)


class Example(_Section):
    """Values as they are seen on a page. With many records, the values of one of them."""

    url: WebUrl
    values: dict[str, str]

    @field_validator("values", mode="before")
    @classmethod
    def _given_values(cls, values: Any) -> Any:
        if isinstance(values, dict):
            values = {name: value for name, value in values.items() if value not in EMPTY}
            if not values:
                raise ValueError("give at least one value")
        return values

    @property
    def key(self) -> str:
        """The same from run to run, until the URL or a value is edited."""
        identity = json.dumps([self.url, self.values], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:16]


class Budget(_Section):
    pages: int | None = Field(default=None, gt=0)
    seconds: float | None = Field(default=None, gt=0)


class Forms(_Section):
    """What to type into a site's forms, by input name or caption. POST must be allowed."""

    values: dict[str, str] = {}
    allow_post: bool = False


class Task(_Section):
    """What to extract, and from where. With no fields, the extractor proposes some."""

    goal: str = ""
    urls: list[WebUrl] = []
    source: str | None = None
    follow: bool = False
    scope: Annotated[Literal["path", "host", "domain"] | None, BeforeValidator(_lower)] = None
    records: Annotated[Literal["one", "many"], BeforeValidator(_lower)] = "one"
    fields: dict[str, FieldSpec] = Field(default={}, max_length=MAX_FIELDS)
    rows: Selector | None = None
    """Each match is one record."""
    next: Selector | None = None
    """The link to the list's next page."""
    detail: Selector | None = None
    """In each row, the link to the record's own page."""
    key: Annotated[list[str], BeforeValidator(_names)] = []
    """The fields that identify a row."""
    examples: list[Example] = Field(default=[], max_length=MAX_EXAMPLES)
    budget: Budget = Budget()
    forms: Forms = Forms()
    seed: int | None = None

    @field_validator("urls", mode="before")
    @classmethod
    def _url_list(cls, urls: Any) -> Any:
        if isinstance(urls, str):
            # A comma is legal inside a URL, so it separates only before the next one.
            return [u.rstrip(",;") for u in re.sub(r"[,;](?=https?://)", " ", urls).split()]
        return [url for url in urls if url not in EMPTY] if isinstance(urls, list) else urls

    @field_validator("examples", mode="before")
    @classmethod
    def _example_list(cls, examples: Any) -> Any:
        return [examples] if isinstance(examples, dict) else examples

    @field_validator("fields", mode="before")
    @classmethod
    def _field_map(cls, fields: Any) -> Any:
        entries = _names(fields)
        if isinstance(entries, dict):
            pairs = list(entries.items())
        elif isinstance(entries, list):
            pairs = [pair for entry in entries if entry not in EMPTY for pair in _pairs(entry)]
        else:
            return fields
        specs: dict[str, Any] = {}
        taken: set[str] = set()
        for typed, spec in pairs:
            name = str(typed).strip()
            if name.lower() in taken:
                raise ValueError(f"{name} is given twice")
            taken.add(name.lower())
            if spec in EMPTY or isinstance(spec, str):
                spec = {"type": spec}
            specs[name] = spec | {"name": name} if isinstance(spec, dict) else spec
        return specs

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.urls and self.source:
            raise ValueError("urls, source: give one of them, not both")
        if not self.urls and not self.source:
            raise ValueError("urls: give the pages to read, or `source` for a stored crawl")
        return self

    @model_validator(mode="after")
    def _examples_name_fields(self) -> Self:
        if not self.fields:
            names = {name_key(n): n for example in self.examples for n in example.values}
            self.fields = {name: FieldSpec(name=name) for name in names.values()}
        by_key = {name_key(name): name for name in self.fields}
        for number, example in enumerate(self.examples, 1):
            for name in example.values:
                if name_key(name) not in by_key:
                    raise ValueError(
                        f"examples.{number}.values.{name}: not one of the fields "
                        f"({', '.join(self.fields)})"
                    )
            example.values = {
                name if name in self.fields else by_key[name_key(name)]: value
                for name, value in example.values.items()
            }
        return self

    @model_validator(mode="after")
    def _rows_mean_many(self) -> Self:
        if given := next((key for key in ("rows", "detail") if getattr(self, key)), None):
            if self.records == "one" and "records" in self.model_fields_set:
                raise ValueError(f"{given}: needs `records: many`")
            self.records = "many"
        return self

    @model_validator(mode="after")
    def _key_names_fields(self) -> Self:
        if not self.fields:
            return self
        by_key = {name_key(name): name for name in self.fields}
        for name in self.key:
            if name_key(name) not in by_key:
                raise ValueError(f"key: {name} is not one of the fields ({', '.join(self.fields)})")
        names = (name if name in self.fields else by_key[name_key(name)] for name in self.key)
        self.key = list(dict.fromkeys(names))
        return self


def _pairs(entry: Any) -> list[tuple[Any, Any]]:
    """A list entry is `price`, `{price: {...}}` or `{name: price, type: ...}`."""
    if isinstance(entry, str):
        return [(entry, None)]
    if not isinstance(entry, dict):
        raise ValueError("each entry must be a name, or a name with its options")
    options = {_lower(key): value for key, value in entry.items()}
    name = options.get("name")
    if isinstance(name, str) and name not in EMPTY and _lower(name) not in ("text", "string"):
        return [(name, options)]
    return list(entry.items())
