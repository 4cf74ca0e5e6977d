"""pages, export and verify, on a real crawl."""

import json
import re
import shutil
from urllib.parse import unquote

import pytest
import pytest_twisted

from researchbot.times import now
from tests.support import stored
from tests.support.site import Reply, page, redirect

NAMES = [
    "/guide/",
    "/guide/A.html",
    "/guide/a.html",
    "/guide/a.md/b",
    "/find?q=1/2",
    "/%2e%2ex/a b",
    "/" + "n" * 400,
]


@pytest_twisted.async_fixture()
async def crawled(site, crawl):
    code = f"<pre>see [the guide]({site.url('/guide/')})</pre>"
    site.pages = {
        "/": page("Home", *NAMES, "/old#part", "/missing", "/x.png", "http://example.org/"),
        "/guide/": page("Guide", "/", "a.html").replace("</main>", code + "</main>"),
        "/old": redirect("/guide/"),
        "/missing": Reply(status=404),
        "*": lambda hit: page(f"About {hit.path[:40]}"),
    }
    await crawl(site.url("/"), sitemap=False)
    return site


def test_pages_lists_reasons_and_filters(crawled, cli):
    lines = cli("pages", "--status", "FAILED", "--status", "skipped").stdout.splitlines()[1:]
    assert len(lines) == 2
    assert f"HTTP 404 Not Found (linked from {crawled.url('/')})" in " ".join(lines)
    listed = json.loads(
        cli("pages", crawled.url("/guide/"), "--json", "--status", "fetched").stdout
    )
    assert len(listed) == 8
    assert "Guide" in cli("pages", crawled.origin).stdout
    assert "no crawl starts at" in cli("pages", "example.org").stderr


def test_a_tree_has_a_file_for_each_page_and_working_links(crawled, cli, tmp_path):
    folder = tmp_path / "tree"
    assert "8 exported" in cli("export", "-o", folder).stderr
    files = {path.relative_to(folder).as_posix().lower() for path in folder.rglob("*.md")}
    assert len(files) == 8 and {"index.md", "guide/index.md", "guide/a.md"} <= files
    home = (folder / "index.md").read_text()
    relative = [link for link in re.findall(r"\]\((\S+)\)", home) if "://" not in link]
    assert len(relative) == 8 and relative.count("guide/index.md") == 2
    assert all((folder / unquote(link.partition("#")[0])).is_file() for link in relative)
    guide = (folder / "guide/index.md").read_text()
    assert "(../index.md)" in guide and f"see [the guide]({crawled.url('/guide/')})" in guide


async def test_since_gives_what_was_added_changed_and_removed(crawled, crawl, cli, tmp_path):
    folder, moment = tmp_path / "tree", now().isoformat()
    cli("export", "-o", folder)
    (folder / "mine.md").write_text("My own notes.")
    crawled.pages |= {
        "/guide/": page("Guide", "new", text="All new."),
        "/guide/a.md/b": Reply(status=404),
    }
    await crawl(crawled.url("/"))
    rows = [json.loads(line) for line in cli("export", "--since", moment).stdout.splitlines()]
    changes = {row["url"].removeprefix(crawled.origin): row["change"] for row in rows}
    assert changes == {"/guide/": "changed", "/guide/new": "added", "/guide/a.md/b": "removed"}
    assert "/guide/a.md/b" in cli("pages", "--status", "removed").stdout
    for since in (["--since", moment], []):
        cli("export", "-o", folder, *since)
        assert len(list(folder.rglob("*.md"))) == 9
        assert (folder / "mine.md").exists() and not (folder / "guide/a_md/b.md").exists()


async def test_one_file_holds_each_page_once(crawled, crawl, cli, tmp_path):
    await crawl(crawled.url("/guide/"))
    cli("export", "-o", tmp_path / "all.md")
    assert (tmp_path / "all.md").read_text().count("Source: <") == 8
    assert cli("export", "--format", "tree").exit_code == 2
    assert cli("export", "--format", "tree", "-o", tmp_path / "all.md").exit_code == 2


def test_verify_names_each_damaged_file(crawled, cli, archive):
    assert "all intact" in cli("verify", crawled.url("/")).stdout
    paths = [entry["path"] for entry in stored.entries(archive) if entry["path"]]
    damaged = [
        f"{path}/{name}"
        for path, name in zip(paths, ["content.md", "original.gz", "metadata.json"], strict=False)
    ]
    for name in damaged:
        (archive.root / name).write_text("changed")
    shutil.rmtree(archive.root / paths[3])
    result = cli("verify")
    assert result.exit_code == 1
    assert all(name in result.stdout for name in [*damaged, paths[3]])
    assert not any(path in result.stdout for path in paths[4:])


@pytest.mark.parametrize("name", ["state.yaml", "pages_0000.json"])
@pytest.mark.parametrize("content", ["[{", None])
def test_verify_names_a_damaged_crawl_file(crawled, cli, archive, name, content):
    [path] = archive.crawls.glob(f"*/{name}")
    path.write_text(content) if content else path.unlink()
    result = cli("verify", "--json")
    assert result.exit_code == 1 and name in json.loads(result.stdout)["problems"][0]


@pytest.mark.parametrize("command", ["pages", "verify", "export", "status"])
def test_a_missing_archive_is_an_error(cli, command):
    result = cli(command)
    assert result.exit_code == 1 and "there is no archive" in result.stderr


async def test_a_tree_spares_others_files_and_follows_a_second_site(
    crawled, make_site, crawl, cli, tmp_path
):
    (tmp_path / "index.md").write_text("Mine.")
    assert "is in the way" in cli("export", "-o", tmp_path).stderr
    assert (tmp_path / "index.md").read_text() == "Mine."
    cli("export", "-o", tmp_path / "tree")
    await crawl(make_site({"/": page("Other")}).url("/"))
    cli("export", "-o", tmp_path / "tree")
    assert len(list((tmp_path / "tree").rglob("*.md"))) == 9
