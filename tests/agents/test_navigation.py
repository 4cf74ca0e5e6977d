"""Following links and pagination."""

import pytest

from researchbot.agents.navigation.pagination import page_after
from tests.support.shop import KETTLES, cards, html, numbered, prices_of, product, products
from tests.support.site import Reply, page, redirect


def paged(count, link=lambda number: f"/list?page={number}"):
    pages = {}
    for number in range(1, count + 1):
        more = f'<a href="{link(number + 1)}">Next ›</a>' if number < count else ""
        path = f"/list?page={number}" if number > 1 else "/list"
        pages[path] = cards(numbered(3 * number - 2, 3 * number), extra=more)
    return pages


async def test_lists_and_side_pages_are_not_records(site, extract):
    prices = KETTLES | {"Tin kettle": None}
    links = (
        '<a href="/shop/about">About</a> <a href="/shop/login">Log in</a> <a href="/blog/">Blog</a>'
    )
    site.pages = products(prices) | {
        "/shop/": cards(prices, extra=links),
        "/shop/about": page("About"),
    }
    run = await extract(site.url("/shop/"), follow=True)
    assert prices_of(run.rows) == prices
    assert set(site.paths) == set(site.pages)
    assert "1 link out of the start URL's path" in run.summary and "1 link to files" in run.summary


@pytest.mark.parametrize("fields", ["name,price", "name,price,sku,brand,colour"])
async def test_records_count_though_most_of_their_fields_are_missing(site, extract, fields):
    prices = numbered(1, 5)
    prices |= dict.fromkeys(list(prices)[1:]) if fields == "name,price" else {}
    site.pages = products(prices) | {"/shop/": cards(prices)}
    run = await extract(site.url("/shop/"), follow=True, fields=fields)
    assert prices_of(run.rows) == prices


@pytest.mark.parametrize("records", ["one", "many"])
async def test_a_list_of_one_is_still_a_list(site, extract, records):
    prices = {"Copper kettle": "10.00", "Steel kettle": "20.00", "Glass kettle": "3.00"}
    lamp, prose = {"Desk lamp": "12.00"}, "<p>We pack with care.</p>" * 9
    site.pages = products(prices | lamp) | {
        "/": page("Home", "/kettles", "/lamps"),
        "/kettles": cards(prices, extra="<p>3 results, page 1 of 1, 10 or 20 a page</p>"),
        "/lamps": cards(lamp, extra=prose),
    }
    run = await extract(site.url(), follow=True, records=records, goal="kettles")
    assert prices_of(run.rows) == prices | lamp


async def test_a_blog_s_index_is_not_a_post(site, extract):
    posts = {f"/post-{day}": (f"Notes {day}", f"{day} March 2026") for day in (3, 14, 27)}
    stamp = '<p class="date">Published {}</p>'
    for path, (title, date) in posts.items():
        site.pages[path] = html(title, f"<h1>{title}</h1>{stamp.format(date)}<p>It rained.</p>")
    teasers = [
        f'<article><h2><a href="{path}">{title}</a></h2>{stamp.format(date)}</article>'
        for path, (title, date) in posts.items()
    ]
    site.pages["/"] = html("Diary", f"<h1>Diary</h1>{''.join(teasers)}")
    run = await extract(site.url(), follow=True, fields="title,date")
    assert [row["date"] for row in run.rows] == ["2026-03-03", "2026-03-14", "2026-03-27"]


async def test_a_small_budget_goes_to_what_the_goal_names(site, extract):
    others = {f"/shop/{name}/": page(name) for name in ("rugs", "lamps", "mats", "clocks", "urns")}
    site.pages = others | products(folder="/shop/kettles/")
    site.pages |= {
        "/shop/": page("Shop", *others, "/shop/kettles/"),
        "/shop/kettles/": cards(KETTLES, "/shop/kettles/"),
    }
    run = await extract(
        site.url("/shop/"), follow=True, goal="Prices of all kettles", budget={"pages": 5}
    )
    assert prices_of(run.rows) == KETTLES and len(site.paths) == 5
    choice = run.steps("FETCH")[1]
    assert "mentions kettle" in choice.rationale
    assert choice.confidence > choice.alternatives[0].score


@pytest.mark.parametrize(("scope", "found"), [(None, KETTLES), ("path", {})])
async def test_records_may_lie_off_the_path_unless_the_scope_says_so(site, extract, scope, found):
    site.pages = products(folder="/item/") | {"/range/": page("Range", *products(folder="/item/"))}
    run = await extract(site.url("/range/"), follow=True, scope=scope)
    assert prices_of(run.rows) == found
    assert len(site.paths) == 1 + len(found)
    assert [step.target for step in run.steps("FALL_BACK")] == ["reconsider"]


async def test_another_host_is_never_asked(site, make_site, extract):
    other = make_site(products(), address="127.0.0.2")
    site.pages["/"] = cards(
        KETTLES, other.url("/shop/"), f'<a rel="next" href="{other.url()}">Next</a>'
    )
    run = await extract(site.url(), follow=True, records="many", fields="name,price,sku")
    assert prices_of(run.rows) == KETTLES and not other.hits


async def test_a_record_at_two_urls_is_written_once(site, extract):
    site.pages = products() | {"/shop/print": product("Copper kettle", "49.00")}
    site.pages |= {"/shop/": page("Shop", *site.pages), "/old/": redirect("/shop/")}
    run = await extract(site.url("/old/"), follow=True)
    assert prices_of(run.rows) == KETTLES


async def test_pagination_is_followed_only_when_asked(site, extract):
    site.pages = paged(3)
    assert len((await extract(site.url("/list"), records="many")).rows) == 3
    run = await extract(site.url("/list"), records="many", follow=True)
    assert prices_of(run.rows) == numbered(1, 9)
    assert not [path for path in site.paths if path.startswith("/shop/")]


@pytest.mark.parametrize(
    ("records", "pages", "found"), [("one", 3, 2), ("one", 4, 3), ("one", 7, 5), ("many", 3, 9)]
)
async def test_a_small_budget_is_not_spent_on_pagination(site, extract, records, pages, found):
    site.pages = paged(4) | products(numbered(1, 12))
    run = await extract(site.url("/list"), records=records, follow=True, budget={"pages": pages})
    assert prices_of(run.rows) == numbered(1, found) and len(site.paths) == pages


async def test_side_links_do_not_hold_up_pagination(site, extract):
    menu = "".join(f'<a href="/shop/help-{name}">{name}</a>' for name in "abcdefghij")
    site.pages = products(numbered(1, 4)) | {
        "/shop/": cards(numbered(1, 2), extra=f'<nav>{menu}</nav><a href="?page=2">Next</a>'),
        "/shop/?page=2": cards(numbered(3, 4), extra="<span>Next</span>"),
    }
    run = await extract(site.url("/shop/"), follow=True, budget={"pages": 6})
    assert prices_of(run.rows) == numbered(1, 4)


@pytest.mark.parametrize("link", ["/gone", "/list", "javascript:void(0)", "#"])
@pytest.mark.parametrize("broken", [2, 3])
async def test_a_broken_next_link_is_got_round(site, extract, link, broken):
    site.pages = paged(4, lambda number: link if number == broken else f"/list?page={number}")
    run = await extract(site.url("/list"), records="many", follow=True)
    assert prices_of(run.rows) == numbered(1, 12)
    assert run.steps("RECOVER_PAGINATION")[0].target == site.url(f"/list?page={broken}")


@pytest.mark.parametrize(
    "reply", [Reply(status=500), html("Range", "<h1>Range</h1>"), redirect("/list")]
)
async def test_a_lost_page_does_not_end_the_list(site, extract, reply):
    site.pages = paged(4) | {"/list?page=2": reply}
    run = await extract(site.url("/list"), records="many", follow=True, RETRY_TIMES=0)
    assert prices_of(run.rows) == numbered(1, 3) | numbered(7, 12)


async def test_a_list_that_repeats_for_ever_ends(site, extract):
    def endless(hit):
        number = int(hit.path.partition("=")[2] or 1)
        return cards(KETTLES, extra=f'<a href="/list?page={number + 1}">Next</a>')

    site.pages["*"] = endless
    run = await extract(site.url("/list"), records="many", follow=True)
    assert prices_of(run.rows) == KETTLES and len(site.paths) <= 4


@pytest.mark.parametrize(
    ("url", "before", "after"),
    [
        ("/a?cat=7&page=9", None, "/a?cat=7&page=10"),
        ("/2026/page/2/", None, "/2026/page/3/"),
        ("/page-09.html", None, "/page-10.html"),
        ("/a?offset=40", "/a?offset=20", "/a?offset=60"),
        ("/a?start=25", "/a", "/a?start=50"),
        ("/v1/list/3", "/v1/list/2", "/v1/list/4"),
        ("/item/3", None, None),
    ],
)
def test_counting_on(url, before, after):
    host = "http://page1.test:8080"
    assert page_after(host + url, before and host + before) == (after and host + after)
