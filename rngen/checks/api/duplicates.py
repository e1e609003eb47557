"""Rules on names and objects that are defined twice."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import Json
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.traffic import backends, target_port
from rngen.kube.violation import REJECTED, Violation
from rngen.kube.workloads import Container, Workload

_AMBIGUOUS = "Server-side apply refuses the object, and a later client-side apply may delete both entries."


def repeats(keys: Sequence[Hashable]) -> Iterator[tuple[int, Any]]:
    """Yield the position and value of each key that has come before. Empty keys do not count."""
    seen = set()
    for position, key in enumerate(keys):
        if key and key in seen:
            yield position, key
        seen.add(key)


@rule("duplicate-name", Severity.ERROR, Category.API, Workload)
def duplicate_name(workload: Workload, index: Index) -> Outcomes:
    """A pod has two containers, volumes, ports, mounts, sysctls or variables of one name.

    Init containers share their names with the others. A variable or a port number that is listed twice is a warning:
    the API server accepts it, but server-side apply does not. So is a port name that two containers use and a Service
    targets, as it reaches only the first. Otherwise that is a note.

    Bad:
        pod: {volumes: [{name: cache, emptyDir: {}}, {name: cache, configMap: {name: shop}}]}

    Good:
        pod: {volumes: [{name: cache, emptyDir: {}}, {name: settings, configMap: {name: shop}}]}
    """
    manifest = workload.manifest
    containers = workload.containers
    volumes = workload.pod.get("volumes", ())
    if len(volumes) > 1:
        for position, name in repeats([volume.get("name") for volume in volumes]):
            path = (*workload.pod_path, "volumes", position, "name")
            yield Violation(
                manifest, path, f"{manifest} has two volumes named `{name}`", REJECTED, "rename one of them"
            )
    sysctls = workload.pod.get("securityContext", {}).get("sysctls")
    if sysctls:
        for position, name in repeats([sysctl.get("name") for sysctl in sysctls]):
            path = (*workload.pod_path, "securityContext", "sysctls", position, "name")
            yield Violation(manifest, path, f"{manifest} sets `{name}` twice", REJECTED, "keep one entry")
    if len(containers) > 1:
        for position, name in repeats([container.name for container in containers]):
            path = (*containers[position].path, "name")
            message = f"{manifest} has two containers named `{name}`"
            yield Violation(manifest, path, message, REJECTED, "rename one of them")
        yield from _shared_port_names(workload, index)
    for container in containers:
        for field, find in _WITHIN_A_CONTAINER:
            items = container.data.get(field, ())
            if len(items) > 1:
                yield from find(container, items)


def _shared_port_names(workload: Workload, index: Index) -> Iterator[Violation]:
    owners: dict[str, Container] = {}
    for container in workload.running:
        for position, port in enumerate(container.data.get("ports", ())):
            name = port.get("name")
            if not name:
                continue
            owner = owners.setdefault(name, container)
            if owner is not container:
                message = f"{container} has a port named `{name}`, and so has `{owner.name}`"
                why = f"A Service that targets `{name}` reaches only `{owner.name}`."
                path = (*container.path, "ports", position, "name")
                is_targeted = (workload, name) in index.derived(_targeted_ports)
                severity = Severity.WARNING if is_targeted else Severity.NOTE
                yield Violation(workload.manifest, path, message, why, "rename one of them", (), severity)


def _targeted_ports(index: Index) -> set[tuple[Workload, str | int | None]]:
    """Return each workload with each port name that a Service targets."""
    return {
        (workload, target_port(port))
        for service in index.of_kind("Service")
        for port in service.spec.get("ports", ())
        if isinstance(target_port(port), str)
        for workload in backends(service, index)
    }


def _in_ports(container: Container, ports: list[Json]) -> Iterator[Violation]:
    for position, name in repeats([port.get("name") for port in ports]):
        path = (*container.path, "ports", position, "name")
        message = f"{container} has two ports named `{name}`"
        yield Violation(container.manifest, path, message, REJECTED, "rename one of them")
    numbers = [(port.get("containerPort"), port.get("protocol") or "TCP") for port in ports]
    for position, (number, _) in repeats(numbers):
        if number:
            path = (*container.path, "ports", position)
            message = f"{container} lists the port {number} twice"
            yield Violation(container.manifest, path, message, _AMBIGUOUS, "keep one entry", (), Severity.WARNING)


def _in_mounts(container: Container, mounts: list[Json]) -> Iterator[Violation]:
    for position, place in repeats([mount.get("mountPath") for mount in mounts]):
        path = (*container.path, "volumeMounts", position, "mountPath")
        message = f"{container} mounts `{place}` twice"
        yield Violation(container.manifest, path, message, REJECTED, "remove one mount, or give it another path")


def _in_env(container: Container, env: list[Json]) -> Iterator[Violation]:
    for position, name in repeats([variable.get("name") for variable in env]):
        path = (*container.path, "env", position, "name")
        message = f"{container} sets `{name}` twice"
        why = f"The later value wins. {_AMBIGUOUS}"
        yield Violation(container.manifest, path, message, why, "keep one entry", (), Severity.WARNING, is_private=True)


_WITHIN_A_CONTAINER = (("ports", _in_ports), ("volumeMounts", _in_mounts), ("env", _in_env))


@rule("duplicate-object", Severity.ERROR, Category.API, Index, reach=Reach.LINKED)
def duplicate_object(index: Index, _: Index) -> Outcomes:
    """Two objects have the same kind, namespace and name.

    The cluster holds only one. It is a warning where the two are equal, or are in different manifest files, which may
    be meant for different clusters: check each of those on its own.

    Bad:
        ConfigMap/one: {metadata: {name: settings}, data: {mode: fast}}
        ConfigMap/two: {metadata: {name: settings}, data: {mode: safe}}

    Good:
        ConfigMap/one: {data: {mode: fast}}
        ConfigMap/two: {data: {mode: safe}}
    """
    firsts: dict[tuple[str, str, str, str], Manifest] = {}
    for manifest in index.authored:
        identity = (manifest.group, manifest.kind, index.namespace_of(manifest), manifest.name)
        first = firsts.setdefault(identity, manifest)
        if first is not manifest and manifest.name:
            yield _defined_again(manifest, first, index)


def _defined_again(manifest: Manifest, first: Manifest, index: Index) -> Violation:
    path = ("metadata", "name")
    here = manifest.origin.locate(manifest, path)
    there = first.origin.locate(first, path)
    is_certain = manifest.data != first.data and (index.profile is not None or here.file == there.file)
    message = f"{manifest} is defined twice"
    why = "kubectl applies one over the other, and Helm and Kustomize refuse the pair."
    severity = None if is_certain else Severity.WARNING
    return Violation(manifest, path, message, why, "remove or rename one", severity=severity, related=there)
