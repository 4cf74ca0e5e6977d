import gzip
import subprocess
from urllib.request import urlopen

from warcio.archiveiterator import ArchiveIterator

from tests.support.services import free_port, is_listening, require, wait_until
from tests.support.site import Reply, page


def records(path):
    with path.open("rb") as file:
        found = [
            (r, r.content_stream().read()) for r in ArchiveIterator(file, check_digests="raise")
        ]
    return found[1:]


async def test_a_warc_has_every_version_and_pretends_nothing(terms, site, crawl, cli, tmp_path):
    home = page("Home", "/terms", text="Now compressed.")
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "id=secret", "X-Name": "Zoë"}
    site.pages = {"/": Reply(gzip.compress(home.encode()), headers=headers), "/terms": terms.first}
    await crawl(site.url("/"))
    assert "5 exported" in cli("export", "-o", tmp_path / "all.warc.gz").stderr
    found = records(tmp_path / "all.warc.gz")
    assert [record.rec_type for record, _ in found] == ["response"] * 4 + ["revisit"]
    record, body = found[1]
    assert body == home.encode() and record.http_headers["content-length"] == str(len(body))
    assert "content-encoding" not in record.http_headers and "secret" not in str(
        record.http_headers
    )
    assert "Not as it came over the wire" in record.rec_headers["Researchbot-Note"]
    cli("export", "--at", terms.between, "-o", tmp_path / "then.warc.gz")
    assert [body for _, body in records(tmp_path / "then.warc.gz")][1:] == [terms.first.encode()]


def test_a_wacz_is_valid_and_replays_by_its_own_index(terms, cli, tmp_path):
    validator, manager, player = map(require, ("wacz", "wb-manager", "wayback"))
    wacz = tmp_path / "site.wacz"
    cli("export", "--at", terms.between, "-o", wacz)
    for command in (
        [validator, "validate", "-f", wacz],
        [manager, "init", "site"],
        [manager, "add", "--unpack-wacz", "site", wacz],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)
    port = free_port()
    server = subprocess.Popen([player, "-b", "127.0.0.1", "-p", str(port)], cwd=tmp_path)
    try:
        wait_until(lambda: is_listening(port))
        with urlopen(f"http://127.0.0.1:{port}/site/2000id_/{terms.url}") as response:
            assert response.read().decode() == terms.first
    finally:
        server.kill()
        server.wait()
