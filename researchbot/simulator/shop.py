"""A seeded shop: what it sells, which side pages it has, and what is wrong with it."""

import random
from dataclasses import dataclass
from typing import Literal, get_args

Scenario = Literal[
    "clean",
    "noisy-html",
    "missing-fields",
    "broken-pagination",
    "adversarial-layout",
    "redesign",
    "delayed-rendering",
]
SCENARIOS: tuple[Scenario, ...] = get_args(Scenario)
FIELDS = ("name", "price", "sku", "brand", "availability")
PAGE_SIZE = 4
PAGES = 4

_SECTIONS = "kettles lamps clocks rugs stools vases mirrors baskets trays candles quilts spades"
_MATERIALS = "Copper Birch Slate Linen Brass Willow Cobalt Amber Pewter Cedar Flint Ivory"
_STYLES = "Classic Compact Tall Round Nordic Rustic Slim Grand"
_BRANDS = ("Hollin", "Marrow & Fenn", "Tarn Works", "Oakum", "Veldt Home")
_SIDE_PAGES = ("reviews", "questions", "delivery")
_SIDE_LISTS = ("sorted", "tags", "guides")


@dataclass
class Product:
    path: str
    values: dict[str, str | None]
    """The right answers. None is for what the page doesn't say."""
    old_price: str
    troubled: bool
    """Whether the scenario's fault stands between the agents and this record."""


class Shop:
    """Sections are alike in size and build, and share no page."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario = scenario
        self.seed = seed
        chance = random.Random(seed)
        self.names = chance.sample(_SECTIONS.split(), 12)
        self.side_pages = chance.sample(_SIDE_PAGES, chance.randint(1, 2))
        self.side_lists = chance.sample(_SIDE_LISTS, chance.randint(1, 3))
        self.layout = chance.randrange(3)
        self.pager = chance.choice(("?page={}", "page/{}/"))
        self.sections = {name: self._products(name, chance) for name in self.names}

    def list_path(self, section: str, number: int) -> str:
        return f"/shop/{section}/" + (self.pager.format(number) if number > 1 else "")

    def _products(self, section: str, chance: random.Random) -> list[Product]:
        titles = [f"{a} {b}" for a in _STYLES.split() for b in _MATERIALS.split()]
        products = []
        for at, title in enumerate(chance.sample(titles, PAGE_SIZE * PAGES)):
            name, cents = f"{title} {section[:-1].title()}", chance.randrange(900, 240_000)
            values: dict[str, str | None] = {
                "name": name,
                "price": f"{cents / 100:.2f}",
                "sku": f"{section[:2].upper()}-{chance.randrange(10_000, 99_999)}",
                "brand": chance.choice(_BRANDS),
                "availability": "OutOfStock" if chance.random() < 0.25 else "InStock",
            }
            troubled = {
                "clean": False,
                "missing-fields": at > 0 and chance.random() < 0.5,
                "broken-pagination": at >= 2 * PAGE_SIZE,
                "redesign": section != self.names[0],
            }.get(self.scenario, True)
            if troubled and self.scenario == "missing-fields":
                values |= dict.fromkeys(chance.sample(FIELDS[1:], chance.randint(1, 3)))
            path = f"/shop/{section}/{name.lower().replace(' ', '-')}/"
            products.append(Product(path, values, f"{cents * 1.3 / 100:.2f}", troubled))
        return products
