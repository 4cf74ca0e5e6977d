"""How much of four documentation sites survives reading, with both converters.

Each page is read, its Markdown is rendered back to HTML with markdown-it, and that is compared with
the content area of the original:

  code    <pre> blocks whose text comes back exactly, apart from blank lines at either end
  cells   non-empty cells that come back as a cell with the same text, white space aside. Tables
          with one cell, or with a table inside, are layout; their text counts under words
  words   the area's words that are in the Markdown
  extra   the Markdown's words that are not from the area

Usage: python benchmarks/fidelity.py [--every N] [--site NAME] [--show]
Needs Debian's python3.11-doc, postgresql-doc-15, python-django-doc and apache2-doc.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchbot.reading import ReadOptions, parse_html, read_page

SITES = {
    # The folder, the content area, and the site's own furniture inside that area.
    "python": ("python3.11/html", "div[role=main]", "a.headerlink"),
    "postgresql": ("postgresql-doc-15/html", "body", ".navheader, .navfooter"),
    "django": ("python-django-doc/html", "#yui-main", "a.headerlink"),
    "apache": ("apache2-doc/manual/en", "#page-content", "#quickview, .toplang, a.permalink"),
}
HEADERS = {"content-type": "text/html"}
BOUNDARIES = "p, div, li, dt, dd, td, th, pre, br, h1, h2, h3, h4, h5, h6, caption, ul, ol, table"
RENDERER = MarkdownIt().enable(["table", "strikethrough"])


def contents(area: LexborNode) -> dict[str, Counter[str]]:
    """Return the code blocks, cells and words of an element."""
    for node in area.css("script, style"):
        node.decompose()
    for node in area.css("pre br"):
        node.replace_with("\n")
    code = Counter(re.sub(r"\A\s*\n|\n\s*\Z", "", pre.text()) for pre in area.css("pre"))
    cells: Counter[str] = Counter()
    for table in area.css("table"):
        own = table.css("td, th")
        if len(own) > 1 and len(table.css("table")) == 1:
            cells.update("".join(cell.text().split()) for cell in own)
    del code[""], cells[""]
    for node in area.css(BOUNDARIES):
        node.insert_before(" ")
        node.insert_after(" ")
    words = Counter(re.findall(r"\w+", area.text().lower()))
    return {"code": code, "cells": cells, "words": words}


def measure(site: str, converter: str, root: Path, every: int, show: bool) -> str:
    folder, selector, furniture = SITES[site]
    paths = sorted((root / folder).rglob("*.html"))[::every]
    if not paths:
        raise SystemExit(f"no pages in {root / folder}")
    options = ReadOptions(converter=converter)
    read_page(b"<p>Load the model and the converter.", HEADERS, "http://docs.test/", options)
    kept, total, seconds = Counter(), Counter(), 0.0
    for path in paths:
        body = path.read_bytes()
        url = f"http://docs.test/{path.relative_to(root / folder)}"
        start = time.process_time()
        page = read_page(body, HEADERS, url, options)
        seconds += time.process_time() - start
        area = parse_html(body, HEADERS).css_first(selector)
        if area is None:
            continue
        for node in reversed(area.css(furniture)):
            node.decompose()
        wanted = contents(area)
        rendered = LexborHTMLParser(RENDERER.render(page.markdown)).body
        every_cell = Counter("".join(cell.text().split()) for cell in rendered.css("td, th"))
        found = contents(rendered) | {"cells": every_cell}
        for name, items in wanted.items():
            lost = items - found[name]
            total[name] += items.total()
            kept[name] += items.total() - lost.total()
            if show and lost:
                print(f"{lost.total():6} {name} of {items.total()} {path} {list(lost)[:6]!r:.200}")
        total["extra"] += found["words"].total()
        kept["extra"] += (found["words"] - wanted["words"]).total()
    shares = "  ".join(
        f"{name} {kept[name] / max(1, total[name]):7.2%} of {total[name]:<9,}"
        for name in ("code", "cells", "words")
    )
    return (
        f"{site:11}{converter:12}{len(paths):5} pages  {shares}"
        f"  extra {kept['extra'] / total['extra']:5.2%}  {seconds / len(paths) * 1000:5.1f} ms CPU"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--root", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--site", choices=SITES, action="append")
    parser.add_argument("--converter", choices=("markdownify", "native"), action="append")
    parser.add_argument("--every", type=int, default=1, help="read only every Nth page")
    parser.add_argument("--show", action="store_true", help="list what each page lost")
    arguments = parser.parse_args()
    for site in arguments.site or SITES:
        for converter in arguments.converter or ("markdownify", "native"):
            line = measure(site, converter, arguments.root, arguments.every, arguments.show)
            print(line, flush=True)
