"""What one episode leaves for the next."""

import json

from tests.support.shop import KETTLES, cards, html, numbered, prices_of, product, products
from tests.support.site import page


def part(code, css="ref", other="A1"):
    return html(
        "Part",
        f'<div><h1>Part</h1><i class="lot">{other}</i><b class="{css}">{code}</b></div>',
    )


def taught(site):
    site.pages = {"/0": part("XK-10"), "/1": part("XK-11"), "/2": part("XK-12")}
    return {"fields": "thing", "examples": [{"url": site.url("/0"), "values": {"thing": "XK-10"}}]}


async def test_an_example_is_bound_to_its_page_as_first_seen(site, extract):
    task = taught(site)
    assert (await extract(site.url("/1"), **task)).rows[0]["thing"] == "XK-11"
    site.pages["/0"] = part("XK-20", other="XK-10")
    run = await extract([site.url("/0"), site.url("/2")], **task)
    assert [row["thing"] for row in run.rows] == ["XK-20", "XK-12"]
    assert "(example): reliability" in run.steps("EXTRACT_FIELD")[0].inputs.memory_hits[0]


async def test_an_example_may_be_on_a_sister_site(site, make_site, extract):
    run = await extract(make_site({"/": part("ZZ-99")}).url(), **taught(site))
    assert (run.rows[0]["thing"], run.spider.exit_code) == ("ZZ-99", 0)


async def test_a_listed_example_costs_one_request_and_a_wrong_one_is_reported(site, extract):
    site.pages = products()
    url = site.url("/shop/steel-kettle")
    run = await extract(
        url, examples=[{"url": url, "values": {"name": "Steel kettle", "price": "7.77"}}]
    )
    assert site.paths == ["/shop/steel-kettle"]
    assert 'price: the example "7.77" is not on' in run.summary


async def test_selectors_serve_other_tasks_and_similar_sites_until_forgotten(
    site, make_site, extract, cli
):
    await extract(site.url("/1"), **taught(site))
    twin = make_site({"/": part("ZZ-99")})
    assert not (await extract(twin.url(), fields="thing", memory=False)).rows
    run = await extract(twin.url(), fields="thing")
    assert run.rows[0]["thing"] == "ZZ-99"
    assert run.steps("RECALL")[0].target == f"127.0.0.1:{site.port}"
    assert (await extract(site.url("/2"), fields="thing")).rows[0]["thing"] == "XK-12"

    assert "b.ref" in cli("memory").output and "direct-extraction" in cli("memory").output
    assert len(json.loads(cli("memory", "export", twin.url()).output)["sites"]) == 1
    assert cli("memory", "forget").exit_code == 2
    assert cli("memory", "forget", site.url()).exit_code == 0
    left = json.loads(cli("memory", "list", "--json").output)["selectors"]
    assert {each["site"] for each in left} == {f"127.0.0.1:{twin.port}"}
    cli("memory", "forget", "--all")
    assert not (await extract(site.url("/2"), fields="thing")).rows


async def test_a_redesign_is_relearned_and_flagged_once(site, extract):
    site.pages = products()
    urls = [site.url(path) for path in site.pages]
    assert "relearned" not in (await extract(urls)).summary
    for path, (name, price) in zip(list(site.pages), KETTLES.items(), strict=True):
        body = f'<main><h1 class="title">{name}</h1><dl><dt>Price</dt><dd>${price}</dd></dl></main>'
        site.pages[path] = html(name, body)
    run = await extract(urls)
    assert prices_of(run.rows) == KETTLES
    assert "relearned price: was " in run.summary
    assert "relearned" not in (await extract(urls)).summary


def shop_with_reviews(prices):
    pages = {"/shop/": cards(prices), "*": page("Reviews"), "/robots.txt": None}
    for path, (name, price) in zip(products(prices), prices.items(), strict=True):
        pages[path] = product(name, price, f'<a href="{path}/reviews">Reviews</a>')
    return pages


async def test_wasted_navigation_is_penalised_and_not_repeated(site, extract):
    site.pages = shop_with_reviews(KETTLES)
    first = await extract(site.url("/shop/"), follow=True)
    assert any("reviews" in pattern for pattern in first.episode.outcome.failed)
    site.pages = shop_with_reviews(numbered(1, 3))
    second = await extract(site.url("/shop/"), follow=True)
    assert prices_of(second.rows) == numbered(1, 3)
    assert (first.episode.progress.requests, second.episode.progress.requests) == (7, 4)
    assert (
        first.episode.outcome.reward.wasted_navigation
        < second.episode.outcome.reward.wasted_navigation
        == 0
    )
    assert "3 links of kinds that have never led to a record" in second.summary


async def test_links_that_were_passed_over_are_tried_when_rows_go_missing(site, extract):
    site.pages = shop_with_reviews(KETTLES)
    await extract(site.url("/shop/"), follow=True)
    for path, (name, price) in zip(products(), KETTLES.items(), strict=True):
        site.pages[path] = product(name, None, f'<a href="{path}/reviews">Reviews</a>')
        site.pages[f"{path}/reviews"] = product(name, price)
    run = await extract(site.url("/shop/"), follow=True)
    assert prices_of(run.rows) == KETTLES and run.steps("FALL_BACK")


async def test_a_list_stays_useful_though_other_records_led_to_its_own_first(site, extract):
    prices = numbered(1, 5)
    paths = list(products(prices))
    site.pages = products(prices, extra="".join(f'<a href="{path}">A kettle</a>' for path in paths))
    shelves = {f"/shop/shelf-{n}": page("Shelf", paths[n + 1]) for n in (1, 2, 3)}
    menu = "<nav>" + "".join(f'<a href="{path}">Shelf</a>' for path in shelves) + "</nav>"
    site.pages |= shelves | {"/shop/": cards(numbered(1, 2), extra=menu)}
    await extract(site.url("/shop/"), follow=True)
    site.pages |= {
        "/shop/shelf-1": page("Shelf", "/shop/new-9"),
        "/shop/new-9": product("New kettle", "9.00"),
    }
    assert len((await extract(site.url("/shop/"), follow=True)).rows) == 6


async def test_machines_share_what_they_learn_through_redis(
    site, extract, run_spider, redis_server, tmp_path
):
    await extract(site.url("/1"), REDIS_URL=redis_server.url, **taught(site))
    elsewhere = {
        "url": site.url("/2"),
        "fields": "thing",
        "RESEARCHBOT_DATA": str(tmp_path / "other"),
    }
    assert (await run_spider("extract", **elsewhere)).exit_code == 1
    assert (await run_spider("extract", REDIS_URL=redis_server.url, **elsewhere)).exit_code == 0
