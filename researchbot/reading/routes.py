"""Links to the pages of an app that keeps its address after the `#`."""

from urllib.parse import parse_qsl

from selectolax.lexbor import LexborHTMLParser

from researchbot.reading.links import MAX_LINK_TEXT, page_resolver
from researchbot.reading.page import Link
from researchbot.urls import WEB, route_of


def route_links(tree: LexborHTMLParser, url: str) -> list[Link]:
    """Return each URL with a route once. Only with scripts running is it a page of its own."""
    resolver = page_resolver(tree, url)
    ids = {node.id for node in tree.css("[id]")}
    texts: dict[str, str] = {}
    for node in tree.css(':is(a, area):is([href*="#/"], [href*="#!"])'):
        target = resolver.absolute(node.attrs.sget("href"))
        if target.startswith(WEB):
            route = _page_route(route_of(target), ids)  # Empty for `#/`, the app's home page.
            text = " ".join(node.text().split())[:MAX_LINK_TEXT]
            texts.setdefault(target.partition("#")[0] + route, text)
    return [Link(target, text) for target, text in texts.items()]


def _page_route(route: str, ids: set[str | None]) -> str:
    """Leave out what only scrolls to an element, as in `#/guide?id=fees`."""
    path, _, query = route.partition("?")
    values = [value for _, value in parse_qsl(query)]
    scrolls = len(values) == 1 and values[0] in ids and not values[0].isdigit()
    return route_of(path) if scrolls else route
