"""The items that a page marks in its elements' attributes, as microdata or as RDFa Lite."""

from researchbot.extraction.dom.document import Document
from researchbot.extraction.dom.items import ABOUT_THE_SITE, Item, Marked, term, type_of
from researchbot.extraction.dom.nodes import Element

_ADDRESSED = {"a": "href", "link": "href", "img": "src", "time": "datetime", "data": "value"}
_MARKED = "[itemscope], [itemprop], [typeof], [typeof] [property]"


def microdata(document: Document, roots: list[Element]) -> list[Item]:
    """The items under the elements. Properties outside any item make one more."""
    marked = list(dict.fromkeys(e for root in roots for e in document.select(_MARKED, root)))
    scopes: dict[Element, Item] = {
        element: {"@type": element.get("itemtype") or element.get("typeof")}
        for element in marked
        if "itemscope" in element.attrs or "typeof" in element.attrs
    }
    referred = {name: item for e, item in scopes.items() for name in e.get("itemref").split()}
    loose: Item = {}
    found: list[Item] = []
    for element in marked:
        names = [
            term(name) for name in (element.get("itemprop") or element.get("property")).split()
        ]
        owner = _owner(element, scopes, referred)
        owner = loose if owner is None else owner
        item = scopes.get(element)
        is_top = not names or element in roots or type_of(owner) in ABOUT_THE_SITE
        if item and is_top and type_of(item) != "listitem":
            found.append(item)
            continue
        value = item or Marked(_property(document, element, names), element)
        for name in names:
            if name != "@type":
                owner.setdefault(name, []).append(value)
    return [*found, loose] if loose else found


def _owner(element: Element, scopes: dict[Element, Item], referred: dict[str, Item]) -> Item | None:
    """The item around the element, or the one that claims it from elsewhere by `itemref`."""
    for each in element.lineage():
        if each is not element and each in scopes:
            return scopes[each]
        claimant = referred.get(each.get("id")) if referred else None
        if claimant is not None and claimant is not scopes.get(element):
            return claimant
    return None


def _property(document: Document, element: Element, names: list[str]) -> str:
    if element.get("content"):
        return element.get("content")
    is_link = not {"url", "image", "availability"}.isdisjoint(names)
    address = element.get(_ADDRESSED.get(element.tag, ""))
    if address and (element.tag != "a" or is_link):
        return address
    return document.join(element.start, min(element.end, element.start + 200))
