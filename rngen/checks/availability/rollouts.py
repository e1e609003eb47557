"""Rules on how a workload's pods are replaced."""

from rngen.capacity.footprint import unavailable
from rngen.checks.availability.databases import is_database
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath, dig
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import counted
from rngen.kube.index import Index
from rngen.kube.traffic import declared_ports, endpoints, main_endpoint
from rngen.kube.violation import Violation
from rngen.kube.workload_kinds import DEPLOYMENT
from rngen.kube.workloads import Container, Workload

_EXCLUSIVE_VOLUMES = {"persistentVolumeClaim", "hostPath", "awsElasticBlockStore", "gcePersistentDisk", "azureDisk"}


@rule("rollout-stops-all-pods", Severity.WARNING, Category.AVAILABILITY, Workload, DEPLOYMENT.name, reach=Reach.LINKED)
def rollout_stops_all_pods(workload: Workload, index: Index) -> Outcomes:
    """A rollout stops every pod behind a Service before a new one is ready.

    That is what `Recreate` does, and a `maxUnavailable` that covers all the pods. Each release is then an outage. It is
    right for a single pod that cannot run twice, so one with a claim, a host port or a database passes. For any other
    single pod it is a note, as its state may be in memory.

    Bad:
        Deployment: {spec: {strategy: {type: Recreate}}}

    Good:
        Deployment: {spec: {strategy: {type: RollingUpdate}}}
    """
    strategy = workload.manifest.spec.get("strategy")
    if not strategy or workload.controller is not workload.manifest:
        return
    is_recreated = strategy.get("type") == "Recreate"
    if not is_recreated and not dig(strategy, "rollingUpdate", "maxUnavailable"):
        return
    most = index.replica_range(workload)[1]
    served = index.derived(endpoints).get(workload)
    if not served or not most or not (is_recreated or 1 < most <= unavailable(workload, most)):
        return
    service, container = main_endpoint(workload, served)
    if most == 1 and _cannot_run_twice(workload, container):
        return
    path: DataPath = ("spec", "strategy", "rollingUpdate", "maxUnavailable")
    if is_recreated:
        path = ("spec", "strategy", "type")
    yield Violation(
        workload.manifest,
        path,
        f"a rollout of {workload.manifest} stops all its pods before a new one is ready",
        f"{service} has no endpoints until then, so every release is an outage.",
        "use a rolling update that keeps some pods, unless two versions must never run together",
        severity=Severity.NOTE if most == 1 else None,
    )


def _cannot_run_twice(workload: Workload, container: Container) -> bool:
    if any(_EXCLUSIVE_VOLUMES & volume.keys() for volume in workload.pod.get("volumes", ())):
        return True
    has_host_port = workload.pod.get("hostNetwork") or any(port.get("hostPort") for port in declared_ports(workload))
    return has_host_port or is_database(container)


@rule("workload-ref-runs-pods", Severity.WARNING, Category.AVAILABILITY, Index, reach=Reach.WORKLOAD)
def workload_ref_runs_pods(_: Index, index: Index) -> Outcomes:
    """The Deployment whose pod template a Rollout borrows runs pods of its own.

    Those take each new version at once, with no canary and no analysis, and no autoscaler manages them. A Deployment
    without `replicas` runs one. A Rollout whose `workloadRef` has `scaleDown` stops them itself, and passes.

    Bad:
        Deployment: {spec: {replicas: 1}}
        Rollout: {spec: {template: null, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}}}
        HorizontalPodAutoscaler: null

    Good:
        Deployment: {spec: {replicas: 0}}
        Rollout: {spec: {template: null, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}}}
        HorizontalPodAutoscaler: null
    """
    for manifest, workload in index.workloads.items():
        rollout = workload.controller
        if rollout is manifest or manifest.kind != DEPLOYMENT.name:
            continue
        replicas = manifest.spec.get("replicas", 1)
        if replicas and dig(rollout.spec, "workloadRef", "scaleDown") in (None, "never"):
            yield Violation(
                manifest,
                ("spec", "replicas"),
                f"{manifest} runs {counted(replicas, 'pod')} beside those of {rollout}, which borrows its template",
                "Each new version reaches them at once, whatever the Rollout's steps say.",
                "once the Rollout's pods are ready, set its `replicas` to 0",
            )
