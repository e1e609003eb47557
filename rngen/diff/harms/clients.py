"""Changes that cut a Service off from the clients that go on running: its pods stop, or a policy shuts them out."""

from collections.abc import Iterator
from typing import NamedTuple

from rngen.data import Json, dig
from rngen.diagnostics.wording import listed
from rngen.diff.effect import Effect
from rngen.diff.harms.policies import policies_of
from rngen.diff.harms.traffic import traffic_cut
from rngen.diff.scaling import workload_pairs
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.network_policies import NAMESPACE_LABEL, opens_port
from rngen.kube.routes import ROUTE_KINDS
from rngen.kube.traffic import Entrance, backends, target_port
from rngen.kube.usage import clients_of, users_of
from rngen.kube.workload_kinds import JOB
from rngen.kube.workloads import Workload


def lost_clients(old: Index, new: Index) -> Iterator[Effect]:
    earlier = {pair.new: pair.old for pair in workload_pairs(old, new)}
    for after in new.authored_of("Service"):
        before = old.get("Service", after.namespace, after.name)
        if before:
            yield from _stopped(before, after, old, new)
            yield from _shut_out(before, after, old, new, earlier)


def _stopped(before: Manifest, after: Manifest, old: Index, new: Index) -> Iterator[Effect]:
    coming = backends(after, new)
    if (
        not coming
        or any(_runs(one, new) for one in coming)
        or not any(_runs(one, old) for one in backends(before, old))
    ):
        return
    routes = [user for user in users_of("Service", after.namespace, after.name, new) if user.kind in ROUTE_KINDS]
    users = [*map(str, routes), *(str(client.manifest) for client in _running_clients(after, new))]
    if after.spec.get("type") in ("LoadBalancer", "NodePort"):
        users.append("its outside address")
    if users:
        message = f"every pod behind {after} stops, while it is in use through {listed(users, most=3)}"
        yield traffic_cut(after, message, "keep a pod until nothing calls it", ("spec", "selector"))


def _shut_out(
    before: Manifest, after: Manifest, old: Index, new: Index, earlier: dict[Workload, Workload]
) -> Iterator[Effect]:
    if not new.of_kind("NetworkPolicy"):
        return
    clients = [client for client in _running_clients(after, new) if client in earlier]
    for server in backends(after, new) if clients else ():
        if server not in earlier or not _runs(server, new):
            continue
        admitted_before = _admissions(before, earlier[server], old)
        admitted = _admissions(after, server, new)
        for client in clients:
            is_lost = _is_admitted(earlier[client], admitted_before, old) and not _is_admitted(client, admitted, new)
            if is_lost and client is not server:
                policy = policies_of(server, new)[0]
                message = f"{policy} does not admit the pods of {client.manifest}, which call {after}"
                yield traffic_cut(policy, message, "admit them too, or change the client first", ("spec", "ingress"))


def _runs(workload: Workload, index: Index) -> bool:
    """Return whether a workload goes on having pods. Zero replicas switch an HPA off, but not KEDA."""
    if workload.kind is JOB or workload.manifest.spec.get("suspend"):
        return False
    return workload.replicas != 0 or any(autoscaler.is_keda for autoscaler in index.autoscalers_of(workload))


def _running_clients(service: Manifest, index: Index) -> list[Workload]:
    """Return the workloads that name a Service as a host, themselves or in a ConfigMap."""
    manifests = []
    for client in clients_of(service, None, index):
        is_config_map = client.kind == "ConfigMap"
        manifests += users_of(client.kind, client.namespace, client.name, index) if is_config_map else [client]
    workloads = (index.workloads[manifest] for manifest in dict.fromkeys(manifests) if manifest in index.workloads)
    return [workload for workload in workloads if _runs(workload, index)]


class _Admission(NamedTuple):
    """Whom one ingress rule may admit. Of a namespace's labels, only its name is known."""

    namespaces: set[str]
    """All of their pods. An empty name stands for any namespace."""
    workloads: set[Workload]


def _admissions(service: Manifest, server: Workload, index: Index) -> list[_Admission]:
    """Return whom the policies admit to a workload, on any port of its Service."""
    policies = policies_of(server, index)
    if not policies:
        return [_Admission({""}, set())]
    entrances = [Entrance(service, server, target_port(port)) for port in service.spec.get("ports") or [{}]]
    return [
        admission
        for policy in policies
        for rule, admission in index.derived(_admissions_by_policy)[policy]
        if any(opens_port(rule, entrance) for entrance in entrances)
    ]


def _is_admitted(client: Workload, admissions: list[_Admission], index: Index) -> bool:
    return any(client in one.workloads or _is_among(client, one.namespaces, index) for one in admissions)


def _is_among(workload: Workload, namespaces: set[str], index: Index) -> bool:
    own = index.namespace_of(workload.manifest)
    return "" in namespaces or own in namespaces or (not own and bool(namespaces))


def _admissions_by_policy(index: Index) -> dict[Manifest, list[tuple[Json, _Admission]]]:
    return {
        policy: [(rule, _admission(rule, policy, index)) for rule in policy.spec.get("ingress", ())]
        for policy in index.of_kind("NetworkPolicy")
    }


def _admission(rule: Json, policy: Manifest, index: Index) -> _Admission:
    admission = _Admission(set() if rule.get("from") else {""}, set())
    for peer in rule.get("from", ()):
        namespace = index.namespace_of(policy)
        if "ipBlock" in peer or "namespaceSelector" in peer:
            namespace = dig(peer, "namespaceSelector", "matchLabels", NAMESPACE_LABEL) or ""
        if peer.get("podSelector"):
            selected = index.all_pods.select(peer["podSelector"])
            admission.workloads.update(one for one in selected if _is_among(one, {namespace}, index))
        else:
            admission.namespaces.add(namespace)
    return admission
