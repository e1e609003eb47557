"""The commands that talk to a server, against a Prometheus and an API server that are started on loopback."""

import math
from pathlib import Path

from bench import fleet
from bench.jobs import RNGEN, Table, growth_row, rngen, write
from bench.loads import DAY
from bench.measure import Job, run
from tests.control_plane import running_plane
from tests.prometheus import History, prometheus

_SIZES = (20, 200)


def servers(runs: int) -> Table:
    yield ["Command", *(f"{size} services" for size in _SIZES), "Time, 200 to 20", "Memory, 200 to 20"]
    yield from _from_history(runs)
    yield from _in_a_cluster(runs)


def _services(count: int, fields: str = "") -> str:
    workload = f"{{archetype: stateless-web, image: example.com/web:1, {fields}}}"
    return fleet.profile([f"  {fleet.name_of(number)}: {workload}\n" for number in range(count)])


def _from_history(runs: int) -> Table:
    history = History(DAY)
    for number in range(max(_SIZES)):
        peak = 1 + number % 5
        history.workload(
            fleet.name_of(number), namespace="fleet", cpu=lambda t, peak=peak: peak * math.sin(math.pi * t / DAY) ** 2
        )
    profiles = {size: write(f"servers-{size}/pro.yaml", _services(size)) for size in _SIZES}
    with prometheus(history, Path.cwd()) as url:
        period = ("--prometheus", url, "--last", "1d", "--until", history.until)
        recording = [rngen("record", path, *period, "-o", f"history-{size}") for size, path in profiles.items()]
        yield growth_row("`record` a day", recording, runs)
    for command in ("simulate", "tune"):
        jobs = [rngen(command, path, "--scenario", f"history-{size}") for size, path in profiles.items()]
        yield growth_row(f"`{command}` that day", jobs, runs)


def _in_a_cluster(runs: int) -> Table:
    directory = Path("plane").resolve()
    directory.mkdir()
    with running_plane(directory) as plane:
        namespaces = [plane.namespace() for _ in _SIZES]
        for size, namespace in zip(_SIZES, namespaces, strict=True):
            profile = write(
                "applied.yaml",
                _services(size, "replicas: 3, autoscaling: {}, allow: {replicas-with-hpa: Not handed over yet.}"),
            )
            run(rngen("render", profile, "--namespace", namespace, "-o", namespace))
            plane.kubectl("apply", "--recursive", "-f", namespace).check_returncode()
        command = ("env", f"KUBECONFIG={plane.kubeconfig}", f"PATH={plane.env['PATH']}", RNGEN)
        # With no controller running, `doctor` has a finding for every workload.
        for arguments, exit_code in ((("doctor",), 1), (("handover", fleet.name_of(0)), 0)):
            jobs = [Job([[*command, *arguments, "-n", namespace]], exit_code) for namespace in namespaces]
            yield growth_row(f"`{arguments[0]}`", jobs, runs)
