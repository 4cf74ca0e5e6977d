"""The pages that a drop-down leads to."""

import re
from collections.abc import Iterator
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from researchbot.urls import MAX_URL_LENGTH

MAX_CHOICES = 500
"""A longer list is data to pick from, such as towns, and not a way round the site."""

_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/|\?\w+=)\S*|[\w/-]+\.(?:[sx]?html?|php|aspx?|pdf)\S*")
_BUTTONS = ("submit", "image", "button", "reset")
_ANOTHER_VIEW = re.compile(
    r"sort|order|limit|per.?page|page.?size|currency|quantity|qty",
    re.IGNORECASE,
)
_ACTS = re.compile(r"(?<![a-z])(?:add|delete|remove|vote|cart|basket|(?:un)?subscribe)(?![a-z])")
_PASSING = re.compile(r"(?=.*\d)[\w+=-]{16,}|\d{10,}|.*[/?].*")
"""A token, a time or a way back. With these each visit would find new URLs, without end."""


def choice_links(tree: LexborHTMLParser, url: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Yield a reference and a text for each choice that a browser would answer with a GET."""
    menus = tree.css("select")
    for menu in menus:
        for value, text in _choices(menu):
            if _ADDRESS.fullmatch(value):
                yield value, text
    for form in tree.css("form") if menus else ():
        yield from _submissions(form, url, encoding)


def _choices(menu: LexborNode) -> list[tuple[str, str]]:
    options = menu.css("option:not([disabled])")
    if len(options) > MAX_CHOICES:
        return []
    texts = [" ".join(option.text().split()) for option in options]
    values = [
        option.attrs.sget("value") if "value" in option.attrs else text
        for option, text in zip(options, texts, strict=True)
    ]
    return [(value, text) for value, text in zip(values, texts, strict=True) if value.strip()]


def _submissions(form: LexborNode, url: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Submit a form that asks for one choice and nothing else, once for each choice."""
    controls = form.css(":is(input, select, textarea)[name]:not([disabled])")
    asked = [node for node in controls if _type(node) not in ("hidden", *_BUTTONS)]
    if form.attrs.sget("method").lower() not in ("", "get") or [n.tag for n in asked] != ["select"]:
        return
    [menu] = asked
    name = menu.attrs.sget("name")
    action = (form.attrs.sget("action").strip() or url).partition("#")[0].partition("?")[0]
    fields = _fields(form, controls)
    what = " ".join([action.rpartition("/")[2], *fields, *fields.values()]).lower()
    if len(action + what) > MAX_URL_LENGTH or _ANOTHER_VIEW.search(name) or _ACTS.search(what):
        return
    codec = "utf-8" if encoding.startswith("utf") else encoding
    for value, text in _choices(menu):
        if not _ADDRESS.fullmatch(value):
            query = urlencode(fields | {name: value}, encoding=codec, errors="xmlcharrefreplace")
            yield f"{action}?{query}", text


def _fields(form: LexborNode, controls: list[LexborNode]) -> dict[str, str]:
    """Return what the form sends beside the choice: its hidden values, and its first button's."""
    button = form.css_first("input[type=submit i], button:not([type]), button[type=submit i]")
    sent = [node for node in controls if node.tag == "select" or _type(node) == "hidden"]
    if button is not None and button.attrs.get("name"):
        sent.append(button)
    values = {node.attrs.sget("name"): node.attrs.sget("value")[:200] for node in sent}
    return {name: value for name, value in values.items() if not _PASSING.fullmatch(value)}


def _type(control: LexborNode) -> str:
    return control.attrs.sget("type").lower()
