"""Sources that can't be checked."""

import shutil
import ssl
from datetime import timedelta

import pytest
import trustme

from researchbot.notify.outbox import Outbox
from researchbot.sources.collection import Sources
from tests.support.site import Reply, plain, redirect


def wait(source):
    return source.next_check_after - source.last_checked


async def test_five_failures_give_one_issue_and_recovery_closes_it(watched, github):
    await watched.acquire("Fee 10", update_frequency="frequent", name="Harbour")
    watched.serve(Reply("Oops", 500))
    seen = []
    for _ in range(6):
        await watched.check()
        source = watched.source
        seen.append((source.check_failures, wait(source) / timedelta(hours=6), len(watched.issues)))
    assert seen == [(1, 2, 0), (2, 4, 0), (3, 8, 0), (4, 8, 0), (5, 8, 1), (6, 8, 1)]
    assert (watched.spider.exit_code, watched.spider.summary()) == (0, [])
    watched.serve(Reply("", 410))
    for _ in range(3):
        await watched.check()
    assert await watched.check("Fee 10") == "unchanged"
    [issue] = github.issues
    assert (issue["title"], issue["state"]) == ("Access Problem: Harbour", "closed")
    assert {"name": "access-problem"} in issue["labels"]
    assert ["HTTP 410" in comment["body"] for comment in issue["thread"]] == [True, False]
    assert watched.source.check_failures == 0


async def test_a_404_is_reported_once_the_next_run_confirms_it(watched):
    await watched.acquire("Fee 10")
    watched.serve(None)
    counts = [(await watched.check(force=False), len(watched.issues)) for _ in range(3)]
    assert counts == [("failed", 0), ("failed", 1), (None, 1)]
    await watched.check()
    await watched.check("Fee 10")
    [issue] = watched.issues
    assert (issue.kind, issue.state, len(issue.comments)) == ("access-problem", "closed", 1)
    assert "**Problem**: gone" in issue.body

    shutil.rmtree(watched.archive.checks)
    watched.serve(None)
    for _ in range(2):
        await watched.check()
    assert [issue.state for issue in watched.issues] == ["closed", "open"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("No", 403), "blocked"),
        (Reply("<p>Checking your browser</p>"), "blocked"),
        (Reply("<h1>503 Service Unavailable</h1>"), "server-error"),
        (Reply("<main><p>A new design, with a fee of 12</p></main>"), "selector-missing"),
        (Reply(""), "server-error"),
        (Reply("<div id=root></div><script src=a.js></script>"), "unreadable"),
        (Reply(delay=1), "timeout"),
        (redirect("/fees"), "unreachable"),
        (plain("GIF89a", "image/gif"), "unreadable"),
        (plain("%PDF-1.4 cut short", "application/pdf"), "unreadable"),
    ],
)
async def test_causes_are_told_apart_and_the_baseline_stays(watched, reply, cause):
    await watched.acquire("Fee 10", keep=["h1, ul"] if cause == "selector-missing" else [])
    watched.set(check_failures=4)
    before = watched.source
    watched.serve(reply)
    assert await watched.check(DOWNLOAD_TIMEOUT=0.4 if cause == "timeout" else 9) == "failed"
    assert (watched.source.last_etag, watched.spider.exit_code) == (before.last_etag, 0)
    assert await watched.check("Fee 10") == "unchanged"
    [issue] = watched.issues
    assert f"**Problem**: {cause}" in issue.body


async def test_a_selector_that_stops_matching_is_reported_by_the_next_run(watched):
    await watched.acquire("Fee 10", keep=["h1, ul"])
    watched.serve("<main><p>A new design, with a fee of 12</p></main>")
    counts = [(await watched.check(force=False), len(watched.issues)) for _ in range(3)]
    assert counts == [("failed", 0), ("failed", 1), (None, 1)]


async def test_a_bad_certificate_is_named(make_site, register, run_spider, archive):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    register(make_site(tls=context).url(), check_failures=4)
    await run_spider("monitor")
    assert "**Problem**: certificate" in Outbox(archive).scan()[0][0].body


@pytest.mark.parametrize(
    ("robots", "cause"),
    [(Reply("", 500), "server-error"), (plain("User-agent: *\nDisallow: /"), "blocked")],
)
async def test_robots_txt_can_fail_a_check(site, register, run_spider, robots, cause):
    site.pages["/robots.txt"] = robots
    register(site.url(), last_etag='"a"')
    [result] = (await run_spider("monitor")).session.report.results
    assert (result.cause, site.page_hits) == (cause, [])


async def test_retry_after_is_honoured(watched):
    await watched.acquire("Fee 10", update_frequency="frequent")
    watched.serve(Reply("", 429, {"Retry-After": str(3 * 86_400)}))
    await watched.check()
    assert (watched.methods, wait(watched.source)) == (["HEAD"], timedelta(days=3))


async def test_a_host_that_hangs_does_not_hold_up_the_run(site, register, run_spider):
    site.pages |= {"*": Reply(delay=1), "/robots.txt": plain("")}
    for number in range(5):
        register(site.url(f"/{number}"))
    spider = await run_spider("monitor", DOWNLOAD_TIMEOUT=0.3, DOWNLOAD_DELAY=0.001)
    assert (len(site.page_hits), spider.summary()[-1]) == (3, "Left for the next run: 2 sources.")


async def test_most_hosts_failing_at_once_is_one_issue(make_site, register, run_spider, archive):
    sites = [make_site({"*": Reply("", 502)}) for _ in range(6)]
    healthy = {"*": Reply(headers={"ETag": '"a"'})}
    sites[0].pages = healthy
    for site in sites:
        register(site.url(), last_etag='"a"')
    for _ in range(2):
        spider = await run_spider("monitor")
        assert (spider.exit_code, "probably on this side" in str(spider.failure)) == (1, True)
    assert {source.check_failures for source in Sources(archive).load()[0]} == {0}
    for site in sites:
        site.pages = healthy
    assert (await run_spider("monitor")).exit_code == 0
    [issue] = Outbox(archive).scan()[0]
    assert (issue.title, issue.state) == ("Monitor Problem: 5 of 6 hosts failed at once", "closed")


async def test_sources_that_were_failing_already_are_no_outage(make_site, register, run_spider):
    for _ in range(5):
        register(make_site({"*": Reply("", 502)}).url(), check_failures=1)
    assert (await run_spider("monitor")).exit_code == 0


@pytest.mark.parametrize("text", ["<<<<<<<", '{"format_version": 2}'])
async def test_damaged_state_is_named_and_left_alone(watched, text):
    await watched.acquire("Fee 10")
    await watched.check()
    [state] = watched.archive.checks.glob("*/state.json")
    state.write_text(text)
    await watched.check()
    assert ("state.json" in str(watched.spider.failure), state.read_text()) == (True, text)


async def test_half_a_line_in_the_log_loses_no_later_check(watched):
    await watched.acquire("Fee 10")
    await watched.check()
    [log] = watched.archive.checks.glob("*/log.jsonl")
    log.write_text(log.read_text() + '{"at": "20')
    await watched.check()
    assert len(watched.log) == 2
