"""Intervals, backoff and urgency."""

from datetime import UTC, datetime, timedelta

import pytest

from researchbot.errors import UsageError
from researchbot.monitoring.schedule import is_due, next_check, rescheduled
from researchbot.sources.model import checked_source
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


@pytest.mark.parametrize(
    ("frequency", "failures", "minutes"),
    [
        ("15m", 0, 15),
        ("1h 30min", 0, 90),
        ("every 2 Days", 0, 2880),
        ("1.5h", 1, 180),
        ("0 9 * * mon-fri", 0, 57 * 60),  # NOW is a Saturday.
        ("*/20  * * * *", 2, 80),
        ("CRON_TZ=Asia/Tokyo 0 10 * * *", 0, 60),
        ("0 0 1 1 *", 1, 7 * 24 * 60),
    ],
)
def test_intervals_and_cron_expressions(frequency, failures, minutes):
    stored = checked_source({"url": "https://a.example", "update_frequency": frequency})
    assert next_check(NOW, stored.update_frequency, failures) == NOW + timedelta(minutes=minutes)


@pytest.mark.parametrize(
    "frequency", ["15", "0m", "30s", "1M", "9999w", "61 * * * *", "0 0 31 2 *", "TZ=../x 0 0 * * *"]
)
def test_a_frequency_that_is_not_understood_is_refused(frequency):
    with pytest.raises(UsageError, match="update_frequency"):
        checked_source({"url": "https://a.example", "update_frequency": frequency})


def test_a_short_interval_is_only_a_little_early_and_cron_never():
    def due(frequency, minutes):
        return is_due(NOW + timedelta(minutes=minutes), next_check(NOW, frequency), 0, frequency)

    assert [due("15m", minutes) for minutes in (5, 14)] == [False, True]
    assert [due("0 * * * *", minutes) for minutes in (59, 60)] == [False, True]


def test_a_cron_expression_that_was_edited_by_hand_applies_at_once():
    yearly = next_check(NOW, "0 0 1 1 *")
    assert rescheduled("15m", NOW, yearly, "0 0 1 1 *") == NOW + timedelta(minutes=15)


def test_urgency_follows_the_type_and_rises_for_a_new_source():
    types = ("primary", "derived", "reference")
    assert [urgency(one, NOW - 999 * HOUR, NOW) for one in types] == ["high", "normal", "low"]
    assert [urgency(one, NOW - HOUR, NOW) for one in types] == ["high", "high", "normal"]
