"""The rule on ServiceMonitors and PodMonitors."""

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import dig
from rngen.diagnostics.finding import Severity, Skipped
from rngen.diagnostics.wording import suggest
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.mesh import injected_proxy
from rngen.kube.monitors import MONITOR_KINDS, MOST_TARGETS, monitored_services, monitored_workloads, scrapes, watches
from rngen.kube.selectors import is_selector, matches
from rngen.kube.traffic import port_names
from rngen.kube.violation import Violation

_NO_METRICS = "Prometheus gets no target, so no metric is collected and no alert on one fires."


@rule("monitor-misses-target", Severity.WARNING, Category.REFERENCES, Manifest, *MONITOR_KINDS, reach=Reach.LINKED)
def monitor_misses_target(monitor: Manifest, index: Index) -> Outcomes:
    """A ServiceMonitor or PodMonitor scrapes nothing.

    A ServiceMonitor selects Services by their own labels, not by their selectors, and `port` is the name of a port of
    the Service. For a PodMonitor it is the name of a container's port. A selector that matches nothing is reported
    where a Service or Deployment has the monitor's name, and otherwise is listed as not judged.

    Bad:
        Service: {metadata: {labels: {app: shop}}}
        ServiceMonitor: {spec: {selector: {matchLabels: {app: shop}}, endpoints: [{port: metrics}]}}

    Good:
        Service: {metadata: {labels: {app: shop}}}
        ServiceMonitor: {spec: {selector: {matchLabels: {app: shop}}, endpoints: [{port: http}]}}
    """
    services = monitored_services(monitor, index)
    workloads = monitored_workloads(monitor, index)
    if not services and not workloads:
        if is_selector(dig(monitor.spec, "selector")):
            yield _selects_nothing(monitor, index)
        return
    if len(services) + len(workloads) > MOST_TARGETS or any(injected_proxy(workload, index) for workload in workloads):
        return
    names = [port["name"] for service in services for port in service.spec.get("ports", ()) if "name" in port]
    names += port_names(workloads, index)
    for scrape in scrapes(monitor):
        if scrape.port_name and scrape.port_name not in names:
            target = services[0] if services else workloads[0].manifest
            yield Violation(
                monitor,
                (*scrape.path, "port"),
                f"{monitor} scrapes a port named `{scrape.port_name}`, which {target} does not have",
                _NO_METRICS,
                suggest(scrape.port_name, dict.fromkeys(names)) if names else "give the port that name",
            )


def _selects_nothing(monitor: Manifest, index: Index) -> Violation | Skipped:
    kind = "Service" if monitor.kind == "ServiceMonitor" else "Deployment"
    meant = index.get(kind, monitor.namespace, monitor.name) or next(
        iter(index.same_name(kind, monitor.name).values()), None
    )
    if not meant:
        return Skipped(str(monitor), "what it selects is not in the input")
    workload = index.workloads.get(meant)
    labels = workload.labels if workload else meant.data["metadata"].get("labels", {})
    if matches(monitor.spec["selector"], labels) and not watches(monitor, meant, index):
        advice = f"add `{meant.namespace}` to its `namespaceSelector`"
    elif workload:
        advice = "select labels of the pod template"
    else:
        advice = "select labels from the Service's own metadata"
    return Violation(monitor, ("spec", "selector"), f"{monitor} does not select {meant}", _NO_METRICS, advice)
