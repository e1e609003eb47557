"""Every scenario of a directory, each run against its workload."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rngen.diagnostics.finding import Finding, InputError
from rngen.kube.workloads import SCALABLE_KINDS
from rngen.object_set import ObjectSet
from rngen.parallel import parallel_map
from rngen.simulate.engine.match import Match, replica_match
from rngen.simulate.engine.setup import set_up
from rngen.simulate.engine.simulation import summary_of
from rngen.simulate.engine.summary import Expectation, Summary, expectations_of
from rngen.simulate.engine.target import counterpart, target_of_scenario
from rngen.simulate.scenario.loading import Scenario, read_scenario

_SCENARIOS_PER_PROCESS = 2  # fewer do not repay a process


class Outcome(NamedTuple):
    """What one scenario gave. It holds none of the load, so that many take little memory."""

    scenario: str
    workload: str
    duration: int
    is_queue: bool
    summary: Summary
    against: Summary | None
    """That of the other version, if there is one and it has this workload."""
    expectations: list[Expectation]
    match: Match | None
    notes: list[str]


@dataclass
class Survey:
    """The outcomes of many scenarios."""

    outcomes: list[Outcome] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """The recordings of workloads that have no replica count to scale."""
    findings: list[Finding] = field(default_factory=list)
    """Missed expectations, and the errors of scenarios that could not be run."""


def survey(paths: Iterable[str], root: Path | None, sets: Sequence[ObjectSet], others: Sequence[ObjectSet]) -> Survey:
    """Run each scenario, on all cores. One that is in error does not stop the rest."""
    result = Survey()
    for part in parallel_map(lambda path: _survey_of(path, root, sets, others), list(paths), _SCENARIOS_PER_PROCESS):
        result.outcomes += part.outcomes
        result.skipped += part.skipped
        result.findings += part.findings
    return result


def _survey_of(path: str, root: Path | None, sets: Sequence[ObjectSet], others: Sequence[ObjectSet]) -> Survey:
    try:
        scenario = read_scenario(path, root)
        recorded = scenario.file.recorded
        if recorded and recorded.kind not in SCALABLE_KINDS:
            return Survey(skipped=[path])
        outcome = _outcome(scenario, sets, others)
    except InputError as exc:
        return Survey(findings=list(exc.findings))
    return Survey(outcomes=[outcome], findings=list(scenario.missed(outcome.summary)))


def _outcome(scenario: Scenario, sets: Sequence[ObjectSet], others: Sequence[ObjectSet]) -> Outcome:
    target = target_of_scenario(sets, scenario, None)
    setup = set_up(target, scenario)
    summary = summary_of(setup)
    notes = list(setup.notes)
    against = None
    if others:
        try:
            against = summary_of(set_up(counterpart(others, target), scenario._replace(is_strict=False)))
        except InputError as exc:
            notes.append(f"There is nothing to compare with: {exc.findings[0].message}.")
    return Outcome(
        scenario=scenario.name,
        workload=scenario.file.workload or setup.name,
        duration=scenario.duration,
        is_queue=scenario.kind == "queue",
        summary=summary,
        against=against,
        expectations=expectations_of(scenario.file.expect, summary),
        match=replica_match(setup),
        notes=notes,
    )
