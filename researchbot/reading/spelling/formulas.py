"""Each formula once, as TeX. Pages hold it as a drawing, as MathML and as source, often at once."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchbot.reading.spelling.mathml import to_tex
from researchbot.reading.spelling.nodes import ancestors, element, following

_SCRIPT = 'script[type^="math/" i]'
_FORMULAS = (
    f"math, {_SCRIPT}, mjx-container, .katex, .mwe-math-element, .math, .arithmatex, img.latex"
)
_MATHJAX_OUTPUT = '[class^="MathJax"], .MJXc-display'
_DELIMITED = re.compile(
    r"\\\((.+)\\\)|\\\[(.+)\\\]|\$\$(.+)\$\$|\$(.+)\$|(\\begin\{.+\})", re.DOTALL
)
_AS_BLOCK = 'math[display=block], mjx-container[display], script[type*="display"]'
_IN_A_LINE = frozenset({"td", "th", "a", "h1", "h2", "h3", "h4", "h5", "h6"})


def write_formulas(tree: LexborHTMLParser) -> None:
    """Replace each formula by code: a block in the language `math` if it is set apart."""
    done: set[int] = set()
    has_scripts = False
    for node in tree.css(_FORMULAS):
        if node.mem_id in done:
            continue
        done.add(node.mem_id)
        if not (tex := _source(node).strip()):
            continue
        done.update(inner.mem_id for inner in node.css(_FORMULAS))
        has_scripts = has_scripts or node.tag == "script"
        if _is_set_apart(node):
            code = element(node, "pre", tex)
            code.attrs["data-language"] = "math"
        else:
            code = element(node, "code", tex)
        _put(code, node)
    if has_scripts:
        _remove_drawings(tree)


def _source(node: LexborNode) -> str:
    if node.tag == "script":
        is_mathml = "mml" in node.attrs.sget("type")
        return "" if is_mathml else node.text().removeprefix("% <![CDATA[").removesuffix("%]]>")
    if node.tag == "img":
        return node.attrs.sget("alt")
    if {"math", "arithmatex"}.intersection(node.attrs.sget("class").split()) and node.tag != "math":
        # Source that a script was to draw. Anything else by this name is judged by its parts.
        match = _DELIMITED.fullmatch(node.text(deep=False).strip())
        return match[match.lastindex or 0] if match else ""
    math = node.css_first("math")
    if math is None:
        drawn = node.css_first("[data-latex], img[alt]")
        return "" if drawn is None else drawn.attrs.sget("data-latex") or drawn.attrs.sget("alt")
    annotation = math.css_first('annotation[encoding*="tex" i]')
    if annotation is not None:
        return annotation.text()
    return math.attrs.sget("alttext") or math.attrs.sget("data-latex") or to_tex(math)


def _is_set_apart(node: LexborNode) -> bool:
    if any(above.tag in _IN_A_LINE for above in islice(ancestors(node), 4)):
        return False
    return (
        node.tag == "div"
        or node.css_first(_AS_BLOCK) is not None
        or node.text(deep=False).lstrip().startswith(("\\[", "$$"))
    )


def _put(code: LexborNode, formula: LexborNode) -> None:
    """Keep a wrapper in place, as a selector or a link may name it."""
    if formula.tag in ("span", "div", "p"):
        for part in list(formula.iter(include_text=True)):
            part.remove(recursive=False)
        formula.insert_child(code)
    else:
        formula.insert_before(code)
        if formula.tag != "script":
            formula.remove(recursive=False)


def _remove_drawings(tree: LexborHTMLParser) -> None:
    """MathJax 2 puts a preview and its drawing before each script."""
    for node in tree.css(_MATHJAX_OUTPUT):
        if any(after.tag == "script" for after in islice(following(node), 3)):
            node.remove(recursive=False)
