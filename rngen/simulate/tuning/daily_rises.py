"""Finds the times of day at which a load rises steeply, and makes a schedule of them."""

from collections import defaultdict
from datetime import UTC, date, timedelta
from math import ceil

from rngen.data import Json
from rngen.kube.durations import format_duration
from rngen.kube.hpa.behavior import SYNC_SECONDS
from rngen.profile.schema.values import WEEKDAYS
from rngen.simulate.engine.load_table import load_table
from rngen.simulate.engine.setup import Setup
from rngen.simulate.engine.target import Target
from rngen.simulate.report.formatting import DAY
from rngen.simulate.tuning.bounds import utilization_metrics
from rngen.simulate.tuning.cases import HELD_BACK_SHARE

FIRST_TARGET = 60
"""The CPU target from which the search for a proposal starts."""
_SLOT_MINUTES = 5
_SLOTS_AROUND = 6
_STEEP_RISE = 1.3
"""This takes pods at a target of 70% to their request."""
_FEWEST_DAYS = 3
_MOST_WINDOWS = 3
_WORKDAYS = 5

Fields = dict[tuple[str, ...], object]
"""Values by their path in a workload."""


def daily_windows(target: Target, setup: Setup) -> Fields:
    """Return a window for each time of day at which the load rises faster than pods can start, on most days."""
    assert target.autoscaler
    if not utilization_metrics(target) or any(metric.is_schedule for metric in target.autoscaler.metrics):
        return {}
    end = int(setup.end * (1 - HELD_BACK_SHARE)) if setup.scenario.is_recorded else setup.end
    rises = _steep_rises(setup, end)
    fewest_days = max(_FEWEST_DAYS, end // DAY // 2)
    regular = [slot for slot, days in rises.items() if len(days) >= fewest_days]
    firsts = [slot for slot in regular if slot - 1 not in regular]
    highest = sorted(firsts, key=lambda slot: -max(rises[slot].values()))[:_MOST_WINDOWS]
    fields: Fields = {}
    for slot in sorted(highest):
        pods = ceil(100 * max(rises[slot].values()) / setup.load_at_request / FIRST_TARGET)
        window: Json = {
            "from": _clock(slot),
            "to": _clock(slot + _SLOTS_AROUND),
            "timezone": "UTC",
            "replicas": min(pods, setup.maximum),
            "prewarm": format_duration(60 * ceil(setup.reaction_seconds / 60)),
        }
        if end >= len(WEEKDAYS) * DAY and all(day.weekday() < _WORKDAYS for day in rises[slot]):
            window["days"] = "Mon-Fri"
        name = f"rise-{_clock(slot).replace(':', '')}"
        fields |= {("autoscaling", "schedule", name, key): value for key, value in window.items()}
    return fields


def _steep_rises(setup: Setup, end: int) -> dict[int, dict[date, float]]:
    """Return the load after each steep rise, by the slot of the day and the date in UTC.

    It must stay up for half an hour, above all of the half hour before, so that noise is not taken for one.
    """
    scenario = setup.scenario
    demand = load_table(scenario.curve, scenario.duration, setup.pods.metric_delay).demand
    start = setup.start.astimezone(UTC) if setup.start.tzinfo else setup.start
    length = 60 * _SLOT_MINUTES // SYNC_SECONDS
    means = [sum(demand[first : first + length]) / length for first in range(0, end // SYNC_SECONDS - length, length)]
    rises: dict[int, dict[date, float]] = defaultdict(dict)
    for slot in range(_SLOTS_AROUND, len(means) - _SLOTS_AROUND):
        after = means[slot + 1 : slot + _SLOTS_AROUND]
        if min(after) > _STEEP_RISE * max(means[slot - _SLOTS_AROUND : slot]):
            moment = start + timedelta(minutes=slot * _SLOT_MINUTES)
            rises[(60 * moment.hour + moment.minute) // _SLOT_MINUTES][moment.date()] = max(after)
    return rises


def _clock(slot: int) -> str:
    hours, minutes = divmod(slot * _SLOT_MINUTES, 60)
    return f"{hours % 24:02}:{minutes:02}"
