"""Rules on amounts of CPU and memory in the wrong unit."""

from collections.abc import Iterator
from functools import lru_cache

from rngen.capacity.budgets import quotas
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath, Json, dig
from rngen.diagnostics.finding import Severity
from rngen.kube.hpa.utilization import pod_resources
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.quantities import Quantity, format_cpu, format_memory, has_wrong_unit, is_bytes, is_quantity, milli
from rngen.kube.violation import Violation
from rngen.kube.workloads import Workload
from rngen.yamlio.edits import Edit

_MILLI_MEBIBYTE = 2**20 * 1000
_USUAL_MEBIBYTES = range(16, 2**16 + 1)
_SIDES = ("requests", "limits")
_NO_ROOM = "then nothing fits within it"
_NO_RESERVE = "reserves almost nothing"
_LIMIT_RANGE_EFFECTS = {"max": _NO_ROOM, "default": _NO_ROOM, "defaultRequest": _NO_RESERVE}


def _amounts(workload: Workload, index: Index) -> Iterator[tuple[DataPath, object, str, Quantity]]:
    """Yield the path, owner, resource and amount of each request or limit with a suspect unit."""
    owners: list[tuple[DataPath, object, Json]] = [
        (container.path, container, container.data.get("resources", {})) for container in workload.containers
    ]
    own = pod_resources(workload, index.version)
    if own:
        owners.append((workload.pod_path, f"the pod of {workload.manifest}", own))
    for at, owner, resources in owners:
        for side in _SIDES:
            for resource, amount in resources.get(side, {}).items():
                if not _has_suspect_unit(resource, amount):
                    continue
                # A profile's limit follows its request unless it is set, so the request is the one to correct.
                follows_request = index.profile and side == "limits" and dig(resources, "requests", resource) == amount
                if not follows_request:
                    yield (*at, "resources", side, resource), owner, resource, amount


def _suspect_amounts(index: Index) -> list[tuple[Manifest, DataPath, object, str, Quantity]]:
    return [(manifest, *found) for manifest, workload in index.workloads.items() for found in _amounts(workload, index)]


@lru_cache(maxsize=1024)
def _has_suspect_unit(resource: str, amount: Quantity) -> bool:
    return has_wrong_unit(resource, amount) or (is_bytes(resource) and milli(amount) % 1000 != 0)


@rule("cpu-unit", Severity.ERROR, Category.PODS, Index, reach=Reach.WORKLOAD)
def cpu_unit(_: Index, index: Index) -> Outcomes:
    """An amount of CPU has a unit of memory, or has lost its `m`.

    `500Mi` and `500M` are millions of cores, and a bare `500` is 500 cores. Kubernetes accepts them. A bare number is
    a warning, and only a round one from 100 up, as a few machines have that many. So is a limit.

    Bad:
        container: {resources: {requests: {cpu: 500Mi}}}

    Good:
        container: {resources: {requests: {cpu: 500m}}}
    """
    for manifest, path, owner, resource, amount in index.derived(_suspect_amounts):
        if resource == "cpu":
            number = str(amount).rstrip("KMGTPEik")
            is_request = path[-2] == "requests"
            yield Violation(
                manifest,
                path,
                f"the CPU {str(path[-2])[:-1]} of {owner}, `{amount}`, is {format_cpu(milli(amount))} cores",
                "The pods stay Pending until a node has that many free." if is_request else "It limits nothing.",
                edits=[Edit(path, number if "G" in str(amount) else f"{number}m")],
                severity=None if is_request and number != str(amount) else Severity.WARNING,
                # A limit that starts to hold would throttle, and a bare number may be meant.
                is_fixable=is_request and str(amount).endswith(("M", "Mi")),
            )


@rule("memory-unit", Severity.ERROR, Category.PODS, Index, reach=Reach.WORKLOAD)
def memory_unit(_: Index, index: Index) -> Outcomes:
    """A size of memory or storage is in `m`, has no unit, or is not a whole number of bytes.

    `m` means thousandths, so `512m` is half a byte, and a bare `512` is 512 bytes. Kubernetes accepts both, in requests
    and limits as in quotas, LimitRanges, `emptyDir` volumes and an HPA's target. A request or limit such as `1.1Gi` is
    a note: it is stored as `1181116006400m`, and every apply draws a warning from the API server.

    Bad:
        container: {resources: {requests: {memory: 512m}}}

    Good:
        container: {resources: {requests: {memory: 512Mi}}}
    """
    for manifest, path, owner, resource, size in index.derived(_suspect_amounts):
        if resource == "cpu":
            continue
        subject = f"the {resource} {str(path[-2])[:-1]} of {owner}"
        if has_wrong_unit(resource, size):
            yield _too_small(manifest, path, subject, size, _effect(path[-2], manifest))
        else:
            message = f"{subject}, about {format_memory(milli(size) // 1000)}, is not a whole number of bytes"
            why = f"It is stored as `{milli(size)}m`, and the API server warns on every apply."
            edit = Edit(path, f"{-(-milli(size) // _MILLI_MEBIBYTE)}Mi")
            yield Violation(manifest, path, message, why, edits=[edit], severity=Severity.NOTE, is_fixable=True)
    for holder, path, size, effect in _other_sizes(index):
        if is_quantity(size) and has_wrong_unit("memory", size):
            yield _too_small(holder, path, f"`{path[-1]}` of {holder or 'the quota'}", size, effect)


def _effect(side: str | int, manifest: Manifest) -> str:
    if side == "limits":
        return "then the container cannot run within it"
    return f"{_NO_RESERVE}. The node gets overfilled, and `{manifest.name}` is among the first pods evicted"


def _other_sizes(index: Index) -> Iterator[tuple[Manifest | None, DataPath, Quantity, str]]:
    """Yield each size that is not a request or limit, with its place and the effect of one that is too small."""
    for manifest, workload in index.workloads.items():
        for position, volume in enumerate(workload.pod.get("volumes", ())):
            size = volume.get("emptyDir", {}).get("sizeLimit")
            if size:
                yield manifest, (*workload.pod_path, "volumes", position, "emptyDir", "sizeLimit"), size, _NO_ROOM
    for quota in quotas(index):
        sizes = ((key, size) for key, size in quota.hard.items() if is_bytes(key))
        yield from ((quota.manifest, (*quota.path, key), size, _NO_ROOM) for key, size in sizes)
    for manifest in index.of_kind("LimitRange"):
        for position, item in enumerate(manifest.spec.get("limits", ())):
            for field, effect in _LIMIT_RANGE_EFFECTS.items():
                size = dig(item, field, "memory")
                if size:
                    yield manifest, ("spec", "limits", position, field, "memory"), size, effect
    for autoscaler in index.autoscalers:
        for metric in autoscaler.metrics:
            if metric.name == "memory" and metric.is_resource and metric.target_type == "AverageValue":
                size = dig(autoscaler.manifest.data, *metric.target_path)
                yield autoscaler.manifest, metric.target_path, size, "holds the workload at its maximum"


def _too_small(manifest: Manifest | None, path: DataPath, subject: str, size: Quantity, effect: str) -> Violation:
    number = str(size).removesuffix("m")
    is_milli = str(size).endswith("m")
    amount = "less than one byte" if milli(size) < 1000 else f"{milli(size) / 1000:g} bytes"
    cause = "`m` means thousandths" if is_milli else "A bare number is bytes"
    why = f"{cause}. Kubernetes accepts this, and {effect}."
    if is_milli or milli(size) > 16_000:
        unit, word = "Mi", "mebibytes"
    else:
        unit, word = "Gi", "gibibytes"
    message = f"{subject}, `{size}`, is {amount}"
    edits = [Edit(path, number + unit)]
    is_plain_slip = is_milli and milli(size) in _USUAL_MEBIBYTES
    return Violation(manifest, path, message, why, f"for {number} {word}:", edits, is_fixable=is_plain_slip)
