"""All the settings that may be tried for one workload. A point is a position on each knob."""

from collections.abc import Sequence
from math import ceil

from rngen.data import DataPath
from rngen.diagnostics.finding import Severity
from rngen.kube.violation import Violation
from rngen.render.origin import WorkloadOrigin
from rngen.simulate.engine.pod_settings import cpu_request
from rngen.simulate.engine.setup import Setup
from rngen.simulate.engine.target import Target
from rngen.simulate.tuning.bounds import Bounds, utilization_metrics
from rngen.simulate.tuning.budgets import Budgets
from rngen.simulate.tuning.cpu_request import mean_cpu, request_knob
from rngen.simulate.tuning.edits import Settings, combined, edited, isolated, objections
from rngen.simulate.tuning.fragment import profile_edits
from rngen.simulate.tuning.knobs import Kind, Knob, maximum_knob, scaling_knobs, unseen_counts
from rngen.simulate.tuning.overrides import is_overridden
from rngen.yamlio.edits import Edit

Point = tuple[int, ...]

_PODS_AT_FIRST_GUESS = 2.5
_COUNTS: tuple[Kind, ...] = ("minimum", "floor")


class Space:
    """The knobs of a workload, and what each point on them means. `setups` have the most load that will be tried."""

    def __init__(self, target: Target, setups: Sequence[Setup], bounds: Bounds, *, may_raise_maximum: bool) -> None:
        self.target = target
        self._isolated = isolated(target)
        self._budgets = Budgets(target)
        self.limits = self._budgets.replica_limits(setups)
        self._mean_cpu = max(map(mean_cpu, setups))
        knobs = []
        if "cpu" not in bounds.keep:
            knobs.append(request_knob(target, setups, bounds))
        if target.autoscaler and "autoscaling" not in bounds.keep:
            knobs += scaling_knobs(target.autoscaler, setups, bounds, self.limits)
            knobs.append(maximum_knob(target.autoscaler, self.limits, may_raise=may_raise_maximum))
        self.knobs: list[Knob] = []
        self.overridden: list[DataPath] = []
        """The paths in the workload whose knobs are left out, as `overrides` would win."""
        for knob in knobs:
            paths = _paths_in_workload(knob, target)
            overridden = [path for path in paths or () if is_overridden(target, path)]
            self.overridden += overridden
            if paths is not None and not overridden:
                self.knobs.append(knob)
        self._unseen_counts = list(unseen_counts(target.autoscaler, setups)) if target.autoscaler else []
        self.original = tuple(knob.original for knob in self.knobs)
        self.size_knob = self.knob("request") if utilization_metrics(target) else None
        """The request, where it sets the size of the pods and not how much CPU they have together."""
        self._over_budget: dict[object, bool] = {}
        # A warning that stands today may stay, and an error that the safest settings leave is not about the settings.
        safest = objections(self.target_at(self.safest(4)).index)
        today = objections(self._isolated.index)
        self._tolerated = {key for key, found in today.items() if found.severity is Severity.WARNING or key in safest}

    def knob(self, kind: Kind) -> int | None:
        """Return the position of the first knob of a kind."""
        return next((position for position, knob in enumerate(self.knobs) if knob.kind == kind), None)

    def value(self, point: Point, kind: Kind, default: int = 0) -> int:
        knob = self.knob(kind)
        return default if knob is None else int(self.knobs[knob].values[point[knob]])

    def moved(self, point: Point, knob: int, position: int) -> Point:
        """Return the point with one knob turned. When pods change size, their counts keep about the same cores."""
        moved = [*point[:knob], position, *point[knob + 1 :]]
        if knob == self.size_knob:
            requests = self.knobs[knob].values
            for other, (kind, counts, _, _) in enumerate(self.knobs):
                if kind in _COUNTS:
                    wanted = counts[point[other]] * requests[point[knob]] / requests[position]
                    moved[other] = _nearest(counts, wanted)
        return tuple(moved)

    def safest(self, minimum_steps: int) -> Point:
        """Return the safe end of each knob that is about keeping up, with the minimum this many choices higher."""
        steps = {"minimum": minimum_steps, "floor": 0, "window": 0, "down": 0}
        if self.size_knob is not None:
            steps["request"] = 0
        return tuple(
            min(knob.original + steps.get(knob.kind, len(knob.values)), len(knob.values) - 1) for knob in self.knobs
        )

    def boldest(self) -> list[Point]:
        """Return the cheapest settings that scale up at once: at a request that suits the load, and at today's."""
        point = tuple(
            {"minimum": 0, "target": 0, "window": 0, "prewarm": knob.original}.get(knob.kind, position)
            for knob, position in zip(self.knobs, self.safest(0), strict=True)
        )
        if self.size_knob is None:
            return [point]
        guess = _nearest(self.knobs[self.size_knob].values, self._mean_cpu / _PODS_AT_FIRST_GUESS)
        if guess >= point[self.size_knob]:
            return [point]
        return [(guess, *point[1:]), point]

    def settings(self, point: Point) -> Settings:
        """Return a point's edits. A smaller request gets more pods, so that the same cores stay in reach."""
        choices = {position: knob.choices[point[position]] for position, knob in enumerate(self.knobs)}
        today = cpu_request(self.target)
        request = self.value(point, "request", today)
        autoscaler = self.target.autoscaler
        maximum = self.knob("maximum")
        if autoscaler and maximum is not None and self.size_knob is not None and request < today:
            counts = [Edit(autoscaler.max_path, self.value(point, "maximum")), *self._unseen_counts]
            choices[maximum] = Settings([_scaled(count, today / request) for count in counts])
        return combined([Settings(), *choices.values()])

    def target_at(self, point: Point) -> Target:
        """Return the workload with a point's settings, among only its own objects."""
        return edited(self._isolated, self.settings(point))

    def target_with(self, settings: Settings) -> Target:
        return edited(self._isolated, settings)

    def violations(self, target: Target) -> list[Violation]:
        """Return the warnings and errors that these settings add, budgets aside."""
        return [violation for key, violation in objections(target.index).items() if key not in self._tolerated]

    def is_too_large(self, point: Point, target: Target) -> bool:
        """Return whether the minimum meets the maximum, or pods of another size break a budget."""
        low, high = target.replica_range
        if low >= high and (low, high) != self.target.replica_range:
            return True
        if cpu_request(target) == cpu_request(self.target):
            return False  # the knobs end at the budgets
        key = (cpu_request(target), low, high)
        if key not in self._over_budget:
            self._over_budget[key] = bool(self._budgets.violations(self.settings(point)))
        return self._over_budget[key]


def _paths_in_workload(knob: Knob, target: Target) -> list[DataPath] | None:
    """Return what a knob sets in a profile's workload, or None if that has no field for it. A manifest takes any."""
    if not isinstance(target.workload.manifest.origin, WorkloadOrigin):
        return []
    paths = []
    for choice in knob.choices[:2]:
        edits = profile_edits(target, choice)
        if edits is None:
            return None
        paths += [edit.path[2:] for edit in edits]
    return list(dict.fromkeys(paths))


def _scaled(count: Edit, factor: float) -> Edit:
    """Return an edit that multiplies a number of pods. A trigger has its number as text."""
    pods = ceil(round(int(count.value) * factor, 6))
    return Edit(count.path, str(pods) if isinstance(count.value, str) else pods)


def _nearest(values: Sequence[float], wanted: float) -> int:
    return min(range(len(values)), key=lambda position: abs(values[position] - wanted))
