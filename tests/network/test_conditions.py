"""Conditional requests reach a 304 on servers that dress their ETags."""

import pytest

from tests.support.site import Reply, page


def serving(matches, *links):
    def answer(hit):
        if matches(hit.headers.get("if-none-match", "")):
            return Reply(status=304)
        return Reply(page("Fees", *links), headers={"ETag": '"abc-gzip"'})

    return answer


@pytest.mark.parametrize("compared", ['"abc"', '"abc-gzip"'])
async def test_a_compressed_pages_tag_gives_304(site, crawl, compared):
    site.pages = {"/": serving(lambda sent: compared in sent.split(", "))}
    for _ in range(3):
        await crawl(site.url("/"))
    assert [hit.status for hit in site.page_hits] == [200, 304, 304]


async def test_a_server_that_reads_no_list_gets_its_own_tag(site, crawl):
    site.pages = {"/sitemap.xml": None, "*": serving(lambda sent: sent == '"abc-gzip"', "/a", "/b")}
    await crawl(site.url("/"))
    await crawl(site.url("/"), CONCURRENT_REQUESTS=1)
    assert [hit.status for hit in site.page_hits[3:]] == [200, 304, 304]
