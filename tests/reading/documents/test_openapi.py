import copy
import json

import pytest
import yaml

from researchbot.reading import UnreadableError

SEED = {"$ref": "#/components/schemas/Seed"}
API = {
    "components": {
        "parameters": {"Id": {"name": "id", "in": "path", "required": True}},
        "schemas": {"Seed": {"properties": {"kin": SEED, "age": {"type": "integer", "max": 9}}}},
    },
    "info": {"title": "Seed bank", "version": "2", "description": "For **growers**."},
    "openapi": "3.1.0",
    "paths": {
        "/seeds/{id}": {
            "parameters": [{"$ref": "#/components/parameters/Id"}],
            "get": {
                "summary": "One seed",
                "x-cost": 3,
                "responses": {
                    "200": {"description": "Found", "content": {"a/b": {"schema": SEED}}}
                },
            },
            "put": {"requestBody": {"content": {"a/b": {"example": {"age": 1}}}}},
        }
    },
}


@pytest.mark.parametrize(
    ("body", "media"),
    [(json.dumps(API), "application/json"), (yaml.safe_dump(API), "application/x-yaml")],
)
def test_a_section_for_each_operation(read, body, media):
    page = read(body, media)
    assert (page.kind, page.title) == ("openapi", "Seed bank")
    assert [line for line in page.markdown.splitlines() if line.startswith("## ")] == [
        *("## GET /seeds/{id}", "## PUT /seeds/{id}", "## Schemas", "## Parameters")
    ]
    for part in ("For **growers**.", "| id | path | yes |", "| 200 | a/b: Seed | Found |"):
        assert part in page.markdown
    assert "| age | integer (max: 9) |" in page.markdown


def places(value, path=()):
    if not isinstance(value, dict | list):
        return [path]
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return [place for key, member in members for place in places(member, (*path, key))]


@pytest.mark.parametrize("path", places(API))
def test_a_change_in_any_value_shows(read, path):
    node = changed = copy.deepcopy(API)
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = "3.7"
    before, after = (read(json.dumps(one), "application/json") for one in (API, changed))
    assert after.kind == "openapi" and before.blocks != after.blocks


def test_what_only_mentions_openapi_is_read_as_it_is(read):
    assert read('{"tools": {"openapi": "3.0"}}', "application/json").kind == "json"
    assert read("Notes\nopenapi: 3.0: [", "text/plain").kind == "text"


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "alias",
        ),
        ("a: " + "[" * 200 + "]" * 200, "nested"),
    ],
    ids=["aliases", "nesting"],
)
def test_yaml_that_grows_without_end_is_refused(read, rest, message):
    with pytest.raises(UnreadableError, match=message):
        read(f"openapi: 3.0.0\ninfo: {{}}\n{rest}", "application/yaml")
