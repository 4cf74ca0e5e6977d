"""Finds and rewrites the links in stored Markdown, and puts anchors into it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from html import escape

_MARKERS = r"(?:[ >]|(?:[-*+]|\d+[.)]) )*"
"""What puts a line in a list or a quotation."""
_FENCE = re.compile(_MARKERS + r"(`{3,}|~{3,})([^`]*)$")
_LINE = re.compile(rf"({_MARKERS})(\| |(?=(#+ |```|~~~|\$\$|---)))?")
# Escapes and code spans are matched too, so that what is inside them is passed over.
_LINKS = re.compile(
    r"\\.|(?P<ticks>`+).*?(?P=ticks)"
    r"|\]\((?:<(?P<angled>https?://[^<>\s]*)>|(?P<bare>https?://(?:[^\s()]|\([^\s()]*\))*))"
    r"|<(?P<auto>https?://[^<>\s]*)>"
)


def links_in(markdown: str) -> Iterator[str]:
    lines = markdown.split("\n")
    for number in _outside_code(lines):
        if "http" in lines[number]:
            yield from filter(None, map(_target, _LINKS.finditer(lines[number])))


def rewrite(markdown: str, relink: Callable[[str], str | None], anchors: dict[str, int]) -> str:
    """Replace each link for which `relink` gives another, and put each anchor at its line."""

    def replace(match: re.Match[str]) -> str:
        target = _target(match)
        new = relink(target) if target else None
        if target is None or new is None:
            return match[0]
        return f"[{target}]({new})" if match["auto"] else match[0].replace(target, new)

    tags: defaultdict[int, str] = defaultdict(str)
    for name, line in sorted(anchors.items()):
        tags[line] += f'<a id="{_attribute(name)}"></a>'
    lines, before = markdown.split("\n"), -1
    for number in _outside_code(markdown.split("\n")):
        if "http" in lines[number]:
            lines[number] = _LINKS.sub(replace, lines[number])
        # An anchor that fell inside a code block comes out after it.
        if own := "".join(tags.get(line, "") for line in range(before + 1, number + 1)):
            lines[number] = _with_tags(lines[number], own)
        before = number
    return "\n".join(lines)


def _outside_code(lines: list[str]) -> Iterator[int]:
    """Yield the numbers of the lines that are not in a code block, or that open one."""
    fence = ""
    for number, line in enumerate(lines):
        match = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if not fence:
            fence = match[1] if match else ""
            yield number
        elif match and match[1].startswith(fence) and not match[2].strip():
            fence = ""


def _target(match: re.Match[str]) -> str | None:
    return match["angled"] or match["bare"] or match["auto"]


def _attribute(name: str) -> str:
    return re.sub(r"[|\s`]", lambda match: f"&#{ord(match[0])};", escape(name))


def _with_tags(line: str, tags: str) -> str:
    """A heading or a fence must begin its line, so its anchors get a line of their own."""
    match = _LINE.match(line)
    assert match is not None
    if match[3] is None:
        return match[0] + tags + line[match.end() :]
    indent = re.sub(r"[^>]", " ", match[1])
    return f"{match[1]}{tags}\n{indent.rstrip()}\n{indent}{line[match.end() :]}"
