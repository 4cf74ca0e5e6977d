"""Refuses a mistyped setting before the run starts."""

import math

from scrapy.settings import BaseSettings

from researchbot.errors import UsageError

_NUMBERS = {
    "CHECKPOINT_INTERVAL": float,
    "CONCURRENT_REQUESTS": int,
    "DOWNLOAD_DELAY": float,
    "DOWNLOAD_MAXSIZE": int,
    "DOWNLOAD_TIMEOUT": float,
    "MAX_HOST_WAIT": float,
    "READER_TIMEOUT": float,
    "READER_WORKERS": int,
    "REDIRECT_MAX_TIMES": int,
    "REDIS_LEASE": float,
    "REDIS_PATIENCE": float,
    "RETRY_TIMES": int,
}


def check_settings(settings: BaseSettings) -> None:
    for name, kind in _NUMBERS.items():
        try:
            valid = 0 <= kind(settings[name]) < math.inf
        except (TypeError, ValueError):
            valid = False
        if not valid:
            what = "a whole number" if kind is int else "a number"
            raise UsageError(f"{name} must be {what}, 0 or more, not {settings[name]!r}")
