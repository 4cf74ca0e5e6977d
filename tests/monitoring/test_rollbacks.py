"""An archive that is put back, a run that is cut short, and a clock that was wrong."""

import os
import re
import shutil
import time
from datetime import timedelta

import pytest

from researchbot.monitoring.managing import add_source
from researchbot.network.clocks import FileClock
from researchbot.notify.outbox import Outbox
from researchbot.times import now
from tests.support.site import Reply, page


@pytest.fixture
def commit(archive, tmp_path):
    """Give a function that puts the archive back as git would, leaving jobs/ and cache/."""

    def roll_back():
        for name in ("knowledge-graph", "evidence", "issues"):
            shutil.rmtree(archive.root / name, ignore_errors=True)
        shutil.copytree(tmp_path / "commit", archive.root, dirs_exist_ok=True)

    def save():
        ignored = shutil.ignore_patterns("jobs", "cache")
        shutil.copytree(archive.root, tmp_path / "commit", ignore=ignored)
        return roll_back

    return save


def news(texts):
    return [re.findall(r"^(?:\+|Now:) (\w+ \d+)", text, re.MULTILINE) for text in texts]


async def test_a_page_that_was_reported_is_left_out_when_another_changes_too(
    site, archive, cycle, commit, github, hook
):
    async def run(fee, toll):
        site.pages = {"/": page("Home", "/a", "/b"), "/b": page("B", text=f"Toll {toll}")}
        site.pages["/a"] = page("A", text=f"Fee {fee}")
        await cycle(force=True, RESEARCHBOT_NOTIFY=hook.url)

    add_source(archive, {"url": site.url(), "crawlable": True, "sitemap": False})
    await run(10, 1)
    roll_back = commit()
    for fee, toll in ((12, 1), (12, 1), (12, 2), (15, 2)):
        await run(fee, toll)
        roll_back()
    expected = [["Fee 12"], ["Toll 2"], ["Fee 15"]]
    assert news(issue["body"] for issue in github.issues) == news(hook.texts) == expected


async def test_only_the_last_word_on_a_page_counts_as_told(watched, commit, github):
    await watched.acquire("Fee 10")
    roll_back = commit()
    await watched.check("Fee 12")
    for fee in (15, 15, 12):
        await watched.check(f"Fee {fee}")
        roll_back()
    assert news(issue["body"] for issue in github.issues) == [["Fee 12"], ["Fee 15"], ["Fee 12"]]


async def test_a_repeat_that_waited_in_a_commit_is_not_sent_after_later_news(
    watched, commit, github, tmp_path
):
    await watched.acquire("Fee 10")
    roll_back = commit()
    await watched.check("Fee 12")
    roll_back()
    github.odd_reads.append((500, None))
    await watched.check("Fee 12")
    shutil.rmtree(tmp_path / "commit")
    commit()
    for _ in range(2):
        await watched.check("Fee 15")
        roll_back()
    assert news(issue["body"] for issue in github.issues) == [["Fee 12"], ["Fee 15"]]


async def test_a_second_outage_is_heard_of_though_the_first_was_forgotten(watched, commit, github):
    await watched.acquire("Fee 10")
    roll_back = commit()
    for last in ("Fee 10", None, None):
        watched.serve(Reply("", 410))
        for text in (None, None, last):
            await watched.check(text)
        roll_back()
    assert [issue["state"] for issue in github.issues] == ["closed", "open"]


async def test_a_report_that_was_cut_short_is_finished_before_the_next(watched):
    await watched.acquire("Fee 10")
    (obstacle := watched.archive.events / watched.source.source_hash).parent.mkdir()
    obstacle.touch()
    await watched.check("Fee 12")
    assert (watched.spider.exit_code, len(watched.issues)) == (1, 1)
    obstacle.unlink()
    await watched.check("Fee 15")
    assert "- Fee 12\n+ Fee 15" in watched.issues[1].body
    assert len(Outbox(watched.archive).journal.scan()[0]) == 2


async def test_a_source_that_was_checked_in_the_future_is_due(watched, cli):
    await watched.acquire("Fee 10")
    future = now() + timedelta(days=3650)
    watched.set(last_checked=future, next_check_after=future + timedelta(days=1))
    assert "in the future" in cli("status", "--check").stderr
    assert await watched.check("Fee 12", force=False) == "changed"
    assert cli("status", "--check").exit_code == 0


def test_a_pause_that_was_set_in_the_future_lasts_only_its_length(archive):
    clock = FileClock(archive, delay=1)
    assert clock.take("a.example") == 0
    clock.give_back("a.example", 1)
    future = time.time() + 3650 * 86_400
    os.utime(*(archive.cache / "hosts").iterdir(), (future, future + 60))
    assert [50 < clock.take("a.example") <= 60 for _ in range(2)] == [True, True]
