"""Prints the tables of docs/performance.md or, with --write, replaces them there."""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir

from bench import fleet
from bench.commands import commands
from bench.estate import ARCHIVE, estate
from bench.jobs import BENCH, PROJECT, RNGEN, Table, helm, rngen, write
from bench.measure import Job, median_seconds, peak_mebibytes
from bench.phases import PHASES
from bench.servers import servers

PROFILES = PROJECT / "profiles"
LIBRARIES = "click, jinja2.sandbox, jsonschema_rs, pydantic_core, ryaml, yaml"
PAGE = PROJECT / "docs/performance.md"


def against_helm(runs: int) -> Table:
    yield ["Services", "rngen", "One Helm call", "Ratio", "Helm per service", "Ratio", "rngen, MiB", "Helm, MiB"]
    cases = [(f"{count:,}", fleet.services(count)) for count in (5, 20, 100, 1000, 10000)]
    cases.append(("1,000 with 4 more sidecars", fleet.services(1000, seed=1, more_sidecars=4)))
    cases.append(("1,000 with 100 more env entries", fleet.services(1000, seed=2, more_env=100)))
    for label, services in cases:
        profile = write("fleet.yaml", fleet.profile(services))
        jobs = [rngen("render", profile), helm(profile)]
        if len(services) <= 100:
            jobs.append(helm(*(write(f"one/{n}.yaml", fleet.profile([one])) for n, one in enumerate(services))))
        ours, *theirs = median_seconds(jobs, runs)
        cells = [cell for seconds in theirs for cell in (f"{seconds:.2f} s", f"{ours / seconds:.2f}")]
        # Helm's peak depends on when its collector happens to run.
        peaks = [statistics.median(peak_mebibytes(job) for _ in range(3)) for job in jobs[:2]]
        yield [label, f"{ours:.2f} s", *[*cells, "", ""][:4], *(f"{peak:.0f}" for peak in peaks)]


def phases(runs: int) -> Table:
    yield ["Phase", "1,000 services", "10,000 services"]
    columns = []
    for count in (1000, 10000):
        command = [sys.executable, str(BENCH / "phases.py"), write("fleet.yaml", fleet.profile(fleet.services(count)))]
        rounds = [map(float, subprocess.check_output(command).split()) for _ in range(runs)]
        columns.append([f"{statistics.median(times):.2f} s" for times in zip(*rounds, strict=True)])
    yield from map(list, zip(PHASES, *columns, strict=True))


def startup(runs: int) -> Table:
    yield ["Command", "Time", "Against `import click`"]
    completing = ["env", "_RNGEN_COMPLETE=bash_complete", "COMP_WORDS=rngen re", "COMP_CWORD=1", str(RNGEN)]
    completing_option = [*completing[:2], "COMP_WORDS=rngen render --k", "COMP_CWORD=2", str(RNGEN)]
    jobs = {
        '`python -c "import click"`': Job([[sys.executable, "-c", "import click"]]),
        "importing the libraries that `render` needs": Job([[sys.executable, "-c", f"import {LIBRARIES}"]]),
        "`rngen --help`": rngen("--help"),
        "`rngen --version`": rngen("--version"),
        "`rngen explain no-prestop`": rngen("explain", "no-prestop"),
        "`rngen schema`": rngen("schema"),
        "`rngen init`": rngen("init", "started", "--no-input", before=("rm", "-rf", "started")),
        "completing a command": Job([completing]),
        "completing an option of `render`": Job([completing_option]),
    }
    times = median_seconds(list(jobs.values()), 4 * runs)
    for label, seconds in zip(jobs, times, strict=True):
        yield [label, f"{seconds * 1000:.0f} ms", f"{seconds / times[0]:.2f}"]


def simulation(runs: int) -> Table:
    yield ["Command", "Time", "MiB"]

    def scenario(days: int, peak_cores: int) -> str:
        ramp = {"02:00": 0.05, "07:00": 0.7, "11:00": 0.4, "19:00": 1, "22:30": 0.15}
        points = ", ".join(f'"{time}": {round(share * peak_cores * 1000)}m' for time, share in ramp.items())
        load = f"load: {{cpu: {{repeat: 1d, ramp: {{{points}}}}}}}\n"
        return write(f"{days}d-{peak_cores}.yaml", f"duration: {days}d\n{load}")

    workload = "{archetype: node-api, image: example.com/api:1, autoscaling: {maxReplicas: 10000}}"
    profile = write("api.yaml", f"workloads: {{api: {workload}}}")
    jobs = {
        "`simulate` a week, up to 30 pods": rngen("simulate", profile, "--scenario", scenario(7, 10)),
        "`simulate` a week, up to 3,000 pods": rngen("simulate", profile, "--scenario", scenario(7, 1000)),
        "`simulate` ten weeks, up to 30 pods": rngen("simulate", profile, "--scenario", scenario(70, 10)),
        "`tune` on a day": rngen("tune", PROFILES / "pro.yaml", "--scenario", PROFILES / "scenarios/ordinary-day.yaml"),
    }
    for label, job in jobs.items():
        yield [label, f"{median_seconds([job], runs)[0]:.2f} s", f"{peak_mebibytes(job):.0f}"]


TABLES: dict[str, Callable[[int], Table]] = {
    "helm": against_helm,
    "phases": phases,
    "startup": startup,
    "commands": commands,
    "servers": servers,
    "estate": estate,
    "simulation": simulation,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}; default all")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--write", action="store_true", help="put the tables into docs/performance.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - TABLES.keys():
        parser.error(f"no such table: {', '.join(unknown)}")
    compileall.compile_dir(PROJECT / "rngen", quiet=1)  # as pip does, except for an editable install
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in arguments.tables or TABLES:
            if name == "estate" and not ARCHIVE.exists():
                print(f"The estate is left out, as there is no {ARCHIVE}.", file=sys.stderr)
                continue
            lines = []
            for line in _markdown(TABLES[name](arguments.runs), arguments.runs):
                print(line, flush=True)
                lines.append(line)
            print()
            if arguments.write:
                _replace_in_page(name, lines)


def _markdown(table: Table, runs: int) -> Iterator[str]:
    """Yield a table's lines as its rows are measured, and then the conditions under which they were."""
    load = os.getloadavg()[0]
    for number, row in enumerate(table):
        yield f"| {' | '.join(row)} |"
        if not number:
            yield f"|{' --- |' * len(row)}"
    yield ""
    yield f"Taken with `--runs {runs}`. The load average was {load:.1f} before and {os.getloadavg()[0]:.1f} after."


def _replace_in_page(name: str, lines: list[str]) -> None:
    """Replace what stands between `<!-- bench NAME -->` and `<!-- end -->`."""
    opening = f"<!-- bench {name} -->"
    before, rest = PAGE.read_text("utf-8").split(opening)
    PAGE.write_text("\n".join([before + opening, *lines, rest[rest.index("<!-- end -->") :]]), "utf-8")


main()
