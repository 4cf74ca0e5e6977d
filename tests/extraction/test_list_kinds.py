"""Kinds of list page, read with no fields, with names and with an example."""

import json
import random

import pytest

from researchbot.extraction import Options, Rule, extract, propose_fields, updated_rules
from researchbot.extraction.models import Locator
from tests.extraction.pages import many, page, run, teach

PLANTS = [
    ("Field maple", "T-1041", "3 May 2024"),
    ("Silver birch", "T-2290", "3 May 2024"),
    ("Rowan", "S-0317", "21 June 2024"),
    ("Crab apple", "T-5512", "21 June 2024"),
    ("Wild cherry", "S-7703", "21 June 2024"),
    ("Hornbeam", "T-0864", "9 July 2024"),
]
ISO = {"3 May 2024": "2024-05-03", "21 June 2024": "2024-06-21", "9 July 2024": "2024-07-09"}
EXPECTED = [(name, code, ISO[day]) for name, code, day in PLANTS]
WORDS = ("Borg", "Matt", "Large")
FIELDS = "plant_name, lot_number, date"
CHROME = "<nav><a href=/a>Home</a> <a href=/b>Shop</a> <a href=/c>Help</a></nav><h1>Stock</h1>"
HEAD = "<tr><th>Plant<th>Lot no.<th>Arrived"


def each(row):
    return "".join(row.format(*plant) for plant in PLANTS)


def by_day(group, row):
    days = {day: "".join(row.format(*p) for p in PLANTS if p[2] == day) for day in ISO}
    return "".join(group.format(day, rows) for day, rows in days.items())


KINDS = {
    "table": f"<table>{HEAD}{each('<tr><td>{}<td>{}<td>{}')}</table>",
    "no headings": f"<table>{each('<tr><td>{1}<td>{2}<td>{0}')}</table>",
    "fixed header": f"<table>{HEAD}</table><table>{each('<tr><td>{}<td>{}<td>{}')}</table>",
    "in a layout table": "<table><tr><td><a href=/x>Menu</a><td>"
    f"<table>{HEAD}{each('<tr><td>{}<td>{}<td>{}')}</table></table>",
    "a table a day": by_day(
        "<h3>{}</h3><table><tr><th>Plant<th>Lot no.{}</table>", "<tr><td>{}<td>{}"
    ),
    "a row a day": f"<table>{by_day('<tr><td colspan=2>{}{}', '<tr><td>{}<td>{}')}</table>",
    "two rows a record": "<table><tr><th>Plant<th>Lot no."
    f"{each('<tr><td>{}<td>{}<tr><td colspan=2>Arrived: {}')}</table>",
    "folded headings": "<table><tr><th rowspan=2>Plant<th>Lot no.<tr><th>Arrived"
    f"{each('<tr><td rowspan=2>{}<td>{}<tr><td>{}')}</table>",
    "packed cell": f"<table><tr><th>Item<th>Arrived{each('<tr><td><b>{}</b><br>{}<td>{}')}</table>",
    "a table a record": each(
        "<table><tr><th>Plant<td>{}<tr><th>Lot no.<td>{}<tr><th>Arrived<td>{}</table>"
    ),
    "labelled rows": "<table>"
    f"{each('<tr><td>Plant:<td>{}<tr><td>Lot no.:<td>{}<tr><td>Arrived:<td>{}')}</table>",
    "cards": each("<div class=c><h2><a href='/{1}'>{0}</a></h2><p>{1}</p><time>{2}</time></div>"),
    "table of divs": "<div class=head><div>Plant</div><div>Lot no.</div><div>Arrived</div></div>"
    + each("<div class=r><div>{}</div><div>{}</div><div>{}</div></div>"),
    "under headings": by_day("<h3>{}</h3><ul>{}</ul>", "<li>{1} <a href='/{1}'>{0}</a>"),
    "under bold lines": by_day("<p><b>Sent out on {}:</b></p>{}", "<p><a href=/{1}>{1}</a> - {0}"),
    "terms": f"<dl>{each('<dt>{}<dd>Lot no.: {}<dd>Arrived: {}')}</dl>",
    "flat": each("<h3>{}</h3><p>Lot no. {}</p><p>{}</p>"),
    "plain lines": f"<p>{each('{} ({}), {}<br>')}</p>",
    "between rules": f"<div>{each('<b>{}</b><br>{}<br>{}<hr>')}</div>",
    "three rows a record": "<table>"
    + each("<tr><td colspan=2><b>{}</b><tr><td>{}<td>{}<tr><td colspan=2>Bare root.")
    + "</table>",
    "days as terms": f"<dl>{by_day('<dt>{}{}', '<dd><a href=/{1}>{1}</a> {0}')}</dl>",
    "days as buttons": by_day("<button>{}</button><ul hidden>{}</ul>", "<li><b>{}</b> {}"),
    "a paragraph a day": by_day("<p><b>{}</b><br>{}</p>", "<a href=/{1}>{1}</a> {0}<br>"),
    "a line of facts": each("<li><a href=/{1}>{0}</a><div>{2} | {1} | In pots</div>"),
    "preformatted": "<pre>Plant          Lot no.   Arrived\n" + each("{:<15}{:<10}{}\n") + "</pre>",
}


def table_of(html, url="https://shop.example/a/b/", **options):
    """What a user gets who names no fields."""
    document = page(html, url)
    fields = propose_fields(document, "many", options.get("rows"))
    found = extract(document, fields, (), Options(records="many", **options))
    return [record.values for record in found.records]


@pytest.mark.parametrize("kind", KINDS)
def test_every_value_has_a_column_of_its_own_when_no_field_is_named(kind):
    rows = table_of(CHROME + KINDS[kind])
    columns = [[row[name] for row in rows] for name in rows[0]]
    assert all(list(wanted) in columns for wanted in zip(*PLANTS, strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_names_find_their_columns(kind):
    assert many(CHROME + KINDS[kind], FIELDS) == EXPECTED


@pytest.mark.parametrize("kind", KINDS)
def test_an_example_names_columns(kind):
    html, spec = CHROME + KINDS[kind], {"a": None, "b": None, "c": "date"}
    rules = teach(spec, (html, dict(zip(spec, PLANTS[3], strict=True))), records="many")
    assert many(html, spec, rules) == EXPECTED


def test_a_table_comes_under_its_own_headings_and_as_written():
    html = "<table><tr><th>Item #<th>Price (€)<th>Default<tr><td>007<td>1.200,50<td>NULL"
    assert table_of(html + "<tr><td>008<td>n/a<td></table>") == [
        {"item_number": "007", "price": "1.200,50", "default": "NULL"},
        {"item_number": "008", "price": "n/a", "default": None},
    ]


def test_proposed_columns_are_found_on_a_page_where_they_have_moved():
    fields = propose_fields(page(KINDS["table"]), "many")
    later = "<table><tr><th>Arrived<th>Size<th>Plant<tr><td>1 May<td>2 m<td>Yew</table>"
    (record,) = extract(page(later), fields, (), Options(records="many")).records
    assert record.values == {"plant": "Yew", "lot_no": None, "arrived": "1 May"}


@pytest.mark.parametrize("seed", range(8))
def test_a_missing_part_is_null_and_moves_no_other(seed):
    rng = random.Random(seed)
    forms = ["<p class=maker>{}</p>", "<p class=finish>{}</p>", "<p>Size: {}</p>"]
    rows = [
        (f"Pot {n}", *(f"{w} {chr(65 + n)}" if rng.random() < 0.7 else None for w in WORDS))
        for n in range(20)
    ]
    html = "".join(
        f"<div class=card><h2>{name}</h2>"
        + "".join(form.format(part) for form, part in zip(forms, parts, strict=True) if part)
        + "</div>"
        for name, *parts in rows
    )
    assert many(html, "name, maker, finish, size") == rows


def test_a_heading_reaches_only_the_rows_in_its_box():
    item = "<li><a href=/{0}>{0}</a> <b>$5</b>"
    boxes = [("<h2>Trees</h2>", "Ash Elm"), ("", "Ivy Box"), ("<h2>Herbs</h2>", "Rue Dill")]
    html = "".join(
        f"<section>{heading}<ul>{''.join(map(item.format, names.split()))}</ul></section>"
        for heading, names in boxes
    )
    categories = [row[2] for row in many(html, "name, price, category")]
    assert categories == ["Trees", "Trees", None, None, "Herbs", "Herbs"]


def test_a_date_below_each_record_is_not_given_to_the_next():
    html = each("<div class=c><a href=/{1}>{0}</a> <i>{1}</i></div><p>{2}</p>")
    assert many(html, FIELDS) == EXPECTED


def test_an_index_of_files_has_whole_names_and_no_parent_folder():
    long = "a-name-that-is-too-long-for-its-column.txt"
    html = (
        "<pre><a href=?N>Name</a>                    <a href=?M>Last modified</a>      "
        "<a href=?S>Size</a>  <a href=?D>Description</a><hr>"
        "<a href=/a/>Parent Directory</a>                             -\n"
        f"<a href={long}>{long[:20]}..&gt;</a> 2024-03-01 09:30  1.2K\n"
        "<a href=b.txt>b.txt</a>                   2024-03-02 10:00   17\n"
        "<a href=old/>old/</a>                    2023-12-24 18:05    -\n<hr></pre>"
    )
    assert [tuple(row.values()) for row in table_of(html)] == [
        (long, "2024-03-01 09:30", "1.2K"),
        ("b.txt", "2024-03-02 10:00", "17"),
        ("old/", "2023-12-24 18:05", "-"),
    ]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<span hidden>0042</span>42", "42"),
        ("<img src=f.png alt=Wales>", "Wales"),
        ("<a href=/r.pdf><img src=i.png alt=PDF></a>", "https://shop.example/r.pdf"),
        ("<b class=cell-title>Note</b> 42", "42"),
        ("Oak <span class=sr-only>(opens a window)</span>", "Oak"),
        ("$12<sup>99</sup>", "$12.99"),
    ],
)
def test_a_cell_gives_what_a_reader_sees(cell, value):
    html = f"<table><tr><th>Plant<th>Note<tr><td>Ash<td>{cell}<tr><td>Elm<td>none</table>"
    assert many(html, "plant, note")[0] == ("Ash", value)


def test_columns_side_by_side_are_read_down_and_then_across():
    html = "<table><tr><th>Stop<th>Fare<th><th>Stop<th>Fare<tr><td>A<td>1<td><td>C<td>3"
    assert many(html + "<tr><td>B<td>2</table>", "stop, fare") == [
        ("A", "1"),
        ("B", "2"),
        ("C", "3"),
    ]


def test_dates_without_a_year_stay_as_written():
    html = "<table><tr><th>Event<th>Date<tr><td>Fair<td>8 March<tr><td>Walk<td>19 April</table>"
    assert many(html, "event, date") == [("Fair", "8 March"), ("Walk", "19 April")]


def test_an_empty_column_stays_and_its_field_takes_no_other():
    html = "<table><tr><th>Name<th>Price<th>Sale price<tr><td>Jug<td>$2<td><tr><td>Tin<td>$3<td>"
    assert table_of(html)[0] == {"name": "Jug", "price": "$2", "sale_price": None}
    assert many(html, "name, sale_price") == [("Jug", None), ("Tin", None)]


def test_fields_find_columns_under_other_headings():
    html = (
        "<table><tr><th>Posted<th>Closing<th>Employer<th>Role"
        "<tr><td>2025-05-01<td>2025-06-13<td>Fell Trust<td>Park ranger"
        "<tr><td>2025-05-02<td>2025-06-20<td>Oakum<td>Boat mechanic</table>"
    )
    first = many(html, "title, company, deadline, sku")[0]
    assert first == ("Park ranger", "Fell Trust", "2025-06-13", None)


def test_a_row_s_link_is_that_of_its_title():
    row = "<tr><td><a href=/firms/{1}>Firm {1}</a><td><a href=/plants/{1}>{0}</a>"
    rows = many(f"<table><tr><th>Grower<th>Title{each(row)}</table>", "title, url, grower_url")
    assert rows[0][1:] == (
        "https://shop.example/plants/T-1041",
        "https://shop.example/firms/T-1041",
    )


def test_a_field_of_several_values():
    html = "<table><tr><th>Book<th>Authors<tr><td>Oaks<td><a>Ann Weir</a>, <a>Bo Lind</a>"
    spec = {"book": None, "authors": {"many": True}}
    records = run(html + "<tr><td>Elms<td>Cy Roe</table>", spec, records="many").records
    assert [r.flat("")["authors"] for r in records] == [["Ann Weir", "Bo Lind"], ["Cy Roe"]]


def test_a_doubtful_column_has_low_confidence_and_a_warning():
    html = f"<table>{each('<tr><td>{0}<td>{1}<td>X{1}9')}</table>"
    found = run(html, "plant_name, lot_number", records="many")
    assert found.records[0].answers["lot_number"].confidence < 0.75
    assert any("lot_number" in warning and "could also be" in warning for warning in found.warnings)
    assert run(KINDS["table"], FIELDS, records="many").warnings == []


@pytest.mark.parametrize(
    ("html", "warning"),
    [
        (KINDS["table"].replace("<tr><td>Rowan", "<tr hidden><td>Rowan"), "left out 1 row"),
        (KINDS["table"].replace("9 July 2024", "soon"), "date is null in 1 row"),
        (
            KINDS["table"] + KINDS["table"].replace(HEAD, "<tr><th>Tool<th>Bin<th>Due"),
            "another list, of 6 rows",
        ),
    ],
)
def test_a_short_result_says_so(html, warning):
    assert warning in " ".join(run(html, FIELDS, records="many").warnings)


def test_a_longer_list_in_the_page_s_data_is_mentioned():
    names = [name for name, _, _ in PLANTS] + [f"Willow {letter}" for letter in "abcdef"]
    data = {"@type": "ItemList", "itemListElement": [{"name": name} for name in names]}
    html = f"<script type=application/ld+json>{json.dumps(data)}</script>{KINDS['table']}"
    (warning,) = run(html, FIELDS, records="many").warnings
    assert "shows 6 rows, but its data has 12" in warning


def test_rows_select_a_table_and_keep_its_headings():
    html = KINDS["table"] + "<table id=t><tr><th>Tool<th>Bin<tr><td>Hoe<td>4</table>"
    assert table_of(html, rows="#t tr") == [{"tool": "Hoe", "bin": "4"}]
    assert "matches nothing" in run(html, FIELDS, records="many", rows=".gone").warnings[0]


def test_sure_columns_are_remembered():
    first = run(KINDS["table"], FIELDS, records="many")
    second = run(KINDS["table"], FIELDS, updated_rules([], first), records="many")
    assert second.fast_path
    assert list(second.outcomes.values()) == [True] * 3


def test_a_stored_rule_for_a_place_in_a_card_still_names_its_column():
    html = each("<div class=c><h2>{}</h2><p class=x>{}</p><p class=y>{}</p></div>")
    locator = Locator(kind="text", card="div.c", path=("p.y", "div.c"), unique=True)
    rules = [Rule(field="a", locator=locator, origin="person")]
    assert many(html, "name, a", rules) == [(name, day) for name, _, day in PLANTS]


def proposed_rows(html):
    document = page(CHROME + html)
    fields = propose_fields(document, "many")
    return [r.values for r in extract(document, fields, [], Options(records="many")).records]


def test_sort_ranks_and_footnote_links_are_no_part_of_a_table():
    head = "<tr><th><span class=sort-order>2</span> <a href=?o=1>Plant</a><th>Area"
    row = "<tr><td>{}<sup><a href=#note>[4]</a></sup><td>9 m<sup>2</sup>"
    rows = proposed_rows(f"<table>{head}{each(row)}</table>")
    assert rows[0] == {"plant": "Field maple", "area": "9 m2"}


def test_price_is_the_one_to_pay_and_a_template_s_words_are_no_column():
    cards = "".join(
        f"<li class=item><h2>{name}</h2><p>grown by <b>{WORDS[n % 3]}</b></p>"
        f"<p class=a><del>${n + 30}.00</del></p><p class=b>${n + 10}.00</p>"
        for n, (name, *_) in enumerate(PLANTS)
    )
    row = proposed_rows(f"<ul>{cards}</ul>")[1]
    assert row == {"name": "Silver birch", "text": "Matt", "old_price": "$31.00", "price": "$11.00"}


def test_known_cards_stay_records_when_a_column_empties():
    def shop(price):
        card = "<li class=item><h2><a href=/{1}>{0}</a></h2>" + price
        return f"{CHROME}<ul>{each(card)}</ul>"

    rules = run(shop("<p class=price>$5.00</p>"), "name, price", records="many").learned
    assert many(shop(""), "name, price") == []
    assert many(shop(""), "name, price", rules) == [(name, None) for name, *_ in PLANTS]
