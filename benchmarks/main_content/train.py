"""Train the main-content model on WCXB and write it into the package.

Usage: python benchmarks/main_content/train.py FOLDER     (needs lightgbm)
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import lightgbm
import numpy as np
from corpus import Example, load

from researchbot.reading.content.features import feature_rows
from researchbot.reading.content.forest import SCALE, Tree
from researchbot.reading.content.furniture import Declared
from researchbot.reading.content.lexicon import Lexicon, name_words, text_words
from researchbot.reading.content.units import running

MODEL = Path(__file__).parents[2] / "researchbot/reading/content/model.json"
CREDIT = (
    "Trained on WCXB, the Web Content Extraction Benchmark by Murrough Foley, CC BY 4.0:"
    " https://github.com/Murrough-Foley/web-content-extraction-benchmark"
)
PARAMETERS = {
    "objective": "cross_entropy",
    "num_iterations": 300,
    "learning_rate": 0.07,
    "extra_trees": True,
    "num_leaves": 32,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.3,
    "lambda_l2": 30,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
MIN_DOMAINS = 5
"""A word met on fewer sites than this describes those sites, not the web."""


def fit(examples: list[Example]) -> dict[str, Any]:
    """Return the model as plain data.

    The trees must see the lexicon as it behaves on unknown sites, so each fold's rows are scored
    with a lexicon made from the other folds.
    """
    examples = [example for example in examples if example.truth and example.layout.units]
    folds = {example.fold for example in examples}
    lexicons = {fold: _lexicon([e for e in examples if e.fold != fold]) for fold in folds}
    rows = np.concatenate([_rows(example, lexicons[example.fold]) for example in examples])
    labels = np.concatenate([example.labels for example in examples])
    weights = np.concatenate([_weights(example) for example in examples])
    weights /= weights.mean()
    # Most rows are menu entries of little weight, so a sample of those stands for the rest.
    drawn = np.random.default_rng(0).random(len(rows)) < weights
    data = lightgbm.Dataset(rows[drawn], labels[drawn], weight=np.maximum(weights[drawn], 1))
    lexicon = _lexicon(examples)
    return {
        "credit": CREDIT,
        "names": lexicon.names,
        "words": lexicon.words,
        "forest": _export(lightgbm.train(PARAMETERS, data)),
    }


def _rows(example: Example, lexicon: Lexicon) -> np.ndarray:
    declared = Declared(example.layout).content
    return np.array(list(feature_rows(example.layout, example.hints, declared, lexicon)), "f")


def _weights(example: Example) -> np.ndarray:
    """Weigh a unit by what getting it wrong would do to its page's score."""
    sizes = np.array(example.layout.sizes)
    return (sizes / (sizes + 6 * len(example.truth) + 300)) ** 0.8


def _lexicon(examples: list[Example]) -> Lexicon:
    names: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    words: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for example in examples:
        layout = example.layout
        mass = running(n * size for n, size in zip(example.labels, layout.sizes, strict=True))
        for box, (start, end) in layout.spans.items():
            share = (mass[end] - mass[start]) / layout.size(box)
            for word in name_words(box.tag, box.names):
                names[word][example.domain].append(share)
        for unit, label in zip(layout.units, example.labels, strict=True):
            for word in text_words(unit.text):
                words[word][example.domain].append(label)
    return Lexicon(_scores(names, MIN_DOMAINS), _scores(words, 3 * MIN_DOMAINS))


def _scores(seen: dict[str, dict[str, list[float]]], least: int) -> dict[str, float]:
    """Give each site one vote on a word, and pull words with few votes towards zero."""
    votes = {
        word: [fmean(labels) for labels in domains.values()]
        for word, domains in sorted(seen.items())
        if len(domains) >= least
    }
    usual = fmean(vote for cast in votes.values() for vote in cast)
    return {
        word: round((sum(cast) - usual * len(cast)) / (len(cast) + MIN_DOMAINS), 2)
        for word, cast in votes.items()
    }


def _export(booster: lightgbm.Booster) -> dict[str, Any]:
    def plain(node: dict[str, Any]) -> Tree:
        if "leaf_value" in node:
            return round(node["leaf_value"] * SCALE)
        threshold = float(f"{node['threshold']:.5g}")
        left, right = plain(node["left_child"]), plain(node["right_child"])
        return [node["split_feature"], threshold, left, right]

    trees = [plain(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    return {"features": booster.num_feature(), "trees": trees}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ground-truth/ and html/")
    model = fit(load(parser.parse_args().folder))
    MODEL.write_text(json.dumps(model, separators=(",", ":")) + "\n")
    print(f"wrote {MODEL.name}: {MODEL.stat().st_size:,} bytes")
