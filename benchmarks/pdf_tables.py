"""Score the tables in the Markdown of PDFs, beside liteparse alone.

    python benchmarks/pdf_tables.py FOLDER SCORER [--each]

FOLDER holds NAME.pdf and NAME.json, a list of the true grids. SCORER is a Python file
with `table_score(truth, found)`. A third of the documents, chosen by a hash of their names, is set
aside: it is scored, but never listed. liteparse comes with the `ocr` extra.
"""

import argparse
import hashlib
import json
import runpy
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from liteparse import LiteParse
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from researchbot.reading import read_page

Grid = list[list[str]]


def ours(body: bytes) -> str:
    return read_page(body, {"content-type": "application/pdf"}, "http://docs.test/").markdown


def liteparse(body: bytes) -> str:
    return LiteParse(ocr_enabled=False, output_format="markdown", quiet=True).parse(body).text


def timed(read: Callable[[bytes], str], body: bytes) -> tuple[str, float]:
    start = time.process_time()
    return read(body), time.process_time() - start


def tables_in(markdown: str) -> list[Grid]:
    tree = LexborHTMLParser(MarkdownIt().enable("table").render(markdown))
    return [
        [[cell.text() for cell in row.css("th, td")] for row in table.css("tr")]
        for table in tree.css("table")
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scorer")
    parser.add_argument("--each", action="store_true", help="list the documents tuned on")
    arguments = parser.parse_args()
    table_score = runpy.run_path(arguments.scorer)["table_score"]
    files = sorted(
        arguments.folder.glob("*.pdf"), key=lambda f: hashlib.sha256(f.stem.encode()).digest()
    )
    aside = len(files) // 3
    bodies = [file.read_bytes() for file in files]
    truths = [json.loads(file.with_suffix(".json").read_bytes()) for file in files]
    readers = (liteparse, ours)
    for read in readers:
        read(bodies[0])  # Loads the libraries.
    # They take turns, so that a busy machine slows both alike.
    turns = [[timed(read, body) for read in readers] for body in bodies]
    for read, results in zip(readers, zip(*turns, strict=True), strict=True):
        seconds = sum(spent for _, spent in results)
        scores = list(map(table_score, truths, (tables_in(text) for text, _ in results)))
        print(
            f"{read.__name__:10} all {mean(scores):.3f}  tuned on {mean(scores[aside:]):.3f}"
            f"  set aside {mean(scores[:aside]):.3f}  CPU {seconds:.2f} s"
        )
        if arguments.each:
            for file, score in sorted(zip(files[aside:], scores[aside:], strict=True)):
                print(f"    {file.stem} {score:.2f}")


if __name__ == "__main__":
    main()
