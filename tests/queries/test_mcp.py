"""The server, through the official client."""

import asyncio
import os
import sys

import pytest
import pytest_twisted
from scrapy.utils.defer import deferred_from_coro

from researchbot.queries.asking import Queries
from researchbot.times import now
from tests.support.site import page

mcp = pytest.importorskip("mcp")
FILLER = "".join(f"<p>Note {n} says little, and says it at some length.</p>" for n in range(500))


def manual(size):
    return page("Settings", "/").replace(
        "</main>",
        f'<h2 id="memory">Memory</h2>{FILLER}<h2 id="wal">The log</h2>'
        f"<p>The default of <code>max_wal_size</code> is {size} GB.</p></main>",
    )


@pytest_twisted.async_fixture()
async def then(site, crawl, run_spider):
    site.pages["/"] = manual(1)
    await crawl(site.url("/"))
    moment = now().isoformat()
    site.pages["/"] = manual(2)
    await run_spider("monitor", force=True)
    return moment


async def test_a_client_finds_the_section_and_reads_the_past(site, then, archive):
    arguments = ["-m", "researchbot", "mcp", "--data", str(archive.root)]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def converse():
        async with mcp.Client(server) as client:

            async def ask(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            tools = (await client.list_tools()).tools
            assert [tool.annotations.read_only_hint for tool in tools] == [True] * 4
            [hit] = (await ask("search", query="max_wal_size default"))["items"]
            assert hit["link"] == site.url("/#wal") and "is 2 GB" in hit["passage"]
            assert "is 1 GB" in (await ask("read_page", url=hit["link"], at=then))["markdown"]
            assert len((await ask("list_changes", since=then))["items"]) == 1
            assert (await ask("list_sources"))["items"][0]["url"] == site.url("/")
            refusal = await client.call_tool("read_page", {"url": site.url("/other")})
            assert refusal.is_error and "not in the archive" in refusal.content[0].text

    await deferred_from_coro(asyncio.to_thread(asyncio.run, converse()))


def test_the_parts_of_a_long_page_add_up_to_it(site, then, archive, cli):
    first = Queries(archive).read_page(site.url("/"))
    parts = [Queries(archive).read_page(site.url("/"), part=n + 1) for n in range(first.parts)]
    assert len(parts) > 1 and max(len(part.markdown) for part in parts) <= 20_000
    assert "".join(part.markdown for part in parts) == cli("show", site.url("/")).stdout
    assert parts[-1].sections[-1].link == site.url("/#wal")
