"""Objects that run pods, seen alike whatever their kind."""

from enum import Enum

from rngen.diagnostics.paths import DataPath, Json, dig
from rngen.kube.manifest import Manifest
from rngen.kube.quantities import milli

_TEMPLATE = ("spec", "template")
POD_TEMPLATE_PATHS: dict[str, DataPath] = {
    "Deployment": _TEMPLATE,
    "StatefulSet": _TEMPLATE,
    "ReplicaSet": _TEMPLATE,
    "Rollout": _TEMPLATE,
    "DaemonSet": _TEMPLATE,
    "Job": _TEMPLATE,
    "CronJob": ("spec", "jobTemplate", *_TEMPLATE),
    "Pod": (),
}
SCALABLE_KINDS = frozenset({"Deployment", "StatefulSet", "ReplicaSet", "Rollout"})


class Role(Enum):
    APP = "container"
    NATIVE_SIDECAR = "native sidecar"
    INIT = "init container"


class Container:
    __slots__ = ("data", "manifest", "name", "path", "role")

    def __init__(self, manifest: Manifest, path: DataPath, data: Json, role: Role) -> None:
        self.manifest = manifest
        self.path = path
        self.data = data
        self.role = role
        self.name: str = data.get("name", "")

    def limit(self, resource: str) -> int | None:
        """In thousandths of a core or byte."""
        limit = dig(self.data, "resources", "limits", resource)
        return None if limit is None else milli(limit)

    def request(self, resource: str) -> int | None:
        """In thousandths. A limit stands in for a missing request, as it does in the Pod."""
        request = dig(self.data, "resources", "requests", resource)
        return self.limit(resource) if request is None else milli(request)


class Workload:
    """An object with a pod template, or a Pod."""

    __slots__ = ("containers", "labels", "manifest", "pod", "pod_path", "running", "template", "template_path")

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.template_path = POD_TEMPLATE_PATHS[manifest.kind]
        self.template: Json = dig(manifest.data, *self.template_path) or {}
        self.labels: dict[str, str] = dig(self.template, "metadata", "labels") or {}
        self.pod_path = (*self.template_path, "spec")
        self.pod: Json = self.template.get("spec", {})
        self.containers = [
            Container(manifest, (*self.pod_path, "containers", position), data, Role.APP)
            for position, data in enumerate(self.pod.get("containers", ()))
        ]
        for position, data in enumerate(self.pod.get("initContainers", ())):
            role = Role.NATIVE_SIDECAR if data.get("restartPolicy") == "Always" else Role.INIT
            self.containers.append(Container(manifest, (*self.pod_path, "initContainers", position), data, role))
        self.running = [container for container in self.containers if container.role is not Role.INIT]
        """The containers that live as long as the pod, which are those that an HPA counts."""

    @property
    def selector(self) -> Json | None:
        return self.manifest.spec.get("selector")

    @property
    def replicas(self) -> int | None:
        return self.manifest.spec.get("replicas")
