"""An order that no clock upsets."""

import shutil
import subprocess
import time

from researchbot.store.folder import Archive
from researchbot.store.serials import next_serial
from tests.support.services import require


def test_numbers_rise_whatever_the_clock_says(archive, monkeypatch):
    serials = []
    for years in (60, 70, 60, 50, 50):
        monkeypatch.setattr(time, "time_ns", lambda years=years: years * 365 * 86_400 * 10**9)
        serials.append(next_serial(archive))
        shutil.rmtree(archive.cache)
    assert serials == sorted(set(serials))


def test_two_clones_merge_without_a_conflict(tmp_path):
    def git(folder, *arguments):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        subprocess.run([require("git"), "-C", folder, *identity, *arguments], check=True)

    def commit(folder):
        serial = next_serial(Archive(folder))
        git(folder, "add", "knowledge-graph")
        git(folder, "commit", "-qm", "Run")
        return serial

    git(tmp_path, "init", "-q", "here")
    commit(tmp_path / "here")
    git(tmp_path, "clone", "-q", "here", "there")
    latest = max(commit(tmp_path / name) for name in ("there", "here"))
    git(tmp_path / "there", "pull", "-q", "--rebase")
    assert next_serial(Archive(tmp_path / "there")) > latest
