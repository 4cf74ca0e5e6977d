"""Which sources go first."""

from datetime import datetime, timedelta
from typing import Literal

Urgency = Literal["high", "normal", "low"]

RECENTLY_ADDED = timedelta(days=7)
URGENCIES: tuple[Urgency, ...] = ("high", "normal", "low")
_TYPE_RANKS = {"primary": 0, "derived": 1, "reference": 2}


def type_rank(source_type: str) -> int:
    """0 for primary sources, and more for those that can wait."""
    return _TYPE_RANKS.get(source_type, 1)


def urgency(source_type: str, added_at: datetime | None, now: datetime) -> Urgency:
    """By the type of the source, and one step up in its first week."""
    recent = added_at is not None and now - added_at < RECENTLY_ADDED
    return URGENCIES[max(type_rank(source_type) - recent, 0)]
