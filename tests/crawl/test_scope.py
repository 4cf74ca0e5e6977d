"""What a crawl fetches, and what it leaves alone."""

import pytest

from tests.support import stored
from tests.support.site import Reply, page, plain, redirect


async def test_path_scope_takes_whole_segments_under_the_start(site, crawl, archive):
    site.pages = {
        "/docs/": page("Docs", "/docs/guide", "/docs/api", "/docs-old/", "/docs/%2e%2e/blog"),
        "*": page("Any"),
    }
    spider = await crawl(site.url("/docs/"), scope="path")
    state = stored.state(archive)
    assert sorted(site.paths) == ["/docs/", "/docs/api", "/docs/guide"]
    assert (state["visited_count"], state["in_scope_count"]) == (3, 3)
    assert (state["out_of_scope_count"], state["discovered_count"]) == (2, 5)
    assert (spider.exit_code, state["status"], state["frontier"]) == (0, "completed", [])


async def test_host_scope_leaves_out_subdomains_and_other_ports(web, crawl, archive):
    others = ["http://api.example.org/ref", "http://example.net/", "http://docs.example.org:81/"]
    web.pages = {"http://docs.example.org/a/": page("Home", "/guide", *others), "*": page("Any")}
    await crawl("http://docs.example.org/a/", scope="host")
    assert web.paths == ["http://docs.example.org/a/", "http://docs.example.org/guide"]
    assert stored.state(archive)["out_of_scope_count"] == 3


async def test_domain_scope_takes_subdomains(web, crawl, archive):
    links = ["/page", "http://docs.example.org/", "http://api.example.org/", "http://example.net/"]
    web.pages = {"http://example.org/": page("Home", *links), "*": page("Any")}
    await crawl("http://example.org/", scope="domain")
    state = stored.state(archive)
    assert (state["visited_count"], state["out_of_scope_count"]) == (4, 1)
    assert not any("example.net" in hit.path for hit in web.hits)
    domains = {folder.name for folder in archive.evidence.iterdir()}
    assert domains == {"example.org", "docs.example.org", "api.example.org"}


async def test_a_url_is_fetched_once_and_as_written(site, crawl, archive):
    spellings = ["/shared?b=2&a=1", "/shared?a=1&b=2&utm_source=x", "/shared?a=1&b=2#top"]
    site.pages = {
        "/": page("Home", "/birds/wren/", "/one", "/One", "/q?flag"),
        "/one": page("One", *spellings),
        "*": page("Any", *spellings),
    }
    await crawl(site.url("/"))
    expected = ["/", "/One", "/birds/wren/", "/one", "/q?flag", "/shared?b=2&a=1"]
    assert sorted(site.paths) == sorted(stored.pages(archive)) == expected


async def test_links_are_relative_to_the_redirect_target_and_the_base(site, crawl, archive):
    based = page("Hours", "setup").replace("<head>", '<head><base href="/manual/v3/">')
    site.pages = {
        "/": redirect("/en/welcome.html", 302),
        "/en/welcome.html": page("Welcome", "hours.html"),
        "/en/hours.html": based,
        "/manual/v3/setup": page("Setup"),
    }
    await crawl(site.url("/"))
    assert site.paths == ["/", "/en/welcome.html", "/en/hours.html", "/manual/v3/setup"]
    assert site.url("/manual/v3/setup") in stored.content(archive, "/en/hours.html")
    assert [entry["depth"] for entry in stored.entries(archive)] == [0, 0, 1, 2]


async def test_the_start_urls_redirect_to_www_is_adopted(web, crawl_on_both, archive):
    web.pages = {
        "http://example.org/docs/": redirect("http://www.example.org/docs/en/start.html"),
        "http://www.example.org/docs/en/start.html": page("Start", "/docs/faq", "/blog"),
        "http://www.example.org/docs/faq": page("FAQ"),
    }
    spider = await crawl_on_both("http://example.org/docs/")
    assert stored.state(archive)["visited_count"] == 2
    assert "redirects to http://www.example.org/docs/en/start.html" in " ".join(spider.summary())
    await crawl_on_both("http://www.example.org/docs/en/start.html")
    assert stored.source(archive)["aliases"] == ["http://www.example.org/docs/en/start.html"]


async def test_a_start_url_that_leaves_its_domain_is_an_error(web, crawl):
    web.pages = {"http://example.org/": redirect("http://example.net/new")}
    spider = await crawl("http://example.org/")
    assert spider.exit_code == 1
    assert "start at http://example.net/new" in str(spider.failure)
    assert not any("example.net" in hit.path for hit in web.hits)


async def test_no_hop_of_a_redirect_leaves_the_scope(make_site, crawl, archive):
    other = make_site({"*": page("Other")})
    site = make_site(
        {"/": page("Home", "/go"), "/go": redirect("/on"), "/on": redirect(other.url("/away"))}
    )
    await crawl(site.url("/"))
    assert other.hits == []
    assert stored.pages(archive)["/on"]["reason"] == f"out of scope: to {other.url('/away')}"
    assert stored.state(archive)["out_of_scope_count"] == 1


async def test_frames_and_meta_refresh_are_followed(site, crawl):
    site.pages = {
        "/": '<frameset><frame src="/menu"></frameset>',
        "/menu": '<meta http-equiv="refresh" content="0;url=/moved"><iframe src="/inner"></iframe>',
        "*": page("Any"),
    }
    await crawl(site.url("/"))
    assert sorted(site.paths) == ["/", "/inner", "/menu", "/moved"]


async def test_assets_are_skipped_and_pages_named_like_them_are_not(site, crawl, archive):
    # The body that this announces never comes, so waiting for it would fail the URL.
    endless = Reply(type="video/mp4", headers={"Content-Length": "9999"})
    site.pages = {
        "/": page("Home", "/a.css", "/b.PNG", "/app.js", "/film", "/wiki/Node.js", "/blob"),
        "/app.js": plain("go()", "text/javascript"),
        "/film": endless,
        "/wiki/Node.js": page("Node.js"),
        "/blob": Reply(bytes(range(256)) * 8, type="application/octet-stream"),
    }
    await crawl(site.url("/"), DOWNLOAD_TIMEOUT=5)
    pages = stored.pages(archive)
    assert {path for path in pages if pages[path]["status"] == "fetched"} == {"/", "/wiki/Node.js"}
    assert pages["/a.css"]["reason"] == "not a page: a stylesheet"
    assert pages["/film"]["reason"] == "not a page: video/mp4"
    assert stored.state(archive)["skipped_count"] == 5
    assert [hit.method for hit in site.hits if hit.path == "/app.js"] == ["HEAD"]
    assert not {"/a.css", "/b.PNG"} & set(site.paths)


async def test_changed_filters_apply_to_a_crawl_under_way(site, crawl_on_both, archive):
    site.pages = {"/": page("Home", "/a/1", "/a/old/2", "/b/1", "/c/1"), "*": page("Any")}
    await crawl_on_both(site.url("/"), include="/a/*, /b/*", exclude="old/*", max_pages_per_run=2)
    await crawl_on_both(site.url("/"), include="/a/*,/c/*")
    assert site.paths == ["/", "/a/1", "/c/1"]
    pages = stored.pages(archive)
    assert pages["/a/old/2"]["reason"] == "matches exclude"
    assert pages["/b/1"]["reason"] == "doesn't match include"


async def test_the_summary_says_when_a_path_scope_rejected_every_link(site, crawl):
    site.pages = {"/docs/intro.html": page("Intro", "next.html", "/")}
    spider = await crawl(site.url("/docs/intro.html"))
    assert "rejected every link" in " ".join(spider.summary())


async def test_an_empty_shell_is_flagged_and_its_links_are_followed(site, crawl, archive):
    shell = '<div id="root"></div><script src="/app.js"></script><a href="/about">About</a>'
    site.pages = {"/": shell, "/about": page("About")}
    spider = await crawl(site.url("/"))
    assert stored.pages(archive)["/"]["flags"] == ["javascript-shell"]
    assert site.paths == ["/", "/about"]
    assert "--render" in " ".join(spider.summary())


@pytest.mark.parametrize("start", ["/page", "/short"])
async def test_a_source_of_one_page_is_acquired_alone(make_site, run_spider, archive, start):
    from researchbot.spiders.cycle import PageSpider

    site = make_site({"/page": page("Page", "/page/more"), "*": page("More")})
    shortener = make_site({"/short": redirect(site.url("/page"))}, address="127.0.0.1")
    await run_spider(PageSpider, url=(site if start == "/page" else shortener).url(start))
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/page"]
    source = stored.source(archive)
    assert (source["crawlable"], source["total_pages_acquired"]) == (False, 1)
