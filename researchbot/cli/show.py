import click

from researchbot.cli.common import data_option
from researchbot.errors import ResearchbotError
from researchbot.store.archive import Archive
from researchbot.store.evidence import Evidence
from researchbot.store.lookup import find_page
from researchbot.text import printable
from researchbot.times import now, parse_time, show_time


@click.command("show")
@click.argument("url")
@click.option("--at", metavar="DATE", help="The version that was current then.")
@data_option
def command(url: str, at: str | None, archive: Archive) -> None:
    """Print a stored page as Markdown. Its date and folder go to standard error."""
    archive.require()
    moment = parse_time(at, end_of_day=True) if at else now()
    found = find_page(archive, url)
    if found is None:
        raise ResearchbotError(f"{url} is not in the archive")
    entry = found[1]
    if not entry.versions:
        raise ResearchbotError(f"{entry.url} was not stored ({entry.status}: {entry.reason})")
    version = entry.version_at(moment)
    if version is None:
        first = show_time(entry.versions[0].fetched_at)
        raise ResearchbotError(f"the first stored version of {entry.url} is from {first}")
    gone = entry.gone_at is not None and entry.gone_at <= moment
    note = f"; gone since {show_time(entry.gone_at)}" if gone and entry.gone_at else ""
    heading = f"{entry.url}, fetched {show_time(version.fetched_at)}{note} ({version.path})"
    click.echo(printable(heading), err=True)
    click.echo(Evidence(archive).markdown(version.path), nl=False)
