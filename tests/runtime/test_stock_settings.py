"""Each of Scrapy's own settings works as its docs say, or is refused by name."""

import pytest

from researchbot.errors import UsageError
from researchbot.runtime.launch import project_settings
from researchbot.runtime.settings_check import check_settings
from tests.support import stored
from tests.support.site import Reply, page


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DEPTH_LIMIT", "3"),
        ("SCHEDULER", "scrapy_redis.scheduler.Scheduler"),
        ("SCHEDULER_QUEUE_CLASS", "scrapy_redis.queue.FifoQueue"),
        ("DUPEFILTER_CLASS", "scrapy_redis.dupefilter.RFPDupeFilter"),
        ("DOWNLOAD_HANDLERS", '{"https": "their.Handler"}'),
        ("DOWNLOAD_TLS_MIN_VERSION", "TLSv1.3"),
        ("REFERER_ENABLED", "True"),
        ("REDIRECT_ENABLED", "0"),
        ("ITEM_PIPELINES_BASE", '{"their.Pipeline": 1}'),
        ("ITEM_PIPELINES", '{"their.Pipeline": 1}'),
        ("ITEM_PIPELINES", "their.Pipeline"),
        ("HTTPCACHE_ENABLED", "yes please"),
        ("AUTOTHROTTLE_START_DELAY", "slow"),
    ],
)
def test_what_cannot_work_is_refused_by_name(name, value):
    with pytest.raises(UsageError, match=f"^{name}"):
        check_settings(project_settings({name: value}))


async def test_a_setting_that_says_what_we_do_anyway_is_taken(site, crawl):
    site.pages = {"/": page("Home")}
    given = {"REFERER_ENABLED": "0", "DEPTH_LIMIT": "0", "REDIRECT_ENABLED": "true"}
    assert (await crawl(site.url("/"), SCHEDULER_PERSIST="1", **given)).exit_code == 0


@pytest.fixture
def cache(tmp_path):
    return {"HTTPCACHE_ENABLED": "1", "HTTPCACHE_DIR": str(tmp_path / "httpcache")}


async def test_the_cache_serves_a_second_crawl_and_an_extraction(
    site, crawl, run_spider, archive, cache, tmp_path
):
    site.pages = {"/": page("Home", "/a"), "/a": page("A")}
    await crawl(site.url("/"), **cache)
    await run_spider("extract", url=site.url("/a"), fields="title", **cache)
    site.hits.clear()
    again = await crawl(site.url("/"), RESEARCHBOT_DATA=str(tmp_path / "other"), **cache)
    extraction = await run_spider("extract", url=site.url("/a"), fields="title", **cache)
    assert (site.hits, extraction.exit_code) == ([], 0)
    first, second = (stored.pages(one)["/a"] for one in (archive, again.archive))
    assert second["content_hash"] == first["content_hash"]
    assert second["versions"][0]["fetched_at"] <= first["versions"][0]["fetched_at"]


async def test_the_cache_needs_no_scrapy_cfg(site, crawl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "researchbot.settings")
    site.pages = {"/": Reply(page("Home"), headers={"Cache-Control": "max-age=600"})}
    policy = "scrapy.extensions.httpcache.RFC2616Policy"
    for _ in range(2):
        assert not (
            await crawl(site.url("/"), HTTPCACHE_ENABLED=1, HTTPCACHE_POLICY=policy)
        ).failure
    assert site.paths == ["/"]


async def test_the_cache_keeps_no_secret_and_no_304(
    make_site, crawl, cli, cache, tmp_path, monkeypatch
):
    monkeypatch.setenv("TOKEN", "s3cret")
    home = Reply(page("Home"), headers={"Set-Cookie": "id=s3cret2"})
    site = make_site({"/": home}, etags=True)
    cli("sources", "add", site.url("/"), "--header", "X-Key=TOKEN")
    await crawl(site.url("/"))
    await crawl(site.url("/"), **cache)
    assert [hit.status for hit in site.page_hits] == [200, 304]
    assert (await crawl(site.url("/"), force_restart=True, **cache)).exit_code == 0
    assert site.page_hits[-1].headers["x-key"] == "s3cret"
    files = [path for path in (tmp_path / "httpcache").rglob("*") if path.is_file()]
    assert files and not any(b"s3cret" in path.read_bytes() for path in files)


async def test_the_monitor_refuses_the_cache(archive, run_spider, cache):
    archive.create()
    with pytest.raises(UsageError, match="HTTPCACHE_ENABLED"):
        await run_spider("monitor", **cache)


@pytest.mark.parametrize("spider", ["site", "extract"])
async def test_autothrottle_follows_a_slow_server(site, run_spider, spider):
    site.pages = {"*": Reply(page("Slow", "/a"), delay=0.1)}
    urls = site.url("/") if spider == "site" else f"{site.url('/')} {site.url('/a')}"
    own = {} if spider == "site" else {"fields": "title"}
    await run_spider(spider, url=urls, AUTOTHROTTLE_ENABLED=1, AUTOTHROTTLE_START_DELAY=0, **own)
    assert len(site.paths) == 2 and min(site.gaps) >= 0.19


async def test_a_hosts_own_delay_and_other_retry_codes_are_taken(site, crawl):
    site.pages = {"/": page("Home", "/a"), "/a": Reply(status=418)}
    await crawl(
        site.url("/"), DOWNLOAD_SLOTS={"127.0.0.1": {"delay": 0.05}}, RETRY_HTTP_CODES=[418]
    )
    assert site.paths == ["/", "/a", "/a", "/a"] and min(site.gaps) >= 0.05
