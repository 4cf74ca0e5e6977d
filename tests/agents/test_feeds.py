"""Records as files."""

import csv
import io
import random
import re
from xml.etree import ElementTree

import pytest

from researchbot.errors import ResearchbotError
from researchbot.exporters import RecordXmlExporter, csv_text
from tests.support.shop import KETTLES, cards, html


def rows_of(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


@pytest.fixture
def write(site, extract):
    site.pages["/"] = cards(KETTLES)

    def run(path, overwrite=False, **task):
        feeds = {str(path): {"format": path.suffix[1:], "overwrite": overwrite}}
        return extract(site.url(), records="many", FEEDS=feeds, **task)

    return run


async def test_csv_is_flat_and_safe_and_grows_under_one_header(site, write, tmp_path):
    site.pages["/"] = cards(KETTLES | {"=2+5 kettle": None})
    path = tmp_path / "prices.csv"
    await write(path)
    await write(path, fields="price,name")
    rows = rows_of(path)
    assert [row["name"] for row in rows] == [*KETTLES, "'=2+5 kettle"] * 2
    assert [row["price"] for row in rows] == [*KETTLES.values(), ""] * 2
    assert float(rows[0]["_confidence_price"]) > 0 and "_confidence" not in rows[0]
    await write(path, overwrite=True)
    assert len(rows_of(path)) == 4


async def test_a_file_that_a_spreadsheet_saved_keeps_its_shape(write, tmp_path):
    path = tmp_path / "prices.csv"
    path.write_text("\ufeffPrice;Note;Name;price_currency\r\n1;mine;Old kettle;USD")
    await write(path)
    rows = rows_of(path, ";")
    assert [(row["Name"], row["Price"]) for row in rows] == [("Old kettle", "1"), *KETTLES.items()]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"name,cost\nx,1\n", "no column for price"),
        ("a.csv", "name,price\né,1\n".encode("cp1252"), "not UTF-8"),
        ("a.json", b"[]", "would spoil"),
        ("a.xls", b"x", "format"),
        ("a.txt/b.csv", b"x", "can't be written"),
    ],
)
async def test_a_bad_feed_is_refused_before_any_request(
    site, write, tmp_path, name, content, cause
):
    existing = tmp_path / name.partition("/")[0]
    existing.write_bytes(content)
    with pytest.raises(ResearchbotError, match=cause):
        await write(tmp_path / name)
    assert existing.read_bytes() == content and not site.hits


async def test_a_run_with_no_rows_leaves_the_last_file(site, write, tmp_path):
    path = tmp_path / "prices.csv"
    await write(path, overwrite=True)
    site.pages.clear()
    assert (await write(path, overwrite=True)).spider.exit_code == 1
    assert len(rows_of(path)) == 3


async def test_a_full_disk_fails_the_run(write, tmp_path):
    (tmp_path / "full.csv").symlink_to("/dev/full")
    run = await write(tmp_path / "full.csv", overwrite=True)
    assert run.spider.exit_code == 1 and "No space left" in run.episode.error


@pytest.mark.parametrize(
    "escape", [r"\u0000", r"\u0001", r"\u001b", r"\uffff", r"\u009b", r"\ud800"]
)
async def test_control_characters_reach_neither_xml_nor_csv(site, extract, tmp_path, escape):
    data = f'{{"@type": "Product", "name": "Copper{escape} kettle"}}'
    site.pages["/"] = html("", f'<script type="application/ld+json">{data}</script>')
    feeds = {str(tmp_path / f"a.{kind}"): {"format": kind} for kind in ("xml", "csv")}
    await extract(site.url(), fields="name", FEEDS=feeds)
    name = ElementTree.parse(tmp_path / "a.xml").findtext("item/name")
    assert re.fullmatch("Copper[?\ufffd]? kettle", name)
    assert rows_of(tmp_path / "a.csv")[0]["name"] == name


def test_xml_is_well_formed_whatever_the_names_and_values():
    chance, file = random.Random(7), io.BytesIO()
    texts = ["".join(chance.choices("a1 _:<&/½é\x00\x0b", k=3)) for _ in range(300)]
    exporter = RecordXmlExporter(file)
    exporter.start_exporting()
    exporter.export_item({"sizes": ["S", "M"], "price": None} | {t: {t: t} for t in texts})
    exporter.finish_exporting()
    (item,) = ElementTree.fromstring(file.getvalue())
    assert len(item) == 2 + len(set(texts))
    assert [size.text for size in item.find("sizes")] == ["S", "M"]
    assert item.findtext("price") == ""


def test_several_values_share_a_cell():
    assert csv_text([{"sizes": ["S", "M"], "tags": []}]) == 'sizes,tags\r\n"S; M",""\r\n'


def test_no_cell_starts_a_formula_and_no_text_is_lost():
    chance = random.Random(5)
    texts = ["".join(chance.choices('=+-@ \t\r\n,;"a', k=chance.randint(1, 6))) for _ in range(500)]
    written = csv_text([{"=n": text, "price": "-4.50"} for text in texts])
    header, *rows = csv.reader(io.StringIO(written, newline=""))
    assert header == ["'=n", "price"]
    for text, (cell, price) in zip(texts, rows, strict=True):
        assert cell.removeprefix("'") == text and price == "-4.50"
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))
