import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from researchbot.archive.seals.sealing import seal_and_sign
from researchbot.archive.seals.timestamps import TimestampError, check_timestamp, request_timestamp
from tests.support import stored
from tests.support.services import require
from tests.support.site import Reply, page
from tests.support.timestamps import TimestampService

V1 = Path(__file__).parent.parent / "formats/v1"


def seals(archive):
    return sorted(archive.root.glob("knowledge-graph/seals/0*"))


def backdate(path):
    path.write_text(re.sub(r'"(fetched_at|at)": ?"\d{4}', r'"\1": "2019', path.read_text()))


def test_verify_names_what_was_edited_removed_or_backdated(terms, cli, archive, tmp_path):
    assert "2 seals, 0 signed" in cli("verify").stdout
    entry, [registry] = stored.pages(archive)["/terms"], archive.crawls.glob("*/pages_*")
    folder, (first, last) = archive.root / entry["versions"][0]["path"], seals(archive)

    def unlist():
        entries = stored.entries(archive)
        del entries[1]["versions"][0]
        registry.write_text(json.dumps(entries))

    def edit(path):
        return lambda: path.write_text(path.read_text().replace("t", "T", 1))

    head = first.with_name("HEAD")
    tamperings = [
        (folder / "metadata.json", lambda: backdate(folder / "metadata.json")),
        (folder / "metadata.json", lambda: (unlist(), shutil.rmtree(folder))),
        (registry, lambda: backdate(registry)),
        (registry, unlist),
        (first / "seal.txt", edit(first / "seal.txt")),
        (first / "contents.jsonl", edit(first / "contents.jsonl")),
        (last / "seal.txt", lambda: shutil.rmtree(last)),
        (head, edit(head)),
        (head, lambda: shutil.rmtree(head.parent)),
    ]
    shutil.copytree(archive.root, tmp_path / "whole")
    for named, tamper in tamperings:
        tamper()
        result = cli("verify")
        assert result.exit_code == 1 and str(named.relative_to(archive.root)) in result.stdout
        shutil.copytree(tmp_path / "whole", archive.root, dirs_exist_ok=True)
    assert cli("verify").exit_code == 0


async def test_a_later_run_does_not_cover_an_edit_up(terms, site, crawl, cli, archive):
    backdate(archive.root / stored.pages(archive)["/"]["path"] / "metadata.json")
    shutil.rmtree(archive.cache)
    site.pages["/terms"] = page("Terms", text="Anything goes.")
    await crawl(site.url("/"), force_restart=True)
    assert "has changed since it was sealed" in cli("verify").stdout
    assert "has changed" in cli("bundle", site.url("/"), "-o", archive.root / "b.zip").stderr
    assert not (archive.root / "b.zip").exists()


async def test_only_a_run_that_stores_something_seals(site, crawl, run_spider, cli, archive):
    site.pages["/"] = page("Fees", text="Ten euros.")
    await crawl(site.url("/"))
    before = stored.snapshot(archive.cache, "index*")
    await run_spider("monitor", force=True)
    await crawl(site.url("/"))
    assert len(seals(archive)) == 1 and stored.snapshot(archive.cache, "index*") == before
    site.pages["/"] = page("Fees", text="Twelve euros.")
    await run_spider("monitor", force=True)
    assert len(seals(archive)) == 2 and cli("verify").exit_code == 0
    [log] = archive.checks.glob("*/log.jsonl")
    backdate(log)
    assert "log.jsonl: the version" in cli("verify").stdout


@pytest.mark.parametrize("clean", [True, False])
async def test_the_chain_holds_through_a_rollback(terms, site, crawl, cli, archive, clean):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        subprocess.run([require("git"), *identity, *arguments], cwd=archive.root, check=True)

    git("init", "-q"), git("add", "."), git("commit", "-qm", "Two versions")
    for text in ("Lost in the rollback.", "Kept."):
        git("reset", "-q", "--hard")
        if clean:
            git("clean", "-qfd")
        assert cli("verify").exit_code == 0
        site.pages["/terms"] = page("Terms", text=text)
        await crawl(site.url("/"))
    findings = json.loads(cli("verify", "--json").stdout)
    assert (findings["problems"], findings["seals"]["count"]) == ([], 3)
    assert findings["seals"]["unsealed"] == 0
    assert cli("search", "rollback", "--all-versions").stdout == ""


async def test_what_a_run_left_unsealed_or_lost_is_sealed_later(site, crawl, cli, archive):
    site.pages["/"] = page("Home")
    await crawl(site.url("/"), SEAL_AT_CLOSE=False)
    result = cli("verify")
    assert result.exit_code == 0 and "Not sealed yet: 1 version" in result.stdout
    await crawl(site.url("/"))
    shutil.rmtree(archive.root / stored.pages(archive)["/"]["path"])
    await crawl(site.url("/"))
    result = cli("verify")
    assert result.exit_code == 0 and "was lost and has been stored again" in result.stdout


def test_an_older_archive_is_checked_and_then_sealed(cli, archive):
    shutil.copytree(V1, archive.root)
    assert "Not sealed yet: 3 versions" in cli("verify").stdout
    seal_and_sign(archive, None)
    assert "1 seal, 0 signed" in cli("verify").stdout
    shutil.rmtree(seals(archive)[0].parent)
    metadata = next(archive.evidence.rglob("metadata.json"))
    backdate(metadata)
    assert f"{metadata.relative_to(archive.root)}: it is dated 2019" in cli("verify").stdout


async def test_seals_are_signed_once_the_service_is_back(
    site, make_site, crawl, cli, archive, tmp_path, caplog
):
    service, site.pages["/"] = make_site({"/tsr": Reply(status=503)}), page("Home")
    url = service.url("/tsr").replace("//", "//user:secret@")
    assert (await crawl(site.url("/"), RESEARCHBOT_TSA=url)).exit_code == 0
    assert "1 seal not signed" in caplog.text and "secret" not in caplog.text
    service.pages["/tsr"] = TimestampService(tmp_path / "tsa")
    for _ in range(2):
        await crawl(site.url("/"), RESEARCHBOT_TSA=url)
    assert "1 seal, 1 signed" in cli("verify").stdout and len(service.hits) == 2
    signature = seals(archive)[0] / "seal.tsr"
    signature.write_bytes(request_timestamp(url, b"something else"))
    assert "seal.tsr: the signature is for other content" in cli("verify").stdout


def test_only_a_true_signature_is_taken(site, tmp_path):
    site.pages["/"] = TimestampService(tmp_path / "tsa", key=["rsa:2048"])
    reply = request_timestamp(site.url("/"), b"seal")
    stamp = check_timestamp(reply, b"seal")
    assert "Test clock" in stamp.signer
    written = f"{stamp.at:%Y%m%d%H%M%S}".encode()
    for forged in (
        reply.replace(written, b"2019" + written[4:]),
        reply[:-1] + bytes([reply[-1] ^ 1]),
    ):
        with pytest.raises(TimestampError, match="not valid"):
            check_timestamp(forged, b"seal")
    refusal = bytes.fromhex("30053003020102")
    for body, fault in ((reply, "another request"), (refusal, "refused"), ("<p>", "not a signed")):
        site.pages["/"] = Reply(body)
        with pytest.raises(TimestampError, match=fault):
            request_timestamp(site.url("/"), b"seal")
