import click

from researchbot.cli.common import data_option, json_option, print_json, print_table
from researchbot.store.archive import Archive
from researchbot.store.lookup import load_crawls
from researchbot.store.runs import recent_runs
from researchbot.store.state import CrawlState, is_crawling
from researchbot.text import printable
from researchbot.times import show_time


@click.command("status")
@data_option
@json_option
def command(archive: Archive, as_json: bool) -> None:
    """Show the crawls, and how the latest runs ended."""
    archive.require()
    states, errors = load_crawls(archive)
    runs = recent_runs(archive)
    if as_json:
        crawls = [
            state.model_dump(exclude={"frontier"})
            | {"left": state.left, "running": is_crawling(archive, state.source_hash)}
            for state in states
        ]
        print_json({"crawls": crawls, "runs": runs, "errors": list(map(str, errors))})
    else:
        print_table(
            ("CRAWL", "STATUS", "PAGES", "SKIPPED", "FAILED", "LEFT", "UPDATED"),
            (
                (
                    state.url,
                    _standing(archive, state),
                    state.visited_count,
                    state.skipped_count,
                    state.failed_count,
                    state.left,
                    show_time(state.updated_at),
                )
                for state in states
            ),
        )
        click.echo()
        print_table(
            ("RUN", "SPIDER", "ENDED", "SUMMARY"),
            (
                (show_time(run.started_at), run.spider, run.outcome, [*run.summary, run.subject][0])
                for run in runs
            ),
        )
    for error in errors:
        click.echo(f"error: {printable(str(error))}", err=True)
    raise SystemExit(1 if errors else 0)


def _standing(archive: Archive, state: CrawlState) -> str:
    if state.status == "crawling" and not is_crawling(archive, state.source_hash):
        return "paused (killed)"
    usual = state.stop_reason in (None, "frontier_empty")
    return state.status if usual else f"{state.status} ({state.stop_reason})"
