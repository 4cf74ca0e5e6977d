"""Fits the two linear models of list extraction, and writes them into the package.

python benchmarks/lists/train.py LISTS SCORE.py WCXB     (needs numpy)

Both start from priors.json, which was set by judgement, and are held near it: the labelled pages
have few subjects, and some features never occur in them. The sites that are set aside are not used.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from labelled import HEADERS, LabelledList, is_set_aside, load, scorer, site_number

from researchbot.extraction import Document, make_task, parse_document
from researchbot.extraction.lists.meaning import Pairings
from researchbot.extraction.lists.model import Column, PageList
from researchbot.extraction.lists.proposal import shown_columns
from researchbot.extraction.lists.ranking import described
from researchbot.extraction.lists.typed import read_cell
from researchbot.extraction.lists.weights import Features
from researchbot.extraction.lists.wishes import Wish, wishes_for
from researchbot.extraction.words import name_key

PRIORS = json.loads(Path(__file__).with_name("priors.json").read_text())
WEIGHTS = Path(__file__).parents[2] / "researchbot/extraction/lists/weights.json"
CREDIT = (
    "Fitted on the Free Law Project's court pages and parses (juriscraper, BSD 2-Clause), and on "
    "WCXB, the Web Content Extraction Benchmark by Murrough Foley (CC BY 4.0)"
)
FOLDS = 5
PULL = 3.0
"""How hard the weights are held to their priors."""
OF_SETTING = frozenset(
    {"in a menu", "hidden", "beside the subject", "in main", "in aside", "above the headline"}
    | {"only links", "links", "pictures", "titles", "controls", "part of a line"}
)
"""All that WCXB can teach. Its labels say where the list is, but not how it is cut into rows."""
UNTAUGHT = frozenset({"bias", "fill", "same position", "other heading"})
"""These set how readily any field takes a column, which three fields cannot show."""


@dataclass
class Question:
    """Options, of which those that `right` marks are right."""

    site: str
    options: list[Features]
    right: list[bool]
    weight: float = 1.0
    only: frozenset[str] | None = None

    def teaches(self, feature: str) -> bool:
        return feature not in UNTAUGHT if self.only is None else feature in self.only


def labelled_questions(
    page: LabelledList, score: Callable[..., float]
) -> Iterator[tuple[str, Question]]:
    """The right list is the one whose columns give the labelled rows."""
    document = page.document()
    found = described(document)
    scores = [score(page.truth, _rows(listing), False) for listing, _ in found]
    if max(scores) < 0.4:
        return
    right = [each >= max(scores) - 0.02 for each in scores]
    yield "list", Question(page.site, [features for _, features in found], right)
    listing = found[right.index(True)][0]
    wishes = wishes_for(make_task({"urls": document.url, "fields": list(page.example)}).fields)
    for weight in (1.0, 0.5):
        for wish in wishes:
            for question in _column_questions(document, listing, wish, page, weight):
                yield "column", question
        # Once more as a list without headings, which teaches what shape alone says.
        for column in listing.columns:
            column.heading = ""


def _rows(listing: PageList) -> list[dict[int, str]]:
    cells = zip(*(column.cells[:250] for column in shown_columns(listing)[:20]), strict=True)
    return [{at: cell.text[:300] for at, cell in enumerate(row) if cell} for row in cells]


def _column_questions(
    document: Document, listing: PageList, wish: Wish, page: LabelledList, weight: float
) -> Iterator[Question]:
    wanted = {name_key(row[wish.spec.name]) for row in page.truth["rows"]}

    def share(column: Column) -> float:
        values = (read_cell(document, column, cell, wish.target) for cell in column.filled)
        return len(wanted & {name_key(value.text) for value in values if value}) / len(wanted)

    pairings = Pairings(document, listing)
    described = ((pairings.of(wish, column), column) for column in listing.columns)
    options = [(features, share(column)) for features, column in described if features]
    best = max((each for _, each in options), default=0)
    if best > 0.5:
        # No features at all stand for "none of these".
        right = [each >= 0.9 * best for _, each in options]
        yield Question(page.site, [*(f for f, _ in options), {}], [*right, False], weight)
        # The same list without the field, so that a leftover column is not taken with confidence.
        wrong = [features for features, each in options if each < 0.2]
        yield Question(page.site, [*wrong, {}], [*(False for _ in wrong), True], 0.15 * weight)


def wcxb_questions(folder: Path) -> Iterator[Question]:
    """On WCXB's listing and collection pages, the right list has the words of the main content."""
    for path in sorted(folder.glob("ground-truth/*.json")):
        record = json.loads(path.read_bytes())
        site = urlsplit(record["url"] or "").netloc
        kind = record["_internal"]["page_type"]["primary"]
        if kind not in ("listing", "collection") or is_set_aside(site):
            continue
        body = gzip.decompress((folder / "html" / f"{path.stem}.html.gz").read_bytes())
        document = parse_document(body, HEADERS, record["url"] or "")
        truth = _words(record["ground_truth"]["main_content"] or "")
        # Words can't tell a list from the sections that hold it, so those are no options.
        found = [
            (features, _overlap(document, listing, truth))
            for listing, features in described(document)
            if len(listing.rows) > 3 and features.get("holds lists", 1) < 0.6
        ]
        if (best := max((each for _, each in found), default=0)) > 0.6:
            right = [each > 0.8 * best for _, each in found]
            yield Question(site, [features for features, _ in found], right, only=OF_SETTING)


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def _overlap(document: Document, listing: PageList, truth: Counter[str]) -> float:
    spans = {(row.start, row.end) for row in listing.rows}
    found = _words(" ".join(document.join(*span) for span in spans))
    return 2 * (found & truth).total() / (found.total() + truth.total() or 1)


def fit(model: str, questions: list[Question]) -> np.ndarray:
    """Gradient ascent on the chance of a right option, less the distance from the priors."""
    names = list(PRIORS[model])
    prior = np.array(list(PRIORS[model].values()), float)
    size = max(len(question.options) for question in questions)
    options = np.zeros((len(questions), size, len(names)))
    exists, right = np.zeros((2, len(questions), size), bool)
    for at, question in enumerate(questions):
        count = len(question.options)
        options[at, :count], right[at, :count] = _matrix(model, question), question.right
        exists[at, :count] = True
    say = np.array([[q.weight * q.teaches(name) for name in names] for q in questions])
    weights = prior.copy()
    for _ in range(400):
        odds = options @ weights
        surprise = _softmax(odds, right) - _softmax(odds, exists)
        gradient = (np.einsum("qo,qof->qf", surprise, options) * say).sum(axis=0)
        weights += 0.02 * (gradient + PULL * (prior - weights))
    return weights


def _matrix(model: str, question: Question) -> np.ndarray:
    rows = [[features.get(name, 0) for name in PRIORS[model]] for features in question.options]
    return np.array(rows, float)


def _softmax(odds: np.ndarray, among: np.ndarray) -> np.ndarray:
    odds = np.where(among, odds, -np.inf)
    chances = np.exp(odds - odds.max(axis=1, keepdims=True))
    return chances / chances.sum(axis=1, keepdims=True)


def _is_right(model: str, weights: np.ndarray, question: Question) -> bool:
    return question.right[int(np.argmax(_matrix(model, question) @ weights))]


def report(model: str, questions: list[Question]) -> None:
    prior = np.array(list(PRIORS[model].values()), float)
    scored = [question for question in questions if question.weight == 1]
    right = 0
    for fold in range(FOLDS):
        weights = fit(model, [q for q in questions if site_number(q.site) % FOLDS != fold])
        held_out = (q for q in scored if site_number(q.site) % FOLDS == fold)
        right += sum(_is_right(model, weights, question) for question in held_out)
    before = sum(_is_right(model, prior, question) for question in scored)
    print(f"{model}: of {len(scored)}, {before} right by the priors and {right} across sites")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("lists", "score", "wcxb"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    score = scorer(args.score)
    questions = {"list": list(wcxb_questions(args.wcxb)), "column": []}
    for page in load(args.lists):
        for model, question in () if page.is_set_aside else labelled_questions(page, score):
            questions[model].append(question)
    fitted = {}
    for model, own in questions.items():
        report(model, own)
        fitted[model] = dict(zip(PRIORS[model], fit(model, own).round(2).tolist(), strict=True))
    WEIGHTS.write_text(json.dumps({"credit": CREDIT, "weights": fitted}, indent=1) + "\n")


if __name__ == "__main__":
    main()
