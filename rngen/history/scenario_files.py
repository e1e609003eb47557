"""A workload's history as a scenario file."""

from datetime import UTC, datetime
from math import ceil
from pathlib import Path

from rngen.data import Json
from rngen.diagnostics.finding import InputError, Location, error
from rngen.files.reading import read_source
from rngen.history.demand import FEWEST_STARTS
from rngen.history.metrics import MEMORY
from rngen.history.ranges import Values
from rngen.history.recorder import WorkloadHistory
from rngen.kube.durations import format_duration
from rngen.simulate.scenario.recorded import UNKNOWN, ContainerUsage
from rngen.simulate.scenario.samples import format_samples
from rngen.yamlio.reader import read_authored
from rngen.yamlio.writer import dump

_MARK = "# Written by `rngen record`"
_HEADER = f"{_MARK}, which replaces what it measured and keeps the other fields, such as `expect`.\n"
_MEASURED = ("workload", "startupSeconds", "startupCpu", "sidecarCpu", "recorded", "load", "metrics")
_MEBIBYTE = 2**20
_THOUSANDTH = 0.001


def added_fields(path: Path) -> Json:
    """Return the fields that the user added to an earlier recording. Raise InputError for any other file."""
    if not path.exists() and not path.is_symlink():
        return {}
    source = read_source(path) if path.is_file() and not path.is_symlink() else None
    if not source or not source.text.startswith(_MARK):
        message = "`rngen record` did not write this file, and will not replace it"
        raise InputError(
            error("already-exists", message, "move it, or give another directory to `-o`", Location(str(path)))
        )
    fields: Json = {}
    for document in read_authored(source):
        if isinstance(document.data, dict):
            fields |= {key: value for key, value in document.data.items() if key not in _MEASURED}
    return fields


def scenario_text(history: WorkloadHistory, added: Json) -> str:
    subject = history.subject
    fields: Json = {"workload": subject.reference, **added}
    if history.starts and history.starts.count >= FEWEST_STARTS:
        fields["startupSeconds"] = history.starts.median_seconds
    if history.demand.startup_cores is not None:
        fields["startupCpu"] = _millicores(1000 * history.demand.startup_cores)
    sidecars = {
        name: _millicores(usage.mean_cpu)
        for name, usage in history.containers.items()
        if name != subject.container and subject.workload.container(name) and usage.mean_cpu is not None
    }
    if sidecars:
        fields["sidecarCpu"] = sidecars
    fields["recorded"] = _recorded(history)
    fields["load"] = {"cpu": _series(history, history.demand.cores, _THOUSANDTH, "interpolate")}
    positions = history.positions
    idle = {position: 0.0 for position, replicas in history.demand.replicas.items() if not replicas}
    for name, values in history.metrics.values.items():
        if any(position in positions for position in values):
            unit = _MEBIBYTE if name == MEMORY else _THOUSANDTH
            fields.setdefault("metrics", {})[name] = _series(history, idle | values, unit, "hold")
    return _HEADER + dump(fields)


def _recorded(history: WorkloadHistory) -> Json:
    fields: Json = {
        "kind": history.subject.kind.name,
        "container": history.subject.container,
        "step": format_duration(history.period.step),
        "window": format_duration(history.window),
        "containers": {name: _usage(usage) for name, usage in history.containers.items()},
    }
    starts = history.starts
    if starts:
        fields["starts"] = starts.model_dump(by_alias=True)
    if history.metrics.inferred:
        fields["inferredMetrics"] = history.metrics.inferred
    return fields | {"replicas": _samples(history, history.demand.replicas, 1)}


def _usage(usage: ContainerUsage) -> Json:
    fields: Json = {}
    if usage.mean_cpu is not None:
        fields["meanCpu"] = _millicores(usage.mean_cpu)
    if usage.peak_cpu is not None:
        fields["peakCpu"] = _millicores(usage.peak_cpu)
    if usage.peak_memory is not None:
        fields["peakMemory"] = f"{ceil(usage.peak_memory / _MEBIBYTE)}Mi"
    if usage.throttled_share is not None:
        fields["throttledShare"] = round(usage.throttled_share, 4)
    return fields | {"oomKills": UNKNOWN if usage.oom_kills is None else usage.oom_kills}


def _series(history: WorkloadHistory, values: Values, unit: float, gaps: str) -> Json:
    period = history.period
    first = datetime.fromtimestamp(period.start + history.positions.start * period.step, UTC)
    return {
        "first": first.isoformat(),
        "step": format_duration(period.step),
        "scale": unit,
        "gaps": gaps,
        "samples": _samples(history, values, unit),
    }


def _samples(history: WorkloadHistory, values: Values, unit: float) -> str:
    whole = {position: max(round(value / unit), 0) for position, value in values.items()}
    return format_samples(map(whole.get, history.positions))


def _millicores(amount: float) -> str:
    return f"{round(amount)}m"
