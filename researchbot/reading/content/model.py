"""The trained model: how likely each unit of a page is to be main content."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from researchbot.reading.content.features import Hints, first_rows, second_rows
from researchbot.reading.content.forest import Forest
from researchbot.reading.content.lexicon import Lexicon
from researchbot.reading.content.units import Layout


class Model:
    """Two passes of boosted trees. The second sees what the first made of the whole page."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._lexicon = Lexicon(data["names"], data["words"])
        self._first = Forest(**data["first"])
        self._second = Forest(**data["second"])

    def chances(self, layout: Layout, hints: Hints) -> list[float]:
        rows = first_rows(layout, hints, self._lexicon)
        rows = second_rows(layout, rows, list(map(self._first.probability, rows)))
        return list(map(self._second.probability, rows))


@cache
def shipped_model() -> Model:
    return Model(json.loads(files(__package__).joinpath("model.json").read_bytes()))
