"""Changes after which nothing sets a workload's pod count."""

from collections.abc import Iterator

from rngen.diagnostics.finding import Severity
from rngen.diff.effect import Effect, Harm
from rngen.diff.scaling import WorkloadPair, workload_pairs
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.keda import PAUSED_REPLICAS


def lost_autoscalers(old: Index, new: Index) -> Iterator[Effect]:
    """Yield the harm to each workload that is left without a working autoscaler."""
    for pair in workload_pairs(old, new):
        for message, advice in _losses(pair):
            yield Effect(pair.new.manifest, Severity.ERROR, message, advice, Harm.AUTOSCALER_LOST)


def _losses(pair: WorkloadPair) -> Iterator[tuple[str, str]]:
    """Yield a message and advice for each way in which a workload stops scaling."""
    before, after = pair.old_autoscaler, pair.new_autoscaler
    manifest = pair.new.manifest
    if before is None or (after and after.is_keda):
        return
    if after is None:
        if pair.new.replicas is None:
            count = "whatever count it has, which may be zero" if _may_be_at_zero(before) else "whatever count it has"
            yield f"{manifest} loses its autoscaler, and stays at {count}", "keep the autoscaler, or set `replicas`"
        return
    if before.is_keda and before.hpa_name == after.manifest.name:
        message = (
            f"{manifest} is left with no autoscaler: {before.manifest} owns {after.manifest}, "
            "so a sync that prunes the first deletes both"
        )
        advice = (
            "first sync the ScaledObject with `takeOverHpa: false`, which renames its HPA; or run "
            f"`kubectl delete scaledobject {before.manifest.name}{pair.new.manifest.namespace_flag} "
            "--cascade=foreground` "
            "just before this is applied"
        )
        yield message, advice
    if _may_be_at_zero(before) and after.min_replicas > 0 and not pair.new.replicas:
        message = f"{manifest} stays at zero pods if it is there now, because {after.manifest} cannot scale from zero"
        yield message, "first sync the ScaledObject with a minimum of at least 1, and wait for a pod"


def _may_be_at_zero(autoscaler: Autoscaler) -> bool:
    manifest = autoscaler.manifest
    is_paused_at_zero = manifest.annotations.get(PAUSED_REPLICAS) == "0"
    return autoscaler.min_replicas == 0 or manifest.spec.get("idleReplicaCount") == 0 or is_paused_at_zero
