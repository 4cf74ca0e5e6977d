"""Where a link leads, less the parts that differ from one visit to the next."""

import re
from urllib.parse import parse_qsl, urlencode

MIN_SESSION_LENGTH = 6

_PASSING_NAME = re.compile(
    r"utm_\w*|[gd]clid|fbclid|msclkid|mc_[ce]id|_ga|_gl|_hs\w*|__hs\w*|mkt_tok|srsltid|trk\w*"
    r"|\w*(?:session|sess)_?(?:id)?|sid|cfid|\w*(?:token|nonce|csrf|xsrf)|sig|signature|hmac"
    r"|expires?|key-pair-id|x-(?:amz|goog)-[\w-]*|_|cb|cache_?bust(?:er)?|nocache"
    r"|rand(?:om)?|rnd|ts|timestamp|user_?agent|viewport"
    r"|\w*(?:request|trace|visitor|click|tracking|correlation|anonymous|device|distinct)[_-]?id",
    re.IGNORECASE,
)
_NAMES_A_THING = re.compile(
    r"(?:id|key|doc\w*|file\w*|list|name|page|path|url|phone|isbn|sku|number|^[vqp])$", re.I
)
DOCUMENT = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|csv|od[st]|epub|zip|gz|exe|dmg|msi)(?:[?#]|$)", re.IGNORECASE
)
_TERM = re.compile(r"(?:19|20)\d\d(?:[-/]\d{2,4})?")
# The last two forms are how a script prints today's date.
_INSTANT = re.compile(
    r"1[5-9]\d{8}(?:\d{3})?$|\d{4}-\d\d-\d\d[T ]\d\d:\d\d"
    r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?: \w{3} \d\d|, \d\d \w{3}) \d{4}"
)
_OPAQUE = re.compile(r"(?=(?:\D{0,16}\d){3})(?=\d{0,200}\D)(?![a-z]{4,20}[-_ ])[\w+/=.-]{24,}$")
_STAMPED_ASSET = re.compile(r"[0-9a-f]{8,64}$")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/?#]*|/\(S\(\w{1,40}\)\)", re.I)
_HIDDEN_ADDRESS = "/cdn-cgi/l/email-protection"


def stable_target(url: str, depth: int = 2) -> str:
    """The URL without tracking, session, signature and cache-busting parts."""
    rest, _, fragment = url.partition("#")
    if _HIDDEN_ADDRESS in rest:
        return _hidden_address(fragment)
    path, _, query = rest.partition("?")
    kept = sorted(
        (name, stable_target(value, depth - 1) if depth and "?" in value else value)
        for name, value in parse_qsl(query, keep_blank_values=True)
        if not _passes(name.rstrip("]").rpartition("[")[2], value)
    )
    return f"{_PATH_SESSION.sub('', path)}?{urlencode(kept)}#{fragment}"


def _hidden_address(fragment: str) -> str:
    """Cloudflare hides an e-mail address under a first byte that is new in every response."""
    try:
        key, *hidden = bytes.fromhex(fragment)
    except ValueError:
        return _HIDDEN_ADDRESS
    return "mailto:" + bytes(byte ^ key for byte in hidden).decode(errors="replace")


def _passes(name: str, value: str) -> bool:
    if DOCUMENT.search(value) or (name.lower() == "session" and _TERM.fullmatch(value)):
        return False
    if name == "sid" and value.isdigit() and len(value) < MIN_SESSION_LENGTH:
        return False  # The number of a story or a section.
    if _PASSING_NAME.fullmatch(name):
        return True
    if name in ("v", "ver") and _STAMPED_ASSET.match(value):
        return True
    if _NAMES_A_THING.search(name):
        return False
    return bool(_INSTANT.match(value) or _OPAQUE.match(value))
