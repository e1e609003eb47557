"""Windows on dates, and windows across daylight saving."""

from datetime import UTC, datetime, timedelta

import pytest
from cronsim import CronSim
from hypothesis import assume, given
from hypothesis import strategies as st

from rngen.kube.cron import CronWindow
from rngen.kube.time_zones import time_zone
from rngen.render.resources.schedule import window_expressions
from tests.rendering import web

MADRID = "Europe/Madrid"
DAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]
CLOCKS_GO_FORWARD = {
    MADRID: datetime(2027, 3, 28),
    "America/Santiago": datetime(2027, 9, 5),  # at midnight
    "Asia/Jerusalem": datetime(2027, 3, 26),  # on a Friday
    "Australia/Lord_Howe": datetime(2027, 10, 3),  # by half an hour
}
MINUTE = timedelta(minutes=1)


def scheduled(window):
    return web(f"autoscaling:\n  schedule:\n    busy: {{{window}, timezone: {MADRID}, replicas: 4}}")


def is_open(expressions, moment):
    return CronWindow(*expressions, MADRID).is_active(int(moment.replace(tzinfo=time_zone(MADRID)).timestamp()) + 1)


def is_open_on_the_wall_clock(expressions, moment, zone):
    """KEDA's rule, over the local times that exist."""

    def exists(time):
        return time.replace(tzinfo=time_zone(zone)).astimezone(UTC).astimezone(time_zone(zone)).time() == time.time()

    start, end = (next(filter(exists, CronSim(expression, moment))) for expression in expressions)
    return end <= start


@pytest.mark.parametrize(
    ("window", "start", "end"),
    [
        ("from: 2027-03-26 18:00, to: 2027-03-29 23:00, prewarm: 20m", "40 17 26 3 *", "0 23 29 3 *"),
        ("from: 2027-05-01, to: 2027-05-31, prewarm: 15m", "45 23 30 4 *", "0 0 1 6 *"),
        ("from: 2028-01-01, to: 2028-01-01, prewarm: 1h", "0 23 31 12 *", "0 0 2 1 *"),
        ("from: 2027-12-31T20:00:00, to: '2028-01-01 4:00'", "0 20 31 12 *", "0 4 1 1 *"),
        ("from: 2028-03-01, to: 2028-03-02, prewarm: 5m", "55 23 28,29 2 *", "0 0 3 3 *"),
        ("from: 2027-03-28 02:15, to: 2027-03-28 02:45", "59 1 28 3 *", "0 3 28 3 *"),
        ("days: Sat, from: 22:00, to: 02:30", "0 22 * * 6", "30 1,2 * * 0"),
        ("days: Fri, from: 22:00, to: 02:30", "0 22 * * 5", "30 2 * * 6"),
    ],
)
def test_the_expressions(render, window, start, end):
    metadata = render(scheduled(window)).one("ScaledObject")["spec"]["triggers"][1]["metadata"]
    assert (metadata["start"], metadata["end"]) == (start, end)


@pytest.mark.parametrize(
    ("window", "words"),
    [
        ("from: 2027-03-26 18:00, to: 23:00", "only one of `from` and `to` has a date"),
        ("from: 2027-12-31, to: 2027-01-02", "does not end after it starts"),
        ("from: 2027-03-26, to: 2028-03-29", "at most 360 days"),
        ("from: 2027-02-29, to: 2027-03-02", "there is no day 2027-02-29"),
        ("from: 26/03/2027, to: 2027-03-29", "write the year first"),
        ("from: 2027-03-26, to: 2027-03-29, days: Sat", "has no `days`"),
    ],
)
def test_wrong_dates_are_refused(refused, window, words):
    assert words in refused(scheduled(window))[0]


@given(
    day=st.sampled_from([datetime(2027, 12, 30), datetime(2028, 2, 27), datetime(2027, 2, 27), datetime(2027, 4, 29)]),
    offset=st.integers(0, 4 * 1440),
    length=st.integers(1, 5 * 1440),
    prewarm=st.integers(0, 720),
)
def test_a_window_on_dates_is_open_from_its_pre_warm_to_its_end(day, offset, length, prewarm):
    start = day + offset * MINUTE
    end = start + length * MINUTE
    window = {"from": f"{start:%Y-%m-%d %H:%M}", "to": f"{end:%Y-%m-%d %H:%M}", "timezone": MADRID}
    expressions = window_expressions(window, prewarm)
    opens = start - prewarm * MINUTE
    assert all(is_open(expressions, moment) for moment in (opens, start, end - MINUTE))
    later = [end + timedelta(days=days) for days in (0, 100, 500, 900)]
    assert not any(is_open(expressions, moment) for moment in (opens - MINUTE, opens - timedelta(days=2), *later))


@given(
    zone=st.sampled_from(sorted(CLOCKS_GO_FORWARD)),
    days=st.sets(st.sampled_from(DAYS), min_size=1) | st.just(set(DAYS)),
    start=st.integers(0, 200) | st.integers(0, 1439),
    end=st.integers(0, 200) | st.integers(0, 1439),
)
def test_a_weekly_window_holds_on_the_day_that_the_clocks_go_forward(zone, days, start, end):
    """It is open when it should be, and closed when it should be, but for the hour or so around each edge."""
    length = (end - start) % 1440
    assume(0 < length < 1300)
    clock = {key: f"{minutes // 60}:{minutes % 60:02}" for key, minutes in (("from", start), ("to", end))}
    expressions = window_expressions({**clock, "days": days, "timezone": zone}, 0)
    week = [CLOCKS_GO_FORWARD[zone] + timedelta(days=shift) for shift in range(-3, 3)]
    starts = [day + start * MINUTE for day in week if f"{day:%a}" in days]
    for moment in (week[2] + timedelta(minutes=minutes) for minutes in range(0, 3 * 1440, 50)):
        since = [(moment - opens) / MINUTE for opens in starts]
        if any(0 <= minutes < length - 120 for minutes in since):
            assert is_open_on_the_wall_clock(expressions, moment, zone), moment
        elif not any(-120 <= minutes < length + 120 for minutes in since):
            assert not is_open_on_the_wall_clock(expressions, moment, zone), moment


def test_on_other_days_an_edge_in_the_skipped_hour_stays_where_it_is():
    expressions = window_expressions({"from": "02:30", "to": "06:00", "timezone": MADRID}, 0)
    states = [is_open(expressions, datetime(2027, 3, 21, *time)) for time in ((1, 45), (2, 29), (2, 30), (6, 0))]
    assert states == [False, False, True, False]


def test_a_window_far_ahead_is_noted(rngen, write):
    result = rngen("check", write("pro.yaml", scheduled("from: 2099-04-01, to: 2099-04-02, prewarm: 5m")), "--strict")
    assert (result.exit_code, "is more than a year ahead" in result.stdout) == (0, True)
