import click

from researchbot.archive.search import Hit, search
from researchbot.cli.common import data_option, json_option, print_json
from researchbot.store.folder import Archive
from researchbot.text import printable


@click.command(
    "search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("query", nargs=-1, required=True)
@click.option("--source", metavar="URL", help="Search only this crawl.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, metavar="N")
@json_option
@data_option
def command(
    query: tuple[str, ...], source: str | None, limit: int, as_json: bool, archive: Archive
) -> None:
    """Search the stored pages, best match first.

    A page must have every word, in any inflection. The query may also have "a phrase", a prefix*,
    a -word to leave out, and OR between two terms.
    """
    # As an option, -h would also be found inside a word to leave out, such as -heron.
    if "-h" in query:
        return click.echo(click.get_current_context().get_help())
    archive.require()
    if unknown := [word for word in query if word.startswith("--") and " " not in word]:
        raise click.NoSuchOption(unknown[0])
    sources = None
    if source:
        from researchbot.archive.lookup import select_crawls

        sources = [state.source_hash for state in select_crawls(archive, source)]
    hits = search(archive, " ".join(query), limit=limit, sources=sources)
    if as_json:
        return print_json(hits)
    for hit in hits:
        click.secho(printable(hit.title or hit.url), bold=True)
        click.echo(f"  {printable(hit.url)}\n  {_marked(hit)}\n")
    if not hits:
        click.echo("No stored page matches.", err=True)
    return None


def _marked(hit: Hit) -> str:
    text, parts, at = printable(hit.snippet), [], 0
    for start, end in hit.marks:
        parts += [text[at:start], click.style(text[start:end], fg="yellow", bold=True)]
        at = end
    return "".join(parts) + text[at:]
