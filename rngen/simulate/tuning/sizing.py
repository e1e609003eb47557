"""Requests that follow from what was recorded, with no simulation: memory, and the CPU of what does not scale."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from rngen.data import dig
from rngen.kube.heaps import heap_of
from rngen.kube.index import Index
from rngen.kube.quantities import as_quantity, format_memory, milli
from rngen.kube.workloads import Container
from rngen.simulate.engine.pod_settings import cpu_request
from rngen.simulate.engine.target import Target
from rngen.simulate.scenario.loading import Scenario
from rngen.simulate.tuning.bounds import Bounds
from rngen.simulate.tuning.budgets import Budgets
from rngen.simulate.tuning.cpu_request import round_request, usages, with_cpu_request
from rngen.simulate.tuning.edits import Settings, combined, edited, isolated, objections
from rngen.simulate.tuning.fragment import profile_edits
from rngen.simulate.tuning.overrides import is_overridden
from rngen.yamlio.edits import Edit

MEMORY_ROOM = 0.3
_MEBIBYTE = 2**20
_SMALLEST_MAIN = 64 * _MEBIBYTE
_SMALLEST_OTHER = 32 * _MEBIBYTE
_WORTH_LOWERING = 0.85
_TOO_FULL = 0.9


def size_memory(
    target: Target, scenarios: Sequence[Scenario], bounds: Bounds, declined: list[str], room: float = MEMORY_ROOM
) -> Settings:
    """Return the memory of each container from its recorded peak, and add what has to stay to `declined`."""
    if "memory" in bounds.keep or not any(scenario.file.recorded for scenario in scenarios):
        return Settings()
    parts = [Settings()]
    for container in target.workload.containers:
        smallest = _SMALLEST_OTHER
        if container is target.workload.main:
            smallest = bounds.min_memory_request or _SMALLEST_MAIN
        settings = _memory_of(container, target, scenarios, smallest, room, declined)
        if not settings.workload:
            continue
        if obstacle := _obstacle_in_profile(container, target, settings):
            declined.append(f"The memory of `{container.name}` stays: {obstacle}.")
        elif objection := first_objection(target, combined([*parts, settings])):
            declined.append(f"The memory of `{container.name}` stays: with {settings.workload[0].value}, {objection}.")
        else:
            parts.append(settings)
    return combined(parts)


def size_cpu(target: Target, scenarios: Sequence[Scenario], bounds: Bounds) -> Settings:
    """Return a smaller CPU request for a DaemonSet or a job, under which its recorded peak meets the CPU target."""
    container = target.workload.main
    assert container
    peaks = [usage.peak_cpu for usage in usages(scenarios, container) if usage.peak_cpu is not None]
    if not peaks:
        return Settings()
    request = max(round_request(max(peaks) * 100 / bounds.max_cpu_target), bounds.min_cpu_request)
    if request > _WORTH_LOWERING * cpu_request(target):
        return Settings()
    return with_cpu_request(container, request)


def first_objection(target: Target, settings: Settings) -> str | None:
    """Return the message of the first warning or error that settings add."""
    alone = isolated(target)
    known = objections(alone.index)
    added = [violation for key, violation in objections(edited(alone, settings).index).items() if key not in known]
    budgets = Budgets(target)
    over_budget = budgets.violations(settings)
    if over_budget and not budgets.violations(Settings()):  # or else the search will bring the counts back inside
        added += over_budget
    return added[0].message if added else None


def _obstacle_in_profile(container: Container, target: Target, settings: Settings) -> str | None:
    """Return why the profile cannot give these settings to this container alone."""
    edits = profile_edits(target, settings) or ()
    if any(is_overridden(target, edit.path[2:]) for edit in edits):
        return "`overrides` sets it"
    is_shared = target.index.derived(_container_counts)[container.manifest.facts.name, container.name] > 1
    if is_shared and any(edit.path[2] == "sidecars" for edit in edits):
        return "the workload's jobs run it too, and one recording does not show what all of them need"
    return None


def _container_counts(index: Index) -> Counter[tuple[str, str]]:
    """Count the objects that run each container, by the names of its workload and itself."""
    workloads = index.workloads.values()
    return Counter((one.manifest.facts.name, container.name) for one in workloads for container in one.running)


def _memory_of(
    container: Container, target: Target, scenarios: Sequence[Scenario], smallest: int, room: float, declined: list[str]
) -> Settings:
    recorded = usages(scenarios, container)
    peak = max((usage.peak_memory or 0 for usage in recorded), default=0)
    if not peak:
        declined.append(f"The memory of `{container.name}` stays: none was recorded.")
        return Settings()
    request = (container.request("memory") or 0) // 1000
    limit = (container.limit("memory") or 0) // 1000
    wanted = max(_rounded(peak * (1 + room)), smallest)
    if limit == request:
        wanted = max(wanted, min(_rounded(_smallest_limit(container, target, peak)), limit))
    kills = sum(usage.oom_kills or 0 for usage in recorded)
    if kills and wanted <= request:
        declined.append(
            f"The memory of `{container.name}` is not lowered, as it was OOM-killed. Its samples peak at "
            f"{format_memory(peak)} and miss what killed it, so it may need more."
        )
        return Settings()
    is_too_small = peak > _TOO_FULL * request or kills
    if not is_too_small and wanted > _WORTH_LOWERING * request:
        return Settings()
    if wanted < request and any(usage.oom_kills is None for usage in recorded):
        declined.append(f"The memory of `{container.name}` is not lowered, as its OOM kills were not in Prometheus.")
        return Settings()
    quantity = as_quantity("memory", wanted * 1000)
    edits = [Edit((*container.path, "resources", "requests", "memory"), quantity)]
    if limit and (limit == request or limit < wanted):
        edits.append(Edit((*container.path, "resources", "limits", "memory"), quantity))
    return Settings(workload=edits)


def _smallest_limit(container: Container, target: Target, peak: int) -> float:
    """Return the limit that leaves room for volumes in memory, and for a heap that is a share of the limit."""
    mounted = {mount.get("name") for mount in container.data.get("volumeMounts", ())}
    directories = [one.get("emptyDir") for one in target.workload.pod.get("volumes", ()) if one.get("name") in mounted]
    in_volumes = sum(milli(one.get("sizeLimit", 0)) for one in directories if dig(one, "medium") == "Memory") // 1000
    heap = heap_of(container, target.index)
    if heap and heap.is_percentage and heap.size:
        return max(peak + in_volumes, peak * milli(container.limits["memory"]) / 1000 / heap.size)
    return peak + in_volumes


def _rounded(byte_count: float) -> int:
    """Round a size up, by an eighth at most, to 16Mi or a larger power of two."""
    step = max(16 * _MEBIBYTE, 1 << max(int(byte_count).bit_length() - 4, 0))
    return ceil(byte_count / step) * step
