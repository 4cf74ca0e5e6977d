"""Small steps through a DOM."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def following(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements after this one in its parent."""
    sibling = node.next
    while sibling is not None:
        if sibling.is_element_node:
            yield sibling
        sibling = sibling.next


def shown_text(node: LexborNode) -> str:
    return " ".join(node.text().split())


def element(beside: LexborNode, tag: str, text: str) -> LexborNode:
    """Return a new element of the same document."""
    made = beside.parser.create_node(tag)
    made.insert_child(text)
    return made
