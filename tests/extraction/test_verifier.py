import random

import pytest

from researchbot.errors import UsageError
from researchbot.extraction import SCORING_MODELS, Candidate, given_answer, merge_records, settle
from tests.extraction.pages import URL, answer, run


def marked(in_json, in_microdata):
    return f"""<h1>Kettle</h1><script type="application/ld+json">{{"@type": "Product",
        "name": "Kettle", "offers": {{"price": {in_json}, "priceCurrency": "EUR"}}}}</script>
        <div itemscope><meta itemprop=price content="{in_microdata}"></div>"""


def candidate(value, method, score):
    return Candidate(value=value, method=method, score=score, evidence="seen")


@pytest.mark.parametrize("pair", [("14.5", "14.50"), ('"14.50"', "14.5"), ("14.500", "14,50")])
def test_two_spellings_of_one_price_are_no_conflict(pair):
    found = answer(marked(*pair), "price")
    assert (found.value, found.currency, found.rejected) == ("14.50", "EUR", [])
    assert found.methods == ["json-ld", "microdata"]
    assert found.confidence > 0.95


def test_a_conflict_lowers_confidence_and_keeps_the_loser():
    found = answer(marked("14.5", "19.00"), "price")
    assert found.value == "14.50"
    assert found.confidence < 0.7
    assert [(lost.value, lost.methods) for lost in found.rejected] == [("19.00", ["microdata"])]


def test_tools_can_be_chosen_and_favoured():
    html = marked("14.5", "19.00")
    assert answer(html, "price", prefer=("microdata",)).value == "19.00"
    assert answer(html, "price", methods=("microdata", "selector")).rejected == []


def test_the_scoring_models_differ():
    found = [
        candidate("strong", "json-ld", 0.9),
        *(candidate("pair", method, 0.8) for method in ("label", "microdata")),
        *(candidate("crowd", method, 0.3) for method in ("markup", "pattern", "table")),
    ]
    chosen = {model: settle(found, "text", model).value for model in SCORING_MODELS}
    assert chosen == {"pooled": "pair", "strongest": "strong", "vote": "crowd"}


def test_a_weak_candidate_is_shown_but_not_given():
    found = settle([candidate("maybe", "pattern", 0.3)])
    assert found.value is None
    assert [lost.value for lost in found.rejected] == ["maybe"]


def test_confidences_are_shares_of_one_whatever_the_order():
    rng = random.Random(2)
    for _ in range(100):
        found = [
            candidate(rng.choice("abcdefg"), rng.choice(("label", "markup", "table")), rng.random())
            for _ in range(rng.randint(1, 12))
        ]
        verdict = settle(found)
        assert verdict.confidence + sum(lost.confidence for lost in verdict.rejected) < 1.005
        assert settle(rng.sample(found, len(found))) == verdict


def test_records_from_several_pages_fill_confirm_and_contest_each_other():
    spec = "name, price, colour, weight"
    first = run("<h1>Kettle</h1><p>Price: $5<p>Weight: 2 kg", spec).records[0]
    other = run("<h1>Kettle</h1><p>$6<p>Colour: red<p>Weight: 2kg", spec, url=URL + "2").records[0]
    merged = merge_records([first, other])
    assert merged.values == {"name": "Kettle", "price": "5", "colour": "red", "weight": "2 kg"}
    assert merged.answers["weight"].confidence > first.answers["weight"].confidence
    assert [lost.value for lost in merged.answers["price"].rejected] == ["6"]


def test_a_persons_value_is_typed_and_keeps_what_it_replaced():
    before = answer("<p>Price: €5", "price")
    after = given_answer(before, "6,50")
    assert (after.value, after.currency, after.rejected[0].value) == ("6.50", "EUR", "5")
    with pytest.raises(UsageError, match="not of type price"):
        given_answer(before, "cheap")


def test_the_flat_record():
    row = run("<h1>Kettle</h1><p>Price: €5", "price, sku").records[0].flat("2026-01-02T03:04:05Z")
    assert row.pop("_confidence").keys() == {"price", "sku"}
    assert row == {
        "price": "5",
        "price_currency": "EUR",
        "sku": None,
        "_url": URL,
        "_fetched_at": "2026-01-02T03:04:05Z",
        "_evidence": {"price": 'label: after "Price"', "sku": None},
    }
