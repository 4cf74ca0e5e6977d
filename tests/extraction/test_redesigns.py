"""After a redesign a field is found again and reported, and one that has gone is null."""

from itertools import permutations

import pytest

from researchbot.extraction import updated_rules
from tests.extraction.pages import URL, one, run, teach

KETTLE = {
    "name": "Copper kettle",
    "price": "49.00",
    "maker": "Acme",
    "sku": "K-100",
    "finish": "Brushed",
}
DEARER = KETTLE | {"price": "59.00"}
URN = {
    "name": "Steel urn",
    "price": "17.50",
    "maker": "Borg",
    "sku": "U-205",
    "finish": "Matt black",
}
POT = {"name": "Tin pot", "price": "8.25", "maker": "Cole", "sku": "P-311", "finish": "Gloss"}
SPEC = list(KETTLE)
OTHER = URL + "/other"

FEE = "<p class=price>Delivery $4.00</p>"
TABLE = "<table><tr><th>Maker<td>{maker}<tr><th>SKU<td>{sku}<tr><th>Finish<td>{finish}</table>"
LIST = "<ul><li>Maker: {maker}<li>SKU: {sku}<li>Finish: {finish}</ul>"
BARE = "<i class=a>{maker}</i> <i class=b>{sku}</i> <i class=c>{finish}</i>"
PRICE = "<p class=price>${price}</p>"
LINK = "<a href=/{sku}>{name}</a>"


def product(body, values, box="product"):
    html = f"<title>{{name}} | Shop</title><main><div class={box}>{body}</div></main>"
    return html.format(**values)


def listing(card, records):
    cards = "".join(card.format(**values) for values in records)
    return "<h1>Kettles</h1>" + (f"<table>{cards}</table>" if "<tr>" in card else cards)


def reported(result):
    return {change.field for change in result.relearned}


@pytest.fixture(scope="module")
def rules():
    return teach(SPEC, (product("<h1>{name}</h1>" + PRICE + TABLE, KETTLE), KETTLE))


@pytest.mark.parametrize(("values", "url"), [(KETTLE, URL), (DEARER, URL), (URN, OTHER)])
@pytest.mark.parametrize(
    "body",
    [
        "<h2 class=t>{name}</h2>" + FEE + "<div><b class=now>${price}</b></div>" + LIST,
        "<h2 class=t>{name}</h2><p><b class=now>${price}</b> Delivery $4.00</p>" + LIST,
        "<div class=t>{name}</div><p>Delivery $4.00 <b class=now>${price}</b></p>" + LIST,
        "<h2>{name}</h2><b>${price}</b><p>Made by {maker}</p><p>SKU: {sku} | Finish: {finish}</p>",
        "<h2>{name}</h2><b>${price}</b>"
        "<table><tr><th>Maker<th>SKU<th>Finish<tr><td>{maker}<td>{sku}<td>{finish}</table>",
    ],
)
def test_a_new_template_is_learned_and_reported_once(rules, body, values, url):
    first = run(product(body, values, "view"), SPEC, rules, url)
    assert first.records[0].values == values
    assert reported(first) == set(SPEC)
    second = run(product(body, POT, "view"), SPEC, updated_rules(rules, first), URL + "/pot")
    assert (second.records[0].values, second.relearned) == (POT, [])


@pytest.mark.parametrize(("values", "url"), [(DEARER, URL), (URN, OTHER)])
@pytest.mark.parametrize(
    "body", [FEE + "<b class=now>${price}</b>" + TABLE, "<div><i>${price}</i></div>" + LIST]
)
def test_a_price_is_found_again_in_a_template_that_is_otherwise_known(rules, body, values, url):
    result = run(product("<h1>{name}</h1>" + body, values), SPEC, rules, url)
    assert result.records[0].values == values
    assert "price" in reported(result)


@pytest.mark.parametrize("box", ["product", "view"])
def test_a_delivery_fee_is_not_a_missing_price(rules, box):
    html = product("<h1>{name}</h1>" + FEE + LIST, KETTLE, box)
    assert one(html, SPEC, rules) == KETTLE | {"price": None}


def test_an_amount_that_stood_beside_the_price_does_not_replace_it():
    body = "<h1>{name}</h1><div>Spare lid $3.00</div>%s" + TABLE
    rules = teach(SPEC, (product(body % PRICE, KETTLE), KETTLE))
    assert one(product(body % "", URN), SPEC, rules, OTHER) == URN | {"price": None}


def test_decoys_in_any_order_under_a_generated_class():
    decoys = [FEE, "<p class=price hidden>$1.00</p>", "<p class=price><del>$99.00</del></p>"]
    orders = ["".join(order) for order in permutations([PRICE, *decoys], 3)]
    bodies = ["<h1>{name}</h1>" + order + TABLE for order in orders]
    for taught in [body for body in bodies if PRICE in body][::4]:
        rules = teach(SPEC, (product(taught, KETTLE, "css-6e1b42"), KETTLE))
        for body in bodies:
            result = run(product(body, URN, "css-abcdef"), SPEC, rules, OTHER)
            assert result.records[0].values["price"] == ("17.50" if PRICE in body else None)
            assert result.relearned == []


@pytest.mark.parametrize(
    ("box", "step"),
    [
        ("css-1x9ab3", "css-*"),
        ("sc-bdVaJa", "sc-*"),
        ("Buy_box__3xYzq", "Buy_box__*"),
        ("_1a2b3c", "_*"),
        ("card__price", "card__price"),
        ("sc-product", "sc-product"),
        ("col2left", "col2left"),
    ],
)
def test_a_rule_keeps_a_wrappers_name_but_not_its_hash(box, step):
    rules = teach("price", (product(PRICE, KETTLE, box), {"price": "49.00"}))
    assert [rule.describe() for rule in rules] == [f"div.{step} > p.price"]


def test_generated_classes_still_tell_siblings_apart():
    body = "<p class=css-1a2b3c>{maker}</p><p class=css-9z8y7x>{finish}</p>"
    rules = teach("alpha", (product(body, KETTLE), {"alpha": "Brushed"}))
    swapped = "<p class=css-9z8y7x>{finish}</p><p class=css-1a2b3c>{maker}</p>"
    assert one(product(swapped, URN), "alpha", rules, OTHER) == {"alpha": "Matt black"}


CARD = f"<div class=card><h3>{LINK}</h3>{PRICE}%s<p>SKU: {{sku}}</p>%s</div>"


@pytest.mark.parametrize("first", [KETTLE, DEARER])
@pytest.mark.parametrize(
    ("card", "moved"),
    [
        (f"<li class=t>{LINK}<b class=now>${{price}}</b> <u>Delivery $4.00</u>{BARE}</li>", SPEC),
        (
            f"<article><h2>{LINK}</h2>{FEE}<b class=now>${{price}}</b>{LIST}</article>",
            set(SPEC) - {"sku"},
        ),
        (f"<div class=card><h4>{LINK}</h4>{FEE}<b class=now>${{price}}</b>{BARE}</div>", SPEC),
        (f"<tr><td>{LINK}<td>${{price}}<td>{{maker}}<td>{{sku}}<td>{{finish}}", SPEC),
        (f"<li>{LINK}<b>${{price}}</b><p>{{maker}}<p>Code: {{sku}}<p><i>{{finish}}</i></li>", SPEC),
        (CARD % ("<span class=by>{maker}</span>", "<em>{finish}</em>"), ["maker", "finish"]),
    ],
)
def test_a_redesigned_list(card, moved, first):
    old = CARD % ("<p class=maker>{maker}</p>", "<p class=fin>{finish}</p>")
    rules = teach(SPEC, (listing(old, [KETTLE, URN, POT]), KETTLE), records="many")
    records = [URN, first, POT]
    result = run(listing(card, records), SPEC, rules, records="many")
    assert [record.values for record in result.records] == records
    assert reported(result) == set(moved)
