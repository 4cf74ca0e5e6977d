"""What a check costs, and servers whose validators can't be taken at their word."""

from datetime import timedelta
from itertools import count

import pytest

from researchbot.archive.checks import Check, Checks
from researchbot.monitoring import probe
from researchbot.times import now
from tests.support.site import Reply, page, redirect
from tests.support.stored import snapshot

MONDAY, SUNDAY = "Mon, 03 Mar 2031 10:00:00 GMT", "Sun, 02 Mar 2031 10:00:00 GMT"


def fees(amount, **headers):
    names = {"etag": "ETag", "modified": "Last-Modified"}
    return Reply(
        page("Fees", text=f"Fee {amount}"), headers={names[k]: v for k, v in headers.items()}
    )


async def test_an_unchanged_etag_costs_one_head_and_says_nothing(watched, capsys):
    await watched.acquire("Fee 10")
    capsys.readouterr()
    assert await watched.check(force=False) == "unchanged"
    assert [(hit.method, hit.path) for hit in watched.site.hits] == [("HEAD", "/fees")]
    assert (watched.issues, watched.spider.exit_code, tuple(capsys.readouterr())) == (
        [],
        0,
        ("", ""),
    )
    assert await watched.check(force=False) is None
    assert watched.site.hits == []


async def test_a_new_etag_and_new_content_give_one_issue(watched):
    await watched.acquire("Fee 10", name="Harbour")
    evidence, before = snapshot(watched.archive.evidence), watched.source
    assert await watched.check("Fee 12") == "changed"
    assert watched.methods == ["HEAD", "GET", "GET"]
    [issue], after = watched.issues, watched.source
    assert (issue.title, issue.labels[0]) == ("Content Update: Harbour", "content-update")
    assert "- Fee 10\n+ Fee 12" in issue.body
    assert (
        f"| Content Hash | `{before.last_content_hash}` | `{after.last_content_hash}` |"
        in issue.body
    )
    assert f"<!-- monitor-update:{after.source_hash}:{after.last_content_hash} -->" in issue.body
    assert snapshot(watched.archive.evidence) == evidence
    assert (await watched.check(), watched.methods) == ("unchanged", ["HEAD"])


async def test_last_modified_decides_when_there_is_no_etag(watched):
    watched.site.etags = False
    watched.serve(fees(10, modified=MONDAY))
    await watched.acquire()
    assert (await watched.check(), watched.log[-1].method) == ("unchanged", "last_modified")
    watched.serve(lambda hit: Reply(status=304) if "if-modified-since" in hit.headers else older)
    older = fees(9, modified=SUNDAY)
    assert await watched.check() == "changed"


async def test_with_no_validator_the_content_decides(watched):
    watched.site.etags = False
    await watched.acquire("Fee 10")
    assert (await watched.check(), watched.methods) == ("unchanged", ["GET"])


@pytest.mark.parametrize("status", [405, 403, 404])
async def test_a_server_that_refuses_head_gets_a_conditional_get(watched, status):
    watched.serve(lambda hit: Reply(status=status) if hit.method == "HEAD" else fees(10))
    await watched.acquire()
    assert (await watched.check(), watched.methods) == ("unchanged", ["HEAD", "GET"])
    assert (await watched.check(), watched.methods) == ("unchanged", ["GET"])
    assert watched.site.page_hits[0].status == 304


async def test_a_server_that_hangs_on_head_gets_a_get(watched):
    watched.serve(lambda hit: Reply(delay=1) if hit.method == "HEAD" else fees(10))
    await watched.acquire()
    assert await watched.check(DOWNLOAD_TIMEOUT=0.4) == "unchanged"


async def test_an_etag_weakened_by_compression_is_the_same(watched):
    watched.serve(lambda hit: fees(10, etag='"a1"' if hit.method == "HEAD" else 'W/"a1-gzip"'))
    await watched.acquire()
    assert (await watched.check(), watched.methods) == ("unchanged", ["HEAD"])


async def test_an_ever_changing_etag_raises_no_alarm(watched):
    tags = count()
    watched.serve(lambda _: fees(10, etag=f'"{next(tags)}"'))
    await watched.acquire()
    assert [await watched.check() for _ in range(2)] == ["unchanged"] * 2


async def test_an_etag_that_never_changes_is_caught_and_trusted_no_more(watched):
    watched.site.etags = False
    watched.serve(fees(10, etag='"stuck"'))
    await watched.acquire()
    watched.serve(fees(12, etag='"stuck"'))
    verdicts = [await watched.check() for _ in range(probe.MAX_TRUSTED + 1)]
    assert verdicts == ["unchanged"] * probe.MAX_TRUSTED + ["changed"]
    watched.serve(fees(15, etag='"stuck"'))
    assert await watched.check() == "changed"


async def test_a_validator_is_not_trusted_for_months(watched):
    await watched.acquire("Fee 10")
    long_ago = now() - timedelta(days=30)
    old = Check(at=long_ago, verdict="unchanged", trusted=1, trusted_since=long_ago)
    Checks(watched.archive, watched.source.source_hash).append(old)
    assert (await watched.check(), watched.methods) == ("unchanged", ["GET"])


async def test_a_permanent_move_is_followed_and_mentioned_once(watched):
    await watched.acquire("Fee 10")
    watched.site.pages["/prices"] = fees(10)
    watched.serve(redirect("/prices"))
    assert await watched.check() == "unchanged"
    assert f"moved permanently to {watched.site.url('/prices')}" in watched.spider.summary()[0]
    assert (await watched.check(), watched.spider.summary(), watched.issues) == (
        "unchanged",
        [],
        [],
    )


async def test_a_redirect_to_another_document_with_the_same_date_is_read(watched):
    watched.site.etags = False
    watched.site.pages |= {
        "/fees/1": fees(10, modified=MONDAY),
        "/fees/2": fees(12, modified=MONDAY),
    }
    watched.serve(redirect("/fees/1", 302))
    await watched.acquire()
    assert (await watched.check(), watched.methods) == ("unchanged", ["HEAD", "HEAD"])
    watched.serve(redirect("/fees/2", 302))
    assert await watched.check() == "changed"
    assert "**Served From**" in watched.issues[0].body


async def test_a_sources_headers_are_sent_and_never_stored(watched, monkeypatch):
    monkeypatch.setenv("PORT_KEY", "s3cret-value")
    await watched.acquire("Fee 10", headers={"X-Key": "PORT_KEY"})
    await watched.check("Fee 12")
    assert {hit.headers["x-key"] for hit in watched.site.page_hits} == {"s3cret-value"}
    assert not any(b"s3cret" in path.read_bytes() for path in snapshot(watched.archive.root))
    monkeypatch.delenv("PORT_KEY")
    await watched.check()
    assert "needs the variable PORT_KEY" in str(watched.spider.failure)
