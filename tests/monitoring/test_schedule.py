"""Intervals, backoff and urgency."""

from datetime import UTC, datetime, timedelta

import pytest

from researchbot.monitoring.schedule import is_due, next_check, rescheduled
from researchbot.sources.priority import urgency

NOW = datetime(2031, 3, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)


@pytest.mark.parametrize(
    ("frequency", "failures", "hours"),
    [
        ("frequent", 0, 6),
        ("daily", 0, 24),
        ("weekly", 0, 168),
        ("monthly", 0, 720),
        ("unknown", 0, 24),
        ("frequent", 1, 12),
        ("frequent", 2, 24),
        ("frequent", 3, 48),
        ("frequent", 5000, 48),
        ("daily", 3, 168),
        ("monthly", 1, 168),
    ],
)
def test_intervals_and_backoff(frequency, failures, hours):
    assert next_check(NOW, frequency, failures) == NOW + hours * HOUR


def test_retry_after_only_lengthens_the_wait_and_not_for_ever():
    waits = [next_check(NOW, "frequent", 1, hours * HOUR) - NOW for hours in (1, 30, 9000)]
    assert waits == [12 * HOUR, 30 * HOUR, 168 * HOUR]


def test_a_six_hourly_cron_checks_a_frequent_source_each_time():
    due = next_check(NOW + timedelta(minutes=4), "frequent")
    assert is_due(NOW + 6 * HOUR, due)
    assert not is_due(NOW + 5 * HOUR, due)


def test_the_wait_after_a_failure_is_not_cut_short():
    assert not is_due(NOW, NOW + timedelta(minutes=1), failures=1)
    assert is_due(NOW, None)


def test_a_raised_frequency_applies_at_once_but_a_chosen_date_stands():
    assert rescheduled("daily", NOW, next_check(NOW, "monthly")) == NOW + 24 * HOUR
    assert rescheduled("daily", NOW, NOW + 999 * HOUR) == NOW + 999 * HOUR


def test_urgency_follows_the_type_and_rises_for_a_new_source():
    types = ("primary", "derived", "reference")
    assert [urgency(one, NOW - 999 * HOUR, NOW) for one in types] == ["high", "normal", "low"]
    assert [urgency(one, NOW - HOUR, NOW) for one in types] == ["high", "high", "normal"]
