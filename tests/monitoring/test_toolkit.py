"""The seven tools, and missions that limit them."""

import json
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
import yaml
from scrapy.utils.defer import deferred_from_coro

from researchbot.errors import UsageError
from researchbot.monitoring import toolkit
from researchbot.monitoring.api import open_session
from researchbot.monitoring.missions import ToolName, load_mission
from researchbot.monitoring.session import Session

SHIPPED = Path(__file__).parents[2] / "config/missions/monitor_sources.yaml"


@pytest.fixture
def mission(tmp_path):
    def write(**changes):
        path = tmp_path / "mission.yaml"
        path.write_text(yaml.safe_dump(yaml.safe_load(SHIPPED.read_text()) | changes))
        return str(path)

    return write


def test_the_mission_in_the_package_is_the_one_in_config(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    built_in = load_mission("monitor_sources")
    assert built_in == load_mission(str(SHIPPED))
    assert set(built_in.allowed_tools) == set(toolkit.TOOLS) == set(get_args(ToolName))
    tools = json.loads(cli("mission", "tools", "--json").stdout)
    assert [tool["read_only"] for tool in tools] == [True] * 3 + [False] * 4
    assert cli("mission", "tools").stdout.count("read-only") == 3
    assert "monitor_sources  7" in cli("mission", "list").stdout


async def test_the_tools_do_by_hand_what_the_spider_does(watched):
    await watched.acquire("Fee 10")
    watched.say("Fee 12")

    async def script():
        async with open_session(watched.archive.root, settings={"DOWNLOAD_DELAY": 0}) as session:
            [source] = toolkit.get_sources_due_for_check(session)
            finding = await toolkit.check_source_for_changes(session, source)
            assert (finding.check.verdict, watched.issues, watched.log) == ("changed", [], [])
            with pytest.raises(UsageError, match="report the change"):
                toolkit.update_source_monitoring_metadata(session, finding)
            with pytest.raises(UsageError, match="dry run"):
                toolkit.create_content_update_issue(Session(session.archive, dry_run=True), finding)
            toolkit.create_content_update_issue(session, finding)
            toolkit.update_source_monitoring_metadata(session, finding)

    await deferred_from_coro(script())
    assert (await watched.check(), len(watched.issues)) == ("unchanged", 1)


def test_a_session_works_in_a_plain_program(site, register, archive):
    register(site.url())
    script = """
import asyncio, sys
from researchbot.monitoring import toolkit
from researchbot.monitoring.api import open_session
async def main():
    async with open_session(sys.argv[1], settings={"DOWNLOAD_DELAY": 0}) as session:
        [source] = toolkit.get_sources_due_for_check(session)
        print((await toolkit.check_source_for_changes(session, source)).check.cause)
asyncio.run(main())
"""
    command = [sys.executable, "-c", script, archive.root]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("gone\n", "")


async def test_a_mission_cannot_step_outside_its_limits_and_loses_nothing(watched, mission):
    await watched.acquire("Fee 10")
    readers = [name for name, tool in toolkit.TOOLS.items() if tool.read_only]
    await watched.check("Fee 12", mission=mission(allowed_tools=readers))
    assert "does not allow the tool create_content_update_issue" in str(watched.spider.failure)
    await watched.check(mission=mission(max_steps=1))
    assert "max_steps (1)" in str(watched.spider.failure)
    assert (watched.issues, watched.log) == ([], [])
    assert await watched.check(mission=mission(max_steps=3)) == "changed"
    assert (watched.spider.exit_code, len(watched.issues)) == (0, 1)


def test_a_wrong_mission_is_named(mission, tmp_path, cli):
    with pytest.raises(UsageError, match=r"allowed_tools.0: .*'delete_all'"):
        load_mission(mission(allowed_tools=["delete_all"]))
    with pytest.raises(UsageError, match="no mission 'other'"):
        load_mission("other")
    (tmp_path / "bad.yaml").write_text("id: [")
    with pytest.raises(UsageError, match=r"bad.yaml: line"):
        load_mission(str(tmp_path / "bad.yaml"))
    assert cli("mission", "run", "monitor_sources", "--context", "mode").exit_code == 2


def test_the_mission_runs_outside_the_checkout(site, register, shell, tmp_path):
    register(site.url("/new"), last_content_hash=None)
    register(site.url("/old"))
    command = ("mission", "run", "monitor_sources", "--context", "mode=initial-only")
    done = shell("researchbot", *command, cwd=tmp_path)
    assert (done.returncode, site.hits) == (0, [])
    assert done.stdout.endswith("1 source: 1 initial.\n")
