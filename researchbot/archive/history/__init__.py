"""One history for each URL, across sources, crawls, checks and permanent redirects."""

from researchbot.archive.history.differences import (
    VersionDiff,
    WordPassage,
    diff_periods,
    diff_versions,
    say_the_same,
)
from researchbot.archive.history.model import (
    History,
    NotStoredError,
    Period,
    Sighting,
    Span,
    version_or_date,
)
from researchbot.archive.history.reader import Histories, page_history

__all__ = [
    "Histories",
    "History",
    "NotStoredError",
    "Period",
    "Sighting",
    "Span",
    "VersionDiff",
    "WordPassage",
    "diff_periods",
    "diff_versions",
    "page_history",
    "say_the_same",
    "version_or_date",
]
