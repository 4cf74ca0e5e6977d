"""A site whose pages are `#/routes`."""

import pytest
from scrapy.http import Response

from researchbot.middlewares.redirects import redirect_target
from researchbot.reading import parse_html
from researchbot.reading.routes import route_links
from researchbot.sources.collection import Source, Sources
from researchbot.urls import url_key
from tests.support import stored
from tests.support.services import require_chromium

URL = "https://a.test/app/"
APP = """<title>App</title><main id="app"></main><script>
const pages = {
  "": '<h1>Home</h1><a href="#/fees">Fees</a> <a href="#!rules">Rules</a>',
  "#/fees": '<h1>Fees</h1><p>Ten pounds.</p><a href="#/">Home</a> <a href="#top">Top</a>',
  "#!rules": '<h1>Rules</h1><p>No dogs.</p>',
};
app.innerHTML = pages[location.hash];
</script>"""


async def test_each_route_is_a_page_with_rendering(make_site, crawl, archive):
    require_chromium()
    site = make_site({"/": APP})
    await crawl(site.url("/"), render=True)
    assert set(stored.pages(archive)) == {"/", "/#/fees", "/#!rules"}
    assert "Ten pounds." in stored.content(archive, "/#/fees")
    assert "No dogs." in stored.content(archive, "/#!rules")


async def test_without_rendering_they_are_one_page(make_site, crawl, archive):
    site = make_site({"/": '<p>Welcome. <a href="#/fees">Fees</a>'})
    await crawl(site.url("/#/start"))
    assert set(stored.pages(archive)) == {"/"}
    assert Sources(archive).find(site.url("/#/start")).url == site.url("/")


def test_a_source_that_renders_can_be_one_route():
    assert Source(url=f"{URL}#/fees#top", render=True).url == f"{URL}#/fees"


@pytest.mark.parametrize(
    ("fragment", "key"),
    [("#top", ""), ("#/", ""), ("#!", ""), ("#a#/b", ""), ("#/é/#top", "#/%C3%A9"), ("#!a", "#!a")],
)
def test_only_a_route_is_part_of_the_key(fragment, key):
    assert url_key(URL + fragment) == URL + key


def test_a_link_that_only_scrolls_is_not_another_page():
    hrefs = ["#/guide?id=fees", "#/guide#fees", "#/?id=fees", "#/item?id=7", "/b#!x", "#!"]
    html = '<h2 id="fees"></h2>' + "".join(f'<a href="{href}">x</a>' for href in hrefs)
    found = [link.url for link in route_links(parse_html(html.encode(), {}), URL)]
    assert found == [f"{URL}#/guide", URL, f"{URL}#/item?id=7", "https://a.test/b#!x"]


@pytest.mark.parametrize(
    ("location", "target"), [("/b", "/b#/fees"), ("/b#/other", "/b#/other"), ("/b#top", "/b")]
)
def test_a_redirect_carries_the_route_along(location, target):
    moved = Response(f"{URL}#/fees", status=301, headers={"Location": location})
    assert redirect_target(moved) == f"https://a.test{target}"
