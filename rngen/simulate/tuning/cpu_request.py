"""The CPU requests that are worth trying for the container that carries the load."""

from collections.abc import Sequence
from math import ceil, inf

from rngen.kube.quantities import as_quantity
from rngen.kube.workloads import Container
from rngen.simulate.engine.metric_sources import working_container
from rngen.simulate.engine.pod_settings import cpu_limit, cpu_request
from rngen.simulate.engine.setup import Setup
from rngen.simulate.engine.target import Target
from rngen.simulate.scenario.loading import Scenario
from rngen.simulate.scenario.recorded import ContainerUsage
from rngen.simulate.tuning.bounds import Bounds, utilization_metrics
from rngen.simulate.tuning.budgets import pods_at_peak
from rngen.simulate.tuning.edits import Settings
from rngen.simulate.tuning.knobs import Knob, knob_of
from rngen.yamlio.edits import Edit

ROUND_REQUESTS = sorted(
    {step * scale for step in (10, 12.5, 15, 20, 25, 30, 40, 50, 60, 75) for scale in (1, 10, 100, 1000)} - {12.5}
)
_THROTTLED_SHARE = 0.1
_PODS_AT_MEAN_LOAD = 6
"""More pods than this follow the load hardly any closer, so a smaller request only means more of them."""


def usages(scenarios: Sequence[Scenario], container: Container) -> list[ContainerUsage]:
    """Return what each recording says of a container."""
    recordings = [scenario.file.recorded for scenario in scenarios if scenario.file.recorded]
    return [recorded.containers[container.name] for recorded in recordings if container.name in recorded.containers]


def throttling_of(target: Target, scenarios: Sequence[Scenario]) -> str | None:
    """Return why the recorded load is less than the demand, if the container was often throttled."""
    container = working_container(target.workload, target.autoscaler)
    shares = [usage.throttled_share or 0 for usage in usages(scenarios, container)] if container else []
    if max(shares, default=0) > _THROTTLED_SHARE:
        return f"the container was throttled in {max(shares):.0%} of the periods, so it needs more than was recorded"
    return None


def request_knob(target: Target, setups: Sequence[Setup], bounds: Bounds) -> Knob:
    """Return the CPU request as a knob. It stays below the limit."""
    container = working_container(target.workload, target.autoscaler)
    assert container
    today = cpu_request(target)
    lowest: float = bounds.min_cpu_request
    if utilization_metrics(target):
        lowest = max(lowest, min(today, min(map(mean_cpu, setups)) / _PODS_AT_MEAN_LOAD))
    proven = max(_highest_proven(target, container, setups), bounds.min_cpu_request)
    highest = min(bounds.max_cpu_request or proven, cpu_limit(target))
    lowest = min(lowest, highest)
    candidates = (*ROUND_REQUESTS, today, bounds.min_cpu_request, bounds.max_cpu_request or inf)
    requests = [int(request) for request in candidates if lowest <= request <= highest]
    return knob_of("request", requests or [highest], today, lambda request: with_cpu_request(container, request))


def with_cpu_request(container: Container, millicores: int) -> Settings:
    return Settings(workload=[Edit((*container.path, "resources", "requests", "cpu"), as_quantity("cpu", millicores))])


def round_request(millicores: float) -> int:
    """Return the next round request."""
    return int(next((request for request in ROUND_REQUESTS if request >= millicores), ceil(millicores)))


def mean_cpu(setup: Setup) -> float:
    """Return the mean millicores that all pods use together."""
    return setup.scenario.curve.area(setup.end) / max(setup.end, 1) * setup.scenario.cpu_cost


def _highest_proven(target: Target, container: Container, setups: Sequence[Setup]) -> int:
    """Return the largest request that a pod is known to make use of. A process may be bound to one core."""
    today = cpu_request(target)
    peaks = [int(usage.peak_cpu or 0) for usage in usages([setup.scenario for setup in setups], container)]
    if not target.autoscaler:
        # No more pods can come, so each has to take its share of the peak.
        share = today * max(map(pods_at_peak, setups)) / max(target.replica_range[0], 1)
        peaks.append(round_request(2 * share))
    return max([today, *peaks])
