import random
from decimal import Decimal

import pytest

from researchbot.extraction import same_value
from researchbot.extraction.values import read_value
from tests.extraction.pages import answer, page


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("$2,450.00", "2450.00", "$"),
        ("2.450,00 €", "2450.00", "EUR"),
        ("2\u202f450,00\u00a0€", "2450.00", "EUR"),
        ("CHF 2'450.00", "2450.00", "CHF"),
        ("£2,450", "2450", "GBP"),
        ("R$ 2.450,90", "2450.90", "BRL"),
        ("₹1,24,500.50", "124500.50", "INR"),
        ("¥2,450", "2450", "¥"),
        ("2 450 kr", "2450", "kr"),
        ("49,- €", "49", "EUR"),
        ("US $14.5", "14.50", "USD"),
        ("$19.99 CAD", "19.99", "CAD"),
        ("$.99", "0.99", "$"),
        ("€1.2 million", "1200000", "EUR"),
        ("EUR 12.50", "12.50", "EUR"),
        ("12,50 zł", "12.50", "PLN"),
    ],
)
def test_a_price_on_a_page_is_a_decimal_with_its_currency(text, amount, currency):
    found = answer(f"<h1>Kettle</h1><p class=price>{text}</p>", "price")
    assert (found.value, found.currency) == (amount, currency)


def test_any_amount_survives_the_usual_ways_of_writing_it():
    rng = random.Random(5)
    for _ in range(300):
        amount = Decimal(rng.randrange(1, 10 ** rng.randint(2, 10))).scaleb(-2)
        group, point = rng.choice([",.", ".,", " ,", "'.", ("", "."), ("", ",")])
        written = f"{amount:,}".translate({ord(","): group, ord("."): point})
        text = rng.choice(["€{}", "{} €", "EUR {}", "Only {}€ today"]).format(written)
        assert read_value(text, "price").text == str(amount), text


@pytest.mark.parametrize(
    ("text", "type_", "value"),
    [
        ("Posted on March 3rd, 2024", "date", "2024-03-03"),
        ("3 Sept 2024", "date", "2024-09-03"),
        ("2024-03-04T23:30:00-08:00", "date", "2024-03-04"),
        ("25/12/2024", "date", "2024-12-25"),
        ("04.03.2024", "date", "2024-03-04"),
        ("2024年3月4日", "date", "2024-03-04"),
        ("4. März 2024", "date", "2024-03-04"),
        ("June 2010", "date", "2010-06"),
        ("31 February 2024", "date", None),
        ("3 hours ago", "date", None),
        ("https://schema.org/InStock", "availability", "InStock"),
        ("Not in stock", "availability", "OutOfStock"),
        ("0 in stock", "availability", "OutOfStock"),
        ("10 in stock", "availability", "InStock"),
        ("Nicht verfügbar", "availability", "OutOfStock"),
        ("Ask us", "availability", None),
        ("1,234 t", "number", "1234"),
        ("−3.142 °C", "number", "-3.142"),
        ("12 m", "number", "12"),
        ("3.5k", "number", "3500"),
        ("Call for price", "price", None),
        ("20% off", "price", None),
        ("Tel. +44 20 7946 0958 (office)", "phone", "+44 20 7946 0958"),
        ("N/A", "text", None),
    ],
)
def test_typed_values(text, type_, value):
    found = read_value(text, type_)
    assert (found and found.text) == value


@pytest.mark.parametrize(
    ("html", "date", "sure"),
    [
        ("<html lang=en-GB>", "2024-03-04", True),
        ("<html lang=en-US>", "2024-04-03", True),
        ("<p>Closed 25/12/2024", "2024-03-04", True),
        ("<p>Nothing to go by", "2024-04-03", False),
    ],
)
def test_the_page_decides_between_day_and_month(html, date, sure):
    value = read_value("04/03/2024", "date", page(html))
    assert (value.text, value.doubt == 1) == (date, sure)


def test_values_compare_by_meaning():
    assert same_value("14.5", "$14.50", "price")
    assert not same_value("€14.50", "£14.50", "price")
    assert same_value("3 March 2024", "2024-03-03", "date")
    assert same_value("ACME, Inc.", "Acme Inc")
    assert not same_value("1.5 litres", "15 litres")
