import json
from pathlib import Path

import pytest

from researchbot.errors import UsageError
from researchbot.extraction import parse_task

URLS = "urls: [https://shop.example/]\n"
SHIPPED = sorted((Path(__file__).parents[2] / "config" / "tasks").glob("*.yaml"))


def test_the_shipped_tasks_load():
    assert SHIPPED
    assert all(parse_task(path.read_text()).fields for path in SHIPPED)


@pytest.mark.parametrize(
    "text",
    [
        URLS + "fields: name, price",
        URLS + "fields: name; price;",
        "\ufeffURL: https://shop.example/\r\n\r\nFields:\r\n- name\r\n-\r\n- price\r\n",
        URLS + "records: One\nfollow: No\nbudget:\nfields:\n  name:\n  price: ~",
        URLS + "fields: [{name: name}, {price: }]",
        json.dumps({"urls": "https://shop.example/", "fields": ["name", "price"]}, indent="\t"),
    ],
)
def test_ways_of_typing_one_task(text):
    assert parse_task(text) == parse_task(URLS + "fields: [name, price]")


def test_example_values_stay_as_typed_and_may_stand_for_the_fields():
    task = parse_task(
        URLS + "examples: {url: 'http://a.example/', values: {sku: 0638, price: 49.00, lid: no}}"
    )
    assert task.examples[0].values == {"sku": "0638", "price": "49.00", "lid": "no"}
    assert [spec.value_type for spec in task.fields.values()] == ["text", "price", "text"]


def test_an_edited_example_has_another_key():
    text = URLS + "examples: [{url: 'http://a.example/', values: {price: %s}}]"
    first, same, edited = (parse_task(text % price).examples[0].key for price in (5, 5, 6))
    assert first == same != edited


def test_forms_are_not_posted_unless_allowed():
    assert not parse_task(URLS + "forms: {values: {q: kettle}}").forms.allow_post
    assert parse_task(URLS + "forms: {allow-post: yes}").forms.allow_post


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected keys such as"),
        ("fields: name", "urls: give the pages to read"),
        (URLS + "source: abc", "urls, source: give one of them"),
        ("urls: [file:///etc/hosts]", "urls.1: 'file:///etc/hosts' is not an http"),
        (URLS + "feilds: name", "feilds: unknown key; did you mean fields?"),
        (URLS + "fields: {price: {type: cash}}", "fields.price.type: must be 'text'"),
        (URLS + "fields: {price: {selector: 'p >'}}", "fields.price.selector: 'p >' is not a CSS"),
        (URLS + "fields: [_url]", "cannot start with _"),
        (URLS + "fields: [price, Price]", "Price is given twice"),
        (URLS + "fields:\n  a:\n  a:", "line 4: a is given twice"),
        (URLS + "budget: {pages: 0}", "budget.pages: must be greater than 0"),
        (URLS + "records: some", "records: must be 'one' or 'many', not 'some'"),
        (URLS + "fields: a\nexamples: [{url: 'http://a/', values: {b: 1}}]", "examples.1.values.b"),
        (URLS + "fields: [a", "line 2"),
        (URLS + "fields:\n\ta:", "line 3: found character '\\t'"),
        (URLS + "goal:\u00a0kettles\nfollow: true", "line 2: a no-break space follows the colon"),
        (URLS + "goal: " + "[" * 100, "nested more than 20 deep"),
    ],
)
def test_a_bad_task_names_its_fault(text, message):
    with pytest.raises(UsageError) as error:
        parse_task(text, "t.yaml")
    assert str(error.value).startswith("t.yaml: ")
    assert message in str(error.value)
