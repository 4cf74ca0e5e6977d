"""Which part of a page is kept."""

import json
import random
from importlib.resources import files
from math import exp

import pytest

from researchbot.reading.content.forest import SCALE, Forest
from researchbot.reading.content.selection import threshold

PROSE = [
    f"The {crop} was sown in the second week of April, after the ground had dried. By June it stood"
    " knee high, and the growers who had waited for warmer soil lost fewer plants to slugs."
    for crop in ("barley", "wheat", "flax", "clover", "mustard")
]


def links(*labels):
    return "<ul>" + "".join(f'<li><a href="/{n}">{x}</a>' for n, x in enumerate(labels)) + "</ul>"


def designed(content, head=""):
    """A page with no landmarks, and the controls and promotions of a commercial site."""
    return (
        f"<title>Spring sowing | Farm</title>{head}"
        f'<div class="top-bar">{links("Home", "Shop", "About us", "Contact", "Sign in")}'
        '<img src="/logo.png" alt="Logo"><button>Menu</button></div>'
        f'<div class="entry-content"><h1>Spring sowing</h1>{content}</div>'
        f'<div class="widget"><h3>Popular posts</h3>{links("Ten best spades", "Why hoes")}</div>'
        '<div class="bottom"><form>Subscribe to our newsletter<button>Subscribe</button></form>'
        f"{links('Privacy policy', 'Terms')}<p>© 2024 Farm. All rights reserved.</p></div>"
    )


ARTICLE = designed(
    f'<p>{PROSE[0]}<p><img src="/field.jpg" alt="Field"><p>{PROSE[1]}<h2>Rates</h2>'
    f"<p>{PROSE[2]}<pre>sow 4</pre><table><tr><th>Crop<th>Rate<tr><td>Flax<td>40</table>"
    f"<p>{PROSE[3]}"
)


@pytest.mark.parametrize("controls", ["", "<button>Share</button>" * 3])
def test_an_article_is_kept_without_its_surroundings(read, controls):
    page = read(ARTICLE + controls)
    for wanted in ("# Spring sowing", *PROSE[:4], "![Field]", "## Rates", "sow 4", "| Flax | 40 |"):
        assert wanted in page.markdown
    for unwanted in ("About us", "logo", "spades", "newsletter", "Privacy", "rights reserved"):
        assert unwanted not in page.markdown
    assert "About us" in [link.text for link in page.links]
    assert [block.main for block in page.blocks if block.text in ("Shop", "Rates")] == [False, True]


def test_thumbnails_and_repeated_pictures_are_left_out(read):
    pictures = (
        '<p><img src="/1" alt="Spring sowing"><img src="/1"><img src="/2" alt="Drill">'
        '<img src="/3" alt="Drill"><a href="/hoe"><img src="/4"></a>'
    )
    content = f'<p>{PROSE[0]}{pictures}<p><a href="/hoe">Hoe</a> first. {PROSE[1]}</p>'
    markdown = read(designed(content) + "<button>Share</button>" * 3).markdown
    assert "\n![](/1) ![Drill](/2) ![](/3)\n" in markdown.replace("https://farm.example", "")


def test_a_product_keeps_its_price(read):
    content = (
        f'<div class="x">£49.00</div><p>{PROSE[0]}<p>{PROSE[1]}</p>' + "<button>Buy</button>" * 2
    )
    assert (
        "£49.00" in read(designed(content, '<meta property="og:type" content="product">')).markdown
    )


@pytest.mark.parametrize("wrapper", ["main", 'div role="main"', 'div class="has-sidebar"'])
def test_a_manual_keeps_its_table_of_contents(read, wrapper):
    chapters = [f"Chapter {n}" for n in range(40)]
    markdown = read(
        f'<div class="navheader">{links("Prev", "Next")}</div><{wrapper}><h1>Contents</h1>'
        f"<p>{PROSE[0]}{links(*chapters)}</{wrapper.split()[0]}><footer>Made with care</footer>"
    ).markdown
    assert all(f"[{chapter}]" in markdown for chapter in chapters)
    assert "Prev" not in markdown
    assert "Made with" not in markdown


def test_a_manual_keeps_its_own_asides(read):
    markdown = read(
        f'<header>Farm manual</header><main><nav class="contents">{links("Part one")}</nav>'
        f'<p>{PROSE[0]}<aside>Mind the frost.</aside><section id="cookie-menu"><p>{PROSE[1]}</p>'
        '<button>Copy</button></section><aside class="footnote">See Tull.</aside></main>'
    ).markdown
    assert all(text in markdown for text in ("Part one", "frost", PROSE[1], "See Tull"))
    assert "Copy" not in markdown
    assert "Farm manual" not in markdown


@pytest.mark.parametrize("controls", ["", "<button>Go</button>" * 4])
def test_a_table_of_records_in_a_form_is_kept(read, controls):
    rows = "".join(
        f'<tr><td><input type=checkbox><th><a href="/{n}">Lot {n}</a>' for n in range(40)
    )
    table = f"<table><thead><tr><th><th>Lot</thead>{rows}</table>"
    page = read(f"<main><h1>Lots</h1><p>{PROSE[0]}</p><form>{controls}{table}</form></main>")
    assert all(f"[Lot {n}]" in page.markdown for n in range(40))


def test_the_threshold_falls_as_the_model_grows_unsure():
    assert threshold([100] * 4, [0.5, 0.4, 0.3, 0.1]) < 0.4 < threshold([100] * 4, [1, 1, 0.4, 0])


def test_a_menu_with_no_links_is_content(read):
    html = '<main><h1>Café</h1><div class="menu"><p>Soup <span>4</span><button>Add</button></main>'
    assert read(html).markdown == "# Café\n\nSoup 4 Add\n"


@pytest.mark.parametrize(
    "html",
    [
        "Oats",
        "<nav><a href=/>Oats</a></nav>",
        "<main></main><footer>Oats</footer>",
        "<form>Oats",
        "<button>Oats</button>" * 5,
        "<noscript>Oats</noscript>",
        '<img src="/a" alt="Oats">',
    ],
)
def test_a_page_with_anything_in_it_is_never_empty(read, html):
    assert "Oats" in read(html).markdown


def test_full_content(read):
    page = read(ARTICLE, content="full", drop=(".widget",))
    assert "About us" in page.markdown
    assert all(block.main and "spades" not in block.text for block in page.blocks)


@pytest.mark.parametrize(
    ("keep", "drop", "markdown"),
    [
        ((".b", "#a"), (), "One\n\nTwo three"),
        (("p", "p span"), ("span", "#a"), "Two"),
        (("span",), (), "three"),
        (("a, img",), (), "[Four](https://farm.example/4)"),
        (("code",), (), "```\nx\n y\n```"),
        (("tr.r",), (), "|  |  |\n| --- | --- |\n| 3 | 4 |"),
        (("body",), ("p", "pre", "table", "html"), "[Four](https://farm.example/4)"),
    ],
)
def test_selectors(read, keep, drop, markdown):
    page = read(
        '<p id="a">One<p class="b">Two <span>three</span></p><a href="/4">Four</a>'
        '<pre><code>x\n y</code></pre><table><tr><td>1<td>2<tr class="r"><td>3<td>4</table>',
        keep=keep,
        drop=drop,
    )
    assert (page.markdown, page.flags) == (markdown + "\n", [])


@pytest.mark.parametrize("selector", ["#gone", "title", ".top-bar form"])
def test_a_selector_that_finds_nothing_is_flagged_and_ignored(read, selector):
    page = read(ARTICLE, keep=(selector,))
    assert (page.flags, page.markdown) == (["selector-missing"], read(ARTICLE).markdown)


def test_a_kept_element_may_be_empty(read):
    page = read(ARTICLE + '<div id="alerts"></div>', keep=("#alerts",))
    assert (page.flags, page.markdown) == ([], "")


def test_the_forest_agrees_with_walking_each_shipped_tree():
    text = files("researchbot.reading.content").joinpath("model.json").read_bytes()
    model = json.loads(text)
    assert len(text) < 1_000_000
    assert "CC BY 4.0" in model["credit"]
    forest, rng = Forest(**model["forest"]), random.Random(3)
    for _ in range(50):
        row = [rng.choice([0, 1, rng.random(), rng.uniform(-5, 500)]) for _ in range(300)]
        total = 0
        for tree in model["forest"]["trees"]:
            while isinstance(tree, list):
                tree = tree[2] if row[tree[0]] <= tree[1] else tree[3]
            total += tree
        left = forest.possible(row[:20]) & forest.possible(row[20:], 20)
        assert forest.probability(left) == pytest.approx(1 / (1 + exp(-total / SCALE)))
