"""When a source is checked next."""

from datetime import datetime, timedelta
from itertools import islice

from researchbot.sources.frequency import NAMED, cron_times, interval_of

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
    turns = 2 ** min(failures, MAX_DOUBLINGS)
    if interval := interval_of(frequency):
        wait = interval * turns
    else:
        wait = max(islice(cron_times(frequency, now), turns)) - now
    if failures:
        wait = min(wait, MAX_BACKOFF)
    if retry_after:
        wait = max(wait, min(retry_after, MAX_BACKOFF))
    return now + wait


def rescheduled(
    frequency: str, last_checked: datetime | None, planned: datetime, planned_as: str | None = None
) -> datetime:
    """The planned check of a healthy source, brought forward if its frequency has been raised.

    `planned_as` is the interval or cron expression that it was planned by, if any.
    """
    if last_checked is None or planned_as == frequency:
        return planned
    wait = planned - last_checked
    if planned_as or any(named - _LONGEST_RUN < wait <= named for named in NAMED.values()):
        return min(planned, next_check(last_checked, frequency))
    return planned


def is_due(
    now: datetime, planned: datetime | None, failures: int = 0, frequency: str = "daily"
) -> bool:
    """Whether to check now. A cron expression, and the wait after a failure, are kept exactly."""
    interval = None if failures else interval_of(frequency)
    early = min(EARLY, interval / 10) if interval else timedelta(0)
    return planned is None or planned <= now + early


def planning(frequency: str, due: datetime) -> dict[str, object]:
    """The keys of a source that record its next check."""
    return {"next_check_after": due, "planned_as": None if frequency in NAMED else frequency}
