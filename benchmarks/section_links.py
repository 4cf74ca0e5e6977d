"""Links in an exported tree: python -m benchmarks.section_links SITE [DATA]

SITE is python, postgresql or django. The manual is crawled through nginx, unless the folder DATA
holds it already, and exported. GitHub's renderer, cmark-gfm, turns each file into HTML. A link is
broken if its file or its anchor isn't there. A link that names a part of a page in the archive, and
only the page in the tree, has lost its anchor.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import cmarkgfm
import lxml.html
from cmarkgfm.cmark import Options

from benchmarks.harness import DOCS, nginx, researchbot
from researchbot.urls import url_key

SITES = DOCS | {"django": Path("/usr/share/doc/python-django-doc/html")}


def rendered(markdown: str) -> lxml.html.HtmlElement:
    html = cmarkgfm.markdown_to_html_with_extensions(markdown, Options.CMARK_OPT_UNSAFE, ["table"])
    return lxml.html.fromstring(f"<div>{html}</div>")


def check(tree: Path, stored: dict[str, str]) -> Counter[str]:
    """`stored` is each page's Markdown in the archive, by its URL's key."""
    urls = json.loads((tree / ".researchbot-export.json").read_text())
    anchors, links, counts = {}, [], Counter[str]()
    for file in tree.rglob("*.md"):
        page, before = (
            rendered(file.read_text()),
            rendered(stored[urls[str(file.relative_to(tree))]]),
        )
        anchors[file] = set(page.xpath("//@id"))
        pairs = zip(page.xpath("//a/@href"), before.xpath("//a/@href"), strict=True)
        links += [(file, urlsplit(now), was) for now, was in pairs if not urlsplit(now).scheme]
        counts["pages whose text differs"] += (
            page.text_content().split() != before.text_content().split()
        )
    for file, link, was in links:
        target = (file.parent / unquote(link.path)).resolve()
        counts["links"] += 1
        counts["to a section"] += "#" in was
        counts["broken"] += target not in anchors or unquote(link.fragment) not in {
            "",
            *anchors[target],
        }
        counts["lost their anchor"] += "#" in was and not link.fragment
    return counts


def main(site: str, data: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive, tree = ["--data", data or f"{folder}/data"], Path(folder, "tree").resolve()
        if not Path(archive[1]).exists():
            with nginx(SITES[site]) as served:
                crawl = researchbot("crawl", served.origin, "--delay", 0, *archive)
                subprocess.run([*crawl, "--exclude", "*/_sources/*"], check=True)
        subprocess.run(researchbot("export", "-o", tree, *archive), check=True)
        lines = subprocess.check_output(researchbot("export", *archive)).splitlines()
        stored = {url_key(page["url"]): page["markdown"] for page in map(json.loads, lines)}
        print(site, dict(check(tree, stored)))


if __name__ == "__main__":
    main(*sys.argv[1:])
