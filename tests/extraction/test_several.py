"""Fields with many values."""

import json

import pytest

from tests.extraction.pages import one, run, teach

HEAD = "<title>Tides</title><h1>Tides</h1>"
PEOPLE = [{"@type": "Person", "name": name} for name in ("Ann Weir", "Bo Lund", "Cy Park")]
BOOK = json.dumps({"@type": "Book", "name": "Tides", "author": PEOPLE})


def row(html, spec, rules=()):
    return run(HEAD + html, spec, rules).records[0].flat("")


@pytest.mark.parametrize(
    "html",
    [
        f'<script type="application/ld+json">{BOOK}</script>',
        "<p>Authors: Ann Weir, Bo Lund and Cy Park</p><p>Publisher: Acme</p>",
        "<p>By <a href=/a>Ann Weir</a>, <a href=/b>Bo Lund</a> & <a href=/c>Cy Park</a> for"
        " <a href=/d>Acme</a></p>",
        "<dl><dt>Authors<dd>Ann Weir<dd>Bo Lund<dd>Cy Park<dt>Publisher<dd>Acme</dl>",
        "<h2>Authors</h2><ul><li>Ann Weir<li><a href=/b>Bo Lund</a><li>Cy Park</ul><p>Acme</p>",
        "<p class=author>Ann Weir</p><p class=author>Bo Lund</p><p class=author>Cy Park</p><p>Acme",
        "<table><tr><th>Authors<td>Ann Weir<br>Bo Lund<br>Cy Park<tr><th>Year<td>2020</table>",
        "<meta name=author content='Ann Weir'><meta name=author content='Bo Lund'>"
        "<meta name=author content='Cy Park'>",
    ],
)
def test_every_author(html):
    assert row(html, {"author": {"many": True}})["author"] == ["Ann Weir", "Bo Lund", "Cy Park"]
    assert row(html, "authors")["authors"] == "Ann Weir; Bo Lund; Cy Park"


@pytest.mark.parametrize(
    "html",
    [
        "<label>Size</label><select><option value=''>Bitte wählen<option>S<option>M</select>",
        "<select name=attribute_size><option>Choose one<option>S<option>M</select>",
        "<fieldset><legend>Size</legend><label><input type=radio name=o value=1>S</label>"
        "<input type=radio name=o id=m value=2><label for=m>M</label></fieldset>",
        "<p>Sizes: S / M</p>",
        "<div class=sizes><button>S</button><button>M</button></div><button>Add to bag</button>",
    ],
)
def test_every_size(html):
    assert row(html, {"sizes": {"many": True}})["sizes"] == ["S", "M"]


def test_a_field_in_the_singular_keeps_one_value():
    html = f'{HEAD}<script type="application/ld+json">{BOOK}</script>'
    assert one(html, "author") == {"author": "Ann Weir"}


def test_one_value_is_a_list_too_and_commas_within_values_stay():
    spec = {"editor": {"many": True}}
    assert row("<p>Editor: Ann Weir</p>", spec)["editor"] == ["Ann Weir"]
    assert row("<p>Editor: Weir, Ann; Lund, Bo</p>", spec)["editor"] == ["Weir, Ann", "Lund, Bo"]


def test_a_selector_gives_every_match_in_the_fields_type():
    spec = {"days": {"selector": "i", "type": "date", "many": True}}
    html = "<i>4 March 2024</i><p><i>soon</i><p><i>2024-03-09</i>"
    assert row(html, spec)["days"] == ["2024-03-04", "2024-03-09"]


def test_an_example_of_one_value_teaches_them_all():
    spec = {"ports": {"many": True}}
    html = "<div class=where>{}</div>"
    rules = teach(spec, (HEAD + html.format("<b>Ayr</b><b>Ely</b>"), {"ports": "Ayr"}))
    found = row(html.format("<b>Rye</b><b>Oban</b><b>Hull</b>"), spec, rules)
    assert found["ports"] == ["Rye", "Oban", "Hull"]
