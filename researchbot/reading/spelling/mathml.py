"""MathML as TeX, for formulas that come without their source. As bare text, x² would read x2."""

from selectolax.lexbor import LexborNode

from researchbot.reading.spelling.nodes import children, shown_text

MAX_DEPTH = 50
"""Parts nested deeper are given as their text."""

_FORMS = {
    "mfrac": (2, r"\frac{{{0}}}{{{1}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
    "mover": (2, r"\overset{{{1}}}{{{0}}}"),
    "munder": (2, r"\underset{{{1}}}{{{0}}}"),
}
_SCRIPTS = {"msup": "^", "msub": "_", "msubsup": "_^", "munderover": "_^"}
_ROWS = {
    # What opens the row, what stands between its parts, and what closes it.
    "msqrt": (r"\sqrt{", " ", "}"),
    "mfenced": ("(", ", ", ")"),
    "mtable": (r"\begin{matrix} ", r" \\ ", r" \end{matrix}"),
    "mtr": ("", " & ", ""),
}
_UNSEEN = frozenset({"annotation", "annotation-xml", "mphantom"})
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_ESCAPES = _INVISIBLE_OPERATORS | {ord(sign): f"\\{sign}" for sign in "{}%#&$_"}


def to_tex(node: LexborNode, depth: int = 0) -> str:
    tag, inner = node.tag or "", children(node)
    if tag in _UNSEEN:
        return ""
    if not inner or depth > MAX_DEPTH or node.text(deep=False).strip():
        text = shown_text(node).translate(_ESCAPES)
        return rf"\text{{{text}}}" if tag == "mtext" and text else text
    parts = [to_tex(child, depth + 1) for child in inner]
    if tag in _FORMS and len(parts) == _FORMS[tag][0]:
        return _FORMS[tag][1].format(*parts)
    if tag in _SCRIPTS and len(parts) == len(_SCRIPTS[tag]) + 1:
        scripts = zip(_SCRIPTS[tag], parts[1:], strict=True)
        return _grouped(parts[0]) + "".join(sign + _grouped(part) for sign, part in scripts)
    opening, between, closing = _ROWS.get(tag, ("", " ", ""))
    if tag == "mfenced":
        opening, closing = node.attrs.sget("open", opening), node.attrs.sget("close", closing)
    return opening + between.join(parts if tag == "mtr" else filter(None, parts)) + closing


def _grouped(tex: str) -> str:
    return tex if len(tex) == 1 else f"{{{tex}}}"
