"""Reasons for safer bounds than the defaults, which no simulation would show."""

from collections.abc import Iterator, Sequence

from rngen.kube.probes import start_budget
from rngen.kube.workload_kinds import STATEFUL_SET
from rngen.simulate.engine.metric_sources import working_container
from rngen.simulate.engine.pod_settings import cpu_request
from rngen.simulate.engine.target import Target
from rngen.simulate.scenario.loading import Scenario
from rngen.simulate.tuning.bounds import Bounds, tuning_of, utilization_metrics
from rngen.simulate.tuning.cpu_request import round_request, throttling_of, usages

_HIGHEST_MAXIMUM = 1000


def with_floors(bounds: Bounds, target: Target, scenarios: Sequence[Scenario]) -> Bounds:
    """Return the bounds with safer defaults, up to today's values. What `tuning` says stays."""
    tuning = tuning_of(target)
    throttling = throttling_of(target, scenarios)
    is_stateful = target.workload.kind is STATEFUL_SET
    if "minReplicas" not in tuning and (is_stateful or throttling):
        reason = throttling or "the pods of a StatefulSet may hold data or form a quorum"
        bounds = bounds._replace(min_replicas=target.replica_range[0], why_min_replicas=reason)
    targets = [metric.target for metric in utilization_metrics(target) if metric.target]
    if "maxCpuTarget" not in tuning and throttling and targets:
        bounds = bounds._replace(max_cpu_target=max(targets))
    today = cpu_request(target)
    floors = () if "minCpuRequest" in tuning else _request_floors(target, scenarios)
    for millicores, reason in floors:
        floor = min(round_request(millicores), today)
        if floor > bounds.min_cpu_request:
            bounds = bounds._replace(min_cpu_request=floor, why_min_cpu_request=reason)
    return bounds


def _request_floors(target: Target, scenarios: Sequence[Scenario]) -> Iterator[tuple[float, str]]:
    container = working_container(target.workload, target.autoscaler)
    if not container:
        return
    today = cpu_request(target)
    if utilization_metrics(target):
        if target.workload.kind is STATEFUL_SET:
            yield today, "smaller pods would be more, each with its own volumes"
        reason = f"a smaller one needs a maximum of over {_HIGHEST_MAXIMUM:,} pods"
        yield today * target.replica_range[1] / _HIGHEST_MAXIMUM, reason
    if not target.autoscaler:
        for usage in usages(scenarios, container):
            yield usage.peak_cpu or 0, "the busiest pod needs it, and the pods may not share their load"
    allowed_seconds = start_budget(container)
    for scenario in scenarios:
        seconds = scenario.file.startup_seconds or target.startup_seconds
        if scenario.file.startup_cpu and seconds and allowed_seconds:
            reason = "with less, a start on a busy node would outlast its probe"
            yield scenario.file.startup_cpu * seconds / allowed_seconds, reason
