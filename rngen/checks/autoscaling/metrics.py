"""Rules on what an autoscaler measures."""

from rngen.checks.autoscaling.requests import on_failure
from rngen.checks.registry import Category, Outcomes, rule
from rngen.diagnostics.finding import Severity, Skipped
from rngen.diagnostics.wording import closest, listed
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.violation import Violation
from rngen.yamlio.edits import Edit

_INJECTED = ("istio-proxy", "linkerd-proxy", "daprd", "vault-agent", "kuma-sidecar", "consul-dataplane")


@rule("hpa-container-missing", Severity.ERROR, Category.AUTOSCALING, Autoscaler)
def hpa_container_missing(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """A ContainerResource metric names no container of the pod.

    It is accepted, and the metric fails at every sync. Renaming a container is the usual cause. A KEDA trigger's
    `containerName` works the same way.

    Bad:
        HorizontalPodAutoscaler:
          spec:
            metrics:
              - type: ContainerResource
                containerResource: {name: cpu, container: shop, target: {type: Utilization, averageUtilization: 65}}

    Good:
        HorizontalPodAutoscaler:
          spec:
            metrics:
              - type: ContainerResource
                containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: 65}}
    """
    workload = index.target_of(autoscaler)
    for metric in autoscaler.metrics:
        if not workload or not workload.main or not metric.container or workload.container(metric.container):
            continue
        if metric.container in _INJECTED:
            yield Skipped(str(autoscaler.manifest), "it measures a container that is injected in the cluster")
            continue
        names = [container.name for container in workload.running]
        if metric.trigger:
            path = (*metric.path, "metadata", "containerName")
        else:
            path = (*metric.path, "containerResource", "container")
        yield Violation(
            autoscaler.manifest,
            path,
            f"{autoscaler.manifest} measures a container `{metric.container}`, but {workload.manifest} runs only "
            + listed(f"`{name}`" for name in names),
            f"The HPA reports FailedGetContainerResourceMetric, {on_failure(autoscaler, metric.name)}.",
            edits=[Edit(path, closest(metric.container, names) or workload.main.name)],
        )


@rule("hpa-memory-metric", Severity.WARNING, Category.AUTOSCALING, Autoscaler)
def hpa_memory_metric(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """An autoscaler scales on memory.

    An HPA expects that adding pods lowers the average. Most runtimes keep the memory that they have taken, and each
    new pod takes as much. Waive this for a process whose memory does follow its share of the load.

    Bad:
        HorizontalPodAutoscaler:
          spec:
            metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}]

    Good:
        HorizontalPodAutoscaler:
          spec:
            metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
    """
    for metric in autoscaler.metrics:
        if metric.name == "memory" and metric.is_resource:
            level = f"{metric.target}% of the request" if metric.target_type == "Utilization" else "the target"
            if metric.trigger:
                path = (*metric.path, "type")
            else:
                source_path = metric.target_path[: len(metric.path) + 1]
                path = (*source_path, "name")
            has_other_metric = any(other.name != "memory" for other in autoscaler.metrics)
            yield Violation(
                autoscaler.manifest,
                path,
                f"{autoscaler.manifest} scales on memory",
                f"Memory seldom falls when pods are added. Once it is above {level}, the workload grows to "
                f"{autoscaler.max_replicas} pods and stays there.",
                "scale on CPU, or on a measure of load such as requests or queue length",
                [Edit(metric.path)] if has_other_metric else (),
            )


@rule("io-worker-on-cpu", Severity.WARNING, Category.AUTOSCALING, Autoscaler)
def io_worker_on_cpu(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """An io-worker scales on CPU alone.

    A worker that waits on a mail server or a database uses almost no CPU however long its queue is. CPU beside a
    queue's metric or trigger is fine.

    Bad:
        workload: {archetype: io-worker, autoscaling: {cpu: 60}}

    Good:
        workload:
          archetype: io-worker
          autoscaling:
            triggers:
              jobs: {type: redis, metadata: {address: "redis:6379", listName: jobs, listLength: 50}}
    """
    if "io-worker" not in autoscaler.manifest.facts.archetypes:
        return
    demand_metrics = [metric for metric in autoscaler.metrics if not metric.is_schedule]
    if demand_metrics and all(metric.is_resource for metric in demand_metrics):
        yield Violation(
            autoscaler.manifest,
            demand_metrics[0].target_path,
            f"the io-worker `{autoscaler.target_name}` scales on {demand_metrics[0].name} alone",
            f"Its pods mostly wait, so the queue can grow for hours while it stays at its minimum of "
            f"{autoscaler.min_replicas}.",
            "scale on the backlog: add a queue under `autoscaling.triggers`, or an External metric under "
            "`autoscaling.metrics`",
        )
