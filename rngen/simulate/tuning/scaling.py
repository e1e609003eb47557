"""From a workload and its scenarios to the cheapest settings that pass them, on the held-back part too."""

from collections.abc import Sequence
from typing import NamedTuple

from rngen.diagnostics.finding import InputError, error
from rngen.simulate.engine.setup import set_up
from rngen.simulate.engine.summary import BOUNDS
from rngen.simulate.engine.target import Target
from rngen.simulate.report.formatting import DAY
from rngen.simulate.scenario.loading import Scenario
from rngen.simulate.tuning.bounds import Bounds
from rngen.simulate.tuning.cases import SIZE_FIGURES, Case, cases_of, is_bound_by_today, on_a_usual_day
from rngen.simulate.tuning.edits import Settings
from rngen.simulate.tuning.obstacles import obstacles
from rngen.simulate.tuning.search import Search
from rngen.simulate.tuning.space import Point, Space
from rngen.simulate.tuning.trials import Loss, Trials
from rngen.simulate.tuning.work import Work

_LONG_FOR_A_QUEUE = 4 * DAY
_SHARE_OF_ONE_DAY = 0.3
_SHARE_OF_FIRST_SEARCH = 0.78
_SHARE_OF_SECOND_SEARCH = 0.95


class TuningTask(NamedTuple):
    """What to tune one workload for."""

    today: Target
    scenarios: Sequence[Scenario]
    heavier: Sequence[Scenario]
    """Each with the headroom added."""
    headroom: float
    bounds: Bounds


class Answer(NamedTuple):
    trials: Trials
    point: Point
    failed_held_back: bool
    """Whether cheaper settings passed the rest of the traffic, and failed on the part that was held back."""

    @property
    def settings(self) -> Settings:
        return self.trials.space.settings(self.point)


def solve(task: TuningTask, start: Target, work: Work, *, is_proposal: bool = False) -> Answer:
    """Return the best settings found for `start`, or raise InputError with what stands in the way."""
    scenarios = task.scenarios
    has_expectations = any(BOUNDS[key] not in SIZE_FIGURES for one in scenarios for key in one.file.expect)
    setups = [set_up(start, scenario) for scenario in task.heavier]
    may_raise = not all(map(is_bound_by_today, scenarios))
    space = Space(start, setups, task.bounds, may_raise_maximum=may_raise)
    today_passes = not (has_expectations or is_proposal or any(space.settings(space.original)))
    cases = cases_of(task.today, scenarios, task.heavier, task.bounds)

    hints: list[Point] = []
    if any(one.kind == "queue" and one.duration >= _LONG_FOR_A_QUEUE for one in scenarios):
        # Few of a queue's syncs can be skipped, so the cap allows few whole runs. One day shows which to make.
        days = [on_a_usual_day(case, task.today, task.bounds) for case in cases.searched]
        search = Search(Trials(space, days, work), today_passes=today_passes)
        with work.share(_SHARE_OF_ONE_DAY):
            search.run()
        hints = list(reversed(search.found))

    trials = Trials(space, cases.searched, work)
    search = Search(trials, today_passes=today_passes)
    with work.share(_SHARE_OF_FIRST_SEARCH if cases.held_back else 0.95):
        search.run(hints)
    is_proven = search.has_passed
    failed_held_back = False
    if is_proven and cases.held_back and not (today_passes and search.best == space.original):
        trials.cases = [*cases.held_back, *trials.cases]  # the shorter runs first, as those are the ones in doubt
        is_proven = False
        with work.share(1):
            is_proven = not isinstance(trials.cost(search.best), Loss)
        if not is_proven:
            failed_held_back = True
            hints = [search.best, *reversed(search.found)]
            search = Search(trials, today_passes=today_passes)
            with work.share(_SHARE_OF_SECOND_SEARCH):
                search.run(hints)
            is_proven = search.has_passed

    checks = [Case(one, 0, one.duration, one.file.expect) for one in scenarios if one.file.expect]
    if not is_proven:
        checks += [*cases.searched, *cases.held_back]
    findings = list(obstacles(space, search.best, checks, task.headroom))
    if not findings and not is_proven and search.best not in search.found and work.was_cut_short:
        message = "the search reached its cap on work before it had proven any settings"
        findings.append(error("cannot-tune", message, "raise `--effort`", scenarios[0].locate()))
    if findings:
        raise InputError(*findings)
    return Answer(trials, search.best, failed_held_back)
