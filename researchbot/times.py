"""Moments in time. Everything stored is in UTC."""

import re
from datetime import UTC, datetime, timedelta

from researchbot.errors import UsageError

CLOCK_SKEW = timedelta(minutes=5)
"""The clocks of machines that share an archive may differ by this much."""

_AGO = re.compile(r"(\d{1,5}) *(h|hours?|d|days?|w|weeks?)(?: ago)?", re.IGNORECASE)
_HOURS = {"h": 1, "d": 24, "w": 24 * 7}
_YEAR_FIRST = re.compile(r"\d{4}")


def now() -> datetime:
    return datetime.now(UTC)


def is_ahead(moment: datetime | None) -> bool:
    """Whether something that has happened is dated in the future, as by a clock that was wrong."""
    return moment is not None and moment > now() + CLOCK_SKEW


def is_recent(moment: datetime | None, age: timedelta) -> bool:
    """Whether it happened less than `age` ago. A date in the future tells nothing, so it didn't."""
    return moment is not None and not is_ahead(moment) and now() - moment < age


def as_utc(moment: datetime) -> datetime:
    """Return the moment in UTC. One without a zone is taken to be in UTC already."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def show_time(moment: datetime) -> str:
    return as_utc(moment).strftime("%Y-%m-%d %H:%M UTC")


def parse_time(text: str, *, end_of_day: bool = False) -> datetime:
    """Read a date as people type it, or an age such as "7d". A bare day starts at 00:00 UTC."""
    from dateutil import parser

    text = text.strip()
    if ago := _AGO.fullmatch(text):
        return now() - timedelta(hours=int(ago[1]) * _HOURS[ago[2][0].lower()])
    default = now().replace(month=1, day=1, hour=0, minute=0, second=0, microsecond=0)
    try:
        moment = parser.parse(text, default=default)
        swapped = parser.parse(text, default=default, dayfirst=not _YEAR_FIRST.match(text))
        has_hour = parser.parse(text, default=default.replace(hour=1)).hour == moment.hour
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a date; write it as 2026-03-14 or 7d") from None
    if moment != swapped:
        raise UsageError(f"{text!r} could be {moment:%Y-%m-%d} or {swapped:%Y-%m-%d}; write one")
    if end_of_day and not has_hour:
        moment = moment.replace(hour=23, minute=59, second=59, microsecond=999_999)
    return as_utc(moment)
