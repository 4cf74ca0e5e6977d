import sys
from pathlib import Path

import click

from researchbot.archive.export.writing import Export
from researchbot.archive.lookup import select_crawls
from researchbot.cli.common import data_option
from researchbot.errors import UsageError
from researchbot.store.files import replacing
from researchbot.store.folder import Archive
from researchbot.times import parse_time

_BY_ENDING = {".jsonl": "jsonl", ".ndjson": "jsonl", ".md": "single", ".txt": "single"}


@click.command("export")
@click.argument("crawl", required=False)
@click.option("-o", "--output", metavar="PATH", help="A folder, a file, or - for standard output.")
@click.option(
    "--format",
    "shape",
    type=click.Choice(["tree", "jsonl", "single"], case_sensitive=False),
    help="[default: by the ending of PATH, .jsonl or .md; else tree, or jsonl with no PATH]",
)
@click.option("--since", metavar="DATE", help="Only pages added, changed or removed since then.")
@data_option
def command(
    crawl: str | None, output: str | None, shape: str | None, since: str | None, archive: Archive
) -> None:
    """Write the pages as a Markdown tree shaped like the site, as JSON Lines, or as one file.

    CRAWL is a start URL or a source hash. Without it, all crawls are exported.
    """
    path = None if output in (None, "-") else Path(str(output))
    shape = shape or (_BY_ENDING.get(path.suffix.lower(), "tree") if path else "jsonl")
    export = Export(archive, select_crawls(archive, crawl), parse_time(since) if since else None)
    write = export.write_lines if shape == "jsonl" else export.write_single
    if shape == "tree":
        if path is None:
            raise UsageError("a tree needs a folder: give --output PATH")
        counts = export.write_tree(path)
    elif path is None:
        counts = write(sys.stdout.buffer)
    else:
        with replacing(path) as file:
            counts = write(file)
    told = ", ".join(f"{count:,} {change}" for change, count in counts.items()) or "none to export"
    click.echo(f"Pages: {told}." + (f" See {path}" if path else ""), err=True)
