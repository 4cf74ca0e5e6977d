"""Servers that bend HTTP."""

import gzip
import random

from tests.support import stored
from tests.support.site import Reply, page, redirect

PACKED = {"Content-Encoding": "gzip"}


async def test_damaged_compression_fails_one_url(site, crawl, archive):
    packed = gzip.compress(page("Long", text=random.Random(1).randbytes(90_000).hex(" ")).encode())
    site.pages = {
        "/": Reply(gzip.compress(page("Home", "/not", "/half").encode()) + b"\0", headers=PACKED),
        "/not": Reply(page("Plain"), headers=PACKED),
        "/half": Reply(packed[: len(packed) // 2], headers=PACKED),
        "*": Reply("Nothing here", 404, PACKED),
    }
    spider = await crawl(site.url("/"))
    assert (spider.exit_code, spider.site.state.visited_count) == (0, 1)
    assert all("compressed body" in stored.pages(archive)[p]["reason"] for p in ("/not", "/half"))


async def test_odd_and_many_headers_are_taken(site, crawl):
    odd = {"Server": "Serveur d\xe9mo"} | {f"X-{n}": "1" for n in range(150)}
    site.pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /no", headers=odd),
        "/": Reply(page("Home", "/no"), headers=odd),
    }
    assert (await crawl(site.url("/"))).site.state.visited_count == 1
    assert site.paths == ["/"]


async def test_escapes_are_sent_as_written(site, crawl):
    written = ["/F_%28x%29", "/%7Eann", "/q?sig=a%2Fb%3D&t=1%3A2", "/A:b"]
    site.pages = {
        "/": page("Home", *written, "/café", site.url("/x/../y")),
        "/A:b": redirect("/A%3Ab"),
    }
    await crawl(site.url("/"))
    assert set(site.paths) == {"/", *written, "/A%3Ab", "/caf%C3%A9", "/y"}


async def test_a_server_that_refuses_head_or_conditions_is_asked_plainly(site, crawl):
    def fussy(hit):
        if hit.method == "HEAD":
            raise ConnectionAbortedError
        return Reply(page("Node"), 412 if "if-none-match" in hit.headers else 200, {"ETag": '"1"'})

    site.pages = {"/": page("Home", "/Node.js"), "/Node.js": fussy}
    for _ in range(2):
        assert (await crawl(site.url("/"), RETRY_TIMES=0)).site.state.visited_count == 2
