"""Train the main-content model on WCXB and write it into the package.

Usage: python benchmarks/main_content/train.py FOLDER     (needs lightgbm)
"""

import argparse
import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import lightgbm
import numpy as np
from corpus import Example, load

from researchbot.reading.content.features import Features
from researchbot.reading.content.forest import SCALE, Tree
from researchbot.reading.content.furniture import Declared
from researchbot.reading.content.lexicon import Lexicon, name_words, text_words
from researchbot.reading.content.selection import threshold
from researchbot.reading.content.units import running

Votes = dict[str, float]

MODEL = Path(__file__).parents[2] / "researchbot/reading/content/model.json"
CREDIT = (
    "Trained on WCXB, the Web Content Extraction Benchmark by Murrough Foley, CC BY 4.0:"
    " https://github.com/Murrough-Foley/web-content-extraction-benchmark"
)
PARAMETERS = {
    "objective": "cross_entropy",
    "num_iterations": 400,
    "learning_rate": 0.08,
    "extra_trees": True,
    "num_leaves": 32,
    "min_data_in_leaf": 50,
    "feature_fraction": 0.2,
    "lambda_l2": 30,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
DRAFT = PARAMETERS | {"num_iterations": 60, "learning_rate": 0.15, "num_leaves": 16}
"""Too small to learn its pages by heart, so it does on them as the model will on others."""
COSTS = {"documentation": (3, 1), "article": (1, 1.5)}
"""By kind of page, what a lost unit and a stray one cost, where that is not 1."""
CHARACTERS_A_WORD = 6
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
    rows = [_rows(example, lexicons[example.fold]) for example in examples]
    draft = _train(DRAFT, examples, rows, [example.labels for example in examples])
    booster = _train(PARAMETERS, examples, rows, [draft.predict(page).tolist() for page in rows])
    lexicon = _lexicon(examples)
    return {
        "credit": CREDIT,
        "names": lexicon.names,
        "words": lexicon.words,
        "forest": _export(booster),
    }


def _train(
    parameters: dict[str, Any],
    examples: list[Example],
    rows: list[np.ndarray],
    guesses: list[list[float]],
) -> lightgbm.Booster:
    labels = np.concatenate([example.labels for example in examples])
    weights = np.concatenate(list(map(_weights, examples, guesses)))
    weights /= weights.mean()
    # Most rows are menu entries of little weight, so a sample of those stands for the rest.
    drawn = np.random.default_rng(0).random(len(labels)) < weights
    sample = np.concatenate(rows)[drawn]
    data = lightgbm.Dataset(sample, labels[drawn], weight=np.maximum(weights[drawn], 1))
    return lightgbm.train(parameters, data)


def _rows(example: Example, lexicon: Lexicon) -> np.ndarray:
    layout = example.layout
    features = Features(layout, example.hints, Declared(layout).content, lexicon)
    page, chains = features.of_page(), enumerate(features.chains)
    return np.array([page + features.of_boxes(c) + features.of_unit(n) for n, c in chains], "f")


def _weights(example: Example, guesses: list[float]) -> np.ndarray:
    """Weigh a unit by what getting it wrong would do to the F1 that its page has by the guesses."""
    sizes, labels = np.array(example.layout.sizes), np.array(example.labels)
    kept = np.array(guesses) >= threshold(example.layout.sizes, guesses)
    both = sizes[kept].sum() + CHARACTERS_A_WORD * len(example.truth)
    f1 = min(1, 2 * (sizes * labels)[kept].sum() / both)
    lost, stray = COSTS.get(example.kind, (1, 1))
    return (sizes / (sizes + both + 120)) ** 0.8 * (labels * lost + (1 - labels) * stray * f1)


def _lexicon(examples: list[Example]) -> Lexicon:
    sites = defaultdict(list)
    for example in examples:
        sites[example.domain].append(example)
    names, words = zip(*(_votes(tuple(pages)) for pages in sites.values()), strict=True)
    return Lexicon(_scores(names, MIN_DOMAINS), _scores(words, 3 * MIN_DOMAINS))


@cache
def _votes(site: tuple[Example, ...]) -> tuple[Votes, Votes]:
    """Return one site's vote on each word of its names, and of its text."""
    names, words = defaultdict(list), defaultdict(list)
    for example in site:
        layout = example.layout
        mass = running(n * size for n, size in zip(example.labels, layout.sizes, strict=True))
        for box, (start, end) in layout.spans.items():
            share = (mass[end] - mass[start]) / layout.size(box)
            for word in name_words(box.tag, box.names):
                names[word].append(share)
        for unit, label in zip(layout.units, example.labels, strict=True):
            for word in text_words(unit.text):
                words[word].append(label)
    return _means(names), _means(words)


def _means(seen: dict[str, list[float]]) -> Votes:
    return {word: fmean(labels) for word, labels in seen.items()}


def _scores(sites: tuple[Votes, ...], least: int) -> dict[str, float]:
    """Give each site one vote on a word, and pull words with few votes towards zero."""
    seen = defaultdict(list)
    for site in sites:
        for word, vote in site.items():
            seen[word].append(vote)
    votes = {word: seen[word] for word in sorted(seen) if len(seen[word]) >= least}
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
