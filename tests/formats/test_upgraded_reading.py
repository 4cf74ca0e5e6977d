"""Better reading changes the text of documents that did not change, which must raise no alarm.

v1-documents is an archive that the first release wrote. Never edit it. It has a site with pages,
PDFs, a feed, a CSV file and a Word file that was skipped, and one reported change in a PDF.
"""

import gzip
import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.utils.defer import deferred_from_coro

from researchbot.monitoring.cycle import Cycle
from researchbot.runtime.launch import project_settings
from researchbot.times import now
from tests.support.documents import DOCX, docx
from tests.support.site import Reply

HOME = "http://quay.example/"
FEES = f"{HOME}fees.pdf"
RELEASED = Path(__file__).with_name("v1-documents")


@pytest.fixture(autouse=True)
def site(archive, web):
    """Serves what the archive holds, and what its reader could not get to."""
    shutil.copytree(RELEASED, archive.root)
    stored = [(json.loads(path.read_bytes()), path) for path in RELEASED.rglob("metadata.json")]
    for told, path in sorted(stored, key=lambda pair: pair[0]["fetched_at"]):
        body = gzip.decompress(path.with_name("original.gz").read_bytes())
        web.pages[told["url"]] = Reply(body, type=told["headers"]["content-type"])
    web.pages[f"{HOME}hire.docx"] = Reply(docx("The shed is for hire."), type=DOCX)
    return web


@pytest.fixture
def run(archive):
    settings = project_settings({"RESEARCHBOT_DATA": str(archive.root), "DOWNLOAD_DELAY": 0})
    return lambda: deferred_from_coro(Cycle(AsyncCrawlerRunner(settings), 100).run({}))


def new_issues(archive):
    files = archive.issues.glob("*.md")
    return [file.read_text() for file in files if not (RELEASED / "issues" / file.name).exists()]


@pytest.mark.parametrize("saved_again", [False, True])
async def test_the_same_documents_are_no_news(site, run, archive, cli, saved_again):
    for url in (HOME, FEES, f"{HOME}rules", f"{HOME}boats.csv", f"{HOME}news.rss"):
        site.pages[url].body += b"\n" * saved_again
    await run()
    assert f"{HOME}rules" in site.paths and new_issues(archive) == []
    assert "| North | 1 | 12.00 |" in cli("show", FEES).stdout
    assert "price: 4.00" in cli("show", f"{HOME}news.rss").stdout
    assert "Only one version" in cli("diff", f"{HOME}rules").stdout
    [change] = json.loads(cli("diff", FEES, "--json").stdout)["passages"]
    assert (change["before"], change["after"]) == ("North | 1 | 10.00", "North | 1 | 12.00")
    since = (now() - timedelta(days=1)).date()
    exported = map(json.loads, cli("export", "--since", since).stdout.splitlines())
    assert [(one["url"], one["change"]) for one in exported] == [(f"{HOME}hire.docx", "added")]
    assert cli("verify").exit_code == 0


async def test_a_refresh_reads_anew_and_a_real_change_is_still_reported(
    site, crawl, run, archive, cli
):
    await crawl(HOME)
    assert "| Tern | 7 |" in cli("show", f"{HOME}boats.csv").stdout
    assert "Only one version" in cli("diff", f"{HOME}boats.csv").stdout
    site.pages[FEES].body = site.pages[FEES].body.replace(b"60.00", b"65.00")
    await run()
    issues = new_issues(archive)
    assert issues and all("65.00" in one and "hire.docx" not in one for one in issues)
