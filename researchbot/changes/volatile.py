"""Text that changes by itself: clocks, relative times, tokens and counters.

A value is masked only where its wording or its setting shows that it ticks. The same value in a
sentence, a table row or code is a fact. Every repeat in these patterns is bounded.
"""

import re
import unicodedata
from collections.abc import Iterator

MASK = "\ufffc"
LABEL_LENGTH = 90
"""A block up to this long is a label or a byline, not prose."""
TOKEN_LABEL_WORDS = 10
"""Among more words than this, a random-looking string names something, such as a ticket."""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_MONTH = r"(?:jan|f[eé][bv]|m[aä][ryi]|a[pvb]r|ju[nli]|a[uo][gû]|ago|sep|o[ck]t|nov|d[eéi][cz]|ene)"
_MONTH += r"[^\W\d]{0,7}\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_DATE = (
    rf"{_WEEKDAY}(?:\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}"
    rf"|(?:{_DAY} {_MONTH}|{_MONTH} {{1,2}}{_DAY})(?:,? \d{{4}})?)"
)
_ZONE = r"(?: ?[ap]\.?m\b\.?)?(?: ?(?-i:Z|UTC|GMT|[A-Z]{1,3}T)\b)?(?: ?[+-]\d\d:?\d\d)?"
_SECONDS = r":\d\d(?:[.,]\d{1,9})?"
_JOIN = r"(?:T|,? (?:at |on |um |à |- )?)"


def _moment(seconds: str) -> str:
    return rf"(?:{_DATE}{_JOIN})?\d{{1,2}}:\d\d{seconds}{_ZONE}(?:{_JOIN}{_DATE}| \d{{4}}\b)?"


_MOMENT = rf"(?:{_moment(f'(?:{_SECONDS})?')}|1\d{{9}}(?:\d{{3}}|\.\d{{1,9}})?\b)"
_LEAD = r"(?:[ _-]?(?:at|on|is|time|date|utc)\b){0,2}[\s:=\"'|*,-]{0,5}"
_START = r"(?<![^\W_])"
_NOW = (
    r"(?:generated(?: automatically| by [\w .-]{1,30}?(?= (?:at|on) ))?|rendered|fetched|cached"
    r"|today is|today(?=:[^:]{6,30}\d{4})|today['’]s date|(?:page|report) (?:was )?created(?= at)"
    r"|(?:current|server|(?<!at )(?<![\dm] )local|system|request)[ _]?(?:date and time|time|date)"
    r"(?: in [a-z ]{2,20}?(?=:| is ))?|it is(?: currently)?(?= \d\d?:\d\d[ apm.]{0,5}$)"
    r"|(?:it is|it's|time is|time) now|the time is|clock(?! (?:at|on))|généré le|generiert am)"
)
_STAMP = (
    r"(?:(?:last)?(?:updated|refreshed|modified|synced)|lastchecked|build|timestamp"
    r"|last[ _-]?(?:update|refresh|sync)|update(?=[ _]?time)|(?:now|ts)(?=\"?:)"
    r"|mis à jour|aktualisiert|actualizado)"
)
# Breakfast is served and tickets are checked too, so these need the page as their subject, or none.
_OF_THE_PAGE = (
    r"(?:(?:^|[^\w\s]|_) {0,2}|\b(?:page|site|copy|report|data|content|status|last|request|prices"
    r"|rates)(?: was| is| were)? )"
)
_HANDLED = r"(?:served|retrieved|accessed|printed|loaded)"
_VALID = r"(?:checked|built|as of|stand)"
_SENTENCE_GOES_ON = r"(?![:\w]|,? (?:the|all|an?|you|we)\b)"
_APPOINTMENT = _pattern(
    r"\b(?:deadline|due|clos|open|start|begin|end|expir|until|from|before|after|effective|depart"
    r"|arriv|record|best|finish|duration|length|launch|schedul|next|limit|timeout|cut-?off|meet"
    r"|by \d|submi|apply)"
)
_HOURS = r"\d\d?:\d\d(?: ?[ap]m)? ?(?:-|to) ?\d\d?:\d\d"

_AMOUNT = r"(?:\d{1,3}|an?|one|a few|several|une?|eine[mr]?|una|um)"
_ABOUT = r"(?:(?:about|over|almost|less than|more than(?= an? )|environ|etwa) )?"
_NO_BOUND = r"(?<!more than )(?<!at least )(?<!up to )(?<!\d[,.])(?!\d{3} years)"
_BRIEF = r"(?:s|m|h|secs?|mins?|hrs?|se[ckg][ou]nd\w{0,2}|minut\w{1,2}|hours?|heures?|stunden?"
_BRIEF += r"|horas?|or[ae]|uur)"
_LONG = r"(?:d|w|mo|y|yrs?|days?|weeks?|months?|years?|jours?|semaines?|mois|ans?|tag(?:en)?"
_LONG += r"|wochen?|monat(?:en)?|jahr(?:en)?|d[ií]as?|semanas?|mes(?:es|[ei])?|a[ñn]os?|giorn[oi])"


def _ago(unit: str) -> str:
    span = rf"{_ABOUT}(?:{_AMOUNT} ?{unit},? (?:and )?){{0,2}}{_AMOUNT} ?{unit}"
    ago = rf"(?:{span} (?:ago|fa|geleden|atrás)|(?:il y a|vor|hace|há) {span})"
    # "Made more than 24 hours ago" and "30 days ago or earlier" state rules.
    return rf"\b{_NO_BOUND}{ago}\b(?! (?:or|are|is|will|must|may|can|cannot)\b)"


_RECENTLY = r"(?:just now|moments? ago|yesterday|today|last (?:week|month|year))"
_POSTED = r"\b(?:updated|posted|published|edited|modified|asked|answered|active|seen|added):? "

_NUMBER = r"\d[\d,.]{0,14}(?: \d{3}){0,3} ?[km]?\+?"
_COUNTED = (
    r"(?:(?:page ?)?views?|visits?|visitors?|hits|likes?|shares?|comments?|replies|reads"
    r"|followers?|subscribers?|claps|upvotes?|reactions?|vues|aufrufe|visitas)"
)
_SO_FAR = r"(?: count(?:er)?| today| so far| since [\w ]{0,16}\d{4})?"
_QUANTITY = _pattern(
    r"\b(?:plan|up to|includ\w{1,3}|limit|quota|per (?:day|month|year))\b|/ ?(?:mo|day|year)"
    r"|\b(?:max|maximum|minimum|capacity|ticket|pass)\b|visits\W{1,4}[$€£]"
    r"|^[\d,. ]{0,20}(?:shares|subscribers)[\d,.: ]{0,20}$"
)
"""An allowance or a holding, though it is worded like a counter."""
_ON_THE_DOT = _pattern(r"\d:\d[05]:00(?![.,]\d)|(?<![\d:])\d:\d\d:\d\d$")
_OF_TIME = _pattern(r"time|date|now|clock|stamp|live|last|taken|ed\b|^[^a-z]{0,9}$")
_EDGE = rf"[|·•,;/(){MASK}—–-]"
_HEX_OR_UUID = r"(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[a-f])[0-9a-f]{8}[0-9a-f-]{8,28}"
_RANDOM = r"(?-i:(?=(?:[A-Za-z]{0,12}\d){3})(?=\w{0,20}[a-z])(?=\w{0,20}[A-Z])[A-Za-z0-9]{20,200})"
_IDENTIFIER = _pattern(
    r"sha|md5|sum\b|hash|digest|fingerprint|commit|revision|key|address|wallet|serial|licen[cs]e"
    r"|dataset|contract|identifier"
)


def _past(wording: str, value: str) -> re.Pattern[str]:
    """A time after this wording, unless the sentence announces it, as in "next update at"."""
    return _pattern(
        rf"{_START}(?<!next )(?<!are )(?<! be )(?P<keep>{wording}{_LEAD})(?!{_HOURS})"
        rf"(?>{value})(?! (?:will|was|were|every|each|daily)\b)"
    )


# In each pattern, the group `keep` is the wording that stays.
_ANYWHERE = [
    ("clock", _past(_NOW, f"{_MOMENT}|{_DATE}")),
    ("clock", _past(_STAMP, _MOMENT)),
    ("clock", _pattern(rf"(?P<keep>{_OF_THE_PAGE}{_HANDLED}{_LEAD})(?:{_MOMENT}|{_DATE})")),
    (
        "clock",
        _pattern(rf"(?P<keep>{_OF_THE_PAGE}{_VALID}{_LEAD})(?>{_MOMENT}){_SENTENCE_GOES_ON}"),
    ),
    (
        "clock",
        _pattern(
            r"(?P<keep>(?:^|\.)(?:took|uptime|elapsed|(?:response|query|execution|generation)"
            r"_?time)(?:_?(?:ms|seconds))?: )[\d.]{1,24}$"
        ),
    ),
    (
        # The time of a whole JSON response. An event's would be in a list, or on the dot.
        "clock",
        _pattern(
            r'^(?P<keep>(?:meta\.)?(?:time|as_?of): "?)(?!.{0,16}:\d[05]:00(?![.,]\d))'
            rf'(?=.{{0,16}}:\d\d:\d\d|\d{{10}}){_MOMENT}(?="?$)'
        ),
    ),
    (
        "counter",
        _pattern(
            r"(?P<keep>(?:^(?:meta\.)?(?-i:visit(?:or)?s)|(?:^|(?<=\S)\.)"
            r"(?:(?:page_?)?views|(?:view|visitor|visit|hit)_?count)): )\d{1,15}$"
        ),
    ),
    (
        "server name",
        _pattern(
            rf"(?P<keep>{_OF_THE_PAGE}(?:served (?:by|from)|server:) (?:node |host )?)"
            r"(?-i:[a-z]{2,20}[a-z.-]{0,30}\d[\w.-]{0,60})(?: in [\d.]{1,9} ?ms)?"
        ),
    ),
    (
        "countdown",
        _pattern(
            r"\b(?P<keep>(?:ends|starts|closes|expires) in:? )"
            r"(?:(?:\d{1,3} ?d(?:ays?)?,? )?\d{1,3}:\d\d:\d\d"
            r"|(?:\d{1,3}[dh] ){1,2}\d\d?m(?: \d\d?s)?)"
        ),
    ),
    (
        "clock",
        _pattern(
            rf"{_START}(?P<keep>(?:(?:generated|rendered|served|loaded|executed) in"
            r"|(?:query|page|request|search) took|(?:load|render|generation|execution) time:?) )"
            r"[\d.,]{1,12} ?(?:ms|s|secs?|(?:milli)?seconds?)\b"
            r"(?:,? (?:with |using )?\d{1,5} queries)?"
        ),
    ),
    ("relative time", _pattern(_ago(_BRIEF))),
    ("relative time", _pattern(rf"(?P<keep>{_POSTED})(?:{_ago(_LONG)}|{_RECENTLY})")),
    (
        "token",
        _pattern(
            rf"{_START}(?P<keep>(?:(?:request|trace|ray|session|correlation|visitor|debug|build)"
            r"[ _-]?(?:id|token|key)|(?:csrf|xsrf)(?:[ _-]?token)?|nonce)"
            r"(?: is)?[\s:=#\"'|]{1,5})(?!\d{1,9}\.\d)"
            r"(?=[\w+/=.:-]{0,60}(?:\d|(?-i:[a-z][A-Z]))|[a-f]{6,64}\b)[\w+/=.:-]{4,400}"
        ),
    ),
    (
        # A session can be a school year, and a token has a price: the value must look random.
        "token",
        _pattern(
            rf"{_START}(?P<keep>(?:token|session)(?: is)?[\s:=#\"'|]{{1,5}})"
            r"(?![\d:.]{1,9}(?:[ap]m|usd|eur|gbp)\b|[a-z]{4,9}20\d\d\b)"
            r"(?=[\w+/=.:-]{0,60}(?:[a-z]\d|\d[a-z]|(?<![\d.])\d{3}(?!000)\d{3}))[\w+/=.:-]{6,400}"
        ),
    ),
    (
        "counter",
        _pattern(
            rf"\b(?P<keep>visitor (?:number|no\.|count:?|#) ?|you are visitor |hit counter:? "
            r"|(?:(?:visitors|users|guests|members) online(?: now)?|online now):? "
            r"|(?:viewed|read) by (?=[\d,.]{1,15} people)"
            rf"|(?:page|site) has (?:had|received) (?=[\d,.]{{1,15}} {_COUNTED})"
            r"|(?<!be )(?:viewed|visited|accessed|read|downloaded) (?=[\d,.]{1,15} times?\b))"
            rf"{_NUMBER}|\b\d[\d,]{{0,14}}(?:st|nd|rd|th)"
            r"(?= visitor(?:\W{0,2}$| (?:to|of) (?:this|our) (?:page|site|website)))"
            rf"|\b{_NUMBER}(?: out of {_NUMBER})?(?= (?:(?:people|users|others|visitors|members"
            r"|guests) )?(?:are )?(?:currently )?(?:online now|online\W{0,2}$|viewing|watching now"
            r"|(?:looking at|reading) this|found this|have (?:read|viewed) this))"
        ),
    ),
    (
        "token in a link",
        _pattern(
            r"(?P<keep>[?&](?:x-(?:amz|goog)-\w{1,20}|sig|signature|expires)=)[^\s&\"]{1,2000}"
        ),
    ),
    ("hidden address", _pattern(r"(?<![\w.+-])[\w.+-]{0,64}\[email protected\]")),
    (
        "copyright year",
        _pattern(r"(?P<keep>(?:©|\(c\)|\bcopyright) ?(?:\d{4} ?[-–] ?)?)20\d\d\b"),
    ),
]
_IN_LABELS = [
    ("relative time", _pattern(rf"{_ago(_LONG)}(?<!years ago(?=\.))|^{_RECENTLY}$|\bjust now\b")),
    ("relative time", _pattern(r"\d{1,3} ?(?:秒|分钟?|小时|時間|天|日)前")),
    (
        "relative time",
        _pattern(rf"\b(?!\d+ m )(?:\d{{1,3}} ?{_BRIEF},? ){{1,3}}(?:left|remaining)\b"),
    ),
]
_BARE_COUNTER = _pattern(
    rf"(?P<keep>(?:^|{_EDGE} |[({MASK}]|[\d.] (?=(?-i:[A-Z]))))"
    rf"(?:(?:{_NUMBER} {_COUNTED}{_SO_FAR}\b ?){{1,4}}|👁\ufe0f? ?{_NUMBER}"
    rf"|(?:(?:total|page|site|unique|number of) ){{0,2}}{_COUNTED}{_SO_FAR}:? \(?{_NUMBER}\)?)"
    rf"(?=\.?$| ?{_EDGE}(?!\d))"
)
_BARE_CLOCK = _pattern(rf"(?<![\w:]){_moment(_SECONDS)}(?![\w:])")
_BARE_TOKEN = _pattern(rf"(?<![\w/-])(?:{_HEX_OR_UUID}|{_RANDOM})(?![\w/-])")
_READING = _pattern(r"\d[\d,.:]{0,14}(?: ?[ap]m\b|k\b)?")
_MAY_TICK = _pattern(
    r"\d|ago\b|just now|day\b|last |il y a|vor |hace |há | fa\b|protected]"
    r"|csrf|nonce|id:"
)

_TYPOGRAPHY = str.maketrans("‘’“”‐‑–—", "''\"\"----", "\u00ad\u200b\u200e\u200f\u2060\ufeff")


def plain(text: str) -> str:
    """The text without differences that a reader would not call differences."""
    return unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY).replace("…", "...")


def mask(text: str, *, data: bool, gauge: bool = False) -> tuple[str, dict[str, list[str]]]:
    """The text with volatile values masked, and those values by reason.

    `data` is for table rows, code and JSON, where only wording can show that a value ticks.
    `gauge` says that the markup names the text's one number as a clock or a counter.
    """
    found: dict[str, list[str]] = {}
    if not _MAY_TICK.search(text):
        return text, found
    for reason, pattern in _patterns(text, data):
        if values := [match[0] for match in pattern.finditer(text)]:
            found.setdefault(reason, []).extend(values)
            text = pattern.sub(lambda match: (match.groupdict().get("keep") or "") + MASK, text)
    if gauge and not found and (reading := _READING.search(text)):
        return _READING.sub(MASK, text), {"clock or counter": [reading[0]]}
    return text, found


def _patterns(text: str, data: bool) -> Iterator[tuple[str, re.Pattern[str]]]:
    yield from _ANYWHERE
    if data or len(text) > LABEL_LENGTH:
        return
    # A clock is seldom caught on the dot, as an event is, or written like a lap time.
    is_event = _ON_THE_DOT.search(text) and not _OF_TIME.search(_BARE_CLOCK.sub("", text))
    if not (is_event or _APPOINTMENT.search(text)):
        yield "clock", _BARE_CLOCK
    if len(text.split()) <= TOKEN_LABEL_WORDS and not _IDENTIFIER.search(text):
        yield "token", _BARE_TOKEN
    yield from _IN_LABELS
    if not _QUANTITY.search(text):
        yield "counter", _BARE_COUNTER
