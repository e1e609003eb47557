from datetime import datetime
from itertools import takewhile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rngen.kube.cron import CronWindow, cron_fault
from rngen.kube.time_zones import time_zone

MORNING = CronWindow("30 5 * * Mon-Fri", "0 7 * * 1-5", "Europe/Madrid")
NIGHT = CronWindow("0 22 * * 1-5", "0 6 * * 1-5", "UTC")


def unix(text):
    return int(datetime.fromisoformat(text).timestamp())


@pytest.mark.parametrize(
    ("window", "time", "active"),
    [
        (MORNING, "2027-01-04T05:29:59+01:00", False),
        (MORNING, "2027-01-04T05:30:00+01:00", True),
        (MORNING, "2027-01-04T07:00:00+01:00", False),
        (MORNING, "2027-01-09T06:00:00+01:00", False),  # Saturday
        (MORNING, "2027-07-05T03:45:00+00:00", True),  # summer time
        (NIGHT, "2027-01-05T12:00:00+00:00", False),
        (NIGHT, "2027-01-10T12:00:00+00:00", True),  # Friday's window ends on Monday
        (CronWindow("30 2 * * *", "0 5 * * *", "Europe/Madrid"), "2027-03-28T01:00:00+01:00", True),  # no 02:30 today
        (
            CronWindow("0 0 */2 * 1", "0 9 * * *", "UTC"),
            "2027-01-04T01:00:00+00:00",
            True,
        ),  # either day field may match
        (CronWindow("0 0 * * 1/2", "0 9 * * 0", "UTC"), "2027-01-09T01:00:00+00:00", True),  # Sunday is not 7
        (CronWindow("0 0 31 2 *", "0 0 30 2 *", "UTC"), "2027-01-04T01:00:00+00:00", False),
    ],
)
def test_a_window_is_active_until_its_end(window, time, active):
    assert window.is_active(unix(time)) is active


@pytest.mark.parametrize(
    ("expression", "fault"),
    [
        ("0 6 ? JAN,jul 0-6/2", None),
        ("@daily", "five fields"),
        ("0 0 6 * * *", "five fields"),
        ("0 6 * * 7", "weekday `7` is not between 0 and 6"),
        ("0 6 L * *", "day of the month `l`"),
        ("0 6 * * fri-mon", "backwards"),
        ("*/0 6 * * *", "step of 0"),
    ],
)
def test_expressions_follow_kedas_dialect(expression, fault):
    assert fault in cron_fault(expression) if fault else cron_fault(expression) is None


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("Europe/Madrid", datetime(2027, 3, 28)),
        ("Europe/Madrid", datetime(2027, 10, 31)),
        ("America/Santiago", datetime(2027, 9, 5)),  # at midnight
        ("Atlantic/Azores", datetime(2027, 10, 31)),  # back to midnight
        ("Australia/Lord_Howe", datetime(2027, 10, 3)),  # by half an hour
    ],
)
@pytest.mark.parametrize("hour", [0, 1, 2, 8])
def test_a_window_follows_the_wall_clock_on_the_sunday_that_it_changes(zone, day, hour):
    begin = int(day.timestamp()) // 1800 * 1800 - 2 * 86400
    clock = {time: datetime.fromtimestamp(time, time_zone(zone)) for time in range(begin, begin + 5 * 86400, 1800)}
    edges = [time for time, local in clock.items() if (local.isoweekday(), local.hour) == (7, hour)]
    changes = CronWindow(f"0 {hour} * * Sun", f"30 {hour} * * Sun", zone).changes(begin)
    assert list(takewhile(clock.__contains__, (time for time, _ in changes))) == [begin, *edges]


@pytest.mark.parametrize("name", ["Madrid", "Europe", "../etc/passwd", "", "a\0b", "localtime", "europe/madrid"])
def test_a_time_zone_is_an_iana_name(name):
    assert time_zone(name) is None


@given(st.lists(st.from_regex(r"[*?1-9]([-/,][0-9*]{1,2}){0,2}", fullmatch=True), min_size=5, max_size=5))
def test_any_expression_is_refused_or_runs(fields):
    expression = " ".join(fields)
    assert cron_fault(expression) or CronWindow(expression, "0 0 * * *", "UTC").is_active(0) in (True, False)
