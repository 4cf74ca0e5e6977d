"""The trained model: how likely each unit of a page is to be main content."""

import json
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from researchbot.reading.content.features import Features, Hints
from researchbot.reading.content.forest import Forest
from researchbot.reading.content.lexicon import Lexicon
from researchbot.reading.content.units import PageUnits
from researchbot.reading.outline import Box

Judge = Callable[[int], float]
"""From the position of a unit to the chance that it is main content."""


class Model:
    """Boosted trees, and the lexicon that some of their features come from."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._lexicon = Lexicon(data["names"], data["words"])
        self._forest = Forest(**data["forest"])

    def judge(self, layout: PageUnits, hints: Hints, declared: list[bool]) -> Judge:
        forest, features = self._forest, Features(layout, hints, declared, self._lexicon)
        page = features.of_page()
        on_page = forest.possible(page)

        @lru_cache(maxsize=64)
        def in_boxes(chain: tuple[Box, ...]) -> tuple[int, int]:
            row = features.of_boxes(chain)
            return on_page & forest.possible(row, len(page)), len(page) + len(row)

        def chance(index: int) -> float:
            left, first = in_boxes(features.chains[index])
            return forest.probability(left & forest.possible(features.of_unit(index), first))

        return chance


@cache
def shipped_model() -> Model:
    return Model(json.loads(files(__package__).joinpath("model.json").read_bytes()))
