"""Today's settings beside the recommended ones, under each whole scenario."""

from rngen.kube.durations import format_duration
from rngen.simulate.engine.match import replica_match
from rngen.simulate.engine.setup import set_up
from rngen.simulate.engine.target import Target
from rngen.simulate.report.formatting import DAY
from rngen.simulate.report.tables import summary_rows
from rngen.simulate.tuning.cases import HELD_BACK_SHARE, is_bound_by_today
from rngen.simulate.tuning.hidden_peaks import room_for_hidden_peaks
from rngen.simulate.tuning.recommendation import BeforeAndAfter, Recommendation
from rngen.simulate.tuning.scaling import TuningTask
from rngen.simulate.tuning.work import Work

_OFTEN_OVERLOADED = 0.01
_MOST_OF_A_WEEK = 6 * DAY


def compare(result: Recommendation, task: TuningTask, after: Target, work: Work) -> None:
    """Run each whole scenario before and after, and add the figures to a recommendation."""
    for scenario, heavier in zip(task.scenarios, task.heavier, strict=True):
        today = set_up(task.today, scenario)
        setup = set_up(after, scenario)
        summaries = [work.for_report(one) for one in (today, setup, set_up(after, heavier))]
        run = BeforeAndAfter(
            scenario=scenario.name,
            duration=scenario.duration,
            is_queue=scenario.kind == "queue",
            before=summaries[0],
            after=summaries[1],
            with_headroom=summaries[2],
            rows=summary_rows(setup, summaries if task.headroom else summaries[:2], checked=summaries[1]),
            held_back_seconds=int(HELD_BACK_SHARE * scenario.duration) if scenario.is_recorded else 0,
            match=replica_match(today),
        )
        result.scenarios.append(run)
        result.notes += scenario.notes
        result.assumptions += [note for note in today.notes if note not in scenario.notes]
        room = room_for_hidden_peaks(today)
        if room:
            samples = format_duration(today.sample_seconds)
            result.notes.append(f"Samples of {samples} hide shorter peaks, so {room:.0%} more room is left.")
        is_often_overloaded = run.after["overloadSeconds"] > _OFTEN_OVERLOADED * run.duration
        if is_often_overloaded and is_bound_by_today(scenario) and not run.is_queue:
            result.notes.append("It is often overloaded, as it is today. `expect` in its scenario asks for better.")
    seconds = sum(run.duration for run in result.scenarios)
    is_only_recorded = all(scenario.is_recorded for scenario in task.scenarios)
    if result.changes and is_only_recorded and seconds < _MOST_OF_A_WEEK:
        result.notes.append(f"The traffic covers only {format_duration(seconds)}. A whole week may have busier days.")
    if seconds >= DAY:
        result.monthly_before = round(
            sum(run.before["monthlyCost"] * run.duration for run in result.scenarios) / seconds, 2
        )
        result.monthly_after = round(
            sum(run.after["monthlyCost"] * run.duration for run in result.scenarios) / seconds, 2
        )
