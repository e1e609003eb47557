"""What stands in the way when no settings meet a scenario's expectations."""

from collections.abc import Iterable, Iterator

from rngen.data import dotted
from rngen.diagnostics.finding import Finding, Severity
from rngen.diagnostics.wording import counted, listed
from rngen.simulate.engine.setup import Setup
from rngen.simulate.engine.simulation import Simulation, summary_of
from rngen.simulate.engine.summary import Expectation, Summary
from rngen.simulate.tuning.cases import SIZE_FIGURES, Case
from rngen.simulate.tuning.space import Point, Space


def obstacles(space: Space, closest: Point, cases: Iterable[Case], headroom: float) -> Iterator[Finding]:
    """Yield an error for each bound that these settings miss, and each rule that they break."""
    target = space.target_at(closest)
    told = set()
    for case in cases:
        setup = case.setup(target)
        summary = summary_of(setup)
        scenario = case.scenario
        for expectation in case.missed(summary):
            if (scenario.name, expectation.key) in told:
                continue
            told.add((scenario.name, expectation.key))
            why, fix = _cause(setup, summary, expectation, space)
            condition = ""
            if case.is_heavier:
                condition = f" with {headroom:.0%} more load"
                fix += ", or lower `--headroom`"
            if case.room:
                condition += f" and {case.room:.0%} of room for hidden peaks"
            goal = "meet this" if expectation.key in scenario.file.expect else "are no worse than today"
            message = f"no settings were found that {goal}{condition}; at the closest, {expectation}"
            yield Finding("cannot-tune", Severity.ERROR, message, fix, scenario.locate("expect", expectation.key), why)
    for violation in space.violations(target):
        yield violation.finding("cannot-tune", Severity.ERROR, space.target.index.profile)


def _cause(setup: Setup, summary: Summary, expectation: Expectation, space: Space) -> tuple[str, str]:
    """Return why a bound is missed, and the fix."""
    if expectation.figure in SIZE_FIGURES:
        return "The other expectations and the load itself take that many pods.", "relax one of the bounds"
    if summary["unscheduledSeconds"] and setup.pods.schedulable <= setup.pods.quota:
        return f"Only {setup.pods.schedulable} pods fit on the nodes.", "raise `schedulablePods`"
    over_budget = space.limits.obstacle
    if over_budget and summary["atMaxSeconds"]:
        why = f"The budgets allow {setup.maximum} replicas. With one more, {over_budget.message}."
        return why, "raise that budget, or make each pod take less of it"
    if not setup.metric_sources:
        return f"It has a fixed size of {counted(setup.minimum, 'pod')}.", "raise `replicas`, or give it an autoscaler"
    if any(source.request == 0 for source in setup.metric_sources):
        return "A metric fails for want of a container's request.", "fix what `rngen check` reports"
    step = next(Simulation(setup).steps())
    if setup.scenario.file.initial_replicas is not None and (step.queue or step.demand > step.capacity):
        pods = counted(step.ready, "pod")
        why = f"The scenario starts with {pods}, too few for its load, and more take {setup.pods.startup_seconds}s."
        return why, "start with more pods or less load, or shorten the start"
    if space.overridden:
        settings = listed(f"`{dotted(path)}`" for path in space.overridden)
        return f"`overrides` sets {settings}.", "change that, or move it into the workload"
    why = f"They run {setup.minimum} to {setup.maximum} replicas, and a new pod takes {setup.pods.startup_seconds}s."
    return f"{why} Coming closer breaks another bound, or a rule.", "relax one of the bounds, or shorten the start"
