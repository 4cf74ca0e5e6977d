"""Rules for one record a page: from examples, from confident answers, and after a redesign."""

import random

import pytest

from researchbot.errors import UsageError
from researchbot.extraction import (
    Rule,
    borrowed_rules,
    learn_examples,
    selector_rule,
    template_similarity,
    template_sketch,
    updated_rules,
)
from tests.extraction.pages import URL, fields, one, page, run, teach

# Names that mean nothing, so that only learning can find the values.
SPEC = {"alpha": None, "beta": "price", "gamma": None}
OTHER = URL + "/other"


def shop(name="Kettle", price="$49.00", rows=(("Maker", "Acme"), ("Origin", "Wales")), extra=""):
    table = "".join(f"<tr><td>{key}:<td>{value}" for key, value in rows)
    return f"""<title>{name} | Shop</title><nav><a href=/>Home</a> <a href=/a>Acme</a></nav>{extra}
        <main><h2 class=t>{name}</h2><div class=box><span class=p>{price}</span></div>
        <table>{table}</table><div class=more><span class=p>$3.00</span></div></main>"""


def redesigned(name, price, maker):
    return f"""<title>Shop</title><article><header><p class=x1>{name}</p></header>
        <b class=x2>{price}</b><dl><dt>Origin<dd>Wales<dt>Maker<dd>{maker}</dl></article>"""


@pytest.fixture(scope="module")
def rules():
    return teach(SPEC, (shop(), {"alpha": "Kettle", "beta": "49", "gamma": "Acme"}))


def test_one_example_teaches_a_site_whatever_moves_around_the_values(rules):
    rng = random.Random(3)
    for number in range(40):
        rows = [("Maker", f"Firm {number}"), ("Origin", "Peru"), ("Size", "2 l"), ("Lid", "yes")]
        rows = rng.sample(rows, rng.randint(1, 4))
        extra = "<div class=ad><span class=p>$1.00</span></div>" * rng.randint(0, 2)
        result = run(shop(f"Pot {number}", f"${number + 1}.25", rows, extra), SPEC, rules, OTHER)
        assert result.records[0].values == {
            "alpha": f"Pot {number}",
            "beta": f"{number + 1}.25",
            "gamma": dict(rows).get("Maker"),
        }
        assert result.relearned == []


def test_a_learned_page_needs_no_other_tool_unless_verification_is_forced(rules):
    assert run(shop("Pot"), SPEC, rules).fast_path
    assert not run(shop("Pot"), SPEC, rules, verify=True).fast_path


@pytest.mark.parametrize("price", ["", "Call us"])
def test_a_missing_value_is_null_though_its_like_is_nearby(rules, price):
    assert one(shop(price=price, rows=[("Maker", ""), ("Origin", "Peru")]), SPEC, rules) == {
        "alpha": "Kettle",
        "beta": None,
        "gamma": None,
    }


@pytest.mark.parametrize(
    "sale",
    [
        "<del>$49.00</del> <ins>$39.00</ins>",
        "<s>$49.00</s> $39.00",
        "Was $49.00, now $39.00",
        "<span class=was>$49.00</span></span><span class=now>$39.00",
        "$49.00</span><span class=sale>$39.00",
    ],
)
@pytest.mark.parametrize("name", ["price", "beta"])
def test_the_examples_value_is_not_followed_once_it_is_the_old_price(name, sale):
    spec = {name: "price", "alpha": None}
    rules = teach(spec, (shop(), {name: "49.00", "alpha": "Kettle"}))
    assert one(shop(price=sale), spec, rules)[name] == "39.00"


@pytest.mark.parametrize(
    ("template", "example", "other"),
    [
        ("<p>Made in {} since 1920</p>", "Wales", "Costa Rica"),
        ("<p>Acme ({}); hardback</p>", "2nd edition", "1st"),
        ("<p class=n>{}</p>", "Tea <b>for</b> two", "Soup <b>of</b> the day"),
        ("<p class=n>{}</p>", "Tea", "Soup <i>du</i> jour"),
        ('<div data-grade="{}"></div>', "A+", "B"),
        ('<script type="application/ld+json">{{"x": {{"y": "{}"}}}}</script>', "Oak", "Ash"),
        ('<script>load({{"name": "Page", "y": "{}"}})</script>', "Oak", "Ash"),
    ],
)
def test_values_inside_texts_across_elements_and_in_data(template, example, other):
    def shown(value):
        return page(value).text_of(page(value).root)

    html = "<h1>Page</h1>" + template
    rules = teach("alpha", (html.format(example), {"alpha": shown(example)}))
    assert one(html.format(other), "alpha", rules, OTHER) == {"alpha": shown(other)}


def test_a_value_that_followed_the_example_can_be_the_value_elsewhere():
    html = "<p>Genres: <a href=/>{}</a> <a href=/>{}</a></p>"
    rules = teach("alpha", (html.format("Action", "Crime"), {"alpha": "Action"}))
    assert one(html.format("Crime", "Drama"), "alpha", rules, OTHER) == {"alpha": "Crime"}


def test_more_examples_weed_out_a_coincidence():
    html = "<p class=a>{}</p><p class=b>{}</p>"
    examples = [(html.format(a, b), {"alpha": b}) for a, b in (("Oak", "Oak"), ("Ash", "Elm"))]
    found = run(html.format("Fir", "Yew"), "alpha", teach("alpha", *examples), OTHER)
    assert found.records[0].values == {"alpha": "Yew"}
    assert found.records[0].answers["alpha"].rejected == []


def test_a_date_is_iso_whatever_its_example_unless_declared_as_text():
    html = "<p>Out: <b>{}</b></p>"
    for spec, value in [
        ("date", "2024-06-05"),
        ({"release_date": "date"}, "2024-06-05"),
        ("release_date", "2024-06-05"),
        ({"release_date": "text"}, "5 June 2024"),
    ]:
        name = next(iter(fields(spec)))
        rules = teach(spec, (html.format("3 May 2020"), {name: "3 May 2020"}))
        assert one(html.format("5 June 2024"), spec, rules) == {name: value}


def test_an_example_that_is_not_on_its_page_is_reported():
    lesson = learn_examples([(page(shop()), {"alpha": "Urn", "beta": "cheap"})], fields(SPEC))
    assert lesson.problems == [
        f'alpha: the example "Urn" is not on {URL}',
        'beta: the example "cheap" is not of type price',
    ]


def test_rules_survive_storage(rules):
    stored = [Rule.model_validate_json(rule.model_dump_json()) for rule in rules]
    assert [rule.id for rule in stored] == [rule.id for rule in rules]
    assert one(shop("Pot"), SPEC, stored, OTHER)["alpha"] == "Pot"


def test_after_a_redesign_fields_are_found_again_and_it_is_said_once(rules):
    first = run(redesigned("Kettle", "$49.00", "Acme"), SPEC, rules)
    assert first.records[0].values == {"alpha": "Kettle", "beta": "49.00", "gamma": "Acme"}
    assert {change.field for change in first.relearned} == set(SPEC)
    second = run(redesigned("Pot", "$7.00", "Bo"), SPEC, updated_rules(rules, first), OTHER)
    assert second.records[0].values == {"alpha": "Pot", "beta": "7.00", "gamma": "Bo"}
    assert second.relearned == []


def test_a_page_about_something_else_teaches_nothing():
    spec = "name, price, maker"
    rules = teach(spec, (shop(), {"name": "Kettle", "price": "49", "maker": "Acme"}))
    result = run("<h1>About us</h1><p>We sell kettles.</p>", spec, rules, OTHER)
    assert (result.learned, result.relearned, result.outcomes) == ([], [], {})


def test_confident_answers_teach_rules_that_later_find_what_no_tool_would():
    html = "<h1>{0}</h1><p><i class=k>{1}</i></p>"
    data = '<script type="application/ld+json">{{"name": "{0}", "color": "{1}"}}</script>'
    rules = []
    for number in range(5):
        result = run((html + data).format(f"Pot {number}", "red"), "name, color", rules)
        rules = updated_rules(rules, result)
    assert result.fast_path
    assert {rule.origin for rule in rules} == {"observed"}
    assert one(html.format("Urn", "blue"), "name, color", (), OTHER)["color"] is None
    assert one(html.format("Urn", "blue"), "name, color", rules, OTHER)["color"] == "blue"


def test_a_rule_that_keeps_failing_is_pruned_however_well_it_did_before():
    rules = teach("colour", ("<p class=a>red</p>", {"colour": "red"}))
    rules = [rule.model_copy(update={"successes": 1000}) for rule in rules]
    for _ in range(20):
        rules = updated_rules(rules, run("<div>Colour: blue</div>", "colour", rules, learn=False))
    assert rules == []


def test_a_persons_selector_or_value_outranks_what_was_learned(rules):
    assert one(shop(), SPEC, [*rules, selector_rule("beta", ".more .p")])["beta"] == "3.00"
    told = learn_examples([(page(shop()), {"gamma": "Wales"})], fields(SPEC), origin="person")
    rows = [("Maker", "Bo"), ("Origin", "Peru")]
    assert one(shop(rows=rows), SPEC, rules + told.rules)["gamma"] == "Peru"
    with pytest.raises(UsageError, match="beta: 'p >' is not a CSS selector"):
        selector_rule("beta", "p >")


def test_rules_are_lent_to_a_site_with_the_same_template(rules):
    home, twin, stranger = map(
        template_sketch, map(page, (shop(), shop("Pot"), redesigned(*"abc")))
    )
    assert template_similarity(home, twin) == 1
    assert template_similarity(home, stranger) < 0.3
    lent = run(shop("Pot"), SPEC, borrowed_rules(rules, 1.0), OTHER).records[0].answers["beta"]
    assert lent.value == "49.00"
    assert lent.confidence < 0.9
