"""Rules on claims that several pods mount."""

from rngen.capacity.footprint import surge, unavailable
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import dig
from rngen.diagnostics.finding import Severity, Skipped
from rngen.kube.claims import claims_of, exclusive_mode
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.kube.workload_kinds import DEPLOYMENT
from rngen.kube.workloads import SCALABLE_KINDS, Workload
from rngen.yamlio.edits import Edit

_HOSTNAME = "kubernetes.io/hostname"
_SHUT_OUT = {"ReadWriteOncePod": "Any second pod", "ReadWriteOnce": "A pod on a second node"}


@rule("shared-rwo-volume", Severity.ERROR, Category.AVAILABILITY, Workload, *sorted(SCALABLE_KINDS))
def shared_rwo_volume(workload: Workload, index: Index) -> Outcomes:
    """Several pods mount one claim that only one node can attach.

    A `ReadWriteOnce` volume attaches to one node, and a `ReadWriteOncePod` volume to one pod. Pods that land anywhere
    else never start. With one replica it is a warning if a rollout starts the new pod before the old one stops.
    Pods that are pinned to one node may share `ReadWriteOnce`, and so may any on NFS or another file share.

    Bad:
        pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: shop}}]}
        PersistentVolumeClaim: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}

    Good:
        pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: shop}}]}
        PersistentVolumeClaim: {spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}
    """
    for path, name in claims_of(workload):
        most = index.replica_range(workload)[1]
        claim = index.get("PersistentVolumeClaim", workload.manifest.namespace, name)
        if not claim:
            if most > 1:
                yield Skipped(str(workload.manifest), "a claim that its pods share is not in the input")
            continue
        mode = exclusive_mode(claim, index)
        if not mode or (mode == "ReadWriteOnce" and _is_on_one_node(workload)):
            continue
        others = _SHUT_OUT[mode]
        if most > 1:
            yield Violation(
                workload.manifest,
                path,
                f"up to {most} pods of {workload.manifest} mount the {mode} claim `{name}`",
                f"{others} cannot attach the volume, and never starts.",
                "use storage that is ReadWriteMany, or give each pod its own claim in a StatefulSet",
            )
        elif most and _starts_before_it_stops(workload):
            yield Violation(
                workload.manifest,
                path,
                f"a rollout of {workload.manifest} needs the {mode} claim `{name}` in two pods at once",
                f"The old pod keeps the volume until the new one is Ready. {others} cannot attach it, so the rollout "
                "hangs.",
                "stop the old pod first",
                [Edit(("spec", "strategy"), {"type": "Recreate"})],
                Severity.WARNING,
            )


def _is_on_one_node(workload: Workload) -> bool:
    pod = workload.pod
    terms = dig(pod, "affinity", "podAffinity", "requiredDuringSchedulingIgnoredDuringExecution") or ()
    is_pinned = "nodeName" in pod or _HOSTNAME in pod.get("nodeSelector", ())
    return is_pinned or any(term.get("topologyKey") == _HOSTNAME for term in terms)


def _starts_before_it_stops(workload: Workload) -> bool:
    """Return whether the rollout of a single pod starts the new one before it stops the old one."""
    return workload.controller.kind == DEPLOYMENT.name and surge(workload, 1) > 0 and not unavailable(workload, 1)


@rule("claim-under-two-workloads", Severity.WARNING, Category.AVAILABILITY, Index, reach=Reach.LINKED)
def claim_under_two_workloads(_: Index, index: Index) -> Outcomes:
    """Two workloads mount one claim that only one node can attach.

    They work while their pods happen to share a node. After a drain or a rollout, the one that lands elsewhere never
    starts. Pods that are pinned to a node or to each other pass, and so do Jobs among themselves, which take turns.

    Bad:
        workload:
          replicas: 1
          autoscaling: null
          deployment: {strategy: {type: Recreate, rollingUpdate: null}}
          volumes: {data: {persistentVolumeClaim: {claimName: shop}}}
          volumeMounts: {data: /data}
          cronJobs: {backup: {schedule: 0 3 * * *}}
        profile:
          objects:
            PersistentVolumeClaim/shop:
              apiVersion: v1
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}

    Good:
        pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: shop}}]}
        PersistentVolumeClaim: {spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}
    """
    if not index.of_kind("PersistentVolumeClaim"):
        return
    holders: dict[Manifest, Workload] = {}
    # Those that keep running come first, as they hold the claim.
    for workload in sorted(index.workloads.values(), key=lambda workload: workload.kind.runs_to_completion):
        manifest = workload.manifest
        if not index.replica_range(workload)[1] or manifest.spec.get("suspend") or not index.is_first(manifest):
            continue
        for path, name in claims_of(workload):
            claim = index.get("PersistentVolumeClaim", manifest.namespace, name)
            mode = exclusive_mode(claim, index) if claim else None
            if not claim or not mode:
                continue
            holder = holders.setdefault(claim, workload)
            if holder is workload or holder.kind.runs_to_completion:
                continue
            if mode == "ReadWriteOncePod" or not (_is_on_one_node(workload) or _is_on_one_node(holder)):
                yield Violation(
                    manifest,
                    path,
                    f"{manifest} mounts the {mode} claim `{name}`, and so does {holder.manifest}",
                    f"{_SHUT_OUT[mode]} cannot attach the volume, and never starts.",
                    "use storage that is ReadWriteMany, or keep the pods on one node with a required pod affinity",
                )
