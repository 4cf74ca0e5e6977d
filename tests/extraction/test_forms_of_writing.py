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


PRICE_PLACES = [
    "<h1>Fig</h1><p class=price>{}</p>",
    "<h1>Fig</h1><p>Price: {}</p>",
    "<h1>Fig</h1><dl><dt>Price<dd>{}</dl>",
]


@pytest.mark.parametrize("html", PRICE_PLACES)
@pytest.mark.parametrize(
    ("text", "currency"),
    [
        *(("-£5.00", "GBP"), ("-$5.00", "$"), ("−5,00 €", "EUR"), ("$-5.00", "$")),
        *(("–$5.00", "$"), ("EUR -5.00", "EUR"), ("-<b>$5.00</b>", "$"), ("<i>-$</i>5.00", "$")),
    ],
)
def test_a_negative_price_keeps_its_sign(html, text, currency):
    found = answer(html.format(text), "price")
    assert (found.value, found.currency) == ("-5.00", currency)


@pytest.mark.parametrize("html", PRICE_PLACES)
@pytest.mark.parametrize(
    "text",
    [
        *("$5-$9", "$5 - $9", "$5 -$9", "5-9 €", "5€-9€", "<b>$5</b>-<b>$9</b>", "Fig - $5"),
        *("$5 -$2", "-$2 $5", "<span>-$2</span> <span>$5</span>", "<b>$5</b> <b>−$2</b>"),
    ],
)
def test_ranges_separators_and_discounts_leave_the_price_positive(html, text):
    assert one(html.format(text), "price") == {"price": "5"}


@pytest.mark.parametrize("form", ["{} - ${}", "{}-${}", "<b>{}</b> - ${}", "<b>{}</b>-${}"])
def test_a_dash_after_a_name_is_no_minus(form):
    html = f"<ul><li>{form.format('Fig', 5)}<li>{form.format('Lime', 6)}</ul>"
    assert many(html, "name, price") == [("Fig", "5"), ("Lime", "6")]


def test_a_discount_is_not_the_price():
    html = "<h1>Fig</h1><div class=price><p class=badge>-$5.00</p>{}</div>"
    assert answer(html.format("<p>$20.00</p>"), "price").value == "20.00"
    assert answer(html.format(""), "price").value is None


@pytest.mark.parametrize(("shown", "other"), [("$5", "-$7"), ("-$5", "$7"), ("-$5", "-$7")])
def test_a_rule_reads_prices_of_either_sign(shown, other):
    html = "<h1>Fig</h1><p class=sum>{}</p>"
    rules = teach("price", (html.format(shown), {"price": shown.replace("$", "")}))
    assert one(html.format(other), "price", rules) == {"price": other.replace("$", "")}


def test_a_column_of_prices_of_either_sign():
    html = "<table><tr><th>Item<th>Price<tr><td>Fig<td>£5.00<tr><td>Refund<td>-£5.00</table>"
    assert many(html, "item, price") == [("Fig", "5.00"), ("Refund", "-5.00")]


def test_a_colon_and_dash_end_a_caption():
    assert one("<p>Price:-$5</p><p>Maker:- Acme</p>", "price, maker") == {
        "price": "5",
        "maker": "Acme",
    }


@pytest.mark.parametrize("html", ["<dl><dt>date<dd>{}</dl>", "<h1>Fair</h1><p>{}</p>"])
@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("30 March - 2 April 2024", "2024-03-30"),
        ("March 30 – April 2, 2024", "2024-03-30"),
        ("Sat 30th Mar to Tue 2nd Apr 2024", "2024-03-30"),
        ("30.03.–02.04.2024", "2024-03-30"),
        ("4 - 6 March 2024", "2024-03-04"),
        ("March 4 - 6, 2024", "2024-03-04"),
        ("29 February–2 March 2024", "2024-02-29"),
        ("30 December - 2 January 2025", "2024-12-30"),
        ("Dec. 30 – Jan. 2, 2025", "2024-12-30"),
        ("30 December 2024 - 2 January 2025", "2024-12-30"),
        ("Week 12 - 20 March 2024", "2024-03-20"),
        ("3 nights - 2 April 2024", "2024-04-02"),
    ],
)
def test_a_range_of_days_gives_its_first(html, text, date):
    assert one(html.format(text), "date") == {"date": date}


@pytest.mark.parametrize("text", ["30. März – 2. April 2024", "du 30 mars au 2 avril 2024"])
def test_a_range_of_days_in_another_language(text):
    assert one(f"<dl><dt>date<dd>{text}</dl>", "date") == {"date": "2024-03-30"}
