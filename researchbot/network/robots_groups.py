"""Which lines of a robots.txt are meant for us, by RFC 9309.

Protego matches paths well, but takes any group whose name is part of ours, misses one that names a
version, and ends a group at a Crawl-delay. So it is given only the lines that apply.
"""

import re

from protego import Protego

_AGENT = re.compile(r"user[- ]?agent[\s:]+\**([\w-]+|\*)?", re.IGNORECASE)
_RULE = re.compile(r"(?:allow|di[as]+l+[ao]w)\b", re.IGNORECASE)  # With the usual misspellings.
_SITE_WIDE = re.compile(r"site-?maps?\b", re.IGNORECASE)


def rules_for(token: str, text: str) -> Protego:
    """Return the rules for this product token, as those of the group "*"."""
    token = token.lower()
    lines: dict[str, list[str]] = {"*": []}
    sitemaps: list[str] = []
    group: set[str] = set()
    has_rules = False
    for line in map(str.strip, text.splitlines()):
        if agent := _AGENT.match(line):
            if has_rules:
                group, has_rules = set(), False
            name = (agent[1] or ("*" if agent[0].endswith("*") else "")).lower()
            if name in (token, "*"):
                group.add(name)
                lines.setdefault(name, [])
        elif _SITE_WIDE.match(line):
            sitemaps.append(line)
        else:
            has_rules = has_rules or bool(_RULE.match(line))
            for name in group:
                lines[name].append(line)
    return Protego.parse("\n".join([*sitemaps, "User-agent: *", *lines.get(token, lines["*"])]))
