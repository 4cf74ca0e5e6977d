"""When a source is checked next."""

from datetime import datetime, timedelta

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

_LONGEST_RUN = timedelta(hours=3)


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
