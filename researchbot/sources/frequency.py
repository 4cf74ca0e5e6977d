"""How often a source is checked: a word, an interval such as 15m, or a cron expression."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from researchbot.sources.spelling import choice
from researchbot.times import now

NAMED = {
    "frequent": timedelta(hours=6),
    "daily": timedelta(days=1),
    "weekly": timedelta(days=7),
    "monthly": timedelta(days=30),
    "unknown": timedelta(days=1),
}
SHORTEST, LONGEST = timedelta(minutes=1), timedelta(days=366)

_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
# A capital M alone could be months.
_PART = re.compile(
    r"(\d{1,9}(?:\.\d{1,2})?) ?(min(?:ute)?s?|(?-i:m)|h(?:ou)?rs?|h|days?|d|weeks?|w) ?", re.I
)
_ZONE = re.compile(r"(?:(?:CRON_)?TZ=(\S+) )?(.*)")
_CRON_FIELDS = 5


def checked_frequency(written: object) -> str:
    """Return a frequency as it is stored. Raise ValueError unless it is understood."""
    text = " ".join(str(written).split())
    if choice(text) in NAMED:
        return str(choice(text))
    if interval := interval_of(text):
        if not SHORTEST <= interval <= LONGEST:
            raise ValueError(f"{text!r} must be from 1m to {LONGEST.days}d")
    elif next(cron_times(text, now()), None) is None:
        raise ValueError(f"the cron expression {text!r} names no day that exists")
    return text


@lru_cache
def interval_of(frequency: str) -> timedelta | None:
    """None for a cron expression."""
    if frequency in NAMED:
        return NAMED[frequency]
    text = frequency.removeprefix("every ")
    if not text or _PART.sub("", text):
        return None
    minutes = sum(float(count) * _MINUTES[unit[0].lower()] for count, unit in _PART.findall(text))
    return timedelta(minutes=min(minutes, 10**9)) or timedelta.resolution


def cron_times(frequency: str, after: datetime) -> Iterator[datetime]:
    """The times that a cron expression names. They are UTC's, unless `CRON_TZ=Zone` comes first."""
    match = _ZONE.fullmatch(frequency)
    if match is None or len(match[2].split()) != _CRON_FIELDS:
        raise ValueError(
            f"{frequency!r} is not one of {', '.join(NAMED)}, an interval such as 15m, 2h or 3d, "
            "or a cron expression such as '0 9 * * mon-fri'"
        )
    zone, expression = match.groups()
    try:
        times = CronSim(expression, after.astimezone(ZoneInfo(zone) if zone else UTC))
    except CronSimError as error:
        raise ValueError(f"{expression!r} is not a cron expression: {str(error).lower()}") from None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{zone!r} is not a time zone such as Europe/Paris") from None
    return (time.astimezone(UTC) for time in times)
