"""Refuses, before a run starts, a setting that is mistyped or that can't work here."""

import math
import re
from fnmatch import fnmatchcase

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from researchbot import settings as our_settings
from researchbot.errors import UsageError

_NUMBERS = {
    float: "AUTOTHROTTLE_MAX_DELAY AUTOTHROTTLE_START_DELAY AUTOTHROTTLE_TARGET_CONCURRENCY "
    "CHECKPOINT_INTERVAL DOWNLOAD_DELAY DOWNLOAD_DELAY_JITTER DOWNLOAD_TIMEOUT MAX_HOST_WAIT "
    "MAX_IDLE_TIME_BEFORE_CLOSE READER_TIMEOUT REDIS_LEASE REDIS_PATIENCE",
    int: "CONCURRENT_REQUESTS CONCURRENT_REQUESTS_PER_DOMAIN DOWNLOAD_MAXSIZE "
    "HTTPCACHE_EXPIRATION_SECS READER_WORKERS REDIRECT_MAX_TIMES RETRY_TIMES",
}
_SWITCHES = "AUTOTHROTTLE_ENABLED COOKIES_ENABLED HTTPCACHE_ENABLED RETRY_ENABLED ROBOTSTXT_OBEY"
_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "EXTENSIONS", "ITEM_PIPELINES", "SPIDER_MIDDLEWARES")

# Stock settings of the components that ours replace, with what a user should know instead.
_UNWORKABLE = {
    "CONCURRENT_REQUESTS_PER_IP": "use CONCURRENT_REQUESTS_PER_DOMAIN",
    "COOKIES_DEBUG": "cookies are never logged",
    "DEPTH_*": "use max_depth (--max-depth)",
    "DNS* TWISTED_DNS_RESOLVER": "the address guard looks host names up itself",
    "DOWNLOADER DOWNLOAD_HANDLERS* FTP_* HTTP2_* HTTPX_*": "only our own handler connects to "
    "the addresses that the guard has checked",
    "DOWNLOADER_CLIENT* DOWNLOAD_TLS_*": "TLS is set up as Python does by default",
    "DUPEFILTER_* SCHEDULER SCHEDULER_[!P]* SCHEDULER_PRIORITY_QUEUE *_PRIORITY_ADJUST": "the "
    "frontier orders and filters URLs; to share it among workers, set REDIS_URL",
    "FORCE_CRAWLER_PROCESS TWISTED_REACTOR": "researchbot runs on the asyncio reactor",
    "HTTPAUTH_*": "give the source an Authorization header under `headers`",
    "HTTPERROR_*": "every status is recorded, and no error page is stored",
    "METAREFRESH_*": "a page's refresh is followed as a link",
    "REDIRECT_ENABLED": "redirects are always recorded; REDIRECT_MAX_TIMES limits them",
    "REFERER_ENABLED REFERRER_*": "no Referer is sent; DEFAULT_REQUEST_HEADERS can add one",
    "RETRY_EXCEPTIONS RETRY_GIVE_UP_LOG_LEVEL": "lost connections and timeouts are tried again",
    "ROBOTSTXT_PARSER": "robots.txt is read by RFC 9309, with Protego",
    "SPIDER_MODULES": "only researchbot's spiders run under its settings",
    "URLLENGTH_LIMIT": "the limit is 2,048 characters",
    "*_MIDDLEWARES_BASE EXTENSIONS_BASE ITEM_PIPELINES_BASE": "it holds researchbot's own "
    "components; use the setting without _BASE",
}
_OURS = vars(our_settings) | {"METAREFRESH_ENABLED": False, "REFERER_ENABLED": False}


def check_settings(settings: BaseSettings) -> None:
    for name in map(str, settings):
        if settings.getpriority(name) and _differs_from_ours(settings, name):
            _refuse_unworkable(name)
    for kind, names in _NUMBERS.items():
        for name in names.split():
            _check_number(name, settings[name], kind)
    for name in _SWITCHES.split():
        if str(settings[name]).lower() not in ("0", "1", "false", "true"):
            raise UsageError(f"{name} must be True or False, not {settings[name]!r}")
    if not re.fullmatch(r"(https?://[^\s/\[\]]+(/\S*)?)?", settings["RESEARCHBOT_TSA"] or "", re.I):
        raise UsageError("RESEARCHBOT_TSA must be the http or https URL of an RFC 3161 service")
    for name in _COMPONENTS:
        _check_components(settings, name)


def _differs_from_ours(settings: BaseSettings, name: str) -> bool:
    ours = _OURS.get(name, vars(default_settings).get(name))
    value = settings[name]
    if isinstance(value, BaseSettings):
        return dict(value) != ours
    as_written = (str(ours), str(int(ours))) if isinstance(ours, bool) else (str(ours),)
    return str(value).capitalize() not in map(str.capitalize, as_written)


def _refuse_unworkable(name: str) -> None:
    for patterns, reason in _UNWORKABLE.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
            raise UsageError(f"{name} can't be changed: {reason}")


def _check_number(name: str, value: str, kind: type) -> None:
    try:
        valid = 0 <= kind(value) < math.inf
    except (TypeError, ValueError):
        valid = False
    if not valid:
        what = "a whole number" if kind is int else "a number"
        raise UsageError(f"{name} must be {what}, 0 or more, not {value!r}")


def _check_components(settings: BaseSettings, name: str) -> None:
    try:
        components = settings.getdict(name)
    except (TypeError, ValueError):
        raise UsageError(f'{name} must be a mapping, such as {{"module.Class": 500}}') from None
    for path, place in components.items():
        if place is None:
            continue
        if not isinstance(place, (int, float)):
            raise UsageError(f"{name}: the place of {path} must be a number, not {place!r}")
        try:
            load_object(path)
        except (ImportError, NameError, ValueError) as error:
            raise UsageError(f"{name}: {error}; is its folder on PYTHONPATH?") from None
