"""Redirects that come and go between runs."""

import json

from researchbot.times import now
from tests.support import stored
from tests.support.site import Reply, page, plain, redirect


async def test_the_start_url_may_move_on_from_a_target_that_has_gone(site, crawl):
    site.pages = {"/docs/": redirect("v1/", 302), "/docs/v1/": page("One")}
    await crawl(site.url("/docs/"))
    site.pages = {"/docs/": redirect("v2/", 302), "/docs/v2/": page("Two")}
    assert (await crawl(site.url("/docs/"))).exit_code == 0


async def test_a_crawl_recovers_from_a_maintenance_page(site, crawl, archive):
    healthy = {"/": page("Home", "/a", "/b", "/c"), "*": lambda hit: page(hit.path)}
    closed = healthy | {"/": redirect("/closed", 302), "/closed": Reply(status=500)}
    codes = []
    for site.pages in (closed, healthy, closed, healthy):
        codes.append((await crawl(site.url("/"), max_pages=4, RETRY_TIMES=0)).exit_code)
    assert codes[:2] == [1, 0] and codes[3] == 0
    assert stored.pages(archive)["/"]["status"] == "fetched"


async def test_a_login_redirect_removes_nothing_and_widens_nothing(site, crawl, archive, cli):
    site.pages = {"/docs/": page("Docs", "a"), "/docs/a": page("A")}
    await crawl(site.url("/docs/"))
    site.pages = dict.fromkeys(site.pages, redirect("/login.php", 302)) | {"*": page("Log in")}
    spider = await crawl(site.url("/docs/"))
    assert spider.exit_code == 1 and "/login.php" in str(spider.failure)
    assert "/login.php" not in site.paths and stored.state(archive)["adopted"] == []
    assert len(cli("export").stdout.splitlines()) == 2


async def test_a_redirect_that_is_turned_round_is_no_loop(site, crawl, archive):
    site.pages = {"/": page("Home", "/a/", "/a"), "/a": redirect("/a/"), "/a/": page("A")}
    await crawl(site.url("/"))
    site.pages |= {"/a/": redirect("/a"), "/a": page("A")}
    await crawl(site.url("/"), CONCURRENT_REQUESTS=1)
    pages = stored.pages(archive)
    assert (pages["/a/"]["status"], pages["/a"]["status"]) == ("redirected", "fetched")


async def test_an_index_hears_of_a_page_that_leaves_and_returns(site, crawl, cli):
    site.pages = {"/": page("Home", "/a"), "/a": page("A")}
    await crawl(site.url("/"))
    for rules, change in (("User-agent: *\nDisallow: /a", "removed"), ("", "added")):
        site.pages["/robots.txt"], moment = plain(rules), now().isoformat()
        await crawl(site.url("/"))
        assert json.loads(cli("export", "--since", moment).stdout)["change"] == change
