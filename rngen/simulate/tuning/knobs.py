"""The autoscaler's settings that `tune` may change, each with its choices from the cheapest to the safest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import ceil, inf
from typing import Any, Literal, NamedTuple

from rngen.data import DataPath, Json, dig
from rngen.kube.autoscalers import Autoscaler, Metric
from rngen.kube.durations import format_duration
from rngen.kube.hpa.behavior import Behavior, Policy, ScalingRules, seconds_to_scale
from rngen.kube.quantities import canonical
from rngen.render.resources.schedule import window_expressions
from rngen.simulate.engine.setup import Setup
from rngen.simulate.tuning.bounds import Bounds, is_cpu
from rngen.simulate.tuning.budgets import ReplicaLimits
from rngen.simulate.tuning.edits import Settings
from rngen.yamlio.edits import Edit

_LOWEST_UTILIZATION = 30
_UTILIZATION_STEP = 5
_SINGLE_STEPS = 10
"""Most answers are this near the highest target, and a step of five points there costs 8%."""
_TARGET_FACTORS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 4)
_UP_POLICIES = ((100, 4, 15), (200, 10, 15))
"""Percent or pods, whichever is more, per seconds."""
_DOWN_POLICIES = ((50, 30), (50, 60), (25, 60), (10, 60))
_DOWN_WINDOWS = (60, 120, 180, 300, 600, 900, 1800, 3600)
_PREWARM_MINUTES = (0, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60)
_LADDER_GROWTH = 1.08

Kind = Literal["request", "minimum", "target", "floor", "prewarm", "window", "down", "up", "maximum"]


class Knob(NamedTuple):
    """One setting and its choices."""

    kind: Kind
    values: Sequence[Any]
    choices: Sequence[Settings]
    """The edits for each value. Today's value has none."""
    original: int
    """The position of today's value, or of the nearest that the bounds and the budgets allow."""


def knob_of(kind: Kind, values: Iterable[Any], today: Any, settings: Callable[[Any], Settings]) -> Knob:
    """Return a knob with these values. A higher one is safer, except for a target and the time to scale up."""
    ordered = sorted(set(values), reverse=kind in ("target", "up"))
    nearest = today if today in ordered else min(ordered, key=lambda value: abs(value - today))
    choices = [Settings() if value == today else settings(value) for value in ordered]
    return Knob(kind, ordered, choices, ordered.index(nearest))


def scaling_knobs(
    autoscaler: Autoscaler, setups: Sequence[Setup], bounds: Bounds, limits: ReplicaLimits
) -> Iterator[Knob]:
    """Yield the autoscaler's settings apart from the maximum, with those that cost the most first."""
    low = autoscaler.min_replicas
    high = autoscaler.max_replicas
    lowest = max(bounds.min_replicas, min(low, 1))  # scaling to zero takes more than a minimum
    counts = {*ladder(lowest, max(limits.minimum, lowest)), max(min(low, limits.minimum), lowest)}
    yield knob_of("minimum", counts, low, _setter(autoscaler.min_path))
    moved_by_load = {source.metric.path for setup in setups for source in setup.metric_sources if not source.curve}
    for metric in autoscaler.metrics:
        if metric.is_schedule:
            if _opens(metric, setups):
                yield from _schedule(autoscaler, metric, limits.minimum)
        elif metric.path in moved_by_load and metric.target and metric.target_path != ("spec", "metrics"):
            yield _target(metric, metric.target, bounds)
    if autoscaler.manifest.api_version not in ("autoscaling/v1", "autoscaling/v2beta1"):
        yield from _behavior(autoscaler.behavior_path, setups, bounds, max(low, 1), max(high, low + 10))


def maximum_knob(autoscaler: Autoscaler, limits: ReplicaLimits, *, may_raise: bool) -> Knob:
    """Return the maximum. It is never below today's, unless that is over a budget."""
    lowest = min(autoscaler.max_replicas, limits.maximum)
    counts = ladder(lowest, limits.maximum if may_raise else lowest)
    return knob_of("maximum", counts, autoscaler.max_replicas, _setter(autoscaler.max_path))


def unseen_counts(autoscaler: Autoscaler, setups: Sequence[Setup]) -> Iterator[Edit]:
    """Yield today's numbers of pods for what no scenario shows: KEDA's fallback, and each window that never opens."""
    fallback = ("spec", "fallback", "replicas")
    if replicas := dig(autoscaler.manifest.data, *fallback):
        yield Edit(fallback, replicas)
    for metric in autoscaler.metrics:
        if metric.is_schedule and not _opens(metric, setups):
            path = (*metric.path, "metadata", "desiredReplicas")
            yield Edit(path, dig(autoscaler.manifest.data, *path))


def _opens(schedule: Metric, setups: Sequence[Setup]) -> bool:
    """Return whether a schedule's window is open at some time in a scenario."""
    return any(
        source.curve.area(setup.end)
        for setup in setups
        for source in setup.metric_sources
        if source.curve and source.metric.path == schedule.path
    )


def ladder(low: int, high: int) -> Iterator[int]:
    """Yield every count while they are small, then steps of a few percent."""
    while low < high:
        yield low
        low = max(low + 1, int(low * _LADDER_GROWTH))
    yield high


def _setter(path: DataPath, spell: Callable[[int], object] = int) -> Callable[[int], Settings]:
    return lambda value: Settings([Edit(path, spell(value))])


def _target(metric: Metric, today: int, bounds: Bounds) -> Knob:
    if metric.target_type == "Utilization":
        highest = bounds.max_cpu_target
        near_the_bound = range(max(highest - _SINGLE_STEPS, 1), highest + 1)
        percents = {*range(_LOWEST_UTILIZATION, highest, _UTILIZATION_STEP), *near_the_bound, min(today, highest)}
        return knob_of("target", percents, today, _setter(metric.target_path, str if metric.trigger else int))

    def spell(target: int) -> object:
        if target % 1000 == 0:
            return str(target // 1000) if metric.trigger else target // 1000
        return str(target / 1000) if metric.trigger else canonical(f"{target}m")

    # Some scalers take only whole numbers, so a whole target stays whole.
    unit = 1 if today % 1000 or metric.is_resource else 1000
    # An amount of CPU is not tied to the request, so a higher one could pass it.
    factors = [factor for factor in _TARGET_FACTORS if factor != 1 and not (factor > 1 and is_cpu(metric))]
    targets = {max(int(float(f"{today * factor:.2g}")) // unit, 1) * unit for factor in factors}
    return knob_of("target", {*targets, today}, today, _setter(metric.target_path, spell))


def _schedule(autoscaler: Autoscaler, metric: Metric, most: int) -> Iterator[Knob]:
    assert metric.trigger
    metadata = (*metric.path, "metadata")
    floor = int(metric.trigger["metadata"]["desiredReplicas"])
    yield knob_of("floor", {*ladder(1, max(most, 1)), floor}, floor, _setter((*metadata, "desiredReplicas"), str))
    window = autoscaler.manifest.facts.schedule.get(metric.name)
    if not window:
        return

    def prewarm(minutes: int) -> Settings:
        expressions = zip(("start", "end"), window_expressions(window, minutes) or (), strict=True)
        in_profile = Edit(("autoscaling", "schedule", metric.name, "prewarm"), format_duration(60 * minutes))
        return Settings([Edit((*metadata, key), value) for key, value in expressions], in_profile=[in_profile])

    today = ceil(window.get("prewarm", 0) / 60)
    possible = [minutes for minutes in _PREWARM_MINUTES if window_expressions(window, minutes)]
    yield knob_of("prewarm", {*possible, today}, today, prewarm)


def _behavior(path: DataPath, setups: Sequence[Setup], bounds: Bounds, low: int, high: int) -> Iterator[Knob]:
    """Yield the down window, and the policies in the order of how long they take. A disabled direction stays so."""
    behavior = setups[0].behavior
    up, down, _ = behavior
    if down.select != "Disabled":
        shortest = bounds.min_down_window
        windows = [window for window in (*_DOWN_WINDOWS, down.window, shortest) if window >= shortest]
        yield knob_of("window", windows, down.window, _setter((*path, "scaleDown", "stabilizationWindowSeconds")))

        choices = [ScalingRules(down.window, (Policy("Percent", *policy),)) for policy in _DOWN_POLICIES]
        down_rules = {_seconds(Behavior(up, rules), high, low): rules for rules in choices}
        today = _seconds(behavior, high, low)
        if all(setup.scenario.is_recorded and not setup.scenario.file.expect for setup in setups):
            # A slower policy hardly changes the risk, so it would pass a recording's one worst moment by chance.
            down_rules = {seconds: rules for seconds, rules in down_rules.items() if seconds < today}
        yield knob_of(
            "down", {*down_rules, today}, today, lambda key: _rules((*path, "scaleDown"), down, down_rules[key])
        )
    if up.select != "Disabled":
        choices = [
            ScalingRules(0, (Policy("Percent", percent, period), Policy("Pods", pods, period)))
            for percent, pods, period in _UP_POLICIES
        ]
        up_rules = {_seconds(Behavior(rules, down), low, 10 * high): rules for rules in choices}
        today = _seconds(behavior, low, 10 * high)
        faster = [seconds for seconds in up_rules if seconds < today]
        yield knob_of("up", [*faster, today], today, lambda key: _rules((*path, "scaleUp"), up, up_rules[key]))


def _seconds(behavior: Behavior, start: int, goal: int) -> float:
    taken = seconds_to_scale(behavior, start, goal)
    return inf if taken is None else taken


def _rules(path: DataPath, old: ScalingRules, new: ScalingRules) -> Settings:
    fields: Json = {
        "policies": [{"type": kind, "value": value, "periodSeconds": period} for kind, value, period in new.policies]
    }
    if new.window != old.window:
        fields["stabilizationWindowSeconds"] = new.window
    if new.select != old.select:
        fields["selectPolicy"] = new.select
    return Settings([Edit((*path, key), value) for key, value in fields.items()])
