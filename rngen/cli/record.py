"""`rngen record`"""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rngen.cli import prometheus_options
from rngen.cli.options import PATH, load_options
from rngen.cli.reporting import print_notes
from rngen.cli.terminal import print_table, progress
from rngen.diagnostics.finding import InputError, Location, error
from rngen.diagnostics.wording import counted, listed, suggest
from rngen.files.locking import locked
from rngen.files.writing import write_files
from rngen.kube.durations import format_duration, parse_duration
from rngen.kube.quantities import format_cpu, format_memory
from rngen.load import Options, load_valid

if TYPE_CHECKING:
    from rngen.history.recorder import WorkloadHistory
    from rngen.history.subjects import Subject

_HEADINGS = ("Workload", "Data", "Replicas", "Peak CPU", "Peak memory", "OOM kills")
_FEWEST_STEPS = 10
_NEARLY_ALL = 0.95


class _Duration(click.ParamType[int]):
    name = "duration"

    def __init__(self, shortest: str, longest: str) -> None:
        self._shortest = shortest
        self._longest = longest

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            seconds = parse_duration(value)
        except ValueError:
            seconds = 0
        if not parse_duration(self._shortest) <= seconds <= parse_duration(self._longest):
            self.fail(f"write a duration from {self._shortest} to {self._longest}", param, ctx)
        return seconds


def _unix_time(ctx: click.Context, param: click.Parameter, text: str) -> int:
    from rngen.simulate.scenario.values import YEARS

    if text == "now":
        return int(time.time())
    try:
        is_unix_time = text.replace(".", "", 1).isdecimal() and len(text) > len("20270104")
        moment = datetime.fromtimestamp(float(text), UTC) if is_unix_time else datetime.fromisoformat(text)
    except (ValueError, OverflowError, OSError):
        moment = datetime.min
    if moment.year not in YEARS:
        raise click.BadParameter("write it as 2027-01-04, 2027-01-04T06:00+01:00, or in Unix seconds")
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _matchers(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> list[str]:
    from rngen.history.selectors import parse_matchers

    try:
        return [matcher for text in texts for matcher in parse_matchers(text)]
    except ValueError:
        raise click.BadParameter("""write it as cluster=eu, or as 'env=~"pro|pre"'""") from None


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@prometheus_options.url_option
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where to write.")
@click.option("--last", type=_Duration("10m", "92d"), default="14d", help="How much to read. Default: 14d.")
@click.option("--until", metavar="TIME", default="now", callback=_unix_time, help="In UTC, unless it has an offset.")
@click.option("--step", type=_Duration("15s", "1h"), help="Default: 1m, or the scrape interval if that is longer.")
@click.option("-w", "--workload", "names", metavar="NAME", multiple=True, help="Only this one. Repeatable.")
@click.option("--match", "matchers", metavar="LABEL=VALUE", multiple=True, callback=_matchers, help="For every series.")
@prometheus_options.token_option
@prometheus_options.token_file_option
@prometheus_options.header_option
@prometheus_options.ca_file_option
@load_options
def command(
    paths: Sequence[str],
    url: str,
    output: Path,
    last: int,
    until: int,
    step: int | None,
    names: Sequence[str],
    matchers: Sequence[str],
    token: str | None,
    token_file: Path | None,
    headers: Sequence[str],
    ca_file: Path | None,
    options: Options,
) -> None:
    """Write what each workload really used as a scenario, from Prometheus. Exits 1 if none has enough data.

    \b
    Examples:
      rngen record profiles/pro.yaml --prometheus http://localhost:9090 --last 14d -o history
      rngen record profiles/pro.yaml --prometheus https://mimir.example.com/prometheus -o history \\
          --token-file token --header 'X-Scope-OrgID: shop' --match cluster=eu
    """
    from rngen.history.connection import Connection
    from rngen.history.recorder import Request, TooLittleData, record
    from rngen.history.scenario_files import added_fields, scenario_text

    if step and last < _FEWEST_STEPS * step:
        raise click.UsageError(f"--last must be at least {_FEWEST_STEPS} times --step")
    connection = Connection(url, prometheus_options.request_headers(headers, token, token_file), ca_file)
    everyone = _load_subjects(paths, options)
    subjects = _chosen(everyone, names)
    files = {}
    rows = []
    notes = []
    with locked(output):
        added = {subject.file_name: added_fields(output / subject.file_name) for subject in subjects}
        with progress() as show:
            for outcome in record(connection, subjects, everyone, Request(until, last, step, matchers), show):
                path = output / outcome.subject.file_name
                if isinstance(outcome, TooLittleData):
                    kept = f" The earlier {path} stays." if path.exists() else ""
                    notes.append(f"`{outcome.subject.reference}` has too little data: {outcome.reason}.{kept}")
                else:
                    files[path] = scenario_text(outcome, added[path.name]).encode()
                    rows.append(_row(outcome))
                    notes += _notes(outcome)
        write_files(files)

    if rows:
        print_table(_HEADINGS, sorted(rows), right_aligned=range(1, len(_HEADINGS)))
    print_notes([*notes, *(f"Prometheus warned: {warning}" for warning in connection.warnings)])
    if not files:
        fix = "check the namespace, `--until` and `--match`, and that this Prometheus scrapes the kubelets' cAdvisor"
        raise InputError(error("no-data", "no workload has enough data", fix, Location(paths[0])))
    click.echo(f"Wrote {counted(len(files), 'scenario')} to {output}.", err=True)


def _load_subjects(paths: Sequence[str], options: Options) -> list["Subject"]:
    from rngen.history.subjects import subjects_of

    sets = [loaded for loaded in load_valid(paths, options) if loaded.index.workloads]
    if len(sets) > 1:
        raise click.UsageError(f"record one environment at a time: {listed([loaded.name for loaded in sets], 'or')}")
    if not sets:
        fix = "give a profile with workloads, or their manifests"
        raise InputError(error("no-objects", "there is no workload to record", fix, Location(paths[0])))
    return subjects_of(sets[0].index, options.parameters.namespace)


def _chosen(subjects: list["Subject"], names: Sequence[str]) -> list["Subject"]:
    known = dict.fromkeys(name for subject in subjects for name in subject.spellings)
    for name in names:
        if name not in known:
            raise click.UsageError(f"there is no workload `{name}`; {suggest(name, known)}")
    return [subject for subject in subjects if not names or set(names) & set(subject.spellings)]


def _row(history: "WorkloadHistory") -> tuple[str, ...]:
    replicas = history.demand.replicas.values()
    working = history.containers.get(history.subject.container)
    kills = [usage.oom_kills for usage in history.containers.values() if usage.oom_kills is not None]
    return (
        history.subject.reference,
        format_duration(history.seconds_with_data),
        " to ".join(dict.fromkeys(f"{count:.0f}" for count in (min(replicas), max(replicas)))),
        format_cpu(round(1000 * max(history.demand.cores.values()))),
        format_memory(working.peak_memory) if working and working.peak_memory else "-",
        str(sum(kills)) if kills else "-",
    )


def _notes(history: "WorkloadHistory") -> Iterator[str]:
    name = f"`{history.subject.reference}`"
    asked = history.period.length * history.period.step
    if history.subject.kind.series and history.seconds_with_data < _NEARLY_ALL * asked:
        yield f"{name} has data for only {format_duration(history.seconds_with_data)} of {format_duration(asked)}."
    if all(usage.oom_kills is None for usage in history.containers.values()):
        yield f"Prometheus has no `kube_pod_container_status_restarts_total` for {name}, so its OOM kills are unknown."
    for metric in history.metrics.missing:
        yield f"Prometheus has no values of `{metric}` for {name}, so its scenario leaves that metric out."
    for metric in history.metrics.inferred:
        yield f"Prometheus has no values of `{metric}` for {name}, so its scenario infers them from the replicas."
