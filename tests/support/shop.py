"""Small shop pages, for tests of extraction."""

KETTLES = {"Copper kettle": "49.00", "Steel kettle": "25.50", "Glass kettle": "31.00"}


def html(title, body):
    return f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"


def product(name, price, extra="", css="price"):
    cost = f'<span class="{css}">${price}</span>' if price else ""
    return html(name, f'<main><h1 class="title">{name}</h1>{cost}{extra}</main>')


def slug(name):
    return name.lower().replace(" ", "-")


def cards(prices, folder="/shop/", extra=""):
    boxes = "".join(
        f'<div class="card"><h2><a href="{folder}{slug(name)}">{name}</a></h2>'
        + (f'<span class="price">${price}</span>' if price else "<span>Ask us</span>")
        + "</div>"
        for name, price in prices.items()
    )
    return html("Our range", f"<main><h1>Our range</h1><div>{boxes}</div>{extra}</main>")


def products(prices=KETTLES, folder="/shop/", extra=""):
    return {folder + slug(name): product(name, price, extra) for name, price in prices.items()}


def numbered(first, last):
    return {f"Model {number} kettle": f"{number}.95" for number in range(first, last + 1)}


def prices_of(rows):
    assert len({row["name"] for row in rows}) == len(rows)
    return {row["name"]: row["price"] for row in rows}
