"""The settings that `tune` leaves as they are, because the scenarios cannot show that others are safe."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rngen.diagnostics.wording import counted
from rngen.kube.durations import format_duration
from rngen.render.origin import WorkloadOrigin
from rngen.simulate.engine.metric_sources import measures_queue, working_container
from rngen.simulate.engine.setup import set_up
from rngen.simulate.engine.summary import BOUNDS
from rngen.simulate.engine.target import Target
from rngen.simulate.report.formatting import DAY
from rngen.simulate.scenario.loading import Scenario
from rngen.simulate.tuning.bounds import Bounds, is_cpu, utilization_metrics
from rngen.simulate.tuning.cases import is_bound_by_today
from rngen.simulate.tuning.cpu_request import throttling_of
from rngen.simulate.tuning.overrides import is_overridden

_SHORTEST_RECORDING = 3600
_FEWEST_RUNS = 3
_COUNTS_THAT_FOLLOW = [("autoscaling", key) for key in ("maxReplicas", "fallback", "schedule")]
_POD_HOUR_FIGURES = ("podHours", "fixedPodHours")


def narrowed(bounds: Bounds, target: Target, scenarios: Sequence[Scenario], declined: list[str]) -> Bounds:
    """Return the bounds with more to keep, and add the reason for each to `declined`."""
    is_only_recorded = all(scenario.file.recorded and not scenario.file.expect for scenario in scenarios)
    shortage = is_only_recorded and _shortage(scenarios)
    if shortage:
        declined.append(f"Everything stays: {shortage}.")
        return bounds._replace(keep=("cpu", "memory", "autoscaling"))
    checks = {
        "autoscaling": ("The autoscaler", _reason_to_keep_autoscaling),
        "cpu": ("The CPU request", _reason_to_keep_cpu),
        "memory": ("Memory", _reason_to_keep_memory),
    }
    for part, (subject, reason_to_keep) in checks.items():
        reason = "`tuning.keep` says so" if part in bounds.keep else reason_to_keep(target, scenarios, bounds)
        if reason:
            declined.append(f"{subject} stays: {reason}.")
            bounds = bounds._replace(keep={*bounds.keep, part})
    return bounds


def _shortage(scenarios: Sequence[Scenario]) -> str | None:
    """Return why recordings say too little. Time without pods shows nothing of what a pod needs."""
    recorded = sum(scenario.duration for scenario in scenarios)
    if recorded < _SHORTEST_RECORDING:
        return "less than an hour was recorded"
    runs = [seconds for scenario in scenarios for seconds in _runs(scenario)]
    is_usual = len(runs) >= _FEWEST_RUNS or sum(runs) >= min(DAY, recorded / 2)
    if sum(runs) < _SHORTEST_RECORDING or not is_usual:
        return f"it had pods for only {format_duration(sum(runs))}, in {counted(len(runs), 'run')}"
    return None


def _runs(scenario: Scenario) -> Iterator[int]:
    """Yield the length of each stretch of time in which the workload had pods."""
    assert scenario.replicas
    pieces = scenario.replicas.segments(scenario.duration)
    for has_pods, run in groupby(pieces, lambda piece: piece[2] > 0):
        if has_pods:
            yield sum(min(end, scenario.duration) - start for start, end, *_ in run)


def _reason_to_keep_memory(target: Target, scenarios: Sequence[Scenario], bounds: Bounds) -> str | None:
    metrics = target.autoscaler.metrics if target.autoscaler else []
    if any(metric.is_resource and metric.name == "memory" for metric in metrics):
        return "the autoscaler scales on it"
    return None


def _reason_to_keep_autoscaling(target: Target, scenarios: Sequence[Scenario], bounds: Bounds) -> str | None:
    if not target.autoscaler:
        return None
    for scenario in scenarios:
        recorded = scenario.file.recorded
        if recorded and recorded.inferred_metrics:
            return f"`{recorded.inferred_metrics[0]}` was not in Prometheus"
        sources = set_up(target, scenario).metric_sources
        if not sources:
            return "it is paused"
        if any(source.curve and measures_queue(source.metric) for source in sources):
            return "a recorded queue does not show how long it would be with other settings"
    # An `expect` may ask for more capacity, and the floors keep the settings from getting bolder.
    return throttling_of(target, scenarios) if all(map(is_bound_by_today, scenarios)) else None


def _reason_to_keep_cpu(target: Target, scenarios: Sequence[Scenario], bounds: Bounds) -> str | None:
    container = working_container(target.workload, target.autoscaler)
    if not container or not container.request("cpu"):
        return "the container has none, so there is no cost to compare with"
    if container.limit("cpu") == container.request("cpu"):
        return "it equals the limit, and samples do not show the bursts that a lower limit would throttle"
    if is_overridden(target, ("resources", "requests", "cpu")):
        return "`overrides` sets it"
    if utilization_metrics(target) and any(is_overridden(target, path) for path in _COUNTS_THAT_FOLLOW):
        return "`overrides` sets a number of pods that would have to follow it"
    if throttling := throttling_of(target, scenarios):
        return throttling
    metrics = target.autoscaler.metrics if target.autoscaler else []
    if any(
        is_cpu(metric) and (metric.target_type != "Utilization" or "autoscaling" in bounds.keep) for metric in metrics
    ):
        return "it goes together with the autoscaler's CPU target, which cannot follow it"
    return _reason_in_scenarios(target, scenarios)


def _reason_in_scenarios(target: Target, scenarios: Sequence[Scenario]) -> str | None:
    for scenario in scenarios:
        if scenario.kind == "queue" or scenario.file.cpu_per_pod:
            return "the scenario fixes what one pod can do"
        if scenario.file.schedulable_pods is not None:
            return "the scenario counts pods of today's size"
        if any(BOUNDS[key] in _POD_HOUR_FIGURES for key in scenario.file.expect):
            return "the scenario bounds the pod-hours, which are those of today's size"
    is_profile = isinstance(target.workload.manifest.origin, WorkloadOrigin)
    if not is_profile and target.autoscaler and not any(scenario.file.recorded for scenario in scenarios):
        return "manifests are sized only from what `rngen record` wrote"
    return None
