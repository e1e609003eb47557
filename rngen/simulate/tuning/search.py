"""Starts from the boldest settings, finds how much safer each knob alone must be, then trades one against another."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import inf

from rngen.simulate.tuning.space import Point
from rngen.simulate.tuning.trials import Loss, Trials
from rngen.simulate.tuning.work import OutOfWorkError

_WORTH_A_TRIAL = 0.002
_WORTH_A_CHANGE = 0.01
_WORTH_A_ROLLOUT = 0.03
_SHARE_TO_IMPROVE = 0.88
_NUDGES = (-1, 1, -2, 2, 4, -4, 8)
_MINIMUM_STEPS = (0, 1, 2, 4, 8, 12, 16, 24, 32, 48, 64, 128)
_MAIN_KNOBS = ("request", "target", "minimum", "window", "floor")
"""In the order in which they are tried. A lower target is the cheapest cure for most overloads."""


class Search:
    """One search. `today_passes` says that today's settings need no trial: the bound is that none are worse."""

    def __init__(self, trials: Trials, *, today_passes: bool) -> None:
        self._trials = trials
        self._space = trials.space
        self._today_passes = today_passes
        knobs = self._space.knobs
        self._knobs = [knob for knob in range(len(knobs)) if len(knobs[knob].values) > 1]
        self._lines = [knob for knob in self._knobs if knob != self._space.size_knob and knobs[knob].kind != "maximum"]
        self._main_lines = [knob for kind in _MAIN_KNOBS for knob in self._lines if knobs[knob].kind == kind]
        self._no_cheaper: list[Point] = []
        self.best = self._space.original
        """The cheapest settings found to pass, or else those that come closest."""
        self.found: list[Point] = []
        """Each point that was the best for a while."""
        self._best_cost = inf

    @property
    def has_passed(self) -> bool:
        return self._today_passes or self._best_cost < inf

    def run(self, hints: Sequence[Point] = ()) -> None:
        """Search until nothing improves or the work is spent. `hints` are good points, the best first."""
        work = self._trials.work
        with work.share(_SHARE_TO_IMPROVE):
            self._start(hints)
            if self.has_passed:
                self._improve(hints[:1] or self._space.boldest())
        if self._best_cost < inf:
            with suppress(OutOfWorkError):
                self._take_back_needless_changes()

    def _start(self, hints: Sequence[Point]) -> None:
        if self._today_passes:
            self._best_cost = self._trials.unbounded_cost(self.best)
        if any(self._try(point) is None for point in hints) or self._today_passes:
            return
        starts = dict.fromkeys([self.best, *map(self._space.safest, _MINIMUM_STEPS)])
        if not any(self._try(point) is None for point in starts):
            self._come_closest()

    def _improve(self, corners: Sequence[Point]) -> None:
        for corner in corners:
            for knob in self._main_lines:
                self._search_line(corner, knob)
        for knob in self._lines:
            self._search_line(self.best, knob)
        while any(self._trade()):
            pass

    def _trade(self) -> Iterator[bool]:
        """Nudge one knob and see what another then has to be. Yield whether that was an improvement."""
        for nudge in _NUDGES:
            for first in self._knobs:
                before = self.best
                position = before[first] + nudge
                if 0 <= position < len(self._space.knobs[first].values):
                    nudged = self._space.moved(before, first, position)
                    self._try(nudged)
                    for second in self._main_lines:
                        if second != first:
                            self._search_line(nudged, second)
                    yield self.best != before

    def _search_line(self, point: Point, knob: int) -> None:
        """Look along one knob for the boldest position that is not too bold: in growing steps, then by halves."""
        count = len(self._space.knobs[knob].values)
        too_bold = -1
        safe = count
        position = point[knob]
        step = 1
        while too_bold + 1 < safe:
            if self._try(self._space.moved(point, knob, position)) is Loss.TOO_BOLD:
                too_bold = position
            else:
                safe = position
            if safe == count:
                position = min(too_bold + step, count - 1)
            elif too_bold < 0:
                position = max(safe - step, 0)
            else:
                position = (too_bold + safe) // 2
            step *= 2

    def _try(self, point: Point) -> Loss | None:
        """Keep the point if it is the best so far, or else return why it is not."""
        if any(self._trials.is_bolder(known, point) for known in self._no_cheaper):
            return Loss.TOO_COSTLY
        cost = self._trials.cost(point, self._best_cost * (1 - _WORTH_A_TRIAL))
        if cost is not Loss.TOO_BOLD and (self._best_cost < inf or not isinstance(cost, Loss)):
            self._no_cheaper.append(point)
        if isinstance(cost, Loss):
            return cost
        self.best = point
        self._best_cost = cost
        self.found.append(point)
        return None

    def _come_closest(self) -> None:
        """Turn one knob at a time to where the bounds are missed by the least."""
        shortfall = self._trials.shortfall
        self.best = min((self.best, self._space.safest(0)), key=shortfall)
        before = None
        while self.best != before and shortfall(self.best):
            before = self.best
            for knob in reversed(self._knobs):
                now = self.best[knob]
                last = len(self._space.knobs[knob].values) - 1
                positions = (now, last, last - 1, 0, (now + last + 1) // 2, now // 2)
                self.best = min((self._space.moved(self.best, knob, position) for position in positions), key=shortfall)
        if not shortfall(self.best):
            self._best_cost = self._trials.unbounded_cost(self.best)

    def _take_back_needless_changes(self) -> None:
        """Take back each change that is not needed and saves next to nothing, or as much of a maximum as can be."""
        space = self._space
        if self._today_passes and self._trials.unbounded_cost(space.original) <= self._best_cost * (
            1 + _WORTH_A_CHANGE
        ):
            self.best = space.original
        for knob in reversed(self._knobs):
            kind, _, _, original = space.knobs[knob]
            if self.best[knob] == original:
                continue
            positions = range(original, self.best[knob] if kind == "maximum" else original + 1)
            worth = _WORTH_A_ROLLOUT if kind == "request" else _WORTH_A_CHANGE
            for position in positions:
                moved = space.moved(self.best, knob, position)
                cost = self._trials.cost(moved, self._best_cost * (1 + worth))
                if not isinstance(cost, Loss):
                    self.best = moved
                    self._best_cost = min(self._best_cost, cost)
                    break
        if self._today_passes and self._trials.unbounded_cost(space.original) <= self._trials.unbounded_cost(self.best):
            self.best = space.original
