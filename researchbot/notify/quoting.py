"""Put other people's text into an issue or an alert so that it stays text.

GitHub acts on mentions, issue references, Markdown and HTML everywhere but in code. Markers are
looked for in the raw text, so they are broken in code too.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote

MAX_TITLE = 200
MAX_LINE = 2000
MAX_BLOCK_BYTES = 40_000
"""With the rest of an issue, this stays well below GitHub's 65,536 characters."""

_BREAK = "\u200b"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ACTIVE = re.compile(r"(@(?=\w)|#(?=\d)|GH-(?=\d)|github(?=\.com)|<!(?=--))", re.IGNORECASE)
# Chat services act on @name, <!here>, <@U1>, <b> and [label](target), some of them even in code.
_CHAT = re.compile(r"(?<!\w)@(?=\S)|@(?=everyone|here|channel|all|room)|<(?=[\w!@#/])|\](?=\()")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")


def title(text: str) -> str:
    """One line that mentions nobody and refers to nothing."""
    return clip(_ACTIVE.sub(rf"\1{_BREAK}", one_line(text[:MAX_LINE])), MAX_TITLE)


def prose(text: str) -> str:
    """Text for a sentence or a heading."""
    return _MARKUP.sub(r"\\\g<0>", title(text))


def code(text: str) -> str:
    """A code span, also safe in a table cell."""
    text = _inert(clip(one_line(text), MAX_TITLE)).replace("`", "'").replace("|", "\\|")
    return f"`{text}`" if text else "none"


def link(url: str) -> str:
    """A URL to click, unless GitHub would take it for a reference to one of its own pages."""
    url = clip(quote(url, safe="%/:?#@!$&'()*+,;=[]", errors="replace"), MAX_LINE)
    return f"`{url}`" if "github.com" in url.lower() else f"<{url}>"


def harmless(text: str) -> str:
    """A line for any alert channel, in which nothing is a mention, a tag or a disguised link."""
    return _CHAT.sub(rf"\g<0>{_BREAK}", one_line(text))


def harmless_url(url: str) -> str:
    """A URL that still leads to its page."""
    url = quote(url, safe="%/:?#@!$&'*+,;=[]", errors="replace")
    return _CHAT.sub("%40", url)


def block(lines: Iterable[str], language: str = "text", budget: int = MAX_BLOCK_BYTES) -> str:
    """A fenced block that its lines cannot close, cut short at `budget` bytes."""
    kept = []
    left_out = 0
    for line in lines:
        if budget > 0:
            kept.append(_inert(clip(_UNPRINTABLE.sub(" ", line).replace("\n", " "), MAX_LINE)))
            budget -= len(kept[-1].encode()) + 1
        else:
            left_out += 1
    text = "\n".join(kept)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    rest = f"\n\n{left_out:,} more lines are not shown." if left_out else ""
    return f"{fence}{language}\n{text}\n{fence}{rest}"


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _inert(text: str) -> str:
    return text.replace("<!--", f"<!{_BREAK}--")


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
