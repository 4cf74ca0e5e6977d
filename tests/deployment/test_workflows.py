"""Plays the workflow templates' shell steps, each run in a fresh clone, as a runner would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from researchbot.store.folder import Archive
from tests.conftest import PROJECT
from tests.support import stored
from tests.support.services import require
from tests.support.site import page

TEMPLATES = {
    path.stem: yaml.safe_load(path.read_text()) for path in (PROJECT / "config/github").iterdir()
}


def steps_of(name):
    [job] = TEMPLATES[name]["jobs"].values()
    return [step for step in job["steps"] if "run" in step]


@pytest.fixture
def play(tmp_path):
    git, runs = require("git"), []
    require("timeout")
    remote = tmp_path / "remote.git"
    subprocess.run([git, "init", "-q", "--bare", remote], check=True)

    def run(name, **inputs):
        runs.append(clone := tmp_path / f"run-{len(runs)}")
        subprocess.run([git, "clone", "-q", remote, clone], check=True, capture_output=True)
        summary = clone.with_suffix(".md")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        base = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": str(summary)}
        for step in steps_of(name)[1:]:  # The first one installs.
            named = {k: re.search(r"inputs\.(\w+)", v) for k, v in step.get("env", {}).items()}
            env = base | {key: inputs[match[1]] for key, match in named.items() if match}
            subprocess.run(["bash", "-e", "-c", step["run"]], cwd=clone, env=env, check=True)
        return Archive(clone / "data"), summary.read_text()

    return run


def test_a_crawl_resumes_in_a_fresh_clone_and_is_then_monitored(site, play):
    start = "/?q=$(touch+oops);exit"
    site.pages = {start: page("Home", "/a"), "/a": page("A")}
    inputs = {"url": site.url(start), "max_pages_per_run": "1", "force_restart": "false"}
    archive, summary = play("crawl", scope="host", **inputs)
    assert stored.state(archive)["status"] == "paused" and "Paused" in summary
    archive, summary = play("crawl", scope="as before", **inputs)
    assert stored.state(archive)["status"] == "completed" and "Completed" in summary
    assert site.paths == [start, "/a"]
    site.pages[start] = page("Home", "/a", text="Everything has changed.")
    archive, _ = play("monitor", mode="both", acquire="false")
    listed = subprocess.run(["git", "ls-files"], cwd=archive.root, capture_output=True, text=True)
    folders = [name.partition("/")[0] for name in listed.stdout.split()]
    assert (folders.count("evidence"), folders.count("issues")) == (6, 1)
    assert not {"jobs", "cache"} & set(folders)


def test_no_expression_is_pasted_into_a_shell_and_runs_never_overlap():
    assert not any("${{" in step["run"] for name in TEMPLATES for step in steps_of(name))
    assert TEMPLATES["crawl"]["concurrency"] == TEMPLATES["monitor"]["concurrency"]
