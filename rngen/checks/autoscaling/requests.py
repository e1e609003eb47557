"""Rules on the requests that utilization is measured against."""

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import dig
from rngen.diagnostics.finding import Severity, Skipped
from rngen.diagnostics.wording import listed
from rngen.kube.autoscalers import V1_METRICS_ANNOTATION, Autoscaler, Metric
from rngen.kube.hpa.utilization import measured, request_of
from rngen.kube.index import Index
from rngen.kube.mesh import has_istio_proxy
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container, Role, Workload
from rngen.yamlio.edits import Edit

_STARTING_POINTS = {"cpu": "100m", "memory": "128Mi"}
_ISTIO = "sidecar.istio.io/"
_ISTIO_REQUESTS = {"cpu": f"{_ISTIO}proxyCPU", "memory": f"{_ISTIO}proxyMemory"}
_ISTIO_RESOURCES = {key + suffix for key in _ISTIO_REQUESTS.values() for suffix in ("", "Limit")}


def on_failure(autoscaler: Autoscaler, *resources: str) -> str:
    """Return a clause on what follows when the metrics of these resources fail."""
    if all(metric.is_resource and metric.name in resources for metric in autoscaler.metrics):
        return "so it never scales"
    return "so it cannot scale up on that metric, and never scales down"


@rule("hpa-missing-request", Severity.ERROR, Category.AUTOSCALING, Autoscaler, reach=Reach.WORKLOAD)
def hpa_missing_request(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """A container has no request, so utilization cannot be computed.

    Utilization is use divided by the request. One container without a request fails the metric for the whole pod,
    and native sidecars count. A limit stands in for the request, and so does a LimitRange in the input. A
    ContainerResource metric needs a request only on the container that it names. KEDA asks for requests even with an
    average value as the target.

    Bad:
        pod: {initContainers: [{name: exporter, image: "exporter:1.2", restartPolicy: Always}]}

    Good:
        pod:
          initContainers:
            - {name: exporter, image: "exporter:1.2", restartPolicy: Always, resources: {requests: {cpu: 20m}}}
    """
    if V1_METRICS_ANNOTATION in autoscaler.manifest.annotations:
        yield Skipped(str(autoscaler.manifest), "autoscaling/v1 hides some metrics; export it as autoscaling/v2")
    workload = index.target_of(autoscaler)
    if not workload:
        return
    lacking: dict[Container, dict[str, Metric]] = {}
    for metric in autoscaler.metrics:
        if metric.name in _STARTING_POINTS and metric.is_resource:
            for container in _lacking_a_request(metric, workload, index):
                lacking.setdefault(container, {})[metric.name] = metric
    for container, metrics in lacking.items():
        yield _missing_requests(autoscaler, metrics, container)


def _lacking_a_request(metric: Metric, workload: Workload, index: Index) -> list[Container]:
    containers = measured(metric, workload)
    lacking = [container for container in containers if not container.request(metric.name)]
    if not lacking:
        return []
    if metric.trigger:
        # KEDA's webhook wants a request or a limit for any type of target.
        apps = [container for container in lacking if container.role is Role.APP]
        rejected = [container for container in apps if not container.limit(metric.name)]
        if rejected:
            return rejected
    if metric.target_type != "Utilization" or request_of(metric, workload, index.version):
        return []
    return [container for container in lacking if metric.name not in container.requests] or lacking[:1]


def _missing_requests(autoscaler: Autoscaler, metrics: dict[str, Metric], container: Container) -> Violation:
    at = (*container.path, "resources", "requests")
    names = sorted(metrics)
    metric = metrics[min(metrics)]
    amounts = {name: container.limits.get(name, _STARTING_POINTS[name]) for name in names}
    edits = [Edit((*at, name), amount) for name, amount in amounts.items()]
    has = "has a zero" if container.requests.keys() >= metrics.keys() else "has no"
    if metric.trigger and container.role is Role.APP and not container.limit(metric.name):
        why = "KEDA's webhook rejects the ScaledObject."
    else:
        why = f"The HPA cannot tell what {metric.target}% is and reports FailedGetResourceMetric, "
        why += f"{on_failure(autoscaler, *names)}."
    return Violation(
        container.manifest,
        edits[0].path,
        f"{container} {has} {listed(names, 'or')} request, but {autoscaler.manifest} scales on {listed(names)}",
        why,
        "request what the container normally uses, for example",
        [Edit(at, amounts)] if len(edits) > 1 and not dig(container.manifest.data, *at) else edits,
    )


@rule("injected-sidecar-no-request", Severity.ERROR, Category.AUTOSCALING, Autoscaler)
def injected_sidecar_no_request(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """The injected Istio proxy gets no request for the resource that the HPA measures.

    Any one of Istio's four resource annotations replaces all the proxy's default requests and limits. Setting only
    memory leaves it without a CPU request, which fails the metric for the whole pod. It is a warning where the input
    does not show that injection is on.

    Bad:
        Deployment:
          spec:
            template:
              metadata:
                labels: {sidecar.istio.io/inject: "true"}
                annotations: {sidecar.istio.io/proxyMemory: 128Mi}

    Good:
        Deployment:
          spec:
            template:
              metadata:
                labels: {sidecar.istio.io/inject: "true"}
                annotations: {sidecar.istio.io/proxyMemory: 128Mi, sidecar.istio.io/proxyCPU: 100m}
    """
    workload = index.target_of(autoscaler)
    if not workload or not workload.annotations:
        return
    annotations = workload.annotations
    for metric in autoscaler.metrics:
        if metric.type != "Resource" or metric.target_type != "Utilization" or metric.name not in _ISTIO_REQUESTS:
            continue
        linkerd = f"config.linkerd.io/proxy-{metric.name}-"
        has_linkerd = annotations.get("linkerd.io/inject") == "enabled"
        if has_linkerd and not any(key.startswith(linkerd) for key in annotations):
            yield Skipped(str(workload.manifest), "Linkerd's own settings decide whether its proxy has requests")
        key = _ISTIO_REQUESTS[metric.name]
        written = sorted(_ISTIO_RESOURCES & annotations.keys())
        if not written or key in written or f"{key}Limit" in written:
            continue
        is_injected = has_istio_proxy(workload, index)
        if is_injected is False:
            continue
        if "resources" not in workload.pod and not _has_default(metric, workload, index):
            at = (*workload.template_path, "metadata", "annotations")
            yield Violation(
                workload.manifest,
                (*at, written[0]),
                f"the Istio proxy of {workload.manifest} gets no {metric.name} request",
                f"This annotation replaces all the proxy's defaults. {autoscaler.manifest} then cannot compute "
                f"{metric.name} utilization, {on_failure(autoscaler, metric.name)}.",
                edits=[Edit((*at, key), _STARTING_POINTS[metric.name])],
                severity=None if is_injected else Severity.WARNING,
                at_key=True,
            )


def _has_default(metric: Metric, workload: Workload, index: Index) -> bool:
    defaults = index.defaults.get(index.namespace_of(workload.manifest))
    return bool(defaults and metric.name in defaults.requests)
