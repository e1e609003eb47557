"""At which values an autoscaler adds and removes pods, and how long it takes."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal

from rngen.capacity.report import MetricSignal, ScaleDownStep, Scaling, ScheduleSignal
from rngen.kube.autoscalers import Autoscaler, Metric
from rngen.kube.hpa.behavior import Behavior, behavior_of, seconds_to_scale, thresholds, usage_thresholds
from rngen.kube.hpa.metrics import Samples, propose_by_average, propose_by_value, propose_per_pod
from rngen.kube.hpa.utilization import request_of
from rngen.kube.workloads import Workload

_UNITS: dict[str, Literal["millicores", "bytes"]] = {"cpu": "millicores", "memory": "bytes"}
_LARGEST_VALUE = 2**63 - 1


def scaling_of(autoscaler: Autoscaler, workload: Workload, version: int | None) -> Scaling:
    behavior = behavior_of(autoscaler.behavior, version)
    low = max(1, autoscaler.min_replicas)
    high = max(low, autoscaler.max_replicas)
    can_shrink = high > low and behavior.down.select != "Disabled"
    counts = sorted({high, low + 1}, reverse=True) if can_shrink else []
    signals: list[MetricSignal | ScheduleSignal] = []
    for metric in autoscaler.metrics:
        if metric.trigger and metric.is_schedule:
            signals.append(ScheduleSignal(metric.name, metric.trigger.get("metadata", {}).get("desiredReplicas")))
        else:
            request = request_of(metric, workload, version) if metric.target_type == "Utilization" else None
            signals.append(_metric_signal(metric, behavior, request, counts))
    startup_seconds = workload.manifest.facts.startup_seconds
    if startup_seconds and workload.starts_pods_in_order:
        startup_seconds *= max(1, high - low)
    return Scaling(
        seconds_up=seconds_to_scale(behavior, low, high),
        seconds_down=seconds_to_scale(behavior, high, low),
        startup_seconds=startup_seconds,
        signals=signals,
    )


def _metric_signal(metric: Metric, behavior: Behavior, request: int | None, counts: Sequence[int]) -> MetricSignal:
    unit = _UNITS.get(metric.name) if metric.is_resource else None
    signal = MetricSignal(metric.name, metric.type, metric.container, metric.target_type, unit)
    if not metric.target or metric.target < 0:
        return signal
    if metric.target_type != "Utilization":
        target = metric.target
        up_from = thresholds(behavior, metric.target).up
    elif request:
        target = metric.target * request // 100
        up_from = usage_thresholds(behavior, metric.target, request).up
        signal = signal._replace(utilization=metric.target)
    else:
        return signal._replace(utilization=metric.target)
    steps = []
    for replicas in counts:
        # The controller's own arithmetic decides, with its whole percents and its rounding up of pods.
        down_from = _highest_value_that_shrinks(metric, behavior, request, replicas, up_from)
        if down_from >= 0:
            steps.append(ScaleDownStep(replicas, _in_unit(down_from, unit)))
    return signal._replace(target=_in_unit(target, unit), up_from=_in_unit(up_from, unit), down_steps=tuple(steps))


def _highest_value_that_shrinks(
    metric: Metric, behavior: Behavior, request: int | None, replicas: int, up_from: int
) -> int:
    """Return the highest value, in thousandths, that asks for fewer than `replicas`, or -1 if none does."""
    target = metric.target or 0

    def proposal(value: int) -> int:
        if metric.target_type == "Value":
            return propose_by_value(behavior, target, value, replicas, replicas)[0]
        if metric.type in ("External", "Object"):
            return propose_by_average(behavior, target, value * replicas, replicas)[0]
        proposed = propose_per_pod(behavior, target, request, Samples(replicas, value * replicas), replicas)
        return proposed[0] if proposed else replicas

    return bisect_left(range(min(up_from, _LARGEST_VALUE)), replicas, key=proposal) - 1


def _in_unit(thousandths: int, unit: str | None) -> float:
    if unit == "millicores":
        return thousandths
    return thousandths // 1000 if unit == "bytes" else thousandths / 1000
