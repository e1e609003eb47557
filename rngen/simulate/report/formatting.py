"""A run in plain words: its times, its amounts, and the reason for each decision."""

from datetime import UTC, datetime, timedelta

from rngen.kube.durations import format_duration
from rngen.kube.hpa.controller import Decision, Reason
from rngen.kube.hpa.keda_failures import FALLBACK_VALUE
from rngen.kube.quantities import format_cpu, format_memory
from rngen.simulate.engine.metric_sources import MetricSource
from rngen.simulate.engine.setup import Setup

LOAD_UNITS = {"cpu": "CPU cores", "requests": "Requests per second", "queue": "Messages per second"}
DAY = 86400
_TICKS = (15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, DAY, 2 * DAY, 7 * DAY, 14 * DAY)


def format_time(setup: Setup, seconds: int) -> str:
    """Format a time of the run: on the clock where the date matters, and otherwise from its beginning."""
    if not _is_on_the_clock(setup):
        return format_duration(seconds - setup.begin)
    return _clock(setup, seconds).strftime("%a %d %b %H:%M:%S" if setup.duration > DAY else "%H:%M:%S")


def ticks(setup: Setup, most: int) -> dict[int, str]:
    """Return round times for an axis with their labels, with at most `most` intervals between them."""
    duration = setup.duration
    spacing = next((tick for tick in _TICKS if duration <= tick * most), 28 * DAY)
    if not _is_on_the_clock(setup):
        return {time: format_duration(time) for time in range(0, duration + 1, spacing)}
    since_midnight = setup.start.hour * 3600 + setup.start.minute * 60 + setup.start.second
    times = range(-since_midnight % min(spacing, DAY), duration + 1, spacing)
    if spacing >= DAY:
        # The date is taken at noon, as the clocks may have changed since the start.
        return {time: _clock(setup, time + DAY // 2).strftime("%a %d %b") for time in times}
    pattern = "%H:%M" if spacing >= 60 else "%H:%M:%S"
    if duration > DAY:
        pattern = f"%d %b {pattern}"
    return {time: _clock(setup, time).strftime(pattern) for time in times}


def _is_on_the_clock(setup: Setup) -> bool:
    """Return whether the whole scenario is run, and it or a schedule gives it a date."""
    has_date = setup.scenario.has_date or setup.start.tzinfo is not None
    return has_date and setup.duration == setup.scenario.duration


def _clock(setup: Setup, seconds: int) -> datetime:
    start = setup.start
    elapsed = timedelta(seconds=seconds)
    if start.tzinfo:
        return (start.astimezone(UTC) + elapsed).astimezone(start.tzinfo)
    return start + elapsed


def format_amount(amount: float) -> str:
    """Format an amount to about three digits: `0.25`, `12.5`, `1,200` or `3.5M`."""
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M")):
        if amount >= size:
            return format_amount(amount / size) + suffix
    if amount >= 100:
        return f"{amount:,.0f}"
    return f"{amount:.3g}"


def explain(setup: Setup, before: int, decision: Decision) -> str:
    """Return the reason for a decision, in words."""
    match decision.reason:
        case Reason.AT_ZERO:
            return "an HPA leaves a workload alone while it is at zero"
        case Reason.OUT_OF_RANGE:
            return f"it was {'above the maximum' if decision.replicas < before else 'below the minimum'}"
        case Reason.ACTIVATED:
            return "a trigger is active, so KEDA starts the workload"
        case Reason.DEACTIVATED:
            return "no trigger is active and no cooldown is left, so KEDA stops the workload"
        case Reason.NO_METRIC:
            return _failure(setup.metric_sources[decision.metric])
    clauses = [f"{_reading(setup.metric_sources[decision.metric], decision.value)} asks for {decision.proposal}"]
    if decision.stabilized != decision.proposal:
        is_down = (decision.stabilized or 0) > (decision.proposal or 0)
        window = format_duration((setup.behavior.down if is_down else setup.behavior.up).window)
        clauses.append(f"the {window} {'down' if is_down else 'up'} window holds {decision.stabilized}")
    limits = {
        Reason.UP_POLICY: "the up policy allows" if setup.behavior.is_written else "one sync may only reach",
        Reason.DOWN_POLICY: "the down policy allows",
        Reason.MAXIMUM: "the maximum is",
        Reason.MINIMUM: "the minimum is",
    }
    if decision.reason in limits:
        clauses.append(f"{limits[decision.reason]} {decision.replicas}")
    return "; ".join(clauses)


def _reading(source: MetricSource, value: int) -> str:
    """Describe a metric's value beside its target."""
    metric = source.metric
    if value == FALLBACK_VALUE:
        return f"`{metric.name}` keeps failing, so its fallback"
    if metric.is_schedule:
        return f"the schedule `{metric.name}`{'' if value else ', which is closed,'}"
    name = {"cpu": "CPU", "memory": "memory"}.get(metric.name, f"`{metric.name}`")
    if metric.target_type == "Utilization":
        return f"{name} at {value}% (target {source.target}%)"
    actual, target = (_quantity(metric.name, thousandths) for thousandths in (value, source.target))
    if source.is_per_pod:
        return f"{name} at {actual} a pod (target {target})"
    return f"{name} at {actual} (target {target}{'' if metric.target_type == 'Value' else ' a pod'})"


def _quantity(name: str, thousandths: int) -> str:
    if name == "memory":
        return format_memory(thousandths // 1000)
    if name == "cpu":
        return format_cpu(thousandths)
    return format_amount(thousandths / 1000)


def _failure(source: MetricSource) -> str:
    name = source.metric.name
    if source.request == 0:
        return f"the `{name}` metric fails: a container that it needs is missing or has no `{name}` request"
    return f"the `{name}` metric has no usable sample, so the autoscaler waits"
