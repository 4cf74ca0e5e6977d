"""What a crawl leaves in the archive, at first and on a refresh."""

import gzip
import json
import shutil
from collections import Counter
from hashlib import sha256
from itertools import count

import pytest

from tests.support import stored
from tests.support.site import Reply, page, redirect


async def test_a_page_is_stored_with_its_original_and_no_cookie(site, crawl, archive):
    html = page("Café", "/twin-a", "/twin-b")
    site.pages = {
        "/": Reply(html, headers={"Set-Cookie": "id=secret", "ETag": '"1"'}),
        "*": page("Twin"),
    }
    await crawl(site.url("/"))
    pages, source = stored.pages(archive), stored.source(archive)
    folder = archive.root / pages["/"]["path"]
    digest = sha256((folder / "content.md").read_bytes()).hexdigest()
    identity = sha256(site.url("/").encode()).hexdigest()[:16]
    assert folder.parent == archive.evidence / "127.0.0.1" / identity / digest[0] / digest[1:3]
    assert folder.name.startswith(digest[:16] + "-")
    assert gzip.decompress((folder / "original.gz").read_bytes()) == html.encode()
    metadata = json.loads((folder / "metadata.json").read_text())
    assert (metadata["url"], metadata["title"], metadata["status"]) == (site.url("/"), "Café", 200)
    assert "set-cookie" not in metadata["headers"]
    assert b"id=secret" not in stored.everything(archive)
    assert pages["/twin-a"]["content_hash"] == pages["/twin-b"]["content_hash"]
    assert pages["/twin-a"]["path"] != pages["/twin-b"]["path"]
    assert (source["last_content_hash"], source["last_etag"]) == (digest, '"1"')
    assert (source["total_pages_acquired"], source["status"]) == (3, "active")


async def test_pages_spread_over_shards_and_registry_files(site, crawl, archive):
    links = [f"/{n}" for n in range(199)] + [f"/{n}.png" for n in range(400)]
    site.pages = {"/": page("Home", *links), "*": lambda hit: page(hit.path)}
    await crawl(site.url("/"))
    folders = list(archive.evidence.glob("*/*/*/*/*"))
    shards = Counter(folder.parent.parent.name for folder in folders)
    assert (len(folders), sorted(shards)) == (200, list("0123456789abcdef"))
    assert all(len(list(folder.iterdir())) == 3 for folder in folders)
    files = sorted(archive.crawls.glob("*/pages_*.json"))
    assert [len(json.loads(path.read_text())) for path in files] == [500, 100]


async def test_a_refresh_lists_what_was_added_changed_and_removed(site, crawl_on_both, archive):
    site.etags = True
    site.pages = {name: page(name) for name in ("/same", "/gone", "/down", "/walled", "/moved")} | {
        "/": page("Home", "/same", "/fee", "/gone", "/down", "/walled", "/moved"),
        "/fee": page("Fee", text="The fee is 10 crowns."),
    }
    await crawl_on_both(site.url("/"))
    before, source = stored.pages(archive), stored.source(archive)
    site.hits.clear()
    site.pages |= {
        "/fee": page("Fee", "/new", text="The fee is 12 crowns."),
        "/new": page("New"),
        "/gone": Reply(status=410),
        "/down": Reply(status=500),
        "/walled": "<title>Just a moment...</title><p>Checking your browser</p>",
        "/moved": redirect("/same"),
    }
    spider = await crawl_on_both(site.url("/"))
    after, summary = stored.pages(archive), spider.summary()
    assert "Refresh: 1 added, 1 changed, 1 removed." in summary
    assert {f"  changed: {site.url('/fee')}", f"  moved: {site.url('/moved')}"} <= set(summary)
    assert {hit.path for hit in site.hits if hit.status == 304} == {"/", "/same"}
    assert after["/"]["links"] == before["/"]["links"] != []
    assert [v["path"] for v in after["/fee"]["versions"]] == [
        before["/fee"]["path"],
        after["/fee"]["path"],
    ]
    for path in ("/down", "/walled"):
        assert (after[path]["status"], after[path]["path"]) == ("failed", before[path]["path"])
    assert all((archive.root / entry["path"]).is_dir() for entry in before.values())
    assert stored.source(archive)["last_etag"] == source["last_etag"]
    site.pages["/gone"] = page("/gone")
    assert (
        "Refresh: 1 added, 0 changed, 0 removed." in (await crawl_on_both(site.url("/"))).summary()
    )


@pytest.mark.parametrize("lose_job_folder", [False, True])
async def test_a_site_with_only_noise_rewrites_nothing(site, crawl, archive, lose_job_folder):
    visits = count(2)

    def noisy(hit):
        n = next(visits)
        html = page("Home", "/plain", "/missing").replace("<main>", f"<!-- {n} --><main>")
        return Reply(
            html.replace("</main>", f"<p>Updated {n} minutes ago</p></main>"),
            headers={"ETag": f'"{n}"'},
        )

    site.pages = {"/": noisy, "/plain": page("Plain")}
    await crawl(site.url("/"))

    def kept():
        registry = stored.snapshot(archive.crawls, "*/pages_*")
        return registry | stored.snapshot(archive.evidence) | stored.snapshot(archive.sources)

    before = kept()
    if lose_job_folder:
        shutil.rmtree(archive.jobs)
    spider = await crawl(site.url("/"))
    assert "Refresh: 0 added, 0 changed, 0 removed." in spider.summary()
    assert kept() == before


async def test_new_selectors_read_the_originals_again_and_report_no_change(site, crawl, archive):
    site.etags = True
    site.pages = {
        "/": page("Home").replace("</main>", '<p class="ad">Buy our fine jam.</p></main>')
    }
    await crawl(site.url("/"))
    first = stored.pages(archive)["/"]
    [path] = archive.sources.glob("*.yaml")
    path.write_text("# Mine.\ndrop: .ad\n" + path.read_text())
    spider = await crawl(site.url("/"))
    [version] = stored.pages(archive)["/"]["versions"]
    assert site.page_hits[-1].status == 304
    assert "jam" not in stored.content(archive, "/")
    assert "jam" in (archive.root / first["path"] / "content.md").read_text()
    assert version["earlier_readings"] == [first["path"]]
    assert "Refresh: 0 added, 0 changed, 0 removed." in spider.summary()
    assert path.read_text().startswith("# Mine.\ndrop: .ad\n")


async def test_lost_evidence_is_fetched_again(site, crawl, archive, cli):
    site.etags = True
    site.pages = {"/": page("Home", "/a", "/b"), "*": lambda hit: page(hit.path)}
    await crawl(site.url("/"))
    pages = stored.pages(archive)
    shutil.rmtree(archive.root / pages["/a"]["path"])
    (archive.root / pages["/b"]["path"] / "content.md").unlink()
    spider = await crawl(site.url("/"))
    assert "Refresh: 0 added, 0 changed, 0 removed." in spider.summary()
    assert cli("verify").exit_code == 0


async def test_a_changed_page_whose_original_is_damaged_is_judged_by_hash(site, crawl, archive):
    site.pages = {"/": page("Fee", text="The fee is 10 crowns.")}
    await crawl(site.url("/"))
    (archive.root / stored.pages(archive)["/"]["path"] / "original.gz").write_bytes(b"junk")
    site.pages = {"/": page("Fee", text="The fee is 12 crowns.")}
    await crawl(site.url("/"))
    assert len(stored.pages(archive)["/"]["versions"]) == 2


async def test_feeds_get_one_row_a_url(site, crawl, tmp_path):
    site.pages = {"/": page("Home", "/missing")}
    await crawl(site.url("/"), FEEDS={str(tmp_path / "rows.json"): {"format": "json"}})
    rows = json.loads((tmp_path / "rows.json").read_text())
    assert [(row["status"], row["title"]) for row in rows] == [("fetched", "Home"), ("failed", "")]


async def test_a_restart_mends_damaged_files_and_keeps_what_it_found(site, crawl, archive, cli):
    site.pages = {"/": page("Home")}
    await crawl(site.url("/"))
    folder = archive.root / stored.pages(archive)["/"]["path"]
    (folder / "content.md").write_text("junk")
    (folder / "original.gz").write_text("junk")
    await crawl(site.url("/"), force_restart=True)
    assert cli("verify").exit_code == 0
    assert (folder / "content.md.damaged").read_text() == "junk"
