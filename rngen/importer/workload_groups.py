"""Each workload with the Services, autoscaler, routes and other objects that are its own."""

from dataclasses import dataclass, field

from rngen.data import Json, dig
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.workload_kinds import DAEMON_SET, POD, REPLICA_SET, WORKLOAD_KINDS, WorkloadKind
from rngen.kube.workloads import Workload
from rngen.render.resources.service_monitor import ENDPOINT_OPTIONS


@dataclass
class WorkloadGroup:
    key: str
    """Its key under `workloads`."""
    workload: Workload
    services: list[Manifest] = field(default_factory=list)
    autoscaler: Manifest | None = None
    budget: Manifest | None = None
    optional: dict[str, Manifest] = field(default_factory=dict)
    """By section, such as `ingress`: those that are better as raw objects than as patched fields."""
    objects: list[Manifest] = field(default_factory=list)
    """Its own raw objects."""
    is_patched: bool = False

    @property
    def name(self) -> str:
        return self.workload.manifest.name

    @property
    def kind(self) -> WorkloadKind:
        return WORKLOAD_KINDS[self.workload.manifest.kind]

    @property
    def main_service(self) -> Manifest | None:
        return min(self.services, key=lambda service: (service.name != self.name, len(service.name)), default=None)

    @property
    def members(self) -> list[Manifest]:
        """The objects that its fields describe, its own first."""
        companions = (self.autoscaler, self.budget, *self.optional.values())
        return [self.workload.manifest, *self.services, *filter(None, companions)]


def workload_groups(index: Index) -> list[WorkloadGroup]:
    groups = _groups_by_workload(index)
    servers = {workload: group for workload, group in groups.items() if not group.kind.runs_to_completion}
    replicated = {workload: group for workload, group in servers.items() if group.kind is not DAEMON_SET}
    for service in index.of_kind("Service"):
        if "ports" in service.spec and "selector" in service.spec:
            owner = _owner(service, {"matchLabels": service.spec["selector"]}, index)
            if owner in servers:
                servers[owner].services.append(service)
    for budget in index.of_kind("PodDisruptionBudget"):
        owner = _owner(budget, budget.spec["selector"], index) if "selector" in budget.spec else None
        if owner in replicated:
            replicated[owner].budget = replicated[owner].budget or budget
    for autoscaler in index.autoscalers:
        target = index.scaled_by(autoscaler)
        owner = index.workloads.get(target) if target else None
        if owner in replicated and (dig(autoscaler.manifest.spec, "triggers") or not autoscaler.is_keda):
            replicated[owner].autoscaler = replicated[owner].autoscaler or autoscaler.manifest
    for policy in index.of_kind("NetworkPolicy"):
        selector = policy.spec.get("podSelector", {})
        owner = _owner(policy, selector, index)
        if owner in servers and owner.selector == selector:
            servers[owner].optional.setdefault("networkPolicy", policy)
    _add_routes(index, list(servers.values()))
    _add_service_monitors(index, list(servers.values()))
    _add_service_accounts(index, list(groups.values()))
    return list(groups.values())


def _groups_by_workload(index: Index) -> dict[Workload, WorkloadGroup]:
    """Of workloads that share a name, a server keeps it as its key. The others add their namespace or kind."""
    groups: dict[Workload, WorkloadGroup] = {}
    first_of_name: dict[str, Manifest] = {}
    keys = {manifest.name for manifest in index.workloads}
    for manifest, workload in sorted(index.workloads.items(), key=lambda item: item[1].kind.runs_to_completion):
        kind = WORKLOAD_KINDS[manifest.kind]
        if kind in (POD, REPLICA_SET) or manifest.api_version != kind.api_version or not workload.running:
            continue
        key = manifest.name
        first = first_of_name.setdefault(key, manifest)
        while first is not manifest and key in keys:
            key += f"-{manifest.namespace if manifest.namespace not in ('', first.namespace) else kind.name.lower()}"
        keys.add(key)
        groups[workload] = WorkloadGroup(key, workload)
    return groups


def _owner(companion: Manifest, selector: Json, index: Index) -> Workload | None:
    """Return the one workload that it selects or, of several such as a canary and its twin, the one of its name."""
    selected = index.selected_by(companion.namespace, selector)
    if len(selected) == 1:
        owner: Workload | None = selected[0]
    else:
        same_name = (index.get(kind, companion.namespace, companion.name) for kind in WORKLOAD_KINDS)
        owner = next((index.workloads.get(found) for found in same_name if found and selected), None)
    return owner if owner and owner.manifest.namespace == companion.namespace else None


def _add_routes(index: Index, groups: list[WorkloadGroup]) -> None:
    """Give each workload the first Ingress and HTTPRoute that lead to its main Service alone."""
    by_service = {
        (group.main_service.namespace, group.main_service.name): group for group in groups if group.main_service
    }
    for section, kind in (("ingress", "Ingress"), ("httpRoute", "HTTPRoute")):
        for route in index.of_kind(kind):
            names = _backends(route)
            group = by_service.get((route.namespace, names.pop())) if len(names) == 1 else None
            if group:
                group.optional.setdefault(section, route)


def _backends(route: Manifest) -> set[str]:
    backends = [route.spec["defaultBackend"]] if "defaultBackend" in route.spec else []
    for rule in route.spec.get("rules", ()):
        backends += rule.get("backendRefs", ())
        backends += [path.get("backend", {}) for path in dig(rule, "http", "paths") or ()]
    return {backend.get("service", backend).get("name", "") for backend in backends}


def _add_service_monitors(index: Index, groups: list[WorkloadGroup]) -> None:
    """Give each workload the monitor of its name, if that has one plain endpoint on its main Service."""
    for group in groups:
        service = group.main_service
        monitor = service and index.get("ServiceMonitor", service.namespace, group.name)
        if not service or not monitor or monitor.namespace != service.namespace:
            continue
        selected = dig(monitor.spec, "selector", "matchLabels") or {}
        endpoint = dig(monitor.spec, "endpoints", 0) or {}
        is_plain = monitor.spec == {"selector": {"matchLabels": selected}, "endpoints": [endpoint]}
        labels = dig(service.data, "metadata", "labels") or {}
        if (
            is_plain
            and selected
            and selected.items() <= labels.items()
            and endpoint.keys() - ENDPOINT_OPTIONS == {"port"}
        ):
            group.optional["serviceMonitor"] = monitor


def _add_service_accounts(index: Index, groups: list[WorkloadGroup]) -> None:
    """Give each ServiceAccount to its only user, or to the one of its name."""
    users: dict[Manifest, list[WorkloadGroup]] = {}
    for group in groups:
        namespace = group.workload.manifest.namespace
        account = index.get("ServiceAccount", namespace, group.workload.pod.get("serviceAccountName", ""))
        if account and account.namespace == namespace:
            users.setdefault(account, []).append(group)
    for account, candidates in users.items():
        owners = [group for group in candidates if len(candidates) == 1 or group.name == account.name]
        if owners:
            owners[0].optional["serviceAccount"] = account
