"""The many ways in which small pages write an amount, a day, a caption or a row."""

import pytest

from tests.extraction.pages import answer, many, one, teach


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("10–20 €", "10", "EUR"),
        ("10,00 - 20,00 €", "10.00", "EUR"),
        ("Size 2 - 20 €", "20", "EUR"),
        ("12€50", "12.50", "EUR"),
        ("12 euros", "12", "EUR"),
        ("Fr. 12.50", "12.50", "CHF"),
        ("S/ 25.90", "25.90", "PEN"),
        ("KWD 1.255", "1.255", "KWD"),
        ("$3.459", "3.459", "$"),
        ("50p", "0.50", "GBP"),
        ("5¢", "0.05", "$"),
        ("￥１，２００", "1200", "¥"),
        ("Save $5! $20.00", "20.00", "$"),
    ],
)
def test_prices(text, amount, currency):
    found = answer(f"<html lang=en><h1>Fig</h1><p class=price>{text}</p>", "price")
    assert (found.value, found.currency) == (amount, currency)


@pytest.mark.parametrize(
    "text",
    [
        *("04.03.24", "04-Mar-24", "20240304", "2024. 03. 04.", "4. 3. 2024", "2024 Mar 4"),
        *("4–6 March 2024", "March 4th-6th, 2024", "4-Mar-2024"),
    ],
)
@pytest.mark.parametrize("name", ["deadline", "published_at"])
def test_dates(name, text):
    assert one(f"<p>{name.replace('_', ' ')}: {text}</p>", name) == {name: "2024-03-04"}


@pytest.mark.parametrize(
    "html",
    [
        "<p>Maker: Acme | Origin: Peru</p>",
        "<p>Maker: Acme, Origin: Peru</p>",
        "<ul><li>Maker – Acme<li>Origin – Peru</ul>",
        "<pre>Maker:  Acme\nOrigin: Peru</pre>",
    ],
)
def test_captions(html):
    assert one(html, "maker, origin") == {"maker": "Acme", "origin": "Peru"}


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ("<div><div>Maker</div><div></div></div><div><div>Origin</div>Peru</div>", "maker"),
        ("<div><b>Maker:</b> <span></span></div><p>Great for picnics</p>", "maker"),
        ("<ul><li><b>12</b> bedrooms<li>3 bathrooms</ul>", "bedrooms"),
        ("<p>Price: 3 left</p>", "price"),
    ],
)
def test_what_merely_follows_a_caption_is_not_its_value(html, name):
    assert answer(html, name).value is None


@pytest.mark.parametrize(
    ("rows", "records"),
    [
        ("<tr><td>Ely", [("Ely", None)]),
        ("<tr><td>Ely<td><table><tr><td>3</table>", [("Ely", "3")]),
        ("<tr><td>Ely<td>3<tr><td>Total<td>4", [("Ely", "3")]),
        ("<tr><td><b>South</b><tr><td>Ely<td>3", [("Ely", "3")]),
    ],
)
def test_irregular_rows(rows, records):
    html = f"<table><tr><th>Town<th>Rain<tr><td>Ayr<td>1{rows}</table>"
    assert many(html, "town, rain") == [("Ayr", "1"), *records]


def test_a_card_without_its_heading_is_a_record():
    card = "<div class=card>{}<span class=price>${}</span></div>"
    html = card.format("<h2>Fig</h2>", 1) + card.format("<h2>Lime</h2>", 2) + card.format("", 3)
    assert many(html, "name, price") == [("Fig", "1"), ("Lime", "2"), (None, "3")]


def test_the_price_under_the_crossed_out_example_is_the_one_to_pay():
    html = "<main><h1>Fig</h1><p class=price>{}</p>{}</main>"
    rules = teach("price", (html.format("$49.00", ""), {"price": "49.00"}))
    sale = html.format("<del>$49.00</del>", "<p class=sale>$39.00</p>")
    assert one(sale, "price", rules) == {"price": "39.00"}


def test_json_ld_with_a_trailing_comma():
    data = '{"@type": "Product", "name": "Fig", "offers": {"price": "4.50",},}'
    html = f'<h1>Fig</h1><script type="application/ld+json">{data}</script>'
    assert one(html, "price") == {"price": "4.50"}
