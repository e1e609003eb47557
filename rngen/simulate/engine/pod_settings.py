"""What one pod can do, from its workload and the scenario: its start, its CPU and its readiness probe."""

from collections.abc import Iterator
from math import ceil

from rngen.data import dig
from rngen.kube.probes import Timing
from rngen.kube.quantities import format_cpu, milli
from rngen.simulate.engine.metric_sources import working_container
from rngen.simulate.engine.pods import UNLIMITED, PodModel
from rngen.simulate.engine.readiness import ProbeModel
from rngen.simulate.engine.target import Target
from rngen.simulate.scenario.loading import Scenario

DEFAULT_STARTUP_SECONDS = 30
_CORE = 1000
_ALLOWANCE = 1 + 1e-13
"""So that a load of exactly the capacity is not an overload by the last digit of a float."""


def cpu_limit(target: Target) -> int:
    """Return the most millicores that the container which carries the load can use."""
    container = working_container(target.workload, target.autoscaler)
    of_pod = milli(dig(target.workload.pod, "resources", "limits", "cpu") or 0)
    return min((container and container.limit("cpu")) or UNLIMITED, of_pod or UNLIMITED)


def cpu_request(target: Target) -> int:
    """Return the CPU request of the container that carries the load, or zero."""
    container = working_container(target.workload, target.autoscaler)
    of_pod = milli(dig(target.workload.pod, "resources", "requests", "cpu") or 0)
    return (container and container.request("cpu")) or of_pod


def pod_model(target: Target, scenario: Scenario, notes: list[str]) -> PodModel:
    file = scenario.file
    cpu_cap = _cpu_cap(target, scenario)
    schedulable = file.schedulable_pods
    if schedulable is None:
        schedulable = UNLIMITED if file.node_startup_seconds is None else 0
    return PodModel(
        startup_seconds=_startup_seconds(target, scenario, notes),
        metric_window=file.metric_window_seconds,
        metric_delay=file.metric_delay_seconds,
        startup_cpu=None if file.startup_cpu is None else min(round(file.startup_cpu), cpu_cap),
        cpu_cap=cpu_cap,
        quota=target.room.pods if target.room else UNLIMITED,
        schedulable=schedulable,
        node_startup_seconds=UNLIMITED if file.node_startup_seconds is None else file.node_startup_seconds,
        initial_age=UNLIMITED if file.initial_age_seconds is None else file.initial_age_seconds,
        starts_in_order=target.workload.starts_pods_in_order,
    )


def load_per_pod(target: Target, scenario: Scenario, notes: list[str]) -> float:
    """Return the load that one Ready pod is sure to serve. Of its CPU, only the request is guaranteed."""
    cpu = _cpu_cap(target, scenario)
    queue = scenario.file.load.queue
    if queue:
        if scenario.cpu_cost:
            return _ALLOWANCE * min(queue.rate_per_pod, cpu / scenario.cpu_cost)
        return _ALLOWANCE * queue.rate_per_pod
    request = cpu_request(target)
    if not scenario.file.cpu_per_pod and not 0 < cpu <= request:
        cpu = min(request or _CORE, cpu)
        amount = f"its request of {format_cpu(cpu)}, which is all that it is sure to get"
        if not request:
            amount = f"{format_cpu(cpu)} of CPU, as it has no request"
        notes.append(f"A pod counts as overloaded above {amount}. `cpuPerPod` changes that.")
    for sidecar, most in _sidecar_ceilings(target, scenario):
        if most < cpu and not scenario.file.cpu_per_pod:
            cpu = most
            notes.append(
                f"A pod counts as overloaded above {format_cpu(cpu)}: if `{sidecar}` works in step with the load, it "
                "meets its CPU limit there. `cpuPerPod` changes that."
            )
    return _ALLOWANCE * cpu / scenario.cpu_cost


def _sidecar_ceilings(target: Target, scenario: Scenario) -> Iterator[tuple[str, int]]:
    """Yield each sidecar with a CPU limit, and the load on a pod that its recorded peak says it can bear."""
    recorded = scenario.file.recorded
    if not recorded:
        return
    peaks = {name: usage.peak_cpu for name, usage in recorded.containers.items()}
    load_peak = peaks.pop(recorded.container, None)
    for container in target.workload.running:
        own_peak, limit = peaks.get(container.name), container.limit("cpu")
        if load_peak and own_peak and limit:
            yield container.name, ceil(load_peak * max(limit / own_peak, 1))


def probe_model(target: Target, scenario: Scenario) -> ProbeModel | None:
    """Return the readiness probe that overload can fail. A queue's worker takes no more than it can do."""
    container = working_container(target.workload, target.autoscaler)
    probe = container.data.get("readinessProbe") if container else None
    limit = cpu_limit(target)
    if not probe or limit == UNLIMITED or scenario.kind == "queue":
        return None
    timing = Timing.of(probe)
    failure_seconds = (timing.failures - 1) * timing.period + timing.timeout
    return ProbeModel(_ALLOWANCE * limit / scenario.cpu_cost, timing.timeout, failure_seconds)


def _cpu_cap(target: Target, scenario: Scenario) -> int:
    return min(cpu_limit(target), round(scenario.file.cpu_per_pod or UNLIMITED))


def _startup_seconds(target: Target, scenario: Scenario, notes: list[str]) -> int:
    """Return how long a pod takes to get Ready: from the scenario, else the profile, else the probes."""
    for given in (scenario.file.startup_seconds, target.startup_seconds):
        if given is not None:
            return given
    delays = [
        dig(container.data, probe, "initialDelaySeconds") or 0
        for container in target.workload.running
        for probe in ("startupProbe", "readinessProbe")
    ]
    seconds = max([0, *delays]) or DEFAULT_STARTUP_SECONDS
    notes.append(f"A pod is taken to need {seconds}s to get Ready. `startupSeconds` changes that.")
    return seconds
