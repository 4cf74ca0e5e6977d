"""The two linear models: which list is the page's main one, and which column is a field's.

`benchmarks/lists/train.py` writes them.
"""

import json
from collections.abc import Mapping
from importlib.resources import files

Features = dict[str, float]

WEIGHTS: dict[str, dict[str, float]] = json.loads(
    files(__package__).joinpath("weights.json").read_text("utf-8")
)["weights"]


def weighed(model: str, features: Mapping[str, float]) -> float:
    """The log-odds that the model gives."""
    weights = WEIGHTS[model]
    return sum(weights[name] * value for name, value in features.items())
