from hypothesis import given, settings
from hypothesis import strategies as st

from researchbot.web.element_tree import Node, markdown_tree

BASE = "https://site.example/docs/"
HARMLESS = "div p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code em strong s del sub sup br hr a "
HARMLESS += "span table thead tbody tr th td"
PIECES = [
    *("<script>", "<img src=x>", "<em>", "</em>", "<sup>", "<br>", '<em id="x">', "<!--", "-->"),
    *("[a](", "![a](", "javascript:x", "data:text/html,x", "//[", "http://a:b", ")", "<", ">"),
    *("\n", "\n\n", "> ", "- ", "3. ", "# ", "*", "**", "`", "```", "|a|\n|-|\n", "word "),
]


def outline(node):
    if isinstance(node, str):
        return node
    address = f" {node.href}" if node.href else ""
    return f"({node.tag}{address}: {''.join(map(outline, node.children))})"


def walk(node):
    yield node
    for child in node.children:
        if isinstance(child, Node):
            yield from walk(child)


def test_structure_is_kept_and_markup_is_text():
    markdown = "# A\n\n- x<sup>2</sup> \\<em> <b>\n\n[up](../a) [![logo](l.png)](b) ![map](m.png)"
    assert outline(markdown_tree(markdown, BASE)) == (
        "(div: (h1: A)(ul: (li: x(sup: 2) <em> <b>))(p: (a https://site.example/a: up) "
        f"(a {BASE}b: (span: [image: logo])) (a {BASE}m.png: [image: map])))"
    )


def test_deep_nesting_keeps_its_text():
    tree = markdown_tree("> " * 60 + "<em>" * 5_000 + "deep", BASE)
    assert "deep" in tree.model_dump_json()


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_harmless_elements_and_web_links(markdown):
    for node in walk(markdown_tree(markdown, BASE)):
        assert node.tag in HARMLESS.split()
        assert node.href is None or node.href.startswith(("http://", "https://"))
