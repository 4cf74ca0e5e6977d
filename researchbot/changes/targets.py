"""Where a link leads, less the parts that differ from one visit to the next."""

import re
from urllib.parse import parse_qsl, urlencode

_PASSING_NAME = re.compile(
    r"utm_\w*|[gd]clid|fbclid|msclkid|mc_[ce]id|_ga|_gl|_hs\w*|__hs\w*|mkt_tok|srsltid|trk\w*"
    r"|\w*(?:session|sess)_?(?:id)?|sid|cfid|\w*(?:token|nonce|csrf|xsrf)|sig|signature|hmac"
    r"|expires?|key-pair-id|x-(?:amz|goog)-[\w-]*|_|cb|cache_?bust(?:er)?|nocache"
    r"|rand(?:om)?|rnd|ts|timestamp|(?:request|trace|visitor|click|tracking)_?id",
    re.IGNORECASE,
)
_NAMES_A_THING = re.compile(r"(?:id|key|doc\w*|file\w*|list|name|page|path|url|v|q|p)$", re.I)
_INSTANT = re.compile(r"1\d{9}(?:\d{3})?$|\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_OPAQUE = re.compile(r"(?=(?:\D{0,16}\d){3})(?=\d{0,200}\D)(?![a-z]{4,20}[-_ ])[\w+/=.-]{24,}$")
_STAMPED_ASSET = re.compile(r"[0-9a-f]{8,64}$")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/?#]*|/\(S\(\w{1,40}\)\)", re.I)
_HIDDEN_ADDRESS = "/cdn-cgi/l/email-protection"


def stable_target(url: str) -> str:
    """The URL without tracking, session, signature and cache-busting parts."""
    if _HIDDEN_ADDRESS in url:
        # Cloudflare encodes e-mail addresses with a new key for every response.
        return _HIDDEN_ADDRESS
    rest, _, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    pairs = parse_qsl(query, keep_blank_values=True)
    kept = sorted(pair for pair in pairs if not _passes(*pair))
    return f"{_PATH_SESSION.sub('', path)}?{urlencode(kept)}#{fragment}"


def _passes(name: str, value: str) -> bool:
    if _PASSING_NAME.fullmatch(name):
        return True
    if name in ("v", "ver") and _STAMPED_ASSET.match(value):
        return True
    if _NAMES_A_THING.search(name):
        return False
    return bool(_INSTANT.match(value) or _OPAQUE.match(value))
