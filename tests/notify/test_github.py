"""Exactly once, with the real PyGithub against a loopback server."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from researchbot.notify.channels.github import GitHubChannel
from researchbot.notify.issues import Comment, Issue
from researchbot.notify.outbox import Outbox
from researchbot.store.folder import Archive
from tests.support.github import REPOSITORY, TOKEN, GitHub

NOW = datetime(2031, 3, 1, tzinfo=UTC)


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def outbox(tmp_path):
    return Outbox(Archive(tmp_path))


@pytest.fixture
def send(outbox, github):
    def send(**changes):
        target = {"repository": REPOSITORY, "token": TOKEN, "api_url": github.url, "timeout": 1}
        return GitHubChannel(**target | changes).deliver(outbox)

    return send


def file(outbox, number=1):
    key = f"content-update-{number}"
    issue = Issue(
        key=key,
        marker="monitor-update:a:b",
        kind="content-update",
        title=f"Change {number}",
        labels=["content-update"],
        created_at=NOW + timedelta(seconds=number),
        body=f"Fee 12\n\n<!-- monitor-update:a:b -->\n<!-- researchbot:{key} -->",
    )
    outbox.file(issue)
    return key


def remark(outbox, key, close=False):
    outbox.comment(key, Comment(marker="back", body="It is back.", created_at=NOW), close=close)


def test_an_issue_its_comment_and_its_closing_arrive_once(outbox, github, send):
    key = file(outbox)
    assert send().delivered == 1
    remark(outbox, key, close=True)
    assert send().delivered == 1
    asked = len(github.requests)
    assert send().delivered == 0
    assert len(github.requests) == asked
    (issue,) = github.issues
    assert (issue["labels"], issue["state"]) == ([{"name": "content-update"}], "closed")
    assert [comment["body"] for comment in issue["thread"]] == ["It is back.\n\n<!-- back -->"]
    assert outbox.get(key).delivery.url == issue["html_url"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [("timeout", "did not answer"), ("502-after", "502"), ("502", "502"), ("429", "rate limit")],
)
def test_a_failed_write_waits_and_is_not_doubled(outbox, github, send, fault, said):
    file(outbox)
    github.fail(fault)
    report = send()
    assert (report.waiting, said in report.problem) == (1, True)
    assert send().waiting == 0
    assert len(github.issues) == 1


ODD = [(201, {}), (200, []), (202, None), (200, {"message": "ok"}), (304, None), (307, {})]


@pytest.mark.parametrize("answer", ODD)
def test_an_answer_that_is_not_understood_is_a_failure(outbox, github, send, answer):
    key = file(outbox)
    remark(outbox, key, close=True)
    if answer != (200, []):  # That is what an empty listing looks like.
        github.odd_reads.append(answer)
        assert ("not understood" in send().problem, github.issues) == (True, [])
    for _ in ("the issue", "its comment", "its closing"):
        github.fail(answer)
        assert "not understood" in send().problem
        github.fail(None)
    assert send().waiting == 0
    assert [(len(issue["thread"]), issue["state"]) for issue in github.issues] == [(1, "closed")]


def test_a_renamed_repository_is_followed(outbox, github, send):
    key = file(outbox, 1)
    send()
    github.renamed = True
    remark(outbox, key, close=True)
    file(outbox, 2)
    assert send().delivered == 2
    threads = [(len(issue["thread"]), issue["state"]) for issue in github.issues]
    assert threads == [(1, "closed"), (0, "open")]


def test_the_token_follows_no_redirect_to_another_server(outbox, github, send, site):
    file(outbox)
    github.fail((307, {}, {"Location": site.url("/issues")}))
    assert ("leads away" in send().problem, site.hits) == (True, [])


def test_what_was_added_to_an_issue_whose_reply_was_lost_reaches_github(outbox, github, send):
    key = file(outbox)
    github.fail("502-after")
    send()
    outbox.extend(key, Comment(marker="pages", body="Two pages added.", created_at=NOW))
    assert send().waiting == 0
    assert ["Two pages added." in issue["body"] for issue in github.issues] == [True]


def test_a_comment_whose_reply_was_lost_is_not_doubled(outbox, github, send):
    key = file(outbox)
    send()
    remark(outbox, key, close=True)
    github.fail("502-after")
    assert (send().waiting, send().waiting) == (1, 0)
    assert (len(github.issues[0]["thread"]), github.issues[0]["state"]) == (1, "closed")


def test_a_process_killed_after_its_write_leaves_one_issue(outbox, github, send, tmp_path):
    file(outbox)
    script = (
        "from researchbot.store.folder import Archive; "
        "from researchbot.notify.channels.github import *; "
        "GitHubChannel.from_environment().deliver(Outbox(Archive('.')))"
    )
    github.on_write = lambda: (process.kill(), process.wait())
    environment = os.environ | github.environment
    process = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert (process.wait(), len(github.issues)) == (-9, 1)
    assert (send().delivered, len(github.issues)) == (1, 1)


def test_a_lost_record_is_found_again_on_a_later_page_even_if_closed(outbox, github, send):
    github.add("Copy", "<!-- researchbot:content-update-1 -->", pull_request=True)
    for number in range(130):
        github.add(f"Other {number}", None)
    key = file(outbox)
    send()
    github.issues[-1]["state"] = "closed"
    outbox.path(key).unlink()
    file(outbox)
    send()
    assert (len(github.issues), github.issues[-1]["state"]) == (132, "closed")
    assert outbox.get(key).delivery.number == 132


def test_two_events_that_share_a_marker_are_two_issues(outbox, github, send):
    for number in (1, 2):
        file(outbox, number)
        send()
    assert [issue["title"] for issue in github.issues] == ["Change 1", "Change 2"]


def test_overlapping_runs_send_each_issue_once(outbox, github, send):
    for number in range(5):
        file(outbox, number)
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda _: send(), range(3)))
    assert sum(report.delivered for report in reports) == len(github.issues) == 5


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_left(outbox, github, send):
    file(outbox, 1)
    github.fail("secondary")
    assert send().delivered == 1
    file(outbox, 2)
    github.remaining = 0
    assert "lifts in about 3" in send().problem
    github.remaining = 100
    assert (send().delivered, len(github.issues)) == (1, 2)


def test_one_refused_issue_does_not_hold_up_the_rest(outbox, github, send):
    for number in range(3):
        file(outbox, number)
    github.fail("422")
    report = send()
    assert (report.delivered, report.waiting) == (2, 1)


def test_a_comment_on_a_deleted_issue_is_given_up(outbox, github, send):
    key = file(outbox)
    send()
    github.issues[0]["deleted"] = True
    remark(outbox, key)
    assert (send().waiting, len(github.issues)) == (0, 1)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"token": ""}, "Token not provided"),
        ({"token": "wrong"}, "401 Bad credentials: check GH_TOKEN"),
        ({"token": "two\nlines"}, "characters that no token has"),
        ({"repository": "acme"}, "owner/name"),
        ({"repository": "acme/other"}, "check that acme/other exists"),
        ({"api_url": "api.example"}, "GITHUB_API_URL"),
    ],
)
def test_a_wrong_set_up_is_named_and_nothing_is_lost(outbox, github, send, changes, said):
    file(outbox)
    assert said in send(**changes).problem
    assert send().delivered == 1


def test_a_server_that_is_down_is_named(outbox, send):
    with GitHub() as gone:
        file(outbox)
    assert "could not be reached" in send(api_url=gone.url).problem


def test_a_damaged_file_is_named_and_the_others_are_sent(outbox, send):
    outbox.path(file(outbox, 1)).write_text("<<<<<<< HEAD")
    file(outbox, 2)
    report = send()
    assert (report.delivered, report.waiting) == (1, 1)
    assert "content-update-1.md: it has no front matter" in report.problem


def test_the_target_comes_from_the_environment_and_hides_its_token(monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    assert GitHubChannel.from_environment() is None
    monkeypatch.setenv("GITHUB_REPOSITORY", "https://github.com/acme/archive.git")
    monkeypatch.setenv("GH_TOKEN", "")
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\n")
    target = GitHubChannel.from_environment()
    assert (target.repository, target.token) == (REPOSITORY, TOKEN)
    assert TOKEN not in repr(target)
