import gzip

import pytest

from tests.support import stored
from tests.support.site import Reply, page, plain, redirect

NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def urlset(urls, modified=None):
    rows = "".join(
        f"<url><loc>{url}</loc><lastmod>{(modified or {}).get(url, '2001-01-01')}</lastmod></url>"
        for url in urls
    )
    return f'<?xml version="1.0"?><urlset {NAMESPACE}>{rows}</urlset>'


async def test_indexes_gzip_and_plain_lists_are_read(make_site, crawl, archive):
    site, other = make_site(), make_site()
    maps = [site.url(f"/sitemap-{name}") for name in ("a.xml.gz", "b.txt", "gone", "index", "bad")]
    rows = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in maps)
    listed = [site.url("/docs/a"), site.url("/blog/x"), "http://[broken"]
    site.pages = {
        "/robots.txt": plain(
            f"Sitemap: {site.url('/sitemap-old')}\nSitemap: {other.url('/s.xml')}"
        ),
        "/sitemap-old": redirect("/sitemap-index"),
        "/sitemap-index": plain(f"<sitemapindex {NAMESPACE}>{rows}</sitemapindex>", "text/xml"),
        "/sitemap-a.xml.gz": Reply(gzip.compress(urlset(listed).encode()), type="application/gzip"),
        "/sitemap-b.txt": plain(site.url("/docs/b") + "\r\n"),
        "/sitemap-gone": Reply(status=404),
        "/sitemap-bad": Reply(b"\x1f\x8b not gzip at all"),
        "*": page("Any"),
    }
    spider = await crawl(site.url("/docs/"))
    depths = {path: entry["depth"] for path, entry in stored.pages(archive).items()}
    assert depths == {"/docs/": 0, "/docs/a": 1, "/docs/b": 1}
    assert (stored.state(archive)["discovered_count"], other.hits) == (3, [])
    summary = " ".join(spider.summary())
    for note in ("sitemap-gone was not read: HTTP 404", "s.xml is out of scope", "data is damaged"):
        assert note in summary


async def test_a_crawl_fed_by_a_sitemap_resumes(site, crawl_on_both, archive):
    urls = [site.url(f"/{n}") for n in range(9)]
    site.pages = {"/sitemap.xml": plain(urlset(urls), "text/xml"), "*": page("Any")}
    await crawl_on_both(site.url("/"), max_pages_per_run=3)
    assert len(site.paths) == 3
    await crawl_on_both(site.url("/"))
    assert len(site.paths) == len(set(site.paths)) == stored.state(archive)["visited_count"] == 10


async def test_sitemaps_can_be_turned_off_and_on(site, crawl):
    site.pages = {"/sitemap.xml": plain(urlset([site.url("/hidden")])), "*": page("Any")}
    await crawl(site.url("/"), sitemap="false")
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/"]
    await crawl(site.url("/"), sitemap="true")
    assert "/hidden" in site.paths


async def test_a_refresh_starts_with_what_the_sitemap_says_has_changed(site, crawl_on_both):
    urls = [site.url(f"/{n}") for n in range(8)]
    site.pages = {"/sitemap.xml": plain(urlset(urls)), "*": page("Any")}
    await crawl_on_both(site.url("/"))
    site.hits.clear()
    later = {site.url("/6"): "2999-01-01T10:00:00Z", site.url("/2"): "soon"}
    site.pages["/sitemap.xml"] = plain(urlset([*urls, site.url("/new")], later))
    await crawl_on_both(site.url("/"), max_pages_per_run=2)
    assert sorted(site.paths) == ["/6", "/new"]


async def test_a_missing_sitemap_leads_nowhere_and_a_failing_one_is_mentioned(site, crawl):
    site.pages = {"/sitemap.xml": redirect("/shop/home"), "*": page("Any")}
    await crawl(site.url("/docs/"))
    assert site.paths == ["/docs/"]
    site.pages["/sitemap.xml"] = Reply(status=500)
    assert "was not read: HTTP 500" in " ".join((await crawl(site.url("/docs/"))).summary())


FEEDS = {
    "rss": "<rss><channel><link>/no</link><item><link>/a</link></item></channel></rss>",
    "rdf": '<r:RDF xmlns:r="urn:r" xmlns="urn:rss"><item><link> /a </link></item></r:RDF>',
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom"><link href="/no"/>'
    '<entry><link rel="enclosure" href="/no"/><link href="/a"/></entry></feed>',
}


@pytest.mark.parametrize("kind", FEEDS)
async def test_a_feed_serves_as_a_sitemap(site, crawl, archive, kind):
    site.pages = {
        "/robots.txt": plain("Sitemap: /news"),
        "/news": plain(FEEDS[kind], "application/xml"),
        "*": page("Any"),
    }
    await crawl(site.url("/"))
    assert sorted(stored.pages(archive)) == ["/", "/a"]


async def test_a_bare_ampersand_spoils_no_entry(site, crawl, archive):
    written = ["/q?a=1&b=2", "/q?c=1&amp;d=2", "<![CDATA[/q?e=1&f=2]]>", "/q?g=1&#38;copy=2"]
    site.pages = {"/sitemap.xml": plain(urlset(written), "text/xml"), "*": page("Any")}
    await crawl(site.url("/"))
    wanted = ["/", "/q?a=1&b=2", "/q?c=1&d=2", "/q?e=1&f=2", "/q?g=1&copy=2"]
    assert sorted(stored.pages(archive)) == wanted


async def test_a_named_sitemap_that_is_a_web_page_is_mentioned(site, crawl):
    site.pages = {"/robots.txt": plain("Sitemap: /map"), "*": page("Any")}
    assert "/map was not read: it is not XML" in " ".join((await crawl(site.url("/"))).summary())
