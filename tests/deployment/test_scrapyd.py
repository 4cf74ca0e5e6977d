"""A real Scrapyd that has only the deployed egg to import researchbot from."""

import json
import os
import shutil
import site as site_module
import subprocess
import sys
import threading
import venv
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from researchbot.store.runs import recent_runs
from tests.conftest import PROJECT
from tests.support import stored
from tests.support.services import free_port, is_listening, wait_until
from tests.support.site import page


@pytest.fixture
def scrapyd(tmp_path, archive):
    home, port = tmp_path / "daemon", free_port()
    venv.create(home / "env", symlinks=True)
    # This sees our dependencies but not the editable install, which would shadow the egg.
    [packages] = home.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site_module.getsitepackages()))
    python = home / "env/bin/python"
    environment = os.environ | {"RESEARCHBOT_DATA": str(archive.root), "PYTHONPATH": ""}
    probe = subprocess.run(
        [python, "-c", "import researchbot"], cwd=home, env=environment, capture_output=True
    )
    assert probe.returncode == 1
    configuration = (PROJECT / "config/scrapyd.conf").read_text()
    (home / "scrapyd.conf").write_text(
        configuration.replace("6800", str(port)).replace("1.0", "0.1")
    )
    daemon = subprocess.Popen(
        [python, "-m", "scrapyd"], cwd=home, env=environment, stdout=subprocess.DEVNULL
    )
    try:
        wait_until(lambda: is_listening(port))
        deploy(tmp_path / "clone", port)
        yield f"http://127.0.0.1:{port}"
    finally:
        daemon.terminate()
        daemon.wait()


def deploy(clone, port):
    shutil.copytree(
        PROJECT / "researchbot", clone / "researchbot", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(PROJECT / name, clone)
    (clone / "scrapy.cfg").write_text(
        (PROJECT / "scrapy.cfg").read_text().replace("6800", str(port))
    )
    subprocess.run([sys.executable, "-m", "scrapyd_client.deploy", "local"], cwd=clone, check=True)


def test_all_three_spiders_run_from_the_egg(scrapyd, site, archive, cli):
    def post(action, **fields):
        form = urlencode({"project": "researchbot"} | fields).encode()
        with urlopen(f"{scrapyd}/{action}.json", form) as reply:
            return json.load(reply)

    def schedule(spider, **arguments):
        return post("schedule", spider=spider, setting="DOWNLOAD_DELAY=0", **arguments)["jobid"]

    def ending(job):
        return wait_until(
            lambda: next((r for r in recent_runs(archive) if r.job == job and r.ended_at), None)
        )

    cancelled = threading.Event()
    site.pages = {
        "/": page("Kettle", "/slow", text="Price: $49.00"),
        "/slow": lambda hit: cancelled.wait(90) and page("Slow"),
    }
    job = schedule("site", url=site.url("/"))
    wait_until(lambda: "/slow" in site.paths)
    post("cancel", job=job)
    assert (ending(job).outcome, stored.state(archive)["status"]) == ("interrupted", "paused")
    cancelled.set()
    assert ending(schedule("site", url=site.url("/"))).outcome == "finished"
    assert site.paths == ["/", "/slow", "/slow"]

    site.pages["/"] = page("Kettle", "/slow", text="Price: $52.00")
    jobs = [
        schedule("monitor", force="true"),
        schedule("extract", url=site.url("/"), fields="price"),
        schedule("site", url=site.url("/missing/")),
    ]
    assert [ending(job).outcome for job in jobs] == ["finished", "finished", "failed"]
    [issue] = archive.issues.glob("*.md")
    assert "52.00" in issue.read_text()
    assert "HTTP 404" in cli("status").stdout
