"""The trained model: how likely each unit of a page is to be main content."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from researchbot.reading.content.features import Hints, feature_rows
from researchbot.reading.content.forest import Forest
from researchbot.reading.content.lexicon import Lexicon
from researchbot.reading.content.units import PageUnits


class Model:
    """Boosted trees, and the lexicon that some of their features come from."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._lexicon = Lexicon(data["names"], data["words"])
        self._forest = Forest(**data["forest"])

    def chances(self, layout: PageUnits, hints: Hints, declared: list[bool]) -> list[float]:
        rows = feature_rows(layout, hints, declared, self._lexicon)
        return list(map(self._forest.probability, rows))


@cache
def shipped_model() -> Model:
    return Model(json.loads(files(__package__).joinpath("model.json").read_bytes()))
