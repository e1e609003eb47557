"""A scenario file, read and checked, with its load as a curve."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import ValidationError

from rngen.diagnostics.finding import Finding, InputError, Location, error
from rngen.diagnostics.positions import Document, Source
from rngen.diagnostics.validation import explain
from rngen.diagnostics.wording import suggest
from rngen.files.reading import Root, read_source
from rngen.kube.durations import format_duration
from rngen.kube.workloads import Container, Workload
from rngen.simulate.engine.summary import BOUNDS, QUEUE_FIGURES, Summary, expectations_of
from rngen.simulate.scenario.curve import Curve, Point
from rngen.simulate.scenario.models import EVERY_SIDECAR, ScenarioFile
from rngen.simulate.scenario.recorded import Recorded
from rngen.simulate.scenario.series import CurveReader, bad_value
from rngen.simulate.scenario.traffic.gaps import Gap
from rngen.simulate.scenario.values import DEFAULT_START, MAX_DURATION_SECONDS
from rngen.yamlio.reader import read_authored


class Scenario(NamedTuple):
    """A valid scenario, ready to be run."""

    document: Document
    file: ScenarioFile
    kind: Literal["cpu", "requests", "queue"]
    start: datetime
    duration: int
    curve: Curve
    """In thousandths of a core, or of a request or message per second."""
    backlog: float
    cpu_cost: float
    """The CPU that one unit of the load takes. Zero where the scenario does not say."""
    metrics: Mapping[str, Literal["rate", "queue"] | Curve]
    is_strict: bool = True
    """Whether the metrics and containers that it names must exist. Another version of the workload may lack them."""
    has_date: bool = False
    """Whether the scenario or its traffic gave the `start`."""
    step: int | None = None
    """The seconds between the samples of a recorded load, where they are regular."""
    gaps: Sequence[Gap] = ()
    """Where the recorded load had no data for long, and is filled in."""
    notes: Sequence[str] = ()
    """What had to be assumed in reading it."""
    replicas: Curve | None = None
    """The replicas that really ran, in thousandths. A point is not measured where there was no data."""

    @property
    def is_recorded(self) -> bool:
        """Whether the load is real traffic, from a file or from `rngen record`."""
        return self.file.load.series.is_recorded

    @property
    def name(self) -> str:
        return self.document.source.name

    def locate(self, *path: str) -> Location:
        return self.document.locate(path)

    def missed(self, summary: Summary) -> list[Finding]:
        """Return a finding for each expectation that a run misses."""
        fix = "`rngen tune` looks for settings that meet it"
        failed = (expectation for expectation in expectations_of(self.file.expect, summary) if expectation.shortfall)
        return [
            error("expectation", str(expectation), fix, self.locate("expect", expectation.key))
            for expectation in failed
        ]

    def with_more_load(self, factor: float) -> "Scenario":
        metrics = {name: fed.scaled(factor) if isinstance(fed, Curve) else fed for name, fed in self.metrics.items()}
        return self._replace(curve=self.curve.scaled(factor), backlog=self.backlog * factor, metrics=metrics)

    def sidecar_cpu(self, container: Container) -> int:
        """Return the millicores that a sidecar uses, which its limit caps."""
        given = self.file.sidecar_cpu
        used = round(given.get(container.name, given.get(EVERY_SIDECAR, 0)))
        return min(used, container.limit("cpu") or used)

    def check_sidecars(self, workload: Workload) -> None:
        """Raise InputError if `sidecarCpu` names a container that the workload lacks."""
        if not self.is_strict:
            return
        names = [container.name for container in workload.running]
        for name in self.file.sidecar_cpu:
            if name not in (*names, EVERY_SIDECAR):
                message = f"{workload.manifest} has no container `{name}`"
                raise bad_value(self.document, ("sidecarCpu", name), message, suggest(name, names))


def read_scenario(path: str, root: Path | None = None) -> Scenario:
    return parse_scenario(read_source(path), Path(path).parent, Root.around(Path(path), root))


def parse_scenario(source: Source, directory: Path, root: Root) -> Scenario:
    """Parse and check a scenario, and read the files that it names, which are relative to `directory`."""
    documents = read_authored(source)
    if len(documents) != 1:
        message = f"a scenario is one YAML document, and this file has {len(documents) or 'none'}"
        raise InputError(error("bad-value", message, "write one `duration` and one `load`", source.at(1)))
    document = documents[0]
    try:
        file = ScenarioFile.model_validate(document.data)
    except ValidationError as exc:
        raise InputError(*explain(exc, document, ScenarioFile.model_json_schema())) from None
    _check_queue_fields(document, file)

    load = file.load
    reader = CurveReader(document, directory, root, file.start, file.duration)
    load_path = ("load", load.kind)
    curve = reader.read(load.series, load_path)
    duration = _duration(document, file, curve)
    metrics = {name: fed.follows or reader.read(fed, ("metrics", name)) for name, fed in file.metrics.items()}
    backlog = load.queue.backlog if load.queue else 0
    start = reader.start or DEFAULT_START
    gaps = reader.gaps.get(load_path, [])
    notes = reader.notes
    if gaps:
        missing = format_duration(sum(gap.seconds for gap in gaps))
        notes.append(f"The load has no data for {missing}, which `gaps: {load.series.gaps}` fills in.")
    replicas = None
    if file.recorded:
        replicas = _recorded_replicas(file.recorded, curve.points[0][0])
        for name in file.recorded.inferred_metrics:
            notes.append(f"`{name}` was not recorded, and is taken to be the replicas that ran times its target.")
    return Scenario(
        document,
        file,
        load.kind,
        start,
        duration,
        curve,
        backlog,
        load.cpu_cost,
        metrics,
        has_date=reader.start is not None,
        step=reader.steps.get(load_path),
        gaps=gaps,
        notes=notes,
        replicas=replicas,
    )


def _recorded_replicas(recorded: Recorded, first_time: int) -> Curve:
    """Return the replicas that ran as a curve with a point for each change."""
    points: list[Point] = []
    time = first_time
    for replicas, run in groupby(recorded.replicas):
        points.append((time, 1000 * (replicas or 0), replicas is not None))
        time += recorded.step * len(list(run))
    return Curve(points)


def _check_queue_fields(document: Document, file: ScenarioFile) -> None:
    """Raise InputError if a scenario without a queue has a bound or a metric that needs one."""
    if file.load.queue:
        return
    for key in file.expect:
        if BOUNDS[key] in QUEUE_FIGURES:
            fix = "bound `maxOverloadSeconds` instead"
            raise bad_value(document, ("expect", key), f"`{key}` is about a queue, and this load has none", fix)
    for name, fed in file.metrics.items():
        if fed.follows == "queue":
            raise bad_value(
                document, ("metrics", name), "this load has no queue", "write `rate`, or give its own `steps`"
            )


def _duration(document: Document, file: ScenarioFile, curve: Curve) -> int:
    """Return the duration that is given, or else that of the recorded traffic."""
    if file.duration is not None:
        return file.duration
    if not file.load.series.is_recorded or curve.period or curve.points[-1][0] <= 0:
        raise InputError(error("missing-value", "`duration` is missing", "add `duration: 30m`", document.locate(())))
    span = curve.points[-1][0]
    if span > MAX_DURATION_SECONDS:
        message = f"the file covers {format_duration(span)}, and the limit is {format_duration(MAX_DURATION_SECONDS)}"
        raise bad_value(document, ("load", file.load.kind), message, "set a shorter `duration`")
    return span
