import click

from researchbot.archive.checks import Versions
from researchbot.archive.history import page_history
from researchbot.cli.common import data_option
from researchbot.store.folder import Archive
from researchbot.text import printable
from researchbot.times import now, parse_time, show_time


@click.command("show")
@click.argument("url")
@click.option("--at", metavar="DATE", help="The version that was current then.")
@data_option
def command(url: str, at: str | None, archive: Archive) -> None:
    """Print a stored page as Markdown. Its dates and folder go to standard error."""
    archive.require()
    moment = parse_time(at, end_of_day=True) if at else now()
    history = page_history(archive, url)
    index = history.index_at(moment)
    period = history.periods[index]
    facts = [f"fetched {show_time(period.seen[0])}"]
    if earlier := [time for time in period.seen[1:] if time <= moment]:
        facts.append(f"last confirmed {show_time(earlier[-1])}")
    if later := [time for time in period.seen if time > moment]:
        facts.append(f"confirmed again {show_time(later[0])}")
    elif index + 1 < len(history.periods):
        facts.append(f"found changed {show_time(history.periods[index + 1].seen[0])}")
    if history.gone_at and history.gone_at <= moment:
        facts.append(f"gone since {show_time(history.gone_at)}")
    click.echo(printable(f"{history.url}, {'; '.join(facts)} ({period.path})"), err=True)
    click.echo(Versions(archive).markdown(period.path), nl=False)
