"""The `researchbot` command. Each subcommand is `command` in the module of its name."""

import os
import sys
from importlib import import_module

import click

from researchbot import __version__
from researchbot.errors import ResearchbotError, describe_os_error
from researchbot.text import printable

COMMANDS = (
    "crawl",
    "monitor",
    "run",
    "extract",
    "sources",
    "status",
    "changes",
    "notify",
    "pages",
    "show",
    "diff",
    "ignore",
    "search",
    "export",
    "bundle",
    "verify",
    "convert",
    "mission",
    "trace",
    "memory",
    "simulate",
    "demo",
    "serve",
    "mcp",
)


class _LazyGroup(click.Group):
    """Imports only the command that is used, as most need neither Scrapy nor the web server."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except ResearchbotError as error:
            click.echo(f"error: {printable(str(error))}", err=True)
            ctx.exit(error.exit_code)
        except OSError as error:
            click.echo(f"error: {describe_os_error(error)}", err=True)
            ctx.exit(1)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--data", metavar="FOLDER", help="The archive. Every command takes this too.")
@click.version_option(__version__, prog_name="researchbot")
def main(data: str | None) -> None:
    """Keep a research archive of the web: crawl, watch for real changes, extract facts."""
