"""Tasks of many records: each is written once, and none is lost."""

import pytest

from tests.support.shop import KETTLES, cards, html, numbered, prices_of, product, products, slug
from tests.support.site import redirect

NEXT = '<a href="/list?page=2">Next</a>'


def table(rows, extra=""):
    body = "".join(f"<tr><td>{town}</td><td>{crop}</td></tr>" for town, crop in rows)
    return html("Crops", f"<table><tr><th>Town</th><th>Crop</th></tr>{body}</table>{extra}")


def example(site):
    values = {"name": "Copper kettle", "price": "49.00"}
    return [{"url": site.url("/shop/copper-kettle"), "values": values}]


async def crops(site, extract, first, second, fields="town,crop"):
    site.pages = {"/list": table(first, NEXT), "/list?page=2": table(second)}
    run = await extract(site.url("/list"), follow=True, records="many", fields=fields)
    return [row["crop"] for row in run.rows]


async def test_rows_that_link_to_the_same_page_are_all_kept(site, extract):
    hill, dale = '<a href="/hill">Hill</a>', '<a href="/dale">Dale</a>'
    first, second = [(hill, "Oats"), (dale, "Rye")], [(hill, "Corn"), (dale, "Peas")]
    assert await crops(site, extract, first, second) == ["Oats", "Rye", "Corn", "Peas"]


async def test_rows_of_one_list_may_be_alike(site, extract):
    first, second = [("Hill", "Oats"), ("Dale", "Rye")], [("Fen", "Rye"), ("Moor", "Oats")]
    assert await crops(site, extract, first, second, "crop") == ["Oats", "Rye", "Rye", "Oats"]


async def test_a_list_that_grows_gives_each_row_once(site, extract):
    rows = [("Hill", "Oats"), ("Dale", "Rye"), ("Fen", "Corn"), ("Moor", "Peas")]
    assert await crops(site, extract, rows[:2], rows) == [crop for _, crop in rows]


@pytest.mark.parametrize(
    ("link", "rows"), [("/shop/sale/{}", 3), ("/shop/{}?from=sale", 3), ("/shop/{}-large", 6)]
)
async def test_a_second_list_may_spell_its_links_differently(site, extract, link, rows):
    sale = cards(KETTLES)
    for name in map(slug, KETTLES):
        sale = sale.replace(f"/shop/{name}", link.format(name))
    home = cards(KETTLES, extra='<a href="/shop/sale/">Sale</a>')
    site.pages = {"/shop/": home, "/shop/sale/": sale}
    assert len((await extract(site.url("/shop/"), follow=True, records="many")).rows) == rows


@pytest.mark.parametrize("prices", [KETTLES, {"Copper kettle": "49.00"}])
async def test_an_example_on_a_records_own_page_is_not_taken_for_a_list(site, extract, prices):
    site.pages = products(prices) | {"/shop/": cards(prices)}
    run = await extract(site.url("/shop/"), follow=True, records="many", examples=example(site))
    assert prices_of(run.rows) == prices
    assert "relearned" not in run.summary


async def test_a_stored_list_is_joined_with_its_stored_pages(site, extract, run_spider):
    site.pages = products(extra="<p>SKU: K-100</p>") | {"/shop/": cards(KETTLES)}
    await run_spider("site", url=site.url("/shop/"))
    site.hits.clear()
    run = await extract(source=site.url("/shop/"), records="many", fields="name,price,sku")
    assert [row["sku"] for row in run.rows] == ["K-100"] * 3
    assert not site.hits
    assert run.episode.progress.queued == 0


async def test_a_site_with_no_lists_is_read_page_by_page(site, extract):
    links = "".join(f'<a href="{path}">See</a> ' for path in products())
    site.pages = products() | {"/shop/": html("Shop", f"<p>{links}</p>")}
    run = await extract(site.url("/shop/"), follow=True, records="many")
    assert prices_of(run.rows) == KETTLES


async def test_a_table_of_facts_is_no_list(site, extract):
    facts = "<table><tr><th>SKU</th><td>K-1</td></tr><tr><th>Weight</th><td>1 kg</td></tr></table>"
    site.pages = {"/k": product("Copper kettle", "49.00", facts)}
    run = await extract(
        site.url("/k"), records="many", fields="name,price,sku", strategy="table-centric"
    )
    assert prices_of(run.rows) == {"Copper kettle": "49.00"}


async def test_listed_urls_that_lead_to_one_page_give_one_record(site, extract):
    site.pages = {"/k": product("Copper kettle", "49.00"), "/old": redirect("/k")}
    run = await extract([site.url("/k"), site.url("/old")])
    assert len(run.rows) == 1
    assert "/old redirects to" in run.summary


async def test_a_linked_page_about_something_else_changes_no_value(site, extract):
    prices = KETTLES | {"Tin kettle": "9.00"}
    site.pages = products(prices, extra="<p>SKU: K-100</p>") | {
        "/shop/": cards(prices),
        "/shop/steel-kettle": redirect("/shop/copper-kettle"),
        "/shop/glass-kettle": product("No longer sold", None),
        "/shop/tin-kettle": redirect("/shop/"),
    }
    run = await extract(site.url("/shop/"), follow=True, records="many", fields="name,price,sku")
    assert prices_of(run.rows) == prices
    assert [row["sku"] for row in run.rows] == ["K-100", None, None, None]


async def test_a_row_that_links_to_its_maker_keeps_its_name(site, extract):
    made = {"Acme widget": "Acme", "Red widget": "Bolt"}
    rows = "".join(f'<tr><td>{n}</td><td><a href="/{m}">{m}</a></td></tr>' for n, m in made.items())
    site.pages = {
        f"/{maker}": product(maker, None, f"<dl><dt>Country</dt><dd>{maker}land</dd></dl>")
        for maker in made.values()
    } | {"/list": html("Widgets", f"<table><tr><th>Name</th><th>Maker</th></tr>{rows}</table>")}
    run = await extract(site.url("/list"), follow=True, records="many", fields="name,maker,country")
    assert {row["name"]: row["country"] for row in run.rows} == {
        "Acme widget": "Acmeland",
        "Red widget": "Boltland",
    }


@pytest.mark.parametrize("folder", ["/cart/add?id=", "/shop/?add-to-cart=", "/add-to-basket/"])
async def test_a_link_that_buys_is_not_followed_for_missing_fields(site, extract, folder):
    site.pages = {"/shop/": cards(KETTLES, folder)}
    run = await extract(site.url("/shop/"), follow=True, records="many", fields="name,price,sku")
    assert prices_of(run.rows) == KETTLES
    assert site.paths == ["/shop/"]


async def test_a_record_read_from_its_own_page_is_not_listed_again(site, extract, run_spider):
    links = '<a href="/shop/steel-kettle">Offer</a> <a href="/shop/more">More</a>'
    site.pages = products() | {
        "/shop/": html("Shop", links),
        "/shop/more": html("More", '<a href="/shop/all">All</a>'),
        "/shop/all": cards(KETTLES),
    }
    await run_spider("site", url=site.url("/shop/"))
    run = await extract(source=site.url("/shop/"), records="many", examples=example(site))
    assert prices_of(run.rows) == KETTLES


@pytest.mark.parametrize("count", [1, 3])
async def test_a_list_marked_like_the_records_is_not_one_of_them(site, extract, run_spider, count):
    sku, prices = '<span class="sku">K-100</span>', numbered(1, 6)
    sale = cards(numbered(1, count)).replace("</span>", f"</span>{sku}")
    site.pages = products(prices, extra=sku) | {
        "/shop/": cards(prices),
        "/shop/sale": sale.replace("<h1>", '<h1 class="title">'),
    }
    site.pages["/shop/model-6-kettle"] += '<a href="/shop/sale">Sale</a>'
    await run_spider("site", url=site.url("/shop/"))
    for _ in range(2):
        run = await extract(source=site.url("/shop/"), fields="name,price,sku")
        assert prices_of(run.rows) == prices
