"""Prints the tables of docs/performance.md: `python -m bench [helm|phases|startup|commands|simulation]...`."""

import argparse
import compileall
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

from bench import fleet
from bench.measure import Job, median_seconds, peak_mebibytes
from bench.phases import PHASES

BENCH = Path(__file__).resolve().parent
PROFILES = BENCH.parent / "profiles"
RNGEN = Path(sys.executable).with_name("rngen")
HELM = shutil.which("helm", path=BENCH.parent / ".tools/bin") or "helm"
Table = Iterator[list[str]]


def write(name: str, text: str) -> str:
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def rngen(*arguments: str | Path, exit_code: int = 0, before: tuple[str, ...] = ()) -> Job:
    return Job([[RNGEN, *arguments]], exit_code, before)


def helm(*values: str) -> Job:
    return Job([[HELM, "template", "fleet", BENCH / "chart", "-f", name] for name in values])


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
        yield [label, f"{ours:.2f} s", *[*cells, "", ""][:4], *(f"{peak_mebibytes(job):.0f}" for job in jobs[:2])]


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
        "`rngen --help`": rngen("--help"),
        "`rngen --version`": rngen("--version"),
        "completing a command": Job([completing]),
        "completing an option of `render`": Job([completing_option]),
    }
    times = median_seconds(list(jobs.values()), 4 * runs)
    for label, seconds in zip(jobs, times, strict=True):
        yield [label, f"{seconds * 1000:.0f} ms", f"{seconds / times[0]:.2f}"]


def command_jobs(count: int) -> dict[str, Job]:
    services, at = fleet.services(count, seed=3), f"size-{count}"
    profile = write(f"{at}/fleet.yaml", fleet.profile(services))
    changed = write(f"{at}/changed.yaml", fleet.profile(services).replace("value-", "other-"))
    faulty = write(f"{at}/faulty.yaml", fleet.profile(services).replace("Mi}", "m}"))
    split = write(f"{at}/split/pro.yaml", f"{fleet.HEADER}extends: services/*.yaml\n")
    for number, service in enumerate(services):
        write(f"{at}/split/services/{number}.yaml", f"workloads:\n{service}")
    median_seconds([rngen("render", profile, "-o", f"{at}/out")], 1)
    rendered = "".join(path.read_text(encoding="utf-8") for path in sorted(Path(at, "out/fleet").glob("*.yaml")))
    manifests = write(f"{at}/manifests.yaml", rendered)
    faulty_manifests = write(f"{at}/faulty-manifests.yaml", rendered.replace("Mi\n", "m\n"))
    return {
        "`render`": rngen("render", profile),
        "`render`, a file per service": rngen("render", split),
        "`render -o`, all new": rngen("render", profile, "-o", f"{at}/new", before=("rm", "-rf", f"{at}/new")),
        "`render -o --check`": rngen("render", profile, "-o", f"{at}/out", "--check"),
        "`check` a profile": rngen("check", profile),
        "`check` a profile, faults in all": rngen("check", faulty, exit_code=1),
        "`check` manifests": rngen("check", manifests),
        "`check` manifests, faults in all": rngen("check", faulty_manifests, exit_code=1),
        "`capacity`": rngen("capacity", profile),
        "`import`": rngen("import", manifests, "-o", "-"),
        "`diff`, all changed": rngen("diff", profile, changed, exit_code=1),
    }


def commands(runs: int) -> Table:
    sizes = (5, 200, 2000)
    yield ["Command", *(f"{size:,} services" for size in sizes), "Time, 2,000 to 200", "Memory, 2,000 to 200"]
    by_size = [command_jobs(size) for size in sizes]
    for label in by_size[0]:
        jobs = [of_size[label] for of_size in by_size]
        times = median_seconds(jobs, max(1, runs // 2))
        growth = times[2] / times[1], peak_mebibytes(jobs[2]) / peak_mebibytes(jobs[1])
        yield [label, *(f"{seconds:.2f} s" for seconds in times), *(f"{factor:.1f}" for factor in growth)]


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
    "simulation": simulation,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}; default all")
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - TABLES.keys():
        parser.error(f"no such table: {', '.join(unknown)}")
    compileall.compile_dir(BENCH.parent / "rngen", quiet=1)  # as pip does, except for an editable install
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in arguments.tables or TABLES:
            for number, row in enumerate(TABLES[name](arguments.runs)):
                print(f"| {' | '.join(row)} |", flush=True)
                if not number:
                    print(f"|{' --- |' * len(row)}")
            print()


main()
