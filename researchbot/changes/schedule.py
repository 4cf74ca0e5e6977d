"""When a source is checked next, and which due source goes first."""

from datetime import datetime, timedelta
from typing import Literal

Urgency = Literal["high", "normal", "low"]

INTERVALS = {
    "frequent": timedelta(hours=6),
    "daily": timedelta(days=1),
    "weekly": timedelta(days=7),
    "monthly": timedelta(days=30),
    "unknown": timedelta(days=1),
}
MAX_BACKOFF = timedelta(days=7)
MAX_DOUBLINGS = 3
DEGRADED_AFTER = 5
"""Failures in a row."""
EARLY = timedelta(minutes=30)
"""Cron is never on the second. Without this, a source would miss every other run."""
OVERDUE_AFTER = timedelta(hours=12)
"""Two missed runs of a six-hourly cron."""
RECENTLY_ADDED = timedelta(days=7)

_LONGEST_RUN = timedelta(hours=3)
URGENCIES: tuple[Urgency, ...] = ("high", "normal", "low")
_TYPE_RANKS = {"primary": 0, "derived": 1, "reference": 2}


def next_check(
    now: datetime, frequency: str, failures: int = 0, retry_after: timedelta | None = None
) -> datetime:
    """The usual interval, or after failures 2, 4, then 8 times that, up to a week."""
    wait = INTERVALS[frequency]
    if failures:
        wait = min(wait * 2 ** min(failures, MAX_DOUBLINGS), MAX_BACKOFF)
    if retry_after:
        wait = max(wait, min(retry_after, MAX_BACKOFF))
    return now + wait


def rescheduled(frequency: str, last_checked: datetime | None, planned: datetime) -> datetime:
    """The planned check of a healthy source, brought forward if its frequency has been raised."""
    if last_checked is not None:
        for interval in INTERVALS.values():
            if interval - _LONGEST_RUN < planned - last_checked <= interval:
                return min(planned, last_checked + INTERVALS[frequency])
    return planned


def is_due(now: datetime, planned: datetime | None, failures: int = 0) -> bool:
    """Whether to check now. The wait after a failure is kept to the second."""
    return planned is None or planned <= (now if failures else now + EARLY)


def type_rank(source_type: str) -> int:
    """0 for primary sources, and more for those that can wait."""
    return _TYPE_RANKS.get(source_type, 1)


def urgency(source_type: str, added_at: datetime | None, now: datetime) -> Urgency:
    """By the type of the source, and one step up in its first week."""
    recent = added_at is not None and now - added_at < RECENTLY_ADDED
    return URGENCIES[max(type_rank(source_type) - recent, 0)]
