"""The examples in docs/extending.md run as they are written."""

import re
import shlex

import pytest

from tests.conftest import PROJECT
from tests.support import stored
from tests.support.site import page

MANUAL = (PROJECT / "docs/extending.md").read_text()


@pytest.fixture
def run_example(site, shell, tmp_path):
    def run(heading):
        section = MANUAL.partition(f"## {heading}\n")[2]
        code, command = re.findall(r"```\w+\n(.*?)```", section, re.S)[:2]
        (tmp_path / "myproject.py").write_text(code)
        words = shlex.split(command.replace("https://example.org", site.origin))
        done = shell(*words, "--delay", "0", cwd=tmp_path, env={"PYTHONPATH": f".:{PROJECT}"})
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_the_pipeline_gets_each_page(site, run_example):
    site.pages = {"/": page("Tides", text="High water at noon.")}
    assert "6 words in Tides" in run_example("A pipeline").stdout


def test_the_middleware_keeps_drafts_out(site, run_example, archive):
    site.pages = {"/": page("Home", "/drafts/1")}
    run_example("A middleware")
    assert site.paths == ["/"]
    assert stored.pages(archive)["/drafts/1"]["reason"].endswith("a draft")
