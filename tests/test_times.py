from datetime import UTC, datetime, timedelta

import pytest

from researchbot.errors import UsageError
from researchbot.times import now, parse_time


@pytest.mark.parametrize(
    "text", ["2026-03-14", "2026/3/14", "14 March 2026", "Mar 14, 2026", "14.03.2026"]
)
def test_spellings_of_a_day(text):
    assert parse_time(text) == datetime(2026, 3, 14, tzinfo=UTC)
    assert parse_time(text, end_of_day=True).hour == 23


def test_times_zones_and_ages():
    assert parse_time("2026-03-04T00:30+01:00", end_of_day=True) == datetime(
        2026, 3, 3, 23, 30, tzinfo=UTC
    )
    assert abs(now() - timedelta(days=14) - parse_time("2 weeks ago")) < timedelta(minutes=1)


@pytest.mark.parametrize(("text", "message"), [("01/02/2026", "could be"), ("soon", "not a date")])
def test_an_unclear_date_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        parse_time(text)
