"""How bold the settings may get: safe defaults, which a workload's `tuning` replaces."""

from collections.abc import Collection, Iterator
from math import inf
from typing import NamedTuple

from rngen.data import Json
from rngen.diagnostics.finding import InputError, error
from rngen.kube.autoscalers import Metric
from rngen.kube.hpa.behavior import behavior_of
from rngen.kube.quantities import milli
from rngen.profile.origin import place_in_workload, resolved_again
from rngen.render.origin import WorkloadOrigin
from rngen.simulate.engine.pod_settings import cpu_limit, cpu_request
from rngen.simulate.engine.target import Target

MIN_REPLICAS = 2
MAX_CPU_TARGET = 70
MIN_DOWN_WINDOW = 300
MIN_CPU_REQUEST = 50
_LONGEST_WINDOW = 3600


class Bounds(NamedTuple):
    """The fields of `tuning`, with their defaults filled in. CPU is in millicores, and memory in bytes."""

    min_replicas: int
    max_cpu_target: int
    min_down_window: int
    min_cpu_request: int
    max_cpu_request: int | None
    min_memory_request: int | None
    keep: Collection[str]
    why_min_replicas: str = ""
    why_min_cpu_request: str = ""
    """These say why a bound is above its usual default."""


def bounds_of(target: Target) -> Bounds:
    """Return a workload's bounds. Where today's value is bolder than a default, it takes the default's place."""
    tuning = tuning_of(target)
    today_targets = [metric.target for metric in utilization_metrics(target) if metric.target]
    window = MIN_DOWN_WINDOW
    if target.autoscaler:
        window = min(window, behavior_of(target.autoscaler.behavior).down.window)
    bounds = Bounds(
        min_replicas=tuning.get("minReplicas", min(MIN_REPLICAS, target.replica_range[0])),
        max_cpu_target=tuning.get("maxCpuTarget", max([MAX_CPU_TARGET, *today_targets])),
        min_down_window=tuning.get("minDownWindow", window),
        min_cpu_request=milli(tuning.get("minCpuRequest", 0)) or min(MIN_CPU_REQUEST, cpu_request(target)),
        max_cpu_request=milli(tuning.get("maxCpuRequest", 0)) or None,
        min_memory_request=milli(tuning.get("minMemoryRequest", 0)) // 1000 or None,
        keep=tuning.get("keep", ()),
    )
    for field, message in _contradictions(bounds, tuning, target):
        origin = target.workload.manifest.origin
        assert isinstance(origin, WorkloadOrigin)
        place = place_in_workload(resolved_again(origin.profile, origin.name), ("tuning", field))
        raise InputError(error("bad-value", f"`{field}` {message}", "lower it", place.locate()))
    return bounds


def _contradictions(bounds: Bounds, tuning: Json, target: Target) -> Iterator[tuple[str, str]]:
    """Yield each field of `tuning` that no settings can meet, and why."""
    maximum = target.replica_range[1]
    if target.autoscaler and tuning.get("minReplicas", 0) > maximum:
        yield "minReplicas", f"is above the autoscaler's maximum of {maximum}"
    if tuning.get("minDownWindow", 0) > _LONGEST_WINDOW:
        yield "minDownWindow", "is above 1h, the longest window that Kubernetes takes"
    if "minCpuRequest" in tuning and bounds.min_cpu_request > min(bounds.max_cpu_request or inf, cpu_limit(target)):
        yield "minCpuRequest", "is above `maxCpuRequest` or the CPU limit"


def utilization_metrics(target: Target) -> list[Metric]:
    """Return the metrics whose target is a share of the CPU request."""
    metrics = target.autoscaler.metrics if target.autoscaler else []
    return [metric for metric in metrics if is_cpu(metric) and metric.target_type == "Utilization"]


def is_cpu(metric: Metric) -> bool:
    return metric.is_resource and metric.name == "cpu"


def tuning_of(target: Target) -> Json:
    origin = target.workload.manifest.origin
    if isinstance(origin, WorkloadOrigin):
        return dict(resolved_again(origin.profile, origin.name).values.get("tuning", {}))
    return {}
