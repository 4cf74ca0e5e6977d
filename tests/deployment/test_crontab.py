"""Plays the sample crontab's lines as cron would: by sh, with only the table's own variables."""

import re
import subprocess

import pytest

from tests.conftest import PROJECT

TABLE = (PROJECT / "config/crontab").read_text()
JOBS = re.findall(r"^#?\d+ \S+ \* \* \* (.*)", TABLE, re.MULTILINE)


@pytest.mark.parametrize("secrets", ["", "GH_TOKEN=t\nRESEARCHBOT_NOTIFY='json://a?b=1&c=2'\n"])
def test_every_job_gets_the_archive_and_the_secrets(tmp_path, secrets):
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("researchbot", "scrapy"):
        program = tmp_path / ".venv/bin" / name
        program.write_text('#!/bin/sh\necho "$RESEARCHBOT_DATA $GH_TOKEN $RESEARCHBOT_NOTIFY"')
        program.chmod(0o700)
    if secrets:
        (tmp_path / ".env").write_text(secrets)
    variables = dict(re.findall(r"^(\w+)=(.*)", TABLE, re.MULTILINE))
    expected = ["/opt/researchbot/data", *(["t", "json://a?b=1&c=2"] if secrets else [])]
    assert len(JOBS) == 3 and "%" not in "".join(JOBS)  # cron ends a command at a percent sign.
    for job in JOBS:
        command = ["/bin/sh", "-c", job.replace("/opt/researchbot", str(tmp_path))]
        assert subprocess.check_output(command, env=variables, text=True).split() == expected
