"""What settings have to pass: each scenario as it is and with more load, first without its last part and then on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rngen.simulate.engine.setup import Setup, set_up
from rngen.simulate.engine.simulation import summary_of
from rngen.simulate.engine.summary import BOUNDS, COST_FIGURES, QUEUE_FIGURES, Expectation, Summary, expectations_of
from rngen.simulate.engine.target import Target
from rngen.simulate.report.formatting import DAY
from rngen.simulate.scenario.loading import Scenario
from rngen.simulate.tuning.bounds import Bounds, utilization_metrics
from rngen.simulate.tuning.hidden_peaks import room_for_hidden_peaks

HELD_BACK_SHARE = 0.25
SIZE_FIGURES = ("podHours", "fixedPodHours", "savedPercent", *COST_FIGURES)
"""The search lowers these anyway, so their bounds are checked only on its answer."""
_SERVICE_FIGURES = ("overloadSeconds", "catchUpSeconds", "lostPercent", "p99UtilizationPercent", *QUEUE_FIGURES)
_CAN_FALL = ("finalQueue", "finalReplicas", "savedPercent")
_NO_WORSE = ("maxOverloadSeconds", "maxLostPercent", "maxFailingProbesSeconds")


@dataclass(frozen=True, eq=False)
class Case:
    """A part of a scenario, and the bounds on its figures."""

    scenario: Scenario
    begin: int
    end: int
    expect: Mapping[str, float]
    is_heavier: bool = False
    room: float = 0
    """How far below its capacity a pod already counts as overloaded, for the peaks that the samples hide."""

    def setup(self, target: Target) -> Setup:
        setup = set_up(target, self.scenario).between(self.begin, self.end)
        return setup._replace(per_pod=setup.per_pod / (1 + self.room))

    @property
    def limits(self) -> dict[str, float]:
        """The bounds at which a run is lost, whatever the rest of it brings."""
        return {BOUNDS[key]: bound for key, bound in self.expect.items() if _only_grows(key)}

    def missed(self, summary: Summary) -> list[Expectation]:
        return [expectation for expectation in expectations_of(self.expect, summary) if expectation.shortfall]


class Cases(NamedTuple):
    searched: list[Case]
    held_back: list[Case]


def cases_of(today: Target, scenarios: Sequence[Scenario], heavier: Sequence[Scenario], bounds: Bounds) -> Cases:
    """Return the cases of a workload. Only recorded traffic has a part held back."""
    cases = Cases([], [])
    for scenario, with_headroom in zip(scenarios, heavier, strict=True):
        expect = {key: bound for key, bound in scenario.file.expect.items() if BOUNDS[key] not in SIZE_FIGURES}
        _add(cases, Case(scenario, 0, scenario.duration, expect), today, bounds)
        room = room_for_hidden_peaks(set_up(today, scenario))
        if room or with_headroom is not scenario:
            whole = Case(with_headroom, 0, scenario.duration, expect, is_heavier=True, room=room)
            _add(cases, whole, today, bounds)
    cases.searched.sort(key=lambda case: case.is_heavier)  # the costs come first, to drop a costly trial soon
    return cases


def on_a_usual_day(case: Case, today: Target, bounds: Bounds) -> Case:
    """Return a case cut down to the day with the median load, with today's figures from that day."""
    days = range(case.begin, case.end - DAY + 1, DAY)
    if len(days) < 2:
        return case
    by_load = sorted(days, key=lambda begin: case.scenario.curve.area(begin + DAY, begin))
    begin = by_load[len(by_load) // 2]
    written = {key: case.scenario.file.expect[key] for key in case.expect if key in case.scenario.file.expect}
    return _with_todays_figures(replace(case, begin=begin, end=begin + DAY, expect=written), today, bounds)


def is_bound_by_today(scenario: Scenario) -> bool:
    """Return whether a scenario leaves it open how well the load must be served."""
    return not any(BOUNDS[key] in _SERVICE_FIGURES for key in scenario.file.expect)


def _add(cases: Cases, whole: Case, today: Target, bounds: Bounds) -> None:
    scenario = whole.scenario
    if not scenario.is_recorded:
        cases.searched.append(_with_todays_figures(whole, today, bounds))
        return
    split = int(whole.end * (1 - HELD_BACK_SHARE))
    early = replace(whole, end=split, expect={key: bound for key, bound in whole.expect.items() if _only_grows(key)})
    cases.searched.append(_with_todays_figures(early, today, bounds))
    if is_bound_by_today(scenario):
        cases.held_back.append(_with_todays_figures(replace(whole, begin=split, expect={}), today, bounds))
    if whole.expect:
        cases.held_back.append(whole)


def _with_todays_figures(case: Case, today: Target, bounds: Bounds) -> Case:
    """Return the case with "no worse than today" among its bounds, unless the scenario says how well to serve."""
    if not is_bound_by_today(case.scenario):
        return case
    summary = summary_of(case.setup(today))
    if case.scenario.kind == "queue":
        expect = {"maxQueueWaitSeconds": summary["queueWaitSeconds"]}
        # What is left where a recording is cut off is chance, and the longest wait covers those messages too.
        if not case.scenario.is_recorded and case.end == case.scenario.duration:
            expect["maxFinalQueue"] = summary["finalQueue"]
        return replace(case, expect=expect | dict(case.expect))
    expect = {key: summary[BOUNDS[key]] for key in _NO_WORSE}
    if not utilization_metrics(today) and not case.is_heavier:
        # With no CPU target to bound, the same bound goes on the utilization itself.
        expect["maxP99UtilizationPercent"] = max(summary["p99UtilizationPercent"], bounds.max_cpu_target)
    return replace(case, expect=expect | dict(case.expect))


def _only_grows(key: str) -> bool:
    return key.startswith("max") and BOUNDS[key] not in _CAN_FALL
