"""Container ports that move to a number which the NetworkPolicies do not admit."""

from collections.abc import Iterator, Sequence

from rngen.data import Json
from rngen.diff.effect import Effect
from rngen.diff.harms.traffic import protocol, traffic_cut
from rngen.diff.scaling import workload_pairs
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.network_policies import ingress_policies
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
            if not _admits(policies_of(pair.old, old), old_port):
                continue
            policies = policies_of(pair.new, new)
            for pods, port in (("new", new_port), ("old", old_port)):
                if not _admits(policies, port):
                    message = (
                        f"{policies[0]} does not admit port {port.get('containerPort')}, "
                        f"where the {pods} pods of {pair.new.manifest} listen"
                    )
                    advice = f"admit the port by its name, `{name}`, or admit both numbers until the pods have rolled"
                    yield traffic_cut(policies[0], message, advice, ("spec", "ingress"))


def policies_of(workload: Workload, index: Index) -> list[Manifest]:
    return (index.derived(ingress_policies) or {}).get(workload, [])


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
