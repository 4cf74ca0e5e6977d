"""From a change on a page to a mail or a webhook."""

import json
import logging
import shutil
from datetime import timedelta

import feedparser
import pytest

from researchbot.errors import UsageError
from researchbot.monitoring.managing import add_source
from researchbot.notify.outbox import Outbox
from researchbot.times import now
from tests.support.channels import SECRET, Webhook
from tests.support.site import Reply, page
from tests.support.stored import snapshot


def changes(cli, *options):
    return json.loads(cli("changes", "--json", *options).stdout)


async def test_a_mail_says_which_source_what_words_when_and_where(watched, mailbox, cli):
    await watched.acquire("A berth costs 10 a night.", name="Harbour fees")
    for fee in (12, 12, 10):
        await watched.check(f"A berth costs {fee} a night.", RESEARCHBOT_NOTIFY=mailbox.url)
    (subject, text), (second, _) = mailbox.mails
    assert (subject, second) == ("Harbour fees changed", "Harbour fees changed back")
    assert "Was: A berth costs 10 a night.\nNow: A berth costs 12 a night.\n" in text
    assert text.strip().endswith(f" UTC\n{watched.url}")
    assert [one["kind"] for one in changes(cli)] == ["reverted", "changed"]


async def test_one_run_is_one_digest_with_the_words_of_inner_pages(site, archive, cycle, hook, cli):
    for fee in (10, 12):
        site.pages = {"/docs/": page("Docs", "/docs/a"), "/b": page("B", text=f"Toll {fee}")}
        site.pages["/docs/a"] = page("A", text=f"Fee {fee}")
        add_source(archive, {"url": site.url("/docs/"), "crawlable": True, "name": "Docs"})
        add_source(archive, {"url": site.url("/b"), "name": "Tolls"})
        await cycle(force=True, RESEARCHBOT_NOTIFY=hook.url)
    [post] = hook.posts
    assert post["title"] == "2 changes: Tolls, Docs"
    assert "Now: Toll 12" in post["message"] and "Now: Fee 12" in post["message"]
    [listed] = changes(cli, "--source", "docs")
    assert (listed["pages"][0]["url"], "Fee 12" in listed["summary"]) == (site.url("/docs/a"), True)
    assert changes(cli, "--since", (now() + timedelta(hours=1)).isoformat()) == []


async def test_a_channel_that_is_down_holds_up_no_other_and_shows_no_secret(
    watched, hook, mailbox, github, cli, caplog
):
    caplog.set_level(logging.DEBUG)
    both = {"RESEARCHBOT_NOTIFY": f"{hook.url}\n{mailbox.url}"}
    await watched.acquire("Fee 10")
    hook.status = 503
    await watched.check("Fee 12", **both)
    said = str(watched.spider.failure)
    assert (watched.spider.exit_code, "1 alert" in said, "channel 1 (JSON)" in said) == (1, 1, 1)
    assert "1 alert not delivered" in cli("status", "--check").stderr
    hook.status = 200
    for _ in range(2):
        await watched.check(force=False, **both)
    assert (len(hook.posts), len(mailbox.mails), len(github.issues)) == (1, 1, 1)
    stored = b"".join(p.read_bytes() for p in watched.archive.root.rglob("*") if p.is_file())
    assert SECRET not in said + caplog.text + stored.decode(errors="replace")


async def test_a_corrected_url_gets_what_waits_but_a_new_channel_nothing_old(
    watched, hook, mailbox, make_site
):
    await watched.acquire("Fee 10")
    await watched.check("Fee 11")
    mistyped = Webhook(make_site())
    mistyped.status = 401
    await watched.check("Fee 12", RESEARCHBOT_NOTIFY=mistyped.url)
    await watched.check(RESEARCHBOT_NOTIFY=hook.url)
    await watched.check(RESEARCHBOT_NOTIFY=f"{hook.url} {mailbox.url}")
    assert ([text.count("Now:") for text in hook.texts], mailbox.mails) == ([1], [])
    assert "Now: Fee 12" in hook.texts[0]


async def test_an_access_problem_and_its_end_are_alerts(watched, hook):
    await watched.acquire("Fee 10", name="Harbour")
    watched.serve(Reply("", 410))
    for text in (None, None, None, "Fee 10", "Fee 10"):
        await watched.check(text, RESEARCHBOT_NOTIFY=hook.url)
    titles = [(post["title"], post["type"]) for post in hook.posts]
    assert titles == [("Harbour can't be checked", "warning"), ("Harbour works again", "info")]
    assert "HTTP 410" in hook.texts[0]


async def test_a_daily_digest_gathers_a_days_changes(watched, hook, cli):
    daily = {"RESEARCHBOT_NOTIFY": hook.url, "RESEARCHBOT_DIGEST": "Daily"}
    await watched.acquire("Fee 10")
    for fee in (11, 12, 13):
        await watched.check(f"Fee {fee}", **daily)
    assert (len(hook.posts), watched.spider.exit_code, cli("status", "--check").exit_code) == (
        1,
        0,
        0,
    )
    queues = Outbox(watched.archive).queues
    with queues.editing(*queues.all()) as queue:
        queue.sent_at -= timedelta(days=1)
    await watched.check(**daily)
    assert [text.count("Now:") for text in hook.texts] == [1, 2]


async def test_tags_choose_among_the_channels_of_a_file(watched, make_site, tmp_path):
    ours, others, general = hooks = [Webhook(make_site()) for _ in range(3)]
    config = tmp_path / "apprise.txt"
    config.write_text(
        f"# Ours\r\nfees, law={ours.url}\r\nnews={others.url}\r\n{general.url}", "utf-16"
    )
    await watched.acquire("Fee 10", tags="Fees")
    await watched.check("Fee 12", RESEARCHBOT_NOTIFY=str(config))
    assert ([len(hook.posts) for hook in hooks], watched.spider.exit_code) == ([1, 0, 1], 0)


async def test_a_change_that_meets_no_condition_is_only_listed(watched, hook, cli):
    await watched.acquire("The gate is shut", alert_when={"added": "is open"})
    for word in ("open", "shut", "open", "shut", "open"):  # History must not silence what is asked.
        await watched.check(f"The gate is {word}", RESEARCHBOT_NOTIFY=hook.url)
        assert bool(watched.spider.summary()) == (watched.results[0].issue is not None)
    assert [one["muted"] for one in changes(cli)] == [False, True, False, True, False]
    assert (len(hook.posts), len(watched.issues)) == (3, 3)


async def test_page_text_stays_text_in_alerts_and_the_feed(watched, hook, cli):
    await watched.acquire("Fee 10", name="<!here> @all \uffff")
    hostile = "@everyone &lt;!channel&gt; &lt;@U1&gt; &lt;script&gt; [a](//b.example) a@b.example"
    await watched.check(hostile, RESEARCHBOT_NOTIFY=hook.url)
    sent = hook.posts[0]["title"] + hook.texts[0]
    assert not [one for one in ("@every", "@all", "<!", "<@", "<s", "](") if one in sent]
    assert "a@b.example" in sent
    feed = feedparser.parse(cli("changes", "--atom").stdout_bytes)
    assert (feed.bozo, feed.version, feed.entries[0].link) == (False, "atom10", watched.url)
    assert "&lt;script&gt;" in feed.entries[0].content[0].value


async def test_a_bad_channel_is_refused_before_any_work(watched):
    await watched.acquire("Fee 10")
    files = snapshot(watched.archive.root)
    with pytest.raises(UsageError, match="URL 1 of RESEARCHBOT_NOTIFY") as refusal:
        await watched.check("Fee 12", RESEARCHBOT_NOTIFY=f"nosuch://me:{SECRET}@127.0.0.1")
    assert SECRET not in str(refusal.value)
    assert (watched.site.hits, snapshot(watched.archive.root)) == ([], files)


async def test_a_kill_in_mid_send_repeats_only_that_channel(watched, hook, mailbox, spawn):
    both = {"RESEARCHBOT_NOTIFY": f"{hook.url} {mailbox.url}"}
    await watched.acquire("Fee 10")
    hook.status = 503
    await watched.check("Fee 12", **both)
    hook.status, hook.on_post = 200, lambda: (process.kill(), process.wait())
    process = spawn("researchbot", "monitor", env=both)
    assert process.wait(60) == -9
    hook.on_post = lambda: None
    for _ in range(2):
        await watched.check(**both)
    assert (len(hook.posts), len(mailbox.mails)) == (2, 1)


async def test_issues_of_an_earlier_release_are_listed_but_not_sent(watched, hook, cli):
    await watched.acquire("Fee 10")
    for fee in (12, 10):
        await watched.check(f"Fee {fee}")
    shutil.rmtree(watched.archive.events)
    for path in watched.archive.issues.iterdir():
        lines = path.read_text().splitlines(keepends=True)
        path.write_text(
            "".join(one for one in lines if not one.startswith(("<!-- told", "serial")))
        )
    await watched.check("Fee 15", RESEARCHBOT_NOTIFY=hook.url)
    assert [one["summary"].splitlines()[-2:] for one in changes(cli)] == [
        ["Was: Fee 10", "Now: Fee 15"],
        ["Was: Fee 12", "Now: Fee 10"],
        ["Was: Fee 10", "Now: Fee 12"],
    ]
    assert [text.count("Now:") for text in hook.texts] == [1]


def test_notify_test_says_which_channel_failed(cli, hook, mailbox, github):
    hook.status = 500
    done = cli("notify", "test", "-s", f"RESEARCHBOT_NOTIFY={mailbox.url} {hook.url}")
    assert (done.exit_code, len(mailbox.mails), github.issues) == (1, 1, [])
    assert done.stdout == "ok      GitHub\nok      channel 1 (E-Mail)\n"
    assert "channel 2 (JSON)" in done.stderr and "500" in done.stderr
