"""OpenAPI 3 and Swagger 2, as a reference with a section for each operation and each schema.

What has no place of its own is listed as `key: value`, so that no change goes unseen.
"""

from typing import Any

from researchbot.reading.documents.data import read_json
from researchbot.reading.documents.openapi_file import load_description
from researchbot.reading.documents.served import Served
from researchbot.reading.documents.signs import is_json
from researchbot.reading.documents.text import read_text
from researchbot.reading.documents.writer import DocumentWriter, NumberedRow, wording
from researchbot.reading.metadata import tidy
from researchbot.reading.page import Page

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")

Node = dict[str, Any]


def read_openapi(served: Served) -> Page:
    api = load_description(served)
    if api is None:
        return read_json(served) if is_json(served) else read_text(served)
    writer = DocumentWriter(served, "openapi")
    _Reference(writer, api).write()
    page, info = writer.finish(), _node(api.get("info"))
    page.title = tidy(_brief(info.get("title", ""))) or served.name
    page.description = tidy(_brief(info.get("summary") or info.get("description", "")))
    return page


class _Reference:
    def __init__(self, writer: DocumentWriter, api: Node) -> None:
        self._writer, self._api = writer, api

    def write(self) -> None:
        rest = dict(self._api)
        info, components = _take(rest, "info"), _take(rest, "components")
        paths = _take(rest, "paths") | _take(rest, "webhooks")
        schemas = _take(components, "schemas") | _take(rest, "definitions")
        self._heading(1, _brief(info.pop("title", "API")))
        self._details(info)
        self._details(rest)
        for path, item in paths.items():
            self._path(path, self._resolved(item))
        for title, named in {"Schemas": schemas, **components}.items():
            if named:
                self._heading(2, title[:1].upper() + title[1:])
            for name, value in _node(named).items():
                self._heading(3, name)
                self._schema(_node(value))

    def _path(self, path: str, item: Node) -> None:
        operations = {method: _take(item, method) for method in list(item) if method in _METHODS}
        shared = _list(item.pop("parameters", None))
        for method, operation in operations.items():
            self._heading(2, f"{method.upper()} {path}")
            parameters = shared + _list(operation.pop("parameters", None))
            body, responses = _take(operation, "requestBody"), _take(operation, "responses")
            self._details(item | operation)
            self._table(("Parameter", "In", "Required"), list(map(self._parameter, parameters)))
            if body:
                self._writer.paragraph(wording("Request body:"))
                self._details(self._resolved(body))
            rows = [([status], self._resolved(one)) for status, one in responses.items()]
            self._table(("Response",), rows)

    def _parameter(self, value: Any) -> tuple[list[str], Node]:
        rest = self._resolved(value)
        required = "yes" if rest.pop("required", "") in (True, "true") else "no"
        return [_brief(rest.pop("name", "")), _brief(rest.pop("in", "")), required], rest

    def _schema(self, schema: Node) -> None:
        properties = _take(schema, "properties")
        self._details(schema)
        self._table(("Property",), [([name], _node(one)) for name, one in properties.items()])

    def _table(self, first: tuple[str, ...], entries: list[tuple[list[str], Node]]) -> None:
        lines = [[*first, "Type", "Description"]]
        for cells, rest in entries:
            description = _brief(rest.pop("description", ""))
            lines.append([*cells, _brief(rest), description])
        head, *rows = (NumberedRow(n, list(map(wording, line))) for n, line in enumerate(lines, 1))
        if rows:
            self._writer.table(head, rows, lines[0])

    def _heading(self, level: int, text: str) -> None:
        self._writer.heading(level, wording(text))

    def _details(self, node: Node) -> None:
        self._writer.paragraph(wording(_brief(node.pop("summary", ""))))
        self._writer.markdown(_brief(node.pop("description", "")))
        for key, value in node.items():
            self._writer.item(wording(f"{key}: {_brief(value)}"))

    def _resolved(self, value: Any) -> Node:
        """Follow one reference within the document. Schemas are only named, as they may recur."""
        node = _node(value)
        reference = node.get("$ref")
        if not isinstance(reference, str) or not reference.startswith("#/"):
            return node
        target: Any = self._api
        for step in reference.split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            target = target.get(key) if isinstance(target, dict) else None
        if not isinstance(target, dict):
            return node
        del node["$ref"]
        return target | node


def _node(value: Any) -> Node:
    """A copy, from which keys are taken as they are written."""
    return dict(value) if isinstance(value, dict) else {"value": value} if value else {}


def _take(node: Node, key: str) -> Node:
    return _node(node.pop(key, None))


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _brief(value: Any) -> str:
    """Any value on one line, such as `array (items: Pet; maxItems: 10)`."""
    if isinstance(value, list):
        return ", ".join(map(_nested, value))
    if not isinstance(value, dict):
        return value if isinstance(value, str) else str(value).lower()
    rest = dict(value)
    names = [_brief(rest.pop(key)) for key in ("type", "schema", "content") if key in rest]
    if "$ref" in rest:
        reference = _brief(rest.pop("$ref"))
        names.append(reference.rpartition("/")[2] if reference.startswith("#") else reference)
    details = "; ".join(f"{key}: {_nested(member)}" for key, member in rest.items())
    return f"{' '.join(names)} ({details})" if names and details else " ".join(names) + details


def _nested(value: Any) -> str:
    text = _brief(value)
    is_bare = isinstance(value, dict) and len(value) > 1 and not text.endswith(")")
    return f"({text})" if is_bare else text
