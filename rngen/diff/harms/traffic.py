"""Changes that leave a Service or a route with nowhere to send requests."""

from collections.abc import Collection, Iterator, Sequence

from rngen.data import DataPath, Json
from rngen.diagnostics.finding import Severity
from rngen.diff.effect import Effect, Harm
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.routes import route_backends
from rngen.kube.traffic import backends, target_port
from rngen.kube.workloads import Workload

_SELECTOR = ("spec", "selector")


def traffic_cuts(old: Index, new: Index, replaced: Collection[Manifest | None]) -> Iterator[Effect]:
    """Yield each cut. A Service changes at once, while its pods change only as they roll.

    `replaced` has the old workloads that go or change their selector. That is harm already, so it is not asked twice.
    """
    for after in new.authored_of("Service"):
        before = old.get("Service", after.namespace, after.name)
        if before is None or after.spec.get("type") == "ExternalName":
            continue
        serving = backends(before, old)
        if not serving:
            continue
        for effect in _service_cuts(before, after, old, new):
            if all(workload.manifest in replaced for workload in serving):
                yield effect._replace(severity=Severity.WARNING, harm=None)
            else:
                yield effect
    yield from _route_cuts(old, new)


def _service_cuts(before: Manifest, after: Manifest, old: Index, new: Index) -> Iterator[Effect]:
    running, coming = backends(after, old), backends(after, new)
    if not running:
        message = f"{after} selects none of the pods that run now, so it serves nothing until new ones are ready"
        yield traffic_cut(
            after, message, "label the pods first, and change the Service once they have rolled", _SELECTOR
        )
        return
    if not coming:
        message = f"{after} selects none of the new pods, so it serves nothing once the old ones have gone"
        yield traffic_cut(after, message, "keep the labels that it selects on the pods", _SELECTOR)
        return
    for position, port in enumerate(after.spec.get("ports", ())):
        old_port = same_port(port, before)
        if old_port is None or not _serves(backends(before, old), target_port(old_port)):
            continue
        target = target_port(port)
        path = ("spec", "ports", position)
        is_moved = _declares(coming, target) and _declares(running, target_port(old_port))
        if not _declares(running, target) and (isinstance(target, str) or is_moved):
            message = (
                f"{after} sends port {port.get('port')} to `{target}`, which none of the pods that run now has, "
                "so that port serves nothing until new ones are ready"
            )
            advice = "give the pods the new port first, and change the Service once they have rolled"
            yield traffic_cut(after, message, advice, path)
        elif not _serves(coming, target):
            message = f"{after} sends port {port.get('port')} to `{target}`, which none of the new pods has"
            yield traffic_cut(after, message, "keep that name on the container's port", path)
        elif _declares(running, target) and not _declares(coming, target) and _declared_ports(coming):
            message = f"{after} sends port {port.get('port')} to {target}, which only the old pods declare"
            yield traffic_cut(after, message, "give `targetPort` the name of the container's port", path)


def _route_cuts(old: Index, new: Index) -> Iterator[Effect]:
    for backend in dict.fromkeys(route_backends(new)):
        before, after = (index.get("Service", backend.namespace, backend.service) for index in (old, new))
        if before and after and _has_port(before, backend.port) and not _has_port(after, backend.port):
            message = f"{after} loses its port `{backend.port}`, which {backend.route} still uses"
            yield traffic_cut(after, message, "keep the port until no route uses it", ("spec", "ports"))


def same_port(port: Json, service: Manifest) -> Json | None:
    """Return the port of another version of a Service that has the same number or, failing that, the same name."""
    ports = [other for other in service.spec.get("ports", ()) if protocol(other) == protocol(port)]
    matches = (other for key in ("port", "name") for other in ports if other.get(key) == port.get(key))
    return next(matches, None)


def protocol(port: Json) -> str:
    return str(port.get("protocol", "TCP"))


def _has_port(service: Manifest, wanted: str | int | None) -> bool:
    key = "name" if isinstance(wanted, str) else "port"
    return any(port.get(key) == wanted for port in service.spec.get("ports", ()))


def _declared_ports(workloads: Sequence[Workload]) -> list[Json]:
    containers = (container for workload in workloads for container in workload.running)
    return [port for container in containers for port in container.data.get("ports", ())]


def _declares(workloads: Sequence[Workload], target: str | int | None) -> bool:
    key = "name" if isinstance(target, str) else "containerPort"
    return any(port.get(key) == target for port in _declared_ports(workloads))


def _serves(workloads: Sequence[Workload], target: str | int | None) -> bool:
    """Return whether an EndpointSlice gets this port. A number needs no declaration."""
    return not isinstance(target, str) or _declares(workloads, target)


def traffic_cut(manifest: Manifest, message: str, advice: str, path: DataPath) -> Effect:
    return Effect(manifest, Severity.ERROR, message, advice, Harm.TRAFFIC_CUT, path)
