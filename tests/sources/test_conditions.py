"""`alert_when` as people write it."""

import pytest

from researchbot.errors import UsageError
from researchbot.sources.conditions import as_mapping, parse_conditions
from researchbot.sources.model import checked_source


@pytest.mark.parametrize(
    ("condition", "old", "new", "met"),
    [
        ("price: below 40", "£41.00", "£39.99", True),
        ("price: below 40", 41, 40, False),
        ("price: below 40", None, 12.5, True),
        ("price: below 40", "39", "39.00", False),
        ("price: below 40", 41, "Ask us", False),
        ("price: {below: 0}", "3 °C", "−2 °C", True),
        ("price: above 1000", "999 €", "1.299,50 €", True),
        ("price: changes_by 5%", 100, 95, True),
        ("price: changes by 5 %", 100, 104.99, False),
        ("price: changes_by 5%", 0, 1, True),
        ("price: changes_by 5%", None, 1, False),
        ("price: changes_by 2", 100, 102, True),
        ("stock: becomes in stock", "Sold out", "InStock", True),
        ("stock: becomes in stock", "Sold out", "Not in stock", False),
        ("stock: becomes 0", 3, "0.0", True),
        ({"open": {"becomes": True}}, "No", "Yes", True),
    ],
)
def test_field_conditions(condition, old, new, met):
    [parsed] = parse_conditions(as_mapping(condition)).fields
    assert parsed.is_met(old, new) is met


def test_a_list_and_typed_lines_make_one_mapping():
    written = ["Added: a: b", {"added": "c"}, "price: below 1", {"price": {"above": 9}}]
    assert as_mapping(written) == {"added": ["a: b", "c"], "price": {"below": "1", "above": 9}}


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("in stock", "is not a condition"),
        ({"adedd": "x"}, "'adedd' is not a condition"),
        ({"added": "("}, "not a regular expression"),
        ({"added": None}, "needs a regular expression"),
        ({"added": 1.5}, "in quotes"),
        ({"price": {}}, "is not a condition"),
        ({"price": {"under": 4}}, "'under' is not one of"),
        ({"price": {"below": "1,500"}}, "needs a number"),
        ({"price": {"below": "5%"}}, "needs a number"),
        ({"price": {"changes_by": "-5%"}}, "above 0"),
        ({"price": {"becomes": None}}, "needs one value"),
    ],
)
def test_what_is_not_understood_is_refused(written, said):
    with pytest.raises(UsageError, match=f"alert_when.*{said}"):
        checked_source({"url": "https://a.example/", "alert_when": written})


def test_a_pasted_no_break_space_matches_a_plain_one():
    [pattern] = parse_conditions({"added": "in\xa0stock"}).added
    assert pattern.search("Now in stock")
