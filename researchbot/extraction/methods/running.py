"""Runs the tools for one field."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module

from researchbot.extraction.methods import TOOLS
from researchbot.extraction.models import Options
from researchbot.extraction.target import Clue, Region, Target
from researchbot.extraction.values import read_value


def find(region: Region, target: Target, options: Options) -> list[Clue]:
    """What the allowed methods find for the field."""
    found: list[Clue] = []
    for tool in TOOLS:
        if not any(name in options.methods for name in tool.methods):
            continue
        is_forced = options.verify and not tool.is_guess
        if tool.unless is None or is_forced or not _has_value(found, tool.unless, region, target):
            clues = _function(tool.function)(region, target)
            found += [clue for clue in clues if clue.method in options.methods]
    return found


def _has_value(found: list[Clue], least: float, region: Region, target: Target) -> bool:
    strong = (clue for clue in found if clue.score > least)
    return any(read_value(clue.raw, target.kind, region.document) for clue in strong)


@cache
def _function(path: str) -> Callable[[Region, Target], Iterator[Clue]]:
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), name)
