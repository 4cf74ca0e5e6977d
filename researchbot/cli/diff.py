from collections.abc import Iterator

import click

from researchbot.archive.history import VersionDiff, diff_page
from researchbot.changes.words import WordRun, marked
from researchbot.cli.common import data_option, json_option, print_json
from researchbot.errors import UsageError
from researchbot.store.folder import Archive
from researchbot.text import plural, printable
from researchbot.times import parse_time, show_time

_COLOURS = {"removed": "red", "added": "green"}


@click.command("diff")
@click.argument("url")
@click.option("--from", "since", metavar="DATE", help="[default: the version before the last]")
@click.option("--to", "until", metavar="DATE", help="[default: now]")
@click.option("--noise", is_flag=True, help="Also show what was dismissed.")
@json_option
@data_option
def command(
    url: str, since: str | None, until: str | None, noise: bool, as_json: bool, archive: Archive
) -> None:
    """Show the words that differ between two stored versions of a page."""
    archive.require()
    start = parse_time(since) if since else None
    end = parse_time(until, end_of_day=True) if until else None
    if start and end and start > end:
        raise UsageError("--from is later than --to")
    diff = diff_page(archive, url, start, end)
    if as_json:
        print_json(diff)
    elif diff is None:
        click.echo(f"Only one version is stored{' for that time' if start or end else ''}.")
        if noise:
            click.echo(
                "Noise alone stores none; `researchbot sources show URL` has the last check's."
            )
    else:
        click.echo("\n".join(_lines(diff, noise)))


def _lines(diff: VersionDiff, with_noise: bool) -> Iterator[str]:
    yield f"--- {show_time(diff.before_at)}  {printable(diff.before)}"
    yield f"+++ {show_time(diff.after_at)}  {printable(diff.after)}"
    section = ""
    for passage in diff.passages:
        if passage.section != section:
            section = passage.section
            yield click.style(f"@@ {printable(section) or 'top of the page'} @@", fg="cyan")
        yield ("moved: " if passage.kind == "moved" else "") + _coloured(passage.words)
        if passage.kind == "edited":
            links = [WordRun("removed", link) for link in passage.links_removed]
            links += [WordRun("added", link) for link in passage.links_added]
            yield from (f"  link: {_coloured([link])}" for link in links)
    if not diff.passages:
        yield (
            "The files differ, but have no text."
            if diff.verdict == "changed"
            else "No real change."
        )
    if with_noise:
        for one in diff.noise:
            sides = [WordRun("removed", one.before), WordRun("added", one.after)]
            yield f"noise ({one.reason}): {_coloured([side for side in sides if side.text])}"
    elif diff.noise:
        yield f"Dismissed as noise: {plural(len(diff.noise), 'difference')}; --noise shows them."


def _coloured(spans: list[WordRun]) -> str:
    texts = ("\n".join(map(printable, marked([span]).split("\n"))) for span in spans)
    pairs = zip(spans, texts, strict=True)
    return "".join(click.style(text, fg=_COLOURS.get(span.kind)) for span, text in pairs)
