"""Cookies last for one run, and stay with the origin that set them."""

import pytest

from tests.support import stored
from tests.support.site import Reply, page, redirect


def behind_a_cookie(by_way_of):
    def answer(hit):
        if hit.path.startswith("/gate"):
            back = hit.path.partition("=")[2]
            return Reply(status=302, headers={"Location": back, "Set-Cookie": "seen=1; Path=/"})
        if "seen=1" in hit.headers.get("cookie", ""):
            return page(f"At {hit.path}", "/a")
        if by_way_of:
            return redirect(f"{by_way_of}?to={hit.path}", 302)
        return Reply(status=302, headers={"Location": hit.path, "Set-Cookie": "seen=1; Path=/"})

    return {"/robots.txt": None, "/sitemap.xml": None, "*": answer}


@pytest.mark.parametrize("by_way_of", [None, "/gate"])
async def test_a_redirect_for_a_cookie_is_no_loop(site, crawl, run_spider, archive, by_way_of):
    site.pages = behind_a_cookie(by_way_of)
    for _ in range(2):
        assert (await crawl(site.url("/"))).exit_code == 0
        assert {stored.pages(archive)[path]["status"] for path in ("/", "/a")} == {"fetched"}
    [result] = (await run_spider("monitor", force=True)).session.report.results
    assert result.verdict == "unchanged"
    assert "loop" in str((await crawl(site.url("/"), COOKIES_ENABLED=False)).failure)


async def test_a_loop_with_cookies_is_still_a_loop(site, crawl):
    def hop(hit):
        target = "/b" if hit.path == "/" else "/"
        return Reply(status=302, headers={"Location": target, "Set-Cookie": "n=1"})

    site.pages = {"/": hop, "/b": hop}
    assert "loop" in str((await crawl(site.url("/"))).failure) and len(site.paths) < 6


async def test_another_port_of_the_host_gets_no_cookie(site, make_site, crawl):
    other = make_site({"/": page("Other")})
    home = Reply(page("Home", "/a", other.url("/")), headers={"Set-Cookie": "id=1"})
    site.pages = {"/": home, "/a": page("A")}
    await crawl(site.url("/"), scope="domain")
    assert site.hits[-1].headers["cookie"] == "id=1"
    assert [hit.headers.get("cookie") for hit in other.page_hits] == [None]
