"""Intervals, backoff and urgency."""

from datetime import UTC, datetime, timedelta

import pytest

from researchbot.changes.schedule import is_due, next_check, urgency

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
    checked = NOW + timedelta(minutes=4)
    due = next_check(checked, "frequent")
    assert is_due(NOW + 6 * HOUR, "frequent", checked, due)
    assert not is_due(NOW + 5 * HOUR, "frequent", checked, due)


def test_a_wait_that_was_asked_for_is_kept_to_the_minute():
    assert not is_due(NOW, "frequent", NOW - 20 * HOUR, NOW + timedelta(minutes=1))
    assert is_due(NOW, "frequent", None, None)


def test_urgency_follows_the_type_and_rises_for_a_new_source():
    types = ("primary", "derived", "reference")
    assert [urgency(one, NOW - 999 * HOUR, NOW) for one in types] == ["high", "normal", "low"]
    assert [urgency(one, NOW - HOUR, NOW) for one in types] == ["high", "high", "normal"]
