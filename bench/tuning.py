"""Compares `tune` with a full grid, on a last week that it never saw: `python -m bench.tuning [LOAD...]`."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import product
from math import ceil
from pathlib import Path

from bench.loads import AT_THE_EDGE, DAY, LOADS, Load
from rngen.load import Options, load_valid
from rngen.simulate.engine.setup import set_up
from rngen.simulate.engine.simulation import Simulation, summary_of
from rngen.simulate.engine.target import Target, find_target
from rngen.simulate.scenario.loading import Scenario, read_scenario
from rngen.simulate.tuning.bounds import bounds_of
from rngen.simulate.tuning.cases import Case, cases_of
from rngen.simulate.tuning.edits import Settings, edited, isolated
from rngen.yamlio.edits import Edit

REQUEST = 500
MAXIMUM = 150
PROFILE = f"""\
workloads:
  web:
    archetype: stateless-web
    image: registry.example.com/web:1.0.0
    resources:
      requests: {{cpu: {REQUEST}m}}
    autoscaling: {{minReplicas: 4, maxReplicas: {MAXIMUM}}}
"""
# The default bounds: two pods, 70% and five minutes.
REQUESTS = (500, 400, 250)
MINIMA = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20)
TARGETS = (*range(70, 59, -1), 55, 50)
WINDOWS = (300, 600, 900, 1800, 3600)
HEADINGS = (
    "Load",
    "Days seen",
    "CPU-seconds",
    "Today",
    "`tune`",
    "Grid, same tests",
    "Plain grid",
    "Grid, in hindsight",
)
"""The last five are a month's cost and the overload, both from the unseen week."""


def write_scenario(path: Path, step: int, cores: list[float]) -> Path:
    samples = " ".join(str(round(1000 * value)) for value in cores)
    path.write_text(f'load:\n  cpu: {{step: {step}, scale: 0.001, interpolate: true, samples: "{samples}"}}\n')
    return path


def target_of(profile: Path) -> Target:
    return isolated(find_target(load_valid([str(profile)], Options()), None))


def tune(profile: Path, scenario: Path) -> tuple[float, list[str]]:
    """Run `rngen tune --write`, and return its CPU-seconds, start-up included, and its changes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "rngen", "tune", str(profile), "--scenario", str(scenario), "--write"]
    done = subprocess.run([*command, "--format", "json"], capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    changes = json.loads(done.stdout)["environments"][0]["workloads"][0]["changes"]
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, [f"{change['setting']} {change['after']}" for change in changes]


def grid_best(today: Target, scenario: Scenario, cases: Sequence[Case] = ()) -> Target:
    """Return the cheapest point of the grid that is overloaded no more than today, and passes the cases."""
    autoscaler = today.autoscaler
    container = today.workload.main
    assert autoscaler
    assert container
    summary = summary_of(set_up(today, scenario))
    limits = {figure: summary[figure] for figure in ("overloadSeconds", "monthlyCost")}
    best = today
    too_costly = set()
    for request, percent, window, minimum in product(REQUESTS, TARGETS, WINDOWS, MINIMA):
        if (request, percent, window) in too_costly:
            continue  # a higher minimum costs no less
        scaling = [
            Edit(autoscaler.min_path, minimum),
            Edit(autoscaler.max_path, ceil(MAXIMUM * REQUEST / request)),
            Edit(autoscaler.metrics[0].target_path, percent),
            Edit((*autoscaler.behavior_path, "scaleDown", "stabilizationWindowSeconds"), window),
        ]
        size = [Edit((*container.path, "resources", "requests", "cpu"), f"{request}m")]
        point = edited(today, Settings(scaling, size))
        simulation = Simulation(set_up(point, scenario))
        has_passed = simulation.run(limits) is not None
        cost = simulation.summary()["monthlyCost"]
        if has_passed and all(Simulation(case.setup(point)).run(case.limits) for case in cases):
            best = point
            limits["monthlyCost"] = cost
        if cost >= limits["monthlyCost"]:
            too_costly.add((request, percent, window))
    return best


def compare(name: str, load: Load, directory: Path, *, with_grid: bool) -> list[str]:
    split = len(load.cores) - 7 * DAY // load.step - 1
    seen = write_scenario(directory / "seen.yaml", load.step, load.cores[: split + 1])
    week = read_scenario(str(write_scenario(directory / "unseen.yaml", load.step, load.cores[split:])))
    profile = directory / "pro.yaml"
    profile.write_text(PROFILE)
    today = target_of(profile)
    seconds, changes = tune(profile, seen)
    print(f"{name}: {', '.join(changes) or 'no change'}", file=sys.stderr)
    versions = [today, target_of(profile)]
    if with_grid:
        scenario = read_scenario(str(seen))
        searched, held_back = cases_of(today, [scenario], [scenario.with_more_load(1.1)], bounds_of(today))
        versions += [grid_best(today, scenario, [*held_back, *searched]), grid_best(today, scenario)]
        versions.append(grid_best(today, week))
    summaries = [summary_of(set_up(version, week)) for version in versions]
    cells = [f"{summary['monthlyCost']:.0f}, {summary['overloadSeconds']:,} s" for summary in summaries]
    return [name, f"{split * load.step / DAY:.0f}", f"{seconds:.1f}", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loads", nargs="*", metavar="LOAD", help=f"Of {', '.join(LOADS)}. Default: all.")
    parser.add_argument("--at-the-edge", action="store_true", help="Take twelve noisy loads instead.")
    parser.add_argument("--no-grid", action="store_true", help="Compare with today's settings only.")
    arguments = parser.parse_args()
    headings = HEADINGS[:-3] if arguments.no_grid else HEADINGS
    print(f"| {' | '.join(headings)} |\n{'| --- ' * len(headings)}|")
    loads = AT_THE_EDGE if arguments.at_the_edge else LOADS
    for name in arguments.loads or loads:
        with tempfile.TemporaryDirectory() as directory:
            row = compare(name, loads[name](), Path(directory), with_grid=not arguments.no_grid)
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
