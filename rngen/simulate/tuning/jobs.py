"""Which scenarios are for which workload. Their loads are read only when it is that workload's turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rngen.capacity.cost import prices_of
from rngen.data import dig
from rngen.diagnostics.finding import Finding, InputError, Location, error
from rngen.diagnostics.positions import Source
from rngen.files.reading import Root, read_source
from rngen.kube.workloads import SCALABLE_KINDS
from rngen.object_set import ObjectSet
from rngen.simulate.engine.target import Target, find_target, spellings
from rngen.simulate.scenario.directory import scenario_paths
from rngen.simulate.scenario.loading import Scenario, parse_scenario
from rngen.yamlio.reader import read_authored


@dataclass
class Job:
    """One workload, and the files of its scenarios by path."""

    target: Target
    sources: dict[str, Source] = field(default_factory=dict)

    def scenarios(self, root: Path | None) -> list[Scenario]:
        return [_parsed(path, source, root) for path, source in self.sources.items()]


def jobs_of(
    sets: Sequence[ObjectSet], paths: Iterable[str], workload: str | None, root: Path | None
) -> tuple[list[Job], list[Finding]]:
    """Return the workloads that have scenarios, and the errors of the files that are for none.

    `workload` wins over the name in a file that is given by itself, and chooses among those of a directory.
    """
    jobs: dict[int, Job] = {}
    findings: list[Finding] = []
    for given in paths:
        for path in scenario_paths(given):
            try:
                source = read_source(path)
                target = _target(sets, path, source, workload if path == given else None, root)
            except InputError as exc:
                findings += exc.findings
                continue
            if not workload or workload in spellings(target.index, target.workload):
                jobs.setdefault(id(target.workload), Job(target)).sources[path] = source
    if not jobs and not findings:
        message = f"no scenario is for `{workload}`"
        findings.append(error("cannot-tune", message, "record it with `rngen record`", Location(given)))
    return list(jobs.values()), findings


def _parsed(path: str, source: Source, root: Path | None) -> Scenario:
    return parse_scenario(source, Path(path).parent, Root.around(Path(path), root))


def _target(sets: Sequence[ObjectSet], path: str, source: Source, name: str | None, root: Path | None) -> Target:
    documents = read_authored(source)
    written = dig(documents, 0) and dig(documents[0].data, "workload")
    if not name and not isinstance(written, str):
        written = _parsed(path, source, root).file.workload  # a file that is no scenario fails here
    name = name or written
    place = documents[0].locate(("workload",)) if documents else Location(path)
    kind = dig(documents, 0) and dig(documents[0].data, "recorded", "kind")
    if not isinstance(kind, str) or kind in SCALABLE_KINDS:
        return find_target(sets, name, place)
    found = [
        Target(loaded.index, workload, None, None, None, prices_of(loaded.index))
        for loaded in sets
        for workload in loaded.index.workloads.values()
        if workload.kind.name == kind and name in spellings(loaded.index, workload)
    ]
    if len(found) != 1:
        message = f"there are {len(found) or 'no'} workloads of the kind {kind} that are named `{name}`"
        raise InputError(error("cannot-tune", message, "name the object under `workload`, or delete this file", place))
    return found[0]
