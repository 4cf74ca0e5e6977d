"""The exact text and the language of a code block."""

import re

from selectolax.lexbor import LexborNode

_LINES = "br, div, p, li, tr"
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s?|sourceCode\s|src-)"
    r"(?!(?:default|none|undefined|rouge|sourceCode|wrap|wrapper|container)\b)([\w+#.-]+)"
)
_NAME = re.compile(r"[\w+#.-]{1,30}")
_ANCESTORS = 3


def code_text(pre: LexborNode) -> str:
    """Return the text as displayed, less blank lines at either end."""
    text = pre.text() if pre.css_first(_LINES) is None else _lines(pre)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not (content := text.strip()):
        return ""
    start = text.index(content[0])
    end = text.find("\n", start + len(content))
    return text[text.rfind("\n", 0, start) + 1 : end if end >= 0 else None]


def _lines(pre: LexborNode) -> str:
    """Read code that a highlighter has split into one element a line."""
    parts: list[str] = []
    stack: list[LexborNode | None] = [pre]
    boundary = False
    while stack:
        node = stack.pop()
        if node is None:
            boundary = True
        elif text := "\n" if node.tag == "br" else node.text_content:
            written = node.tag != "br" and text.startswith("\n")
            if boundary and parts and not parts[-1].endswith("\n") and not written:
                parts.append("\n")
            parts.append(text)
            boundary = False
        else:
            if node.tag in ("div", "p", "li", "tr"):
                boundary = True
                stack.append(None)
            stack += reversed(list(node.iter(include_text=True)))
    return "".join(parts)


def code_language(pre: LexborNode) -> str:
    """Return the language named on the block, on its <code> or on a wrapper, or ""."""
    nodes = [child for child in pre.iter() if child.tag == "code"][:1]
    node: LexborNode | None = pre
    for _ in range(_ANCESTORS + 1):
        if node is None or node.tag == "body":
            break
        nodes.append(node)
        node = node.parent
    for node in nodes:
        attributes = node.attributes
        name = attributes.get("data-language") or attributes.get("data-lang") or ""
        if not name and (match := _LANGUAGE.search(attributes.get("class") or "")):
            name = match[1]
        if _NAME.fullmatch(name):
            return name.lower()
    return ""
