"""No committed file grows past the limit, which is made small here."""

import random
import shutil

from researchbot.archive import checks
from researchbot.archive.checks import Check, Checks, Versions
from researchbot.archive.evidence import Capture
from researchbot.reading import read_page
from researchbot.store import parts
from researchbot.times import now
from tests.support.site import page


async def test_registries_and_frontiers_are_cut_and_read_whole(
    site, crawl, archive, cli, monkeypatch
):
    monkeypatch.setattr(parts, "MAX_FILE_BYTES", 15_000)
    site.pages |= {"/": page("Home", *(f"/{n}" for n in range(1300))), "*": page("Inner")}
    await crawl(site.url(), max_pages_per_run=1, sitemap=False)
    cut = {path.name.partition(".")[0] for path in archive.crawls.glob("*/*.part-*")}
    assert cut == {"pages_0000", "frontier_overflow"}
    shutil.rmtree(archive.jobs)
    resumed = await crawl(site.url(), max_pages_per_run=1)
    assert (resumed.site.state.left, cli("verify").exit_code) == (1299, 0)
    next(archive.crawls.glob("*/pages*.part-*")).unlink()
    assert "the file is missing" in cli("verify").output


def test_evidence_is_cut_and_read_whole(archive, monkeypatch):
    monkeypatch.setattr(parts, "MAX_FILE_BYTES", 600)
    body = page("Long", text=random.Random(1).randbytes(900).hex(" ")).encode()
    capture = Capture(url="https://a.example/", fetched_at=now(), status=200, headers={}, body=body)
    read, versions = read_page(body, {}, capture.url), Versions(archive)
    for _ in range(2):
        for path in (versions.store("a", capture, read)[0], versions.keep("a", capture, read)):
            assert (versions.capture(path), versions.markdown(path)) == (capture, read.markdown)
    assert max(file.stat().st_size for file in archive.root.rglob("*.*") if file.is_file()) == 600
    assert not list(archive.root.rglob("*.damaged"))


def test_a_file_that_shrinks_leaves_no_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "MAX_FILE_BYTES", 200)
    for size, files in ((201, 3), (500, 4), (200, 1)):
        content = random.Random(size).randbytes(size)
        parts.write_whole(tmp_path / "a.json", [content])
        assert parts.read_whole(tmp_path / "a.json") == content
        assert [path.stat().st_size <= 200 for path in tmp_path.iterdir()] == [True] * files


def test_a_long_log_is_put_aside_and_still_read_in_order(archive, monkeypatch):
    monkeypatch.setattr(checks, "MAX_LOG_BYTES", 300)
    log = Checks(archive, "a")
    for number in range(12):
        log.append(Check(at=now(), verdict="unchanged", trusted=number))
    assert ([check.trusted for check in log], log.last().trusted) == (list(range(12)), 11)
    assert len(log.logs()) > 2
