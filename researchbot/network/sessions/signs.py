"""Telling a sign-in page, and a link that would sign us out."""

import re
from collections.abc import Collection
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from scrapy.http import HtmlResponse, Response

from researchbot.urls import origin_of, url_key

# Following one of these ends the session, so the only evidence is what it is called.
_SIGN_OUT = (
    r"(?:log|sign)[-_ ]?(?:me )?(?:out|off)|abmelden|ausloggen|(?:se )?d[ée]connecter"
    r"|d[ée]connexion|cerrar[-_ ]sesi[oó]n|uitloggen|disconnetti|wyloguj|выйти|ログアウト|退出登录"
)
_SIGN_OUT_URL = re.compile(
    rf"[/?&=:._](?:user|account|do)?(?:{_SIGN_OUT})(?:\.\w+)?(?:[/?&=;]|$)", re.IGNORECASE
)
_SIGN_OUT_LABEL = re.compile(rf"\W*(?:{_SIGN_OUT})\W*(?:\(.*\))?", re.IGNORECASE)
_PASSWORD = "input[translate(@type, 'PASWORD', 'pasword') = 'password']"
_TYPED_IN = ".//input[not(@type = 'hidden' or @type = 'checkbox' or @type = 'submit')]"
_BARE_WORDS = 60
_SAYS_PASSWORD = re.compile(rb"password", re.IGNORECASE)


def signs_out(url: str, label: str = "") -> bool:
    address = "/" + unquote(url).split("/", 3)[-1]
    return bool(_SIGN_OUT_URL.search(address) or _SIGN_OUT_LABEL.fullmatch(label))


def password_forms(response: Response) -> list[Any]:
    """Return the page's forms that ask for one password. With two, a form sets a new one."""
    return [form for form in _with_passwords(response) if len(_password_names(form)) == 1]


def is_bare_sign_in(response: Response) -> bool:
    """Tell whether the page asks for a name and a password, and has little else to say."""
    if not any(len(form.xpath(_TYPED_IN)) == 2 for form in password_forms(response)):
        return False
    texts = response.xpath("//body//text()[not(ancestor::script | ancestor::style | ancestor::a)]")
    return len("".join(texts.getall()).split()) <= _BARE_WORDS


def _with_passwords(response: Response) -> list[Any]:
    if not (isinstance(response, HtmlResponse) and _SAYS_PASSWORD.search(response.body)):
        return []
    return list(response.xpath(f"//form[.//{_PASSWORD}]"))


def input_names(form: Any) -> list[str]:
    return form.xpath(".//input/@name | .//select/@name | .//textarea/@name").getall()


def _password_names(form: Any) -> list[str]:
    return [field.attrib.get("name", "") for field in form.xpath(f".//{_PASSWORD}")]


def passwords_in(form: Any, values: dict[str, str]) -> list[str]:
    return [values[name] for name in _password_names(form) if name in values]


def sign_in_form(response: Response, names: Collection[str]) -> Any | None:
    """Return the form that has each of these inputs, and asks for no other password.

    A form to register often has them too, but more beside them.
    """
    forms = [
        form
        for form in _with_passwords(response)
        if set(filter(None, _password_names(form))) <= set(names) <= set(input_names(form))
    ]
    return min(forms, key=lambda form: len(form.xpath(_TYPED_IN)), default=None)


def is_at(url: str, page: str) -> bool:
    """Tell whether the URL is the page's, perhaps with more parameters such as where to go next."""
    one, other = urlsplit(url_key(url)), urlsplit(url_key(page))
    same_path = one.path.rstrip("/") == other.path.rstrip("/")
    same_query = set(parse_qsl(other.query)) <= set(parse_qsl(one.query))
    return origin_of(url) == origin_of(page) and same_path and same_query


def without_way_back(url: str) -> str:
    """Return the URL less the parameters that say where to go next."""
    parts = urlsplit(url)
    kept = [(name, value) for name, value in parse_qsl(parts.query) if "/" not in value]
    return parts._replace(query=urlencode(kept)).geturl()


def leads_back(target: str, url: str) -> bool:
    """Tell whether a redirect's target is told where we wanted to go, as sign-in pages are."""
    parts = urlsplit(url)
    wanted = unquote(parts.path)
    given = (value.partition("?")[0] for _, value in parse_qsl(urlsplit(target).query))
    return any(value in (wanted, f"{parts.scheme}://{parts.netloc}{wanted}") for value in given)
