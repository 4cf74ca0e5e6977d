"""The shop's pages."""

import json
import random
from html import escape

from researchbot.simulator.shop import PAGE_SIZE, PAGES, Product, Shop

_STOCK = {"InStock": "In stock", "OutOfStock": "Out of stock"}
_CAPTIONS = {"sku": "SKU", "brand": "Brand", "availability": "Availability"}
_TAGS = ("gifts", "handmade", "new")
_PROSE = "Made in small batches, and packed by hand in our own workshop."
_JUNK = (
    '<div class="ad"><b>Win a $500.00 voucher<i> today</b></i></div>',
    "<!-- price: $1.00 --><span></span><p><font size=2>Offers end soon<p>",
    '<script>var shipping = {"cost": 4.99};</script></span>',
    '<div class="banner">Free delivery over $75.00</div>',
)


def shop_pages(shop: Shop) -> dict[str, str]:
    """Return every page by its path. Any other path is a 404."""
    bodies = {"/": ("Home", _PROSE), "/about/": ("About us", f"<h1>About us</h1><p>{_PROSE}</p>")}
    for section, products in shop.sections.items():
        bodies |= _lists(shop, section, products)
        for at, product in enumerate(products):
            name = escape(product.values["name"] or "")
            first = at - at % PAGE_SIZE
            related = [p for p in products[first : first + PAGE_SIZE] if p is not product][:2]
            bodies[product.path] = name, _product(shop, product, related)
            for side in shop.side_pages:
                body = f'<h1>{side.title()}</h1><p>{_PROSE}</p><a href="{product.path}">Back</a>'
                bodies[f"{product.path}{side}/"] = f"{side.title()}: {name}", body
    return {path: _frame(shop, path, *page) for path, page in bodies.items()}


def shown_values(product: Product) -> dict[str, str]:
    """Return a product's values as a person reads them on its page."""
    values = {name: value for name, value in product.values.items() if value is not None}
    if "price" in values:
        values["price"] = _money(values["price"])
    if "availability" in values:
        values["availability"] = _STOCK[values["availability"]]
    return values


def _money(amount: str) -> str:
    return f"${float(amount):,.2f}"


def _frame(shop: Shop, path: str, title: str, body: str) -> str:
    if shop.scenario == "noisy-html":
        chance = random.Random(f"{shop.seed} {path}")
        wrappers = "".join(
            f'<div class="w{chance.randrange(9)}">' for _ in range(chance.randrange(3))
        )
        body = (
            "".join(chance.sample(_JUNK, 2))
            + wrappers
            + body.replace("</li>", "")
            + chance.choice(_JUNK)
        )
    if shop.scenario == "delayed-rendering":
        content = json.dumps(body).replace("<", "\\u003c")
        fill = f'setTimeout(() => document.getElementById("app").innerHTML = {content}, 150)'
        body = f'<div id="app">Loading…</div><script>{fill}</script>'
    menu = "".join(f'<a href="/shop/{name}/">{name.title()}</a> ' for name in shop.names)
    return (
        f'<!doctype html><html lang="en"><head><title>{title} | Corner Shop</title></head><body>'
        f'<nav><a href="/">Home</a> {menu}</nav><main>{body}</main>'
        '<footer><a href="/about/">About us</a></footer></body></html>'
    )


def _cards(products: list[Product]) -> str:
    cards = [
        f'<li class="card"><h3><a href="{product.path}">{escape(shown["name"])}</a></h3>'
        f'<span class="card-price">{shown.get("price", "Ask us")}</span></li>'
        for product, shown in ((each, shown_values(each)) for each in products)
    ]
    return f'<ul class="grid">{"".join(cards)}</ul>'


def _lists(shop: Shop, section: str, products: list[Product]) -> dict[str, tuple[str, str]]:
    base, title = shop.list_path(section, 1), section.title()
    sides: dict[str, tuple[str, str]] = {}
    if "sorted" in shop.side_lists:
        for key in ("name", "price"):
            ordered = sorted(products[:PAGE_SIZE], key=lambda p: str(p.values[key]))
            sides[f"{base}?sort={key}"] = f"By {key}", _cards(ordered)
    if "tags" in shop.side_lists:
        for at, tag in enumerate(_TAGS):
            sides[f"{base}tag/{tag}/"] = tag.title(), _cards(products[at : 2 * PAGE_SIZE : 3])
    if "guides" in shop.side_lists:
        for topic in ("choosing", "cleaning", "storing"):
            sides[f"{base}guide/{topic}/"] = f"{topic.title()} {section}", f"<p>{_PROSE}</p>"
    pages = {path: (head, f"<h1>{head}</h1>{body}") for path, (head, body) in sides.items()}
    tools = " ".join(f'<a href="{path}">{head}</a>' for path, (head, _) in sides.items())
    for number in range(1, PAGES + 1):
        cards = _cards(products[(number - 1) * PAGE_SIZE : number * PAGE_SIZE])
        body = f'<h1>{title}</h1><p class="tools">{tools}</p>{cards}{_pager(shop, section, number)}'
        pages[shop.list_path(section, number)] = title, body
    return pages


def _pager(shop: Shop, section: str, number: int) -> str:
    target = shop.list_path(section, number + 1)
    if number == PAGES:
        return '<div class="pager"><span class="disabled">Next</span></div>'
    if shop.scenario == "broken-pagination" and number == 2:
        faults = (f"/shop/{section}/more.php", shop.list_path(section, 1), "javascript:more()", "")
        target = faults[(shop.seed + shop.names.index(section)) % len(faults)]
    return f'<div class="pager"><a href="{target}">Next</a></div>' if target else ""


def _product(shop: Shop, product: Product, related: list[Product]) -> str:
    shown = {name: escape(value) for name, value in shown_values(product).items()}
    layout = (shop.layout + (shop.scenario == "redesign" and product.troubled)) % 3
    box, money = (("product", "price"), ("item-view", "amount"), ("pdp", "cost-now"))[layout]
    facts = [(caption, shown[name]) for name, caption in _CAPTIONS.items() if name in shown]
    price = f'<p class="{money}">{shown["price"]}</p>' if "price" in shown else ""
    if shop.scenario == "adversarial-layout":
        chance = random.Random(f"{shop.seed} {product.path}")
        facts += [("Supplier ref", f"ZZ-{chance.randrange(99_999)}"), ("Weight", "2.50 kg")]
        chance.shuffle(facts)
        box = f"css-{chance.getrandbits(24):x}"
        decoys = [
            f'<p class="{money}" style="display:none">$1.00</p>',
            f'<p class="{money}"><del>{_money(product.old_price)}</del></p>',
            f'<p class="{money}">Delivery: $6.50</p>',
        ]
        price = "".join(chance.sample([price, *chance.sample(decoys, 2)], 3))
    outer, row = (
        ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
        ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
        ('<ul class="facts">{}</ul>', "<li><b>{}:</b> {}</li>"),
    )[layout]
    rows = outer.format("".join(row.format(*fact) for fact in facts))
    tabs = " ".join(
        f'<a href="{product.path}{side}/">{side.title()}</a>' for side in shop.side_pages
    )
    return (
        f'<div class="{box}"><h1>{shown["name"]}</h1>{price}{rows}<p>{_PROSE}</p>'
        f'<p class="tabs">{tabs}</p></div>'
        f"<section><h2>You may also like</h2>{_cards(related)}</section>"
    )
