"""Fit the weights that tell a page's price from its other amounts, and write them into the package.

    python -m benchmarks.price_model DATA_FOLDER [--dry-run]     (needs numpy)

It learns from the shop pages that are not set aside, and from WCXB, where the price in a
product page's own structured data is taken as the label. The model sees no structured data.
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from benchmarks.extraction import HEADERS, is_set_aside, site_of
from researchbot.extraction import Document, parse_document
from researchbot.extraction.dom.structured import page_data
from researchbot.extraction.money.amounts import amounts
from researchbot.extraction.money.features import features
from researchbot.extraction.target import Region
from researchbot.extraction.values import read_value

MODEL = Path(__file__).parents[1] / "researchbot/extraction/money/weights.json"
CREDIT = (
    "Fitted on Zyte's product extraction benchmark (MIT), and on WCXB, the Web Content Extraction"
    " Benchmark by Murrough Foley (CC BY 4.0)"
)
PRIOR = {
    **{"any": -3.0, "in_card": 0.5, "only_sum": 0.7, "first": 1.0, "repeated": 0.7},
    **{"near_headline": 2.5, "with_headline": 1.0, "near_button": 1.0, "in_heading": 0.3},
    **{"named_price": 1.5, "named_current": 0.7, "named_former": -0.7, "named_other": -1.0},
    **{"named_net": -2.0, "of_other_time": -5.5, "no_price": -5.5, "fee": -2.0},
    **{"no_currency": -1.2, "in_sentence": -2.5, "by_measure": -1.5, "in_control": -1.0},
    **{"hidden": -3.0, "in_navigation": -2.5, "among_others": -6.0, "in_teaser": -3.5},
    **{"one_of_many": -1.5, "undercut": -2.0, "undercuts": 0.7, "after_words": -3.0},
    "one_thing_sold": 0.0,
}
"""Where the weights start, and are pulled back to. The data has too few pages of some kinds."""
HELD = ("undercut", "undercuts", "named_former", "named_current", "of_other_time")
"""Shops often leave the usual price in their data during a sale, so the labels mislead on these."""
PULL = 1.0
FOLDS = 5


@dataclass
class Choice:
    """A page's amounts: a row of features for each, its sum, and whether that is the price."""

    site: str
    rows: np.ndarray
    sums: np.ndarray
    right: np.ndarray
    votes: float


def choice(document: Document, prices: list[str], votes: float = 1.0) -> Choice:
    region = Region.page(document)
    rows = [[row.get(name, 0.0) for name in PRIOR] for row in features(region, former=False)]
    sums = [amount.number for amount in amounts(region)]
    right = [number in map(Decimal, prices) for number in sums]
    site = site_of(document.url)
    return Choice(site, np.array(rows, float), np.array(sums), np.array(right), votes)


def shop_pages(folder: Path) -> Iterator[Choice]:
    for name, truth in json.loads((folder / "ground-truth.json").read_text()).items():
        if not is_set_aside(truth["url"]):
            body = gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes())
            page = choice(parse_document(body, HEADERS, truth["url"]), truth.get("price", []))
            if page.right.any() or not truth.get("price"):
                yield page


def wcxb_pages(folder: Path) -> Iterator[Choice]:
    """Product pages that show the price of their own data, and category pages, which have none."""
    for path in sorted((folder / "ground-truth").glob("*.json")):
        about = json.loads(path.read_text())
        kind = about["_internal"]["page_type"]["primary"]
        if kind not in ("product", "collection") or is_set_aside(about["url"]):
            continue
        body = gzip.decompress((folder / "html" / f"{path.stem}.html.gz").read_bytes())
        document = parse_document(body, HEADERS, about["url"])
        if kind == "collection":
            # People seldom ask such a page for one price, so it counts for less.
            yield choice(document, [], votes=0.1)
            continue
        if (page := choice(document, declared_prices(document))).right.any():
            yield page


def declared_prices(document: Document) -> list[str]:
    """The one price that the page's data gives for its subject, or nothing."""
    data = (d for d in page_data(document) if d.weight > 0.5 and d.path[-1] in ("price", "amount"))
    values = (read_value(datum.value, "price", machine=True) for datum in data)
    prices = {Decimal(value.text) for value in values if value}
    return [str(*prices)] if len(prices) == 1 else []


def chances(page: Choice, weights: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The best place of each different sum, and the chance of each, as the product works it out."""
    merits = page.rows @ weights
    best = list({page.sums[at]: at for at in np.argsort(merits)}.values())
    odds = np.exp(merits[best])
    return best, odds / (1 + odds.sum())


def fit(pages: list[Choice]) -> np.ndarray:
    """Gradient ascent on the likelihood. The pages of one site share about two votes."""
    prior = np.array(list(PRIOR.values()))
    sites = [page.site for page in pages]
    weights, is_free = prior.copy(), np.array([name not in HELD for name in PRIOR])
    for _ in range(200):
        slope = PULL * (prior - weights)
        for page in pages:
            best, chance = chances(page, weights)
            wanted = page.right[best] / max(1, page.right[best].sum())
            votes = page.votes * min(1, 2 / sites.count(page.site))
            slope += votes * (wanted - chance) @ page.rows[best]
        weights += 0.05 * slope * is_free
    return weights


def is_right(page: Choice, weights: np.ndarray) -> bool:
    best, chance = chances(page, weights)
    is_given = chance.max() > 1 - chance.sum()
    return page.right[best[chance.argmax()]] if is_given else not page.right.any()


def cross_validated(pages: list[Choice]) -> list[Choice]:
    """The pages that are answered rightly by weights that were fitted on other sites."""
    sites, right = sorted({page.site for page in pages}), []
    for fold in range(FOLDS):
        held = sites[fold::FOLDS]
        weights = fit([page for page in pages if page.site not in held])
        right += [page for page in pages if page.site in held and is_right(page, weights)]
    return right


def tally(pages: list[Choice]) -> str:
    priced = sum(page.right.any() for page in pages)
    return f"{priced} pages with a price, {len(pages) - priced} without"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds products/ and main-content/dev/")
    parser.add_argument("--dry-run", action="store_true", help="report, but write nothing")
    args = parser.parse_args()
    pages = [*shop_pages(args.data / "products")]
    pages += wcxb_pages(args.data / "main-content/dev")
    pages = [page for page in pages if len(page.sums)]
    unfitted = [page for page in pages if is_right(page, np.array(list(PRIOR.values())))]
    print(f"{len({page.site for page in pages})} sites: {tally(pages)}")
    print(f"right before fitting: {tally(unfitted)}")
    print(f"right, cross-validated by site: {tally(cross_validated(pages))}")
    weights = dict(zip(PRIOR, fit(pages).round(2).tolist(), strict=True))
    if not args.dry_run:
        MODEL.write_text(json.dumps({"credit": CREDIT, "weights": weights}, indent=1) + "\n")


if __name__ == "__main__":
    main()
