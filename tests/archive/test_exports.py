"""What programs get: links that reach their section, front matter, llms.txt and chunks."""

import json
import random
import re

import lxml.html
import pytest
import pytest_twisted
import yaml
from markdown_it import MarkdownIt

from researchbot.archive.export.chunks import chunks_of
from researchbot.archive.sections import Anchors, Sectioned
from researchbot.times import now
from tests.support import stored
from tests.support.site import page

PLACES = {
    "sec-2": "Fees and charges",
    "term": "A berth is a place to moor.",
    "item": "Pay on arrival.",
    "row": "Winter",
    "code": "pay --now",
    "é|x": "Dues are yearly.",
}


def guide(fee=10):
    return page("Guide: [draft]").replace(
        "</main>",
        f"""<h2 id="sec-2">Fees and charges</h2><p>The fee is {fee} euros.</p>
        <p id="term">A berth is a place to moor.</p>
        <ol><li>Arrive.<ul><li id="item">Pay on arrival.</li></ul></li>
        <li><pre id="code">pay --now</pre></li></ol>
        <section id="seasons"><h2>Seasons</h2><table><tr><th>When</th><th>Open</th></tr>
        <tr id="row"><td>Winter</td><td>No</td></tr></table>
        <blockquote><p id="é|x">Dues are yearly.</p></blockquote></section></main>""",
    )


@pytest_twisted.async_fixture()
async def manual(site, crawl):
    links = [f"/docs/#{name}" for name in [*PLACES, "nowhere"]]
    site.pages = {"/": page("Home", *links, "/docs/index.html"), "/docs/": guide()}
    site.pages["/docs/index.html"] = guide()
    await crawl(site.url("/"), sitemap=False)
    return site


def rendered(markdown):
    return lxml.html.fromstring(MarkdownIt().enable("table").render(markdown))


def chunks(cli, *options):
    return list(map(json.loads, cli("export", "--chunks", *options).stdout.splitlines()))


def test_links_reach_their_places_and_the_text_stays(manual, cli, tmp_path, archive):
    cli("export", "-o", tmp_path / "tree")
    assert [path.name for path in (tmp_path / "tree/docs").iterdir()] == ["index.md"]
    links = rendered((tmp_path / "tree/index.md").read_text()).xpath("//a/@href")
    assert links[0] == "docs/index.md#sec-2" and links[-2:] == ["docs/index.md"] * 2
    exported = rendered((tmp_path / "tree/docs/index.md").read_text())
    for name, text in PLACES.items():
        [following] = exported.xpath(
            "//a[@id=$id]/following::text()[normalize-space()][1]", id=name
        )
        assert following.strip() == text
    original = rendered(stored.content(archive, "/docs/"))
    assert exported.text_content().split() == original.text_content().split()
    assert [len(doc.xpath("//h2|//li|//td|//pre")) for doc in (exported, original)] == [8, 8]


def test_anchors_are_found_in_text_that_another_reader_wrote(manual, cli, tmp_path, archive):
    content = archive.root / stored.pages(archive)["/docs/"]["path"] / "content.md"
    content.write_text(
        "An older reader kept this.\n\n" + content.read_text().replace("berth", "*berth*")
    )
    cli("export", "-o", tmp_path / "tree")
    assert '<a id="term"></a>A *berth*' in (tmp_path / "tree/docs/index.md").read_text()


def test_front_matter_and_llms_txt(manual, cli, tmp_path):
    cli("export", "-o", tmp_path / "tree", "--front-matter")
    values = yaml.safe_load((tmp_path / "tree/docs/index.md").read_text().split("---\n")[1])
    assert (values["title"], values["url"]) == ("Guide: [draft]", manual.url("/docs/"))
    listing = rendered((tmp_path / "tree/llms.txt").read_text())
    assert listing.xpath("//h1/text()") == ["Home"]
    links = [(link.text, link.get("href")) for link in listing.xpath("//li/a")]
    assert links == [("Home", "index.md"), ("Guide: [draft]", "docs/index.md")]


@pytest.mark.parametrize("name", ["tree", "a.jsonl", "a.wacz"])
def test_an_export_that_fails_leaves_nothing(manual, cli, tmp_path, archive, name):
    (archive.root / stored.pages(archive)["/docs/"]["path"] / "metadata.json").unlink()
    (archive.root / stored.pages(archive)["/docs/index.html"]["path"] / "content.md").unlink()
    assert cli("export", "-o", tmp_path / name).exit_code == 1
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


async def test_an_edit_renews_only_its_sections_chunks(manual, crawl, cli):
    before, then = chunks(cli), now().isoformat()
    assert {"url": manual.url("/docs/#seasons"), "headings": ["Guide: [draft]", "Seasons"]} in [
        {name: chunk[name] for name in ("url", "headings")} for chunk in before
    ]
    manual.pages["/docs/"] = guide(12)
    await crawl(manual.url("/"))
    removed, added = chunks(cli, "--since", then)
    assert (removed["change"], added["change"]) == ("removed", "added")
    assert added["url"] == manual.url("/docs/#sec-2") and "12 euros" in added["text"]
    ids = {chunk["id"] for chunk in before} - {removed["id"]} | {added["id"]}
    assert ids == {chunk["id"] for chunk in chunks(cli)}


@pytest.mark.parametrize("seed", range(30))
def test_chunks_lose_nothing_and_cut_only_what_they_must(seed):
    chance, count = random.Random(seed), iter(range(10**6))

    def words(most):
        return " ".join(f"w{next(count)}" for _ in range(chance.randint(1, most)))

    def lines(form, most):
        return "\n".join(form.format(words(6)) for _ in range(chance.randint(1, most)))

    makers = [
        lambda: f"{'#' * chance.randint(1, 3)} {words(3)}",
        lambda: words(90),
        lambda: f"```sh\n{lines('# {}', 20)}\n```",
        lambda: f"| Name |\n| --- |\n{lines('| {} |', 20)}",
        lambda: lines("- {}", 20),
    ]
    blocks = [chance.choice(makers)() for _ in range(12)]
    markdown, size = "\n\n".join(blocks) + "\n", chance.randint(100, 600)
    found = list(chunks_of(Sectioned(markdown, Anchors({}, {})), "http://a.test/", "", size))
    texts = [chunk.text for chunk in found]
    assert re.findall(r"w\d+", " ".join(texts)) == re.findall(r"w\d+", markdown)
    assert max(map(len, texts)) <= size and len({chunk.id for chunk in found}) == len(found)
    # Two lists in a row are one list.
    fitting = [block for block in blocks if len(block) <= size and not block.startswith("-")]
    assert all(any(block in text for text in texts) for block in fitting)
    assert all(text.count("```") % 2 == 0 for text in texts)
    assert all("| Name |" in text for text in texts if "| w" in text)
