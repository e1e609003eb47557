"""Which part of a scenario each of an autoscaler's metrics measures."""

from datetime import datetime
from functools import lru_cache
from math import ceil
from typing import Literal, NamedTuple

from rngen.data import Json
from rngen.diagnostics.finding import InputError, error
from rngen.diagnostics.wording import listed, suggest
from rngen.kube.autoscalers import Autoscaler, Metric
from rngen.kube.cron import CronWindow, cron_fault
from rngen.kube.hpa.metrics import PER_POD_TYPES
from rngen.kube.hpa.utilization import measured, request_of
from rngen.kube.keda import SCALERS
from rngen.kube.quantities import is_quantity, milli
from rngen.kube.time_zones import time_zone
from rngen.kube.workloads import Container, Workload
from rngen.simulate.engine.partitions import most_lag
from rngen.simulate.engine.pods import UNLIMITED
from rngen.simulate.engine.target import Target, cannot_simulate
from rngen.simulate.scenario.curve import Curve, Point
from rngen.simulate.scenario.loading import Scenario

Signal = Literal["cpu", "rate", "queue", "curve"]
_QUEUE_SCALERS = ("rabbitmq", "redis", "aws-sqs-queue", "kafka")
_NO_SAMPLE = Curve([(0, 0, False)])


class MetricSource(NamedTuple):
    """One of an autoscaler's metrics, and the part of the scenario that gives its value."""

    metric: Metric
    target: int
    signal: Signal
    is_per_pod: bool
    request: int | None
    """What a Utilization target is a share of."""
    curve: Curve | None = None
    activation: int | None = None
    """Above this value KEDA counts the trigger as active."""
    sees_load: bool = True
    """Whether a CPU metric covers the container that does the work."""
    sidecar_cpu: int = 0
    most: int = UNLIMITED
    """The highest value that its scaler reports."""


def measures_queue(metric: Metric) -> bool:
    trigger = metric.trigger or {}
    return trigger.get("type") in _QUEUE_SCALERS and "Rate" not in _metadata(metric).get("mode", "")


def custom_metrics(autoscaler: Autoscaler) -> list[Metric]:
    """Return the metrics that are neither CPU, memory nor a schedule."""
    return [metric for metric in autoscaler.metrics if not metric.is_resource and not metric.is_schedule]


def working_container(workload: Workload, autoscaler: Autoscaler | None) -> Container | None:
    """Return the container that carries the load: the main one, unless the CPU metrics watch only others."""
    metrics = autoscaler.metrics if autoscaler else []
    named = [workload.container(metric.container) for metric in metrics if metric.name == "cpu"]
    watched = [container for container in named if container]
    if watched and workload.main not in watched:
        return watched[0]
    return workload.main


def start_of(scenario: Scenario, autoscaler: Autoscaler | None) -> datetime:
    """Return the scenario's start in the first schedule's time zone. A start without an offset is local there."""
    schedules = [metric for metric in autoscaler.metrics if metric.is_schedule] if autoscaler else []
    zone = next((time_zone(_metadata(metric).get("timezone", "")) for metric in schedules), None)
    if not zone:
        return scenario.start
    if scenario.start.tzinfo:
        return scenario.start.astimezone(zone)
    return scenario.start.replace(tzinfo=zone)


def metric_sources_of(
    target: Target, autoscaler: Autoscaler, scenario: Scenario, notes: list[str]
) -> list[MetricSource]:
    """Return a source for each metric that the scenario moves, and add what had to be assumed to `notes`."""
    if scenario.is_strict:
        _require_known_metrics(autoscaler, scenario)
    sources = []
    left_out = []
    assumptions = []
    custom = custom_metrics(autoscaler)
    for metric in autoscaler.metrics:
        feed = _feed(metric, autoscaler, scenario)
        if feed is None:
            left_out.append(f"`{metric.name}`")
            continue
        sources.append(_metric_source(metric, feed, target, autoscaler, scenario))
        if metric in custom and metric.name not in scenario.metrics and not measures_queue(metric):
            measure = "the length of the queue" if feed == "queue" else "the load's rate"
            assumptions.append(f"`{metric.name}` is taken to be {measure}. If it is not, set it under `metrics`.")
    if not sources:
        message = f"nothing in this load moves {listed(left_out) or 'the metrics'} of {autoscaler.manifest}"
        fix = "use a `queue` or `requests` load, or give it under `metrics`"
        if "`cpu`" in left_out:
            fix = "add `cpuPerMessage`"
        raise InputError(error("cannot-simulate", message, fix, scenario.locate("load")))
    notes += [f"The scenario gives no value for {name}, so that metric is left out." for name in left_out]
    notes += assumptions
    if all(source.metric.is_resource for source in sources):
        # KEDA never idles a workload that has only CPU and memory triggers.
        return [source._replace(activation=-1) for source in sources]
    return sources


def _require_known_metrics(autoscaler: Autoscaler, scenario: Scenario) -> None:
    names = [metric.name for metric in autoscaler.metrics if metric.name != "cpu" and not metric.is_schedule]
    for name in scenario.metrics:
        if name not in names:
            message = f"{autoscaler.manifest} has no metric `{name}` that a scenario can set"
            raise InputError(error("bad-value", message, suggest(name, names), scenario.locate("metrics", name)))


def _feed(metric: Metric, autoscaler: Autoscaler, scenario: Scenario) -> Signal | Curve | None:
    """Return the signal that a metric follows, a curve of its own, or None if the scenario gives it no value."""
    if metric.is_schedule:
        return _schedule(metric, autoscaler, scenario)
    if metric.is_resource and metric.name == "cpu":
        return "cpu" if scenario.cpu_cost else None
    if metric.name in scenario.metrics:
        return scenario.metrics[metric.name]
    if custom_metrics(autoscaler) != [metric] or scenario.kind == "cpu":
        return None
    if scenario.kind == "queue":
        if "Rate" in _metadata(metric).get("mode", ""):
            return "rate"
        return "queue"
    return None if measures_queue(metric) else "rate"


def _metric_source(
    metric: Metric, feed: Signal | Curve, target: Target, autoscaler: Autoscaler, scenario: Scenario
) -> MetricSource:
    given = scenario.file.metrics.get(metric.name)
    target_value = metric.target or ceil((given and given.target) or 0)
    if target_value <= 0:
        advice = f"give it in the scenario, such as `metrics: {{{metric.name}: {{follows: queue, target: 100}}}}`"
        raise cannot_simulate(autoscaler, metric.target_path, f"cannot tell the target of `{metric.name}`", advice)
    workload = target.workload
    covered = measured(metric, workload)
    if not covered:
        feed = _NO_SAMPLE
    request = None
    if metric.target_type == "Utilization":
        request = request_of(metric, workload, target.index.version) or 0
    is_per_pod = metric.type in PER_POD_TYPES
    if isinstance(feed, Curve):
        source = MetricSource(metric, target_value, "curve", is_per_pod, request, feed)
    else:
        source = MetricSource(metric, target_value, feed, is_per_pod, request)
    if source.signal == "cpu":
        worker = working_container(workload, autoscaler)
        sidecars = sum(scenario.sidecar_cpu(container) for container in covered if container is not worker)
        return source._replace(sees_load=worker in covered, sidecar_cpu=sidecars)
    if metric.trigger is None or metric.is_resource:
        return source
    scaler = SCALERS.get(metric.trigger.get("type", ""))
    threshold = _metadata(metric).get(scaler.activation_key or "", "0") if scaler else "0"
    activation = milli(threshold) if is_quantity(threshold) else 0
    return source._replace(activation=activation, most=most_lag(metric, target_value, scenario))


def _schedule(metric: Metric, autoscaler: Autoscaler, scenario: Scenario) -> Curve:
    """Return a cron trigger's value over time: its desired replicas while it is active, and otherwise zero."""
    metadata = _metadata(metric)
    window = CronWindow(*(metadata.get(key, "") for key in CronWindow._fields))
    replicas = metadata.get("desiredReplicas", "")
    faults = {
        "start": cron_fault(window.start),
        "end": cron_fault(window.end),
        "timezone": None if time_zone(window.timezone) else "it is not an IANA time zone",
        "desiredReplicas": None if replicas.isdecimal() and len(replicas) < 10 else "it is not a whole number",
    }
    for key, fault in faults.items():
        if fault:
            message = f"KEDA cannot read this `{key}`: {fault}"
            raise cannot_simulate(autoscaler, (*metric.path, "metadata", key), message, f"correct `{key}`")
    start = int(start_of(scenario, autoscaler).timestamp())
    return _schedule_curve(window, int(replicas), start, scenario.duration)


@lru_cache(maxsize=64)
def _schedule_curve(window: CronWindow, replicas: int, start: int, duration: int) -> Curve:
    points: list[Point] = []
    for time, is_active in window.changes(start):
        if time - start > duration:
            break
        points.append((time - start, 1000 * replicas * is_active, True))
    return Curve(points)


def _metadata(metric: Metric) -> Json:
    metadata: Json = (metric.trigger or {}).get("metadata", {})
    return metadata
