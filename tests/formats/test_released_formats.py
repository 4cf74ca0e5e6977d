"""Archives as releases wrote them. Never edit these folders: add one for each new format."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import stored
from tests.support.site import page, redirect

HOME = "http://harbour.example/"


@pytest.fixture(autouse=True, params=["v1"])
def released(request, archive):
    """A paused crawl, one reported change from $10 to $12, and one episode."""
    shutil.copytree(Path(__file__).with_name(request.param), archive.root)


def test_everything_stored_can_be_read(cli):
    assert cli("verify").exit_code == cli("status").exit_code == 0
    assert "$12.00" in cli("show", HOME).stdout
    assert "[-" in cli("diff", HOME).stdout
    assert len(cli("export").stdout.splitlines()) == 2
    assert json.loads(cli("trace", "last", "--records").stdout)["price"] == "12.00"
    assert "harbour.example" in cli("memory").stdout


async def test_the_crawl_and_the_monitor_go_on(web, crawl, run_spider, archive):
    web.pages = {
        HOME: page("Fees", "/rules", "/tides", "/old", text="A berth costs $15.00 a night."),
        f"{HOME}tides": page("Tides"),
        f"{HOME}old": redirect("/rules"),
    }
    await crawl(HOME)
    assert sorted(web.paths) == [f"{HOME}old", f"{HOME}tides"]
    assert stored.state(archive)["visited_count"] == 3
    await run_spider("monitor", force=True)
    [latest] = [text for path in archive.issues.glob("*.md") if "$15" in (text := path.read_text())]
    assert "- A berth costs $12.00" in latest
