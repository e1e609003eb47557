"""Says where an answer sits on a bound, and what moving that bound would save."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rngen.capacity.cost import format_cost
from rngen.kube.durations import format_duration
from rngen.kube.quantities import format_cpu
from rngen.simulate.engine.metric_sources import working_container
from rngen.simulate.tuning.bounds import Bounds, utilization_metrics
from rngen.simulate.tuning.cpu_request import with_cpu_request
from rngen.simulate.tuning.edits import Settings, combined
from rngen.simulate.tuning.space import Point, Space
from rngen.simulate.tuning.trials import Trials
from rngen.yamlio.edits import Edit

_BOLDER_TARGET = 80
_BOLDER_WINDOW = 60
_WORTH_SAYING = 0.005


class _Move(NamedTuple):
    """A step past one bound."""

    setting: str
    field: str
    """The line for `tuning` that allows it."""
    settings: Settings
    reason: str = ""


def at_bounds(trials: Trials, point: Point, bounds: Bounds, monthly: float | None) -> list[str]:
    """Return a sentence for each bound that a point sits on. `monthly` is its cost, where a month's is known."""
    moves = list(_moves(trials.space, point, bounds))
    sentences = [": ".join(filter(None, [f"{move.setting} is at its bound", move.reason])) + "." for move in moves]
    with trials.work.share(1):
        for position, move in enumerate(moves):
            sentences[position] += f" `tuning: {{{move.field}}}` would save {_saving(trials, point, move, monthly)}."
    return sentences


def _saving(trials: Trials, point: Point, move: _Move, monthly: float | None) -> str:
    space = trials.space
    target = space.target_with(combined([space.settings(point), move.settings]))
    cases = [case for case in trials.cases if not case.is_heavier]
    summaries = [trials.work.run(case.setup(target), {})[0] for case in cases]
    cost = sum(trials.summary(point, case)["cost"] for case in cases)
    share = 1 - sum(summary["cost"] for summary in summaries) / cost if cost else 0
    if share < _WORTH_SAYING:
        return "nothing"
    text = f"{share:.0%}"
    if monthly:
        text += f" ({format_cost(share * monthly)} a month)"
    if any(case.missed(summary) for case, summary in zip(cases, summaries, strict=True)):
        text += ", but serve the load worse than is allowed"
    return text


def _moves(space: Space, point: Point, bounds: Bounds) -> Iterator[_Move]:
    target = space.target
    autoscaler = target.autoscaler
    container = working_container(target.workload, autoscaler)
    if container and space.value(point, "request", -1) == bounds.min_cpu_request > 1:
        half = bounds.min_cpu_request // 2
        setting = f"The CPU request of {format_cpu(bounds.min_cpu_request)}"
        yield _Move(
            setting, f"minCpuRequest: {format_cpu(half)}", with_cpu_request(container, half), bounds.why_min_cpu_request
        )
    if not autoscaler or space.knob("minimum") is None:
        return
    if space.value(point, "minimum") == bounds.min_replicas > 1:
        fewer = bounds.min_replicas - 1
        settings = _set(autoscaler.min_path, fewer)
        yield _Move(f"The minimum of {bounds.min_replicas}", f"minReplicas: {fewer}", settings, bounds.why_min_replicas)
    for metric in utilization_metrics(space.target_at(point)):
        if metric.target == bounds.max_cpu_target < _BOLDER_TARGET:
            settings = _set(metric.target_path, str(_BOLDER_TARGET) if metric.trigger else _BOLDER_TARGET)
            yield _Move(f"The CPU target of {metric.target}%", f"maxCpuTarget: {_BOLDER_TARGET}", settings)
    if space.value(point, "window", -1) == bounds.min_down_window > _BOLDER_WINDOW:
        settings = _set((*autoscaler.behavior_path, "scaleDown", "stabilizationWindowSeconds"), _BOLDER_WINDOW)
        setting = f"The down window of {format_duration(bounds.min_down_window)}"
        yield _Move(setting, f"minDownWindow: {format_duration(_BOLDER_WINDOW)}", settings)


def _set(path: Sequence[str | int], value: object) -> Settings:
    return Settings([Edit(tuple(path), value)])
