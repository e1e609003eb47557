"""Rules on the pods and ports that a Service leads to."""

import re
from collections.abc import Iterable

from rngen.checks.references.near_misses import near_miss
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import Json
from rngen.diagnostics.finding import Severity, Skipped
from rngen.diagnostics.wording import closest, listed, suggest
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.mesh import injected_proxy
from rngen.kube.monitors import scraped_ports
from rngen.kube.routes import routed_ports
from rngen.kube.selectors import Selection
from rngen.kube.settings import configuration
from rngen.kube.traffic import backends, declared_ports, is_for_discovery, port_names, shows_port, target_port
from rngen.kube.usage import clients_of
from rngen.kube.violation import Violation
from rngen.kube.workloads import Workload

_MOST_COMPARED = 50
_PROXY_PORTS = {"Istio": range(15000, 15100), "Linkerd": range(4140, 4192)}


@rule("service-misses-pods", Severity.WARNING, Category.REFERENCES, Manifest, "Service", reach=Reach.LINKED)
def service_misses_pods(service: Manifest, index: Index) -> Outcomes:
    """A Service's selector or target port misses the workload that it is for.

    The Service is accepted, and every connection to it is refused. A selector is reported where the input has the
    workload that it nearly matches, and otherwise is listed as not judged.

    A port's name that no selected pod declares is an error. A number needs no declaration, so it is a warning, and only
    where the pod declares another port and neither probes this one nor has it in its settings. A spare port, which
    stands beside one that works and which nothing in the input uses, is a note.

    Bad:
        Service: {spec: {selector: {app: shop-web}}}

    Good:
        Service: {spec: {selector: {app: shop}}}
    """
    if not service.spec.get("selector") or service.spec.get("type") == "ExternalName":
        return
    workloads = backends(service, index)
    if not workloads:
        yield _selects_nothing(service, index)
        return
    ports = service.spec.get("ports", ())
    dead = [position for position, port in enumerate(ports) if not _is_served(target_port(port), workloads, index)]
    for position in dead:
        violation = _dead_port(service, position, workloads, index)
        if position > 0 and len(dead) < len(ports) and _is_spare(service, ports[position], workloads, index):
            violation = violation._replace(severity=Severity.NOTE)
        yield violation


def _selects_nothing(service: Manifest, index: Index) -> Violation | Skipped:
    miss = near_miss(service, {"matchLabels": service.spec["selector"]}, index)
    if not miss:
        return Skipped(str(service), "the pods that it selects are not in the input")
    return Violation(
        service,
        ("spec", "selector", *miss.path[1:]),
        f"{service} selects no pod",
        f"{miss.cause} Every connection to it is refused.",
        "select labels of the pod template, in the workload's namespace",
    )


def _is_served(port: str | int | None, workloads: Selection[Workload], index: Index) -> bool:
    """Return whether some pod may listen on a target port."""
    if not port:
        return True
    if isinstance(port, str):
        # A quoted number is for another rule to report, and a mesh declares its own ports.
        is_exempt = port.isdecimal() or port.startswith(("linkerd-", "http-envoy-"))
        return is_exempt or port in index.derived_from(workloads, port_names)
    return len(workloads) > _MOST_COMPARED or any(_may_listen(workload, port, index) for workload in workloads)


def _may_listen(workload: Workload, number: int, index: Index) -> bool:
    if shows_port(workload, number) or not any(declared_ports(workload)):
        return True
    proxy = injected_proxy(workload, index)
    if proxy and number in _PROXY_PORTS[proxy.mesh]:
        return True
    mention = re.compile(rf"(?<![\d.]){number}(?!\d)")
    texts = (text for container in workload.running for text in configuration(workload, container, index))
    return any(map(mention.search, texts))


def _dead_port(service: Manifest, position: int, workloads: Selection[Workload], index: Index) -> Violation:
    port = service.spec["ports"][position]
    target = target_port(port)
    workload = workloads[0]
    path = ("spec", "ports", position, "targetPort" if "targetPort" in port else "port")
    if isinstance(target, str):
        names = port_names([workload], index)
        return Violation(
            service,
            path,
            f"{service} targets a port named `{target}`, which {workload.manifest} does not declare",
            f"Port {port.get('port')} of the Service gets no endpoints, so every connection to it is refused.",
            suggest(target, names) if names else "use the port's number",
            severity=Severity.ERROR,
        )
    numbers = listed(str(declared.get("containerPort")) for declared in declared_ports(workload))
    return Violation(
        service,
        path,
        f"{service} targets port {target}, but {workload.manifest} declares only {numbers}",
        "Unless the process listens there all the same, the pods are Ready and every connection is refused.",
        "target a port of the container, or declare this one",
    )


def _is_spare(service: Manifest, port: Json, workloads: Selection[Workload], index: Index) -> bool:
    """Return whether nothing in the input uses a Service's port, and its target is no misspelling."""
    name = port.get("name", "")
    routed = index.derived(routed_ports)
    if (service, name) in routed or (service, port.get("port")) in routed:
        return False
    if (service, name) in index.derived(scraped_ports) or clients_of(service, port.get("port", 0), index):
        return False
    targets = {target_port(other) for other in service.spec["ports"]}
    untargeted = [declared for declared in port_names([workloads[0]], index) if declared not in targets]
    return not closest(str(target_port(port)), untargeted)


@rule("service-selects-too-much", Severity.WARNING, Category.REFERENCES, Manifest, "Service")
def service_selects_too_much(service: Manifest, index: Index) -> Outcomes:
    """A Service also selects pods that do not serve its port.

    A worker or a Job that shares the selected labels becomes an endpoint too, and refuses its share of the connections.
    This happens only where the target port is a number: a name leaves out the pods that do not declare it.

    Bad:
        Service: {spec: {selector: {app: null, team: shop}, ports: [{port: 80, targetPort: 8080}]}}
        Deployment: {spec: {template: {metadata: {labels: {team: shop}}}}}
        Pod/report: {metadata: {labels: {team: shop}}, spec: {containers: [{name: report, image: "report:1"}]}}

    Good:
        Deployment: {spec: {template: {metadata: {labels: {team: shop}}}}}
        Pod/report: {metadata: {labels: {team: shop}}, spec: {containers: [{name: report, image: "report:1"}]}}
    """
    numbers = [number for number in map(target_port, service.spec.get("ports", ())) if isinstance(number, int)]
    if not numbers or is_for_discovery(service):
        return
    workloads = backends(service, index)
    if len(workloads) < 2:
        return
    for number in numbers:
        server, stray = _server_and_stray(workloads[:_MOST_COMPARED], number, index)
        if server and stray:
            yield Violation(
                service,
                ("spec", "selector"),
                f"{service} is for {server.manifest}, but also selects the pods of {stray.manifest}",
                f"Those do not declare port {number}, so the connections that go to them are refused.",
                f"select a label that only the pods of `{server.manifest.name}` have",
            )
            return


def _server_and_stray(workloads: Iterable[Workload], number: int, index: Index) -> tuple[Workload | None, ...]:
    """Return the first running workload that shows a port, and the first that does not."""
    first: dict[bool, Workload] = {}
    for workload in workloads:
        if index.replica_range(workload)[1]:
            first.setdefault(shows_port(workload, number), workload)
    return first.get(True), first.get(False)
