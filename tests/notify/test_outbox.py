"""Issues as files."""

from datetime import UTC, datetime

import pytest

from researchbot.errors import ResearchbotError
from researchbot.notify.issues import Comment, Issue
from researchbot.notify.outbox import Outbox
from researchbot.store.folder import Archive

NOW = datetime(2031, 3, 1, tzinfo=UTC)
ISSUE = Issue(
    key="content-update-1",
    marker="monitor-update:a:b",
    kind="content-update",
    title="Content Update: Café: ---",
    labels=["content-update"],
    created_at=NOW,
    serial=1,
    body="Fee 12\n\n---\n\nMore",
)
COMMENT = Comment(marker="back", body="It is back.\n\n---", created_at=NOW)


@pytest.fixture
def outbox(tmp_path):
    outbox = Outbox(Archive(tmp_path))
    assert outbox.file(ISSUE)
    return outbox


def test_an_issue_and_a_comment_are_each_stored_once(outbox):
    assert [outbox.comment(ISSUE.key, COMMENT, close=True) for _ in range(2)] == [True, False]
    assert not outbox.file(ISSUE)
    assert not outbox.comment("content-update-2", COMMENT)
    expected = ISSUE.model_copy(update={"comments": [COMMENT], "state": "closed"})
    assert outbox.scan() == ([expected], [])


def test_a_file_saved_on_windows_reads_the_same(outbox):
    path = outbox.path(ISSUE.key)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert outbox.get(ISSUE.key) == ISSUE


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format_version: 1", "format_version: 2", "upgrade researchbot"),
        ("state: open", "state: ajar", "state: input should be"),
        ("state: open", "state: [", "line "),
        ("key: content-update-1", "key: other", "renamed from other.md"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(outbox, old, new, said):
    path = outbox.path(ISSUE.key)
    path.write_text(text := path.read_text().replace(old, new))
    with pytest.raises(ResearchbotError, match=f"content-update-1.md.*{said}"):
        outbox.comment(ISSUE.key, COMMENT)
    assert path.read_text() == text
