"""What a change does to autoscaling and to capacity."""

from collections.abc import Iterator
from typing import NamedTuple

from rngen.capacity.budgets import sizes
from rngen.capacity.footprint import pod_request
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import counted
from rngen.diff.effect import Effect
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.keda import TRANSFER_OWNERSHIP, connects_when_built
from rngen.kube.quantities import format_cpu, format_memory
from rngen.kube.workloads import Workload

_AMOUNTS = {"pods": "{:,}".format, "CPU": format_cpu, "memory": format_memory}


class WorkloadPair(NamedTuple):
    """A workload before and after a change."""

    old: Workload
    new: Workload
    old_autoscaler: Autoscaler | None
    new_autoscaler: Autoscaler | None


def workload_pairs(old: Index, new: Index) -> Iterator[WorkloadPair]:
    """Yield the workloads that both sets have."""
    for manifest, now in new.workloads.items():
        same_name = old.get(manifest.kind, manifest.namespace, manifest.name)
        if same_name in old.workloads:
            was = old.workloads[same_name]
            before, after = old.autoscalers_of(was), new.autoscalers_of(now)
            yield WorkloadPair(was, now, next(iter(before), None), next(iter(after), None))


def scaling_effects(old: Index, new: Index) -> Iterator[Effect]:
    """Yield the warnings and notes about each workload's pod count and autoscaler."""
    for was, now, before, after in workload_pairs(old, new):
        yield from _counts(was, now, before, after)
        if after:
            yield from _lost_container(was, now, before, after)
        if before and after:
            yield from _replacement(before, after)
            yield from _needs_broker(before, after)


def _counts(was: Workload, now: Workload, before: Autoscaler | None, after: Autoscaler | None) -> Iterator[Effect]:
    manifest = now.manifest
    count = now.replicas
    if before and not after and count is not None:
        message = f"{manifest} loses its autoscaler, and goes to {counted(count, 'pod')} at once"
        yield Effect(manifest, Severity.WARNING, message)
    elif after and count is not None and was.replicas is None:
        message = f"{manifest} gains `replicas`, so every apply resets its autoscaler's count to {count}"
        yield Effect(manifest, Severity.WARNING, message, "leave `replicas` out")
    elif count == 0 and was.replicas != 0:
        yield Effect(manifest, Severity.WARNING, f"{manifest} stops all its pods")
    elif before and after and after.max_replicas < before.max_replicas:
        message = f"{manifest} is cut to {counted(after.max_replicas, 'pod')} at once, if it runs more"
        yield Effect(manifest, Severity.NOTE, message)
    if after and after.is_keda and after.min_replicas == 0 and not (before and before.min_replicas == 0):
        yield Effect(manifest, Severity.WARNING, f"{manifest} goes to zero pods whenever no trigger is active")


def _lost_container(was: Workload, now: Workload, before: Autoscaler | None, after: Autoscaler) -> Iterator[Effect]:
    """Yield a warning for each ContainerResource metric whose container the old or the new pods lack."""
    measured_before = {metric.container for metric in before.metrics} if before else set()
    for name in dict.fromkeys(metric.container for metric in after.metrics if metric.container):
        in_old, in_new = was.container(name) is not None, now.container(name) is not None
        if in_new and not in_old:
            gone = [f"`{other}`" for other in sorted(filter(None, measured_before)) if not now.container(other)]
            renamed = f", and the new ones lack {gone[0]}" if gone else ""
            message = (
                f"the ContainerResource metric of {after.manifest} loses its container mid-rollout: the old pods "
                f"lack `{name}`{renamed}, so it cannot scale on that metric until the rollout ends"
            )
            advice = "scale on a Resource metric, which covers the whole pod, until the rollout has ended"
            yield Effect(after.manifest, Severity.WARNING, message, advice)
        elif in_old and not in_new:
            message = (
                f"the ContainerResource metric of {after.manifest} loses its container: the new pods lack `{name}`, "
                "so the metric fails from the start of the rollout"
            )
            yield Effect(after.manifest, Severity.WARNING, message, "name a container that the new pods have")


def _replacement(before: Autoscaler, after: Autoscaler) -> Iterator[Effect]:
    """Yield what happens when one autoscaler replaces another."""
    old, new = before.manifest, after.manifest
    message = f"{old} gives way to {new}"
    if after.is_keda and not before.is_keda:
        if new.annotations.get(TRANSFER_OWNERSHIP) == "true" and after.hpa_name == old.name:
            yield Effect(new, Severity.NOTE, f"{message}, which takes it over by name; the cluster needs KEDA")
        else:
            advice = f"delete the HPA first, or give its name and the annotation `{TRANSFER_OWNERSHIP}`"
            yield Effect(new, Severity.WARNING, f"{message}, which KEDA refuses while that HPA exists", advice)
    elif before.is_keda and not after.is_keda and before.hpa_name != new.name:
        advice = "delete the ScaledObject first, which deletes the HPA that KEDA made; then apply this"
        yield Effect(new, Severity.WARNING, f"{message}, and the two compete until the first is deleted", advice)
    elif old.kind == new.kind and old.name != new.name:
        message = f"{message}, and autoscaling stops for as long as both exist"
        yield Effect(new, Severity.WARNING, message, "delete the old one in the same sync")


def _needs_broker(before: Autoscaler, after: Autoscaler) -> Iterator[Effect]:
    """Yield a warning if an HPA gives way to a ScaledObject for which KEDA makes none until it has a connection."""
    triggers = [metric.trigger for metric in after.metrics if metric.trigger and connects_when_built(metric.trigger)]
    if triggers and not before.is_keda:
        message = (
            f"{after.manifest} gets no HPA while KEDA cannot reach the server of its {triggers[0]['type']} trigger, "
            f"and a sync that prunes deletes {before.manifest} all the same"
        )
        advice = "after the sync, see with `rngen doctor` that it scales; if it does not, go back"
        yield Effect(after.manifest, Severity.WARNING, message, advice)


def peak_capacity(old: Index, new: Index) -> Iterator[Effect]:
    """Yield a note if the pods or requests of all workloads, at their maxima, change."""
    moves = []
    for (name, show), before, after in zip(_AMOUNTS.items(), _peak(old), _peak(new), strict=True):
        if before != after:
            sign = "+" if after > before else "-"
            moves.append(f"{name} {show(before)} to {show(after)} ({sign}{show(abs(after - before))})")
    if moves:
        yield Effect(None, Severity.NOTE, f"peak capacity moves: {', '.join(moves)}")


def _peak(index: Index) -> tuple[int, int, int]:
    """Return the pods, millicores and bytes of all workloads at their maxima."""
    counted_sizes = index.derived(sizes)
    cpu, memory = (
        sum(size.maximum * pod_request(size.workload, resource) for size in counted_sizes)
        for resource in ("cpu", "memory")
    )
    return sum(size.maximum for size in counted_sizes), cpu, memory // 1000
