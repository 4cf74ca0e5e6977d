"""Archives that people have crawled and edited themselves between runs."""

import shutil

from researchbot.archive.checks import Versions
from researchbot.archive.verification import verify
from researchbot.sources.collection import Source, Sources, read_source
from tests.monitoring.test_cycle import add, issues, small_site
from tests.support.site import page, plain


async def test_a_site_only_ever_crawled_by_hand_reports_each_change_once(
    site, archive, cycle, crawl
):
    small_site(site, "/a")
    await crawl(site.url(), sitemap=False)
    site.pages |= {"/": page("Home", "/a", text="Shut"), "/a": page("/a", text="Fee 12")}
    for _ in range(2):
        await crawl(site.url())
    for _ in range(2):
        await cycle(force=True)
    [issue] = issues(archive)
    assert "+ Shut" in issue.body and "- Fee 10\n+ Fee 12" in issue.body


async def test_a_dropped_page_is_no_news_but_one_that_comes_back_is(site, archive, cycle):
    small_site(site, "/a", "/b")
    add(archive, site.url(), crawlable=True)
    await cycle()
    site.pages["/robots.txt"] = plain("User-agent: *\nDisallow: /a")
    await cycle(force=True)
    assert issues(archive) == []
    site.pages["/robots.txt"] = plain("User-agent: *\nDisallow: /b")
    await cycle(force=True)
    [issue] = issues(archive)
    assert f"added    {site.url('/a')}\ndropped  {site.url('/b')}" in issue.body


async def test_a_restart_is_no_news_but_hides_none(site, archive, cycle, crawl):
    small_site(site, "/a", "/b")
    add(archive, site.url(), crawlable=True)
    await cycle()
    await crawl(site.url(), force_restart=True, max_pages_per_run=1)
    for _ in range(2):
        await cycle(force=True)
    assert issues(archive) == []
    site.pages["/b"] = page("/b", text="Fee 12")
    await crawl(site.url(), force_restart=True)
    await cycle(force=True)
    [issue] = issues(archive)
    assert f"changed  {site.url('/b')}" in issue.body and site.url("/a") not in issue.body


def test_type_is_the_source_type_unless_it_is_the_users_own(tmp_path):
    for written, expected in (("Primary", "primary"), ("pdf", "derived"), ("[a]", "derived")):
        (tmp_path / "s.yaml").write_text(f"url: https://a.example/\ntype: {written}\n")
        assert read_source(tmp_path / "s.yaml").source_type == expected


async def test_status_check_names_a_damaged_baseline(watched, cli):
    await watched.acquire("Fee 10")
    await watched.check()
    assert "Nothing to report." in cli("status").stdout
    (watched.archive.checks / watched.source.source_hash / "state.json").write_text("{")
    result = cli("status", "--check")
    assert (result.exit_code, "state.json is damaged" in result.stderr) == (1, True)


async def test_the_first_crawl_of_a_source_with_a_given_hash_adds_no_pages(site, archive, cycle):
    small_site(site, "/a")
    Sources(archive).add(Source(url=site.url(), crawlable=True, last_content_hash="0" * 64))
    await cycle()
    assert ["Pages of the Site" in issue.body for issue in issues(archive)] == [False]


async def test_a_file_that_gives_only_the_hash_is_compared_with_the_evidence(watched):
    await watched.acquire("Fee 10. Generated at 10:11:12")
    watched.set(acquired_path=None)
    assert await watched.check("Fee 10. Generated at 10:11:13") == "noise"


async def test_a_hash_left_behind_by_a_killed_run_catches_up(watched):
    await watched.acquire("Fee 10")
    old = watched.source.path.read_text()
    await watched.check("Fee 12")
    reported = watched.source.last_content_hash
    watched.source.path.write_text(old)
    assert (await watched.check(), watched.source.last_content_hash) == ("unchanged", reported)


async def test_verify_checks_the_responses_that_the_monitor_kept(watched):
    await watched.acquire("Fee 10")
    await watched.check("Fee 12")
    archive, path = watched.archive, watched.log[-1].version
    assert (verify(archive).problems, verify(archive).versions) == ([], 2)
    (archive.root / path / "content.md").write_text(Versions(archive).markdown(path) + "!")
    assert verify(archive).problems == [f"{path}/content.md: its hash is not the one recorded"]
    shutil.rmtree(archive.root / path)
    assert path in verify(archive, watched.source.source_hash).problems[0]


def test_none_written_out_means_no_value(tmp_path):
    path = tmp_path / "fees.yaml"
    path.write_text("url: https://port.example/\nlast_content_hash: None\nlast_checked: None\n")
    assert (read_source(path).last_content_hash, read_source(path).last_checked) == (None, None)
