"""Lists whose next link and own pages the task names, and what is said of a short result."""

import pytest

from tests.agents.test_lists import table
from tests.support.shop import KETTLES, cards, html, numbered, prices_of, product, products
from tests.support.site import Reply, plain

FIRST = [("Hill", "Oats"), ("Dale", "Rye"), ("Fen", "Corn")]
SECOND = [("Moor", "Peas"), ("Vale", "Flax")]
CROPS = [crop for _, crop in FIRST + SECOND]
ONWARD = '<a href="/about">Next</a> <p class="on"><a href="/b">Dalej</a></p>'
FACTS = "<dl><dt>Colour</dt><dd>Red</dd><dt>Capacity</dt><dd>2 l</dd></dl>"


def crops_of(run):
    return [row["crop"] for row in run.rows]


@pytest.mark.parametrize("selector", ["p.on", ".on a::attr(href)", "//a[.='Dalej']/@href"])
async def test_next_leads_through_the_list_and_nowhere_else(site, extract, selector):
    site.pages = {"/a": table(FIRST, ONWARD), "/b": table(SECOND, ONWARD.replace("/b", "/a"))}
    run = await extract(site.url("/a"), records="many", fields=None, next=selector)
    assert (crops_of(run), site.paths) == (CROPS, ["/a", "/b"])
    assert run.episode.outcome.complete and not run.episode.outcome.doubts


async def test_next_also_chains_pages_of_one_record(site, extract):
    site.pages = {"/a": product("Tin kettle", "9.00", ONWARD), "/b": product("Big kettle", "19.00")}
    run = await extract(site.url("/a"), next="p.on")
    assert prices_of(run.rows) == {"Tin kettle": "9.00", "Big kettle": "19.00"}


@pytest.mark.parametrize("fields", ["name,price,colour", None])
async def test_detail_joins_each_row_with_the_page_that_it_names(site, extract, fields):
    listing = cards(KETTLES, "/maker/")
    for path in products():
        listing = listing.replace(
            "</span></div>", f'</span><a class=go href="{path}">Go</a></div>', 1
        )
    site.pages = products(extra=FACTS) | {"/": listing}
    for _ in range(2):
        site.hits.clear()
        run = await extract(site.url(), fields=fields, detail="a.go")
        assert [(row["name"], row["colour"]) for row in run.rows] == [(n, "Red") for n in KETTLES]
        assert site.paths == ["/", *products()]


@pytest.mark.parametrize("key", ["rows", "next", "detail"])
async def test_a_selector_that_matches_nothing_is_named(site, extract, key):
    site.pages["/"] = cards(KETTLES)
    assert (
        f"`{key}` (.none) matches no"
        in (await extract(site.url(), records="many", **{key: ".none"})).summary
    )


@pytest.mark.parametrize(
    "cell", ["next", "Older", '<a href="/tag">Next</a>', '<a class=next href="/tag">Soon</a>']
)
async def test_a_rows_word_is_no_pager(site, extract, cell):
    first = [(FIRST[0][0], cell), *FIRST[1:]]
    site.pages = {
        "/list": table(first, "<button>Load more</button>"),
        "/list?page=2": table(SECOND),
        "/tag": table([("Other", "list"), ("Of", "things")]),
    }
    run = await extract(site.url("/list"), follow=True, records="many", fields="town,crop")
    assert [row["town"] for row in run.rows] == [town for town, _ in FIRST + SECOND]


async def test_a_row_is_joined_with_its_own_page_and_not_its_makers(site, extract):
    rows = "".join(
        f'<tr><td><a href="/maker{n % 2}">Maker {n % 2}</a><td><a href="{path}">{name}</a>'
        for n, (name, path) in enumerate(zip(KETTLES, products(), strict=True))
    )
    site.pages = products(extra=FACTS) | {
        "/list": html("Range", f"<table><tr><th>Maker<th>Name{rows}</table>"),
        "*": product("Maker", None, FACTS.replace("Red", "Blue")),
    }
    run = await extract(site.url("/list"), follow=True, records="many", fields="name,colour")
    assert [row["colour"] for row in run.rows] == ["Red"] * 3


async def test_proposed_columns_keep_their_names_and_order(site, extract):
    site.pages["/"] = table(FIRST)
    first = await extract(site.url(), records="many", fields=None)
    moved = "".join(f"<tr><td>{len(town)} t<td>{crop}<td>{town}" for town, crop in FIRST)
    site.pages["/"] = html("Crops", f"<table><tr><th>Yield<th>Crop<th>Town{moved}</table>")
    run = await extract(site.url(), records="many", fields=None)
    assert list(run.rows[0]) == list(first.rows[0])
    assert [(row["town"], row["crop"]) for row in run.rows] == FIRST
    assert "left out yield" in run.summary


@pytest.mark.parametrize(
    ("second", "task", "why"),
    [
        (Reply(status=500), {}, "HTTP 500"),
        (Reply(status=404), {}, "HTTP 404"),
        (html("Shh", "<div class=gnomes><h1>Back after tea</h1></div>"), {}, "no page of it"),
        (table(SECOND), {"budget": {"pages": 1}}, "budget of 1 page"),
        (table(SECOND), {"robots": "User-agent: *\nDisallow: /b"}, "robots.txt"),
    ],
)
async def test_an_episode_says_what_it_could_not_read(site, extract, second, task, why):
    task = dict(task)
    site.pages = {
        "/a": table(FIRST, ONWARD),
        "/b": second,
        "/robots.txt": plain(task.pop("robots", "")),
    }
    run = await extract(
        site.url("/a"), records="many", fields=None, next="p.on", RETRY_TIMES=0, **task
    )
    outcome = run.episode.outcome
    assert not outcome.complete and why in outcome.unread[0] and why in run.summary


async def test_a_broken_link_beside_the_list_leaves_it_whole(site, extract, episodes):
    site.pages = {"/": table(FIRST, '<a href="/gone">Our story</a>')}
    run = await extract(site.url(), follow=True, records="many", fields="town,crop")
    assert "/gone" in site.paths and run.episode.outcome.complete
    (page,) = episodes.captures(run.episode.id)
    assert (page.url, page.body.decode()) == (run.rows[0]["_url"], site.pages["/"])


async def test_a_list_that_goes_on_says_so_once(site, extract):
    site.pages = {f"/{n}": table(FIRST, f'<a href="/{n}?page=2">Next</a>') for n in range(3)}
    run = await extract(list(map(site.url, site.pages)), records="many", fields="town,crop")
    (doubt,) = run.episode.outcome.doubts
    assert f"2 more pages): the list goes on at {site.url('/0?page=2')}" in doubt


@pytest.mark.parametrize(
    ("page", "hinted"),
    [
        (cards(KETTLES), True),
        (table(FIRST + SECOND), True),
        (product("Tin kettle", "9.00", FACTS), False),
        (
            product(
                "Tin kettle",
                "9.00",
                "<h2>Related</h2>" + cards(numbered(1, 4)).partition("</h1>")[2],
            ),
            False,
        ),
    ],
)
async def test_one_record_of_a_list_gets_a_hint(site, extract, page, hinted):
    site.pages["/"] = page
    assert ("`--records many`" in (await extract(site.url())).summary) == hinted
