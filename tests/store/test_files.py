"""Files and locks, after a kill and on a shared file system."""

import errno
import fcntl
import os
import sqlite3
from contextlib import closing

from researchbot.store.files import Lock, remove_leftovers, replacing
from researchbot.store.runs import Run, RunRecord, recent_runs
from researchbot.times import now
from tests.support.site import page


def test_a_file_that_is_being_written_is_no_leftover(tmp_path):
    (tmp_path / ".a.yaml.0123abcd.tmp").touch()
    with replacing(tmp_path / "b") as file:
        remove_leftovers(tmp_path)
        file.write(b"whole")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"b": b"whole"}


async def test_the_next_run_removes_what_a_killed_one_left(site, crawl, archive):
    site.pages = {"/": page("Home")}
    archive.create()
    RunRecord(archive, Run(spider="site", started_at=now()))._alive.release()
    for folder in (archive.sources, archive.issues, archive.checks / "0f" / "2026"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".half.0123abcd.tmp").write_text("half")
    await crawl(site.url("/"))
    assert list(archive.root.rglob("*.tmp")) == []
    assert [run.outcome for run in recent_runs(archive)] == ["finished", "killed"]


def test_locks_work_where_an_exclusive_one_needs_a_writer(tmp_path, monkeypatch):
    real = fcntl.flock

    def flock_on_nfs(file, operation):
        read_only = fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
        if read_only and operation & fcntl.LOCK_EX:
            raise OSError(errno.EBADF, "Bad file descriptor")
        return real(file, operation)

    monkeypatch.setattr(fcntl, "flock", flock_on_nfs)
    with Lock(tmp_path / "lock") as lock:
        assert lock.is_held()
    assert not lock.is_held()


async def test_no_shared_database_has_a_write_ahead_log(site, crawl, run_spider, cli, archive):
    site.pages = {"/": page("Home")}
    await crawl(site.url("/"))
    await run_spider("extract", url=site.url("/"), fields="title")
    cli("search", "home")
    shared = [*archive.cache.rglob("*.sqlite"), *archive.agents.glob("*.sqlite")]
    assert len(shared) > 1
    for path in shared:
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
