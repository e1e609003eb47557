"""Changes after which the NetworkPolicies no longer admit a container's port, or a client."""

from collections.abc import Iterator, Sequence
from itertools import product

from rngen.data import Json, dig
from rngen.diff.effect import Effect
from rngen.diff.harms.traffic import protocol, traffic_cut
from rngen.diff.scaling import workload_pairs
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.network_policies import NAMESPACE_LABEL, ingress_policies
from rngen.kube.selectors import matches
from rngen.kube.traffic import backends
from rngen.kube.usage import clients_of
from rngen.kube.workloads import Workload


def blocked_ports(old: Index, new: Index) -> Iterator[Effect]:
    """Yield the harm of each named port that was admitted, and is blocked at its old or its new number."""
    if not new.of_kind("NetworkPolicy"):
        return
    for pair in workload_pairs(old, new):
        old_ports, new_ports = _named_ports(pair.old), _named_ports(pair.new)
        for name, old_port in old_ports.items():
            new_port = new_ports.get(name, old_port)
            if new_port.get("containerPort") == old_port.get("containerPort"):
                continue
            if not _admits(_policies_of(pair.old, old), old_port):
                continue
            policies = _policies_of(pair.new, new)
            for pods, port in (("new", new_port), ("old", old_port)):
                if not _admits(policies, port):
                    message = (
                        f"{policies[0]} does not admit port {port.get('containerPort')}, "
                        f"where the {pods} pods of {pair.new.manifest} listen"
                    )
                    advice = f"admit the port by its name, `{name}`, or admit both numbers until the pods have rolled"
                    yield traffic_cut(policies[0], message, advice, ("spec", "ingress"))


def shut_out_clients(old: Index, new: Index) -> Iterator[Effect]:
    """Yield the harm of each workload that names a Service as a host, was admitted to its pods, and is no longer."""
    if not new.of_kind("NetworkPolicy"):
        return
    earlier = {pair.new: pair.old for pair in workload_pairs(old, new)}
    for service in new.authored_of("Service"):
        clients = [new.workloads[client] for client in clients_of(service, None, new) if client in new.workloads]
        for client, server in product(clients, backends(service, new) if clients else ()):
            if client not in earlier or server not in earlier or client is server:
                continue
            if _may_call(earlier[client], earlier[server], old) and not _may_call(client, server, new):
                policy = _policies_of(server, new)[0]
                message = f"{policy} does not admit the pods of {client.manifest}, which call {service}"
                yield traffic_cut(policy, message, "admit them too, or change the client first", ("spec", "ingress"))


def _policies_of(workload: Workload, index: Index) -> list[Manifest]:
    return (index.derived(ingress_policies) or {}).get(workload, [])


def _may_call(client: Workload, server: Workload, index: Index) -> bool:
    """Return whether the server's policies may admit a client, on any port."""
    policies = _policies_of(server, index)
    rules = (rule for policy in policies for rule in policy.spec.get("ingress", ()))
    peers = (peer for rule in rules for peer in rule.get("from") or [None])
    return not policies or any(peer is None or _may_select(peer, client, server, index) for peer in peers)


def _may_select(peer: Json, client: Workload, server: Workload, index: Index) -> bool:
    """Return whether a peer may stand for a client's pods. Of a namespace's labels, only its name is known."""
    namespace = index.namespace_of(client.manifest)
    if "ipBlock" in peer:
        return True
    if "namespaceSelector" in peer:
        named = dig(peer, "namespaceSelector", "matchLabels", NAMESPACE_LABEL)
    else:
        named = index.namespace_of(server.manifest)
    return (not named or not namespace or named == namespace) and matches(peer.get("podSelector", {}), client.labels)


def _named_ports(workload: Workload) -> dict[str, Json]:
    ports = (port for container in workload.running for port in container.data.get("ports", ()))
    return {port["name"]: port for port in ports if "name" in port}


def _admits(policies: Sequence[Manifest], port: Json) -> bool:
    """Return whether any peer may reach a container's port. Pods that no policy selects admit everything."""
    rules = (rule for policy in policies for rule in policy.spec.get("ingress", ()))
    return not policies or any(_rule_admits(rule, port) for rule in rules)


def _rule_admits(rule: Json, port: Json) -> bool:
    for allowed in rule.get("ports", ()):
        if protocol(allowed) != protocol(port):
            continue
        first = allowed.get("port")
        if first in (None, port["name"]):
            return True
        if isinstance(first, int) and first <= port.get("containerPort", 0) <= allowed.get("endPort", first):
            return True
    return not rule.get("ports")
