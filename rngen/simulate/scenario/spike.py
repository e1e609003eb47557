"""The scenario for a first try: ten minutes of load that needs three quarters of the workload's maximum."""

from collections.abc import Callable
from math import ceil
from pathlib import Path

from rngen.data import Json
from rngen.diagnostics.positions import Source
from rngen.files.reading import Root
from rngen.kube.autoscalers import Metric
from rngen.kube.durations import format_duration
from rngen.kube.hpa.behavior import behavior_of, seconds_to_scale
from rngen.kube.hpa.utilization import request_of
from rngen.simulate.engine.metric_sources import custom_metrics, measures_queue
from rngen.simulate.engine.pod_settings import cpu_request
from rngen.simulate.engine.target import Target
from rngen.simulate.scenario.loading import Scenario, parse_scenario
from rngen.yamlio.writer import dump

NAME = "a standard spike"
_RISE, _FALL = 120, 720
_LONGEST_DESCENT = 3600
_USUAL_UTILIZATION = 0.65
_QUIET_SHARE = 0.8
_BUSY_SHARE = 0.9
_SECONDS_TO_CLEAR = 60
"""A queue's pod is taken to need this long for the messages that its target allows it."""


def standard_spike(target: Target) -> Scenario:
    scenario = parse_scenario(Source(NAME, spike_text(target)), Path(), Root(Path()))
    if not target.autoscaler:
        return scenario
    guess = "be the length of a queue" if scenario.kind == "queue" else "rise and fall with the CPU load"
    notes = [
        f"`{metric.name}` is taken to {guess}. If that is wrong, write a scenario."
        for metric in custom_metrics(target.autoscaler)
        if metric.name in scenario.metrics and not measures_queue(metric)
    ]
    return scenario._replace(notes=notes)


def spike_text(target: Target) -> str:
    """Return the standard spike for a workload, as the text of a scenario file."""
    autoscaler = target.autoscaler
    low, high = target.replica_range
    peak = max(ceil(0.75 * high), low + 1)
    behavior = behavior_of(autoscaler.behavior if autoscaler else None)
    descent = seconds_to_scale(behavior, peak, max(low, 1)) or 0
    duration = ceil((_FALL + min(descent, _LONGEST_DESCENT) + 120) / 300) * 300
    return dump({"workload": target.name, "duration": format_duration(duration), **_load(target, low, peak)})


def _load(target: Target, low: int, peak: int) -> Json:
    """Return the `load` and `metrics` of a spike that moves the workload's autoscaler from `low` to `peak` pods."""

    def steps(per_pod: float, spell: Callable[[float], str | float] = _quantity) -> Json:
        quiet, busy = (spell(pods * per_pod) for pods in (low * _QUIET_SHARE, peak))
        return {"steps": {"0s": quiet, format_duration(_RISE): busy, format_duration(_FALL): quiet}}

    autoscaler = target.autoscaler
    all_metrics = autoscaler.metrics if autoscaler else []
    custom = custom_metrics(autoscaler) if autoscaler else []
    metrics = [metric for metric in all_metrics if (metric.target or 0) > 0 and not metric.is_schedule]
    cpu = next((metric for metric in metrics if metric.name == "cpu"), None)
    for metric in custom:
        if metric in metrics and (measures_queue(metric) or not (cpu or metric.target_type == "AverageValue")):
            rate = max(float(f"{(metric.target or 0) / _SECONDS_TO_CLEAR:.1g}"), 1)
            queue = {"ratePerPod": _number(rate), **steps(rate * _BUSY_SHARE, _number)}
            return {"load": {"queue": queue}, "metrics": {metric.name: "queue"}}
    usual = (cpu_request(target) or 1000) * _USUAL_UTILIZATION
    load = {"load": {"cpu": steps((cpu and _per_pod(cpu, target)) or usual)}}
    if cpu or not metrics:
        return load
    return load | {"metrics": {metrics[0].name: steps(_per_pod(metrics[0], target))}}


def _per_pod(metric: Metric, target: Target) -> float:
    """Return what one pod carries when the metric is at its target."""
    if metric.target_type != "Utilization":
        return metric.target or 0
    return (request_of(metric, target.workload, target.index.version) or 0) * (metric.target or 0) / 100


def _quantity(thousandths: float) -> str | float:
    if round(thousandths) % 1000:
        return f"{round(thousandths)}m"
    return _number(thousandths)


def _number(thousandths: float) -> float:
    whole, rest = divmod(round(thousandths), 1000)
    if rest:
        return round(thousandths) / 1000
    return whole
