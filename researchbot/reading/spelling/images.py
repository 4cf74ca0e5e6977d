"""Lazily loaded images, which keep their address aside and a placeholder in `src`."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

_LAZY = re.compile(r"data-(?:src|original|echo)|.*(?:lazy|defer|delayed).*")
"""Attributes that hold the real address, whatever is in `src`."""
_PLACEHOLDER = re.compile(
    r"^data:|^about:|^#?$|(?:^|[/_.-])(?:blank|spacer|pixel|transparent|placeholder|loading|loader"
    r"|spinner|lazy\w*|empty|clear|gr[ae]y|1x1|1px)(?:[_-]\w+)?\.(?:gif|png|svg|jpe?g|webp)(?:\?|$)",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"(?:https?:|\.{0,2}/)\S+|\S+\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?\S*)?", re.I
)
_NOT_THE_IMAGE = re.compile(r"placeholder|fallback|error|hover|link|href|pin")


def load_lazy_images(tree: LexborHTMLParser) -> None:
    """Put each image's real address into its `src`."""
    for image in tree.css("img"):
        attributes = {name: (value or "").strip() for name, value in image.attributes.items()}
        twin = _twin_without_scripts(image)
        address = _address(image, attributes) or (twin and twin.attrs.sget("src"))
        if not address:
            continue
        image.attrs["src"] = address
        for size in ("width", "height"):
            if attributes.get(size) == "1":  # The placeholder's.
                del image.attrs[size]
        if twin is not None:
            twin.remove(recursive=False)


def _address(image: LexborNode, attributes: dict[str, str]) -> str:
    """Return the address that a script would load, or "" if `src` is the image."""
    names = [name for name in attributes if _LAZY.fullmatch(name)]
    source = attributes.get("src", "")
    if _PLACEHOLDER.search(source[:2000]) or "lazy" in attributes.get("class", ""):
        names += [name for name in attributes if name.startswith("data-") or name == "srcset"]
    values = [
        _first(attributes[name]) if name.endswith("set") else attributes[name].replace(" ", "%20")
        for name in names
        if not _NOT_THE_IMAGE.search(name)
    ]
    if _PLACEHOLDER.search(source[:2000]) and image.parent and image.parent.tag == "picture":
        sets = (part.attrs for part in islice(image.parent.iter(), 8) if part.tag == "source")
        values += [_first(attrs.sget("data-srcset") or attrs.sget("srcset")) for attrs in sets]
    usable = (value for value in values if len(value) < 2000 and _ADDRESS.fullmatch(value))
    return next((value for value in usable if not _PLACEHOLDER.search(value)), "")


def _first(candidates: str) -> str:
    return candidates.strip().partition(" ")[0].rstrip(",")


def _twin_without_scripts(image: LexborNode) -> LexborNode | None:
    """Return the same image in the <noscript> that follows it."""
    after = image.next
    if after is not None and after.is_empty_text_node:
        after = after.next
    twin = after.css_first("img") if after is not None and after.tag == "noscript" else None
    is_counter = twin is not None and twin.attrs.get("width") in ("0", "1")
    return None if is_counter else twin
