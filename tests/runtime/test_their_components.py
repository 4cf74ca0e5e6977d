"""A user's own pipelines, middlewares, extensions and feeds work beside ours."""

import json

import pytest

from tests.support import stored, theirs
from tests.support.site import page, redirect


@pytest.fixture(autouse=True)
def seen():
    theirs.SEEN.clear()
    return lambda by: [what for who, what in theirs.SEEN if who == by]


@pytest.fixture(params=["site", "monitor", "extract"])
def run_each(request, site, crawl, run_spider):
    """Run one of the three spiders on a page that has changed since it was first crawled."""

    async def run(**settings):
        if request.param == "monitor":
            site.pages["/"] = page("Fees", text="A berth costs 10 euros a night.")
            await crawl(site.url("/"))
        site.pages["/"] = page("Fees", text="A berth costs 12 euros a night.")
        site.hits.clear()
        own = {"site": {}, "monitor": {"force": True}, "extract": {"fields": "title"}}
        return await run_spider(request.param, url=site.url("/"), **own[request.param], **settings)

    return run


def did_its_job(spider, archive):
    if spider.name == "monitor":
        return any("12 euros" in path.read_text() for path in archive.issues.glob("*.md"))
    if spider.name == "site":
        return "12 euros" in stored.content(archive, "/")
    return spider.crawler.stats.get_value("downloader/response_status_count/200") == 1


@pytest.mark.parametrize("place", [1, 900])
async def test_all_kinds_work_at_once(run_each, site, archive, tmp_path, seen, place):
    spider = await run_each(
        ITEM_PIPELINES={theirs.Pipeline: place},
        EXTENSIONS={theirs.Extension: place},
        DOWNLOADER_MIDDLEWARES={theirs.HeaderMiddleware: place},
        SPIDER_MIDDLEWARES={theirs.SpiderMiddleware: place},
        FEEDS={str(tmp_path / "out.jsonl"): {"format": "jsonl"}},
    )
    assert (spider.exit_code, did_its_job(spider, archive)) == (0, True)
    fed = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    for items in (seen("pipeline"), seen("extension"), fed):
        assert [item.get("url") or item["_url"] for item in items] == [site.url("/")]
    assert seen("spider middleware") == [site.url("/")]
    assert {hit.headers["x-theirs"] for hit in site.hits} == {"yes"}


async def test_a_pipeline_that_drops_everything_costs_nothing(run_each, archive):
    spider = await run_each(ITEM_PIPELINES={theirs.DroppingPipeline: 1})
    assert (spider.exit_code, did_its_job(spider, archive)) == (0, True)


async def test_a_pipeline_that_raises_costs_only_the_exit_code(run_each, archive):
    spider = await run_each(ITEM_PIPELINES={theirs.BrokenPipeline: 1})
    assert did_its_job(spider, archive)
    assert str(spider.failure) == "an item pipeline failed: KeyError: 'price'"


async def test_a_middleware_that_raises_fails_the_run(run_each):
    spider = await run_each(DOWNLOADER_MIDDLEWARES={theirs.BrokenMiddleware: 700})
    assert "AttributeError" in str(spider.failure)


async def test_their_requests_are_held_to_the_scope(run_each, site, make_site, seen):
    other = make_site({"*": page("Other")})
    site.pages |= {"/in": page("In"), "/away": redirect(other.url("/there"))}
    asked = [site.url("/in"), site.url("/away"), other.url("/")]
    spider = await run_each(ITEM_PIPELINES={theirs.Requester: 1}, ASK=asked)
    assert (spider.exit_code, other.hits) == (0, [])
    assert {"/in", "/in?plain", "/in?called"} <= set(site.paths)
    assert seen("refused") == [f"{other.url(path)} is out of scope" for path in ("/", "/there")]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"SPIDER_MIDDLEWARES": {theirs.SpiderMiddleware: 5}}, "dropped by a middleware"),
        (
            {"DOWNLOADER_MIDDLEWARES": {theirs.IgnoringMiddleware: 5}},
            "ignored by a middleware: no b",
        ),
    ],
)
async def test_a_page_that_they_turn_away_is_skipped(site, crawl, archive, settings, reason):
    site.pages = {"/": page("Home", "/a", "/b"), "*": page("Any")}
    assert (await crawl(site.url("/"), **settings)).exit_code == 0
    ends = {path: (e["status"], e["reason"]) for path, e in stored.pages(archive).items()}
    assert ends == {"/": ("fetched", ""), "/a": ("fetched", ""), "/b": ("skipped", reason)}


@pytest.mark.parametrize("cookies", [{"adult": 1}, [{"name": b"adult", "value": "1"}]])
async def test_the_cookies_that_they_give_a_request_are_sent(site, crawl, cookies):
    class AgeGate:
        def process_request(self, request):
            request.cookies = cookies

    site.pages = {"/": page("Home")}
    await crawl(site.url("/"), DOWNLOADER_MIDDLEWARES={AgeGate: 500})
    assert site.page_hits[0].headers["cookie"] == "adult=1"
