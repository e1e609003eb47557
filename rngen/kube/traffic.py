"""Which containers receive traffic, and through which Services."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rngen.data import Json, dig
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.probes import PROBES, handler_of
from rngen.kube.selectors import Selection
from rngen.kube.workloads import Container, Workload

_SCRAPED_PORT = re.compile("metric|prom|monitor|telemetry|profiling|pprof")


class Endpoint(NamedTuple):
    """A container, and a Service that sends it traffic."""

    service: Manifest
    container: Container


class Entrance(NamedTuple):
    """A port of a workload, and the route, load balancer or monitor whose traffic arrives there."""

    source: Manifest
    workload: Workload
    port: str | int | None


def backends(service: Manifest, index: Index) -> Selection[Workload]:
    """Return the workloads that a Service selects."""
    selector = service.spec.get("selector")
    if not selector or service.spec.get("type") == "ExternalName":
        return Selection()
    return index.selected_by(service.namespace, {"matchLabels": selector})


def target_port(port: Json) -> str | int | None:
    return port.get("targetPort") or port.get("port")


def service_port(service: Manifest, port: str | int | None) -> Json | None:
    """Return the port of a Service that has this name or number."""
    key = "name" if isinstance(port, str) else "port"
    return next((declared for declared in service.spec.get("ports", ()) if declared.get(key) == port), None)


def declared_ports(workload: Workload) -> Iterator[Json]:
    for container in workload.running:
        yield from container.data.get("ports", ())


def port_names(workloads: Iterable[Workload], index: Index) -> dict[str, None]:
    """Return the names of the ports that any of the workloads declares, in order."""
    return dict.fromkeys(port["name"] for workload in workloads for port in declared_ports(workload) if "name" in port)


def shows_port(workload: Workload, number: int) -> bool:
    """Return whether a pod declares or probes a port."""
    if any(port.get("containerPort") == number for port in declared_ports(workload)):
        return True
    probes = (container.data[field] for container in workload.running for field in PROBES if field in container.data)
    return any(dig(probe, handler_of(probe) or "", "port") == number for probe in probes)


def is_for_discovery(service: Manifest) -> bool:
    """Return whether a Service only lists pods for their peers, whether or not they are ready."""
    return service.spec.get("clusterIP") == "None" and bool(service.spec.get("publishNotReadyAddresses"))


def listener(workload: Workload, port: str | int | None) -> Container | None:
    """Return the container that declares a port. A number that none declares means the main container."""
    key = "name" if isinstance(port, str) else "containerPort"
    for container in workload.running:
        for declared in container.data.get("ports", ()):
            if declared.get(key) == port:
                return container
    return None if key == "name" else workload.main


def endpoints(index: Index) -> dict[Workload, list[Endpoint]]:
    """Return the endpoints of each workload that receives traffic. Call it as `index.derived(endpoints)`.

    Ports that are only scraped for metrics do not count, nor does a Service for discovery.
    """
    found: dict[Workload, list[Endpoint]] = {}
    seen = set()
    for service in index.of_kind("Service"):
        workloads = backends(service, index)
        if not workloads or is_for_discovery(service):
            continue
        if service.spec.get("clusterIP") == "None" and index.get("ServiceMonitor", service.namespace, service.name):
            continue
        for port in service.spec.get("ports", ()):
            target = target_port(port)
            # The first Service to these pods and this port stands for the rest.
            if (workloads, target) in seen or _SCRAPED_PORT.search(port.get("name") or str(target)):
                continue
            seen.add((workloads, target))
            for workload in _listening(workloads, target):
                container = listener(workload, target)
                if container and not workload.kind.runs_to_completion and not _is_exporter(workload):
                    found.setdefault(workload, []).append(Endpoint(service, container))
    return found


def _is_exporter(workload: Workload) -> bool:
    """Return whether a workload is named as Prometheus' exporters are, and so is only scraped."""
    return workload.manifest.name.endswith("-exporter")


def _listening(workloads: Selection[Workload], port: str | int | None) -> Iterable[Workload]:
    """Return the workloads that show a port's number, if any does. A Service selects the others by mistake."""
    if len(workloads) == 1 or not isinstance(port, int):
        return workloads
    return [workload for workload in workloads if shows_port(workload, port)] or workloads


def main_endpoint(workload: Workload, served: list[Endpoint]) -> Endpoint:
    """Return the main container's endpoint, or else the first."""
    for endpoint in served:
        if endpoint.container is workload.main:
            return endpoint
    return served[0]
