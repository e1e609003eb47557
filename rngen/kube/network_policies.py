"""Which NetworkPolicies apply to a workload, and which ports their rules open."""

from rngen.data import Json
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.selectors import Selection
from rngen.kube.traffic import Entrance, declared_ports
from rngen.kube.workloads import Workload

NAMESPACE_LABEL = "kubernetes.io/metadata.name"
_MOST_POLICIES_PER_WORKLOAD = 100


def selected_workloads(policy: Manifest, index: Index) -> Selection[Workload]:
    return index.selected_by(policy.namespace, policy.spec.get("podSelector", {}))


def ingress_policies(index: Index) -> dict[Workload, list[Manifest]] | None:
    """Return the policies that limit what reaches each workload, or None if they average over 100 for a workload."""
    selections = {
        policy: selected_workloads(policy, index)
        for policy in index.authored_of("NetworkPolicy")
        if "Ingress" in (policy.spec.get("policyTypes") or ["Ingress"])
    }
    if sum(map(len, selections.values())) > _MOST_POLICIES_PER_WORKLOAD * len(index.workloads):
        return None
    policies: dict[Workload, list[Manifest]] = {}
    # The narrowest policy comes first, as that is the one written for the workload.
    for policy in sorted(selections, key=lambda policy: len(selections[policy])):
        for workload in selections[policy]:
            if not workload.pod.get("hostNetwork"):
                policies.setdefault(workload, []).append(policy)
    return policies


def opens_port(rule: Json, entrance: Entrance) -> bool:
    """Return whether an ingress rule covers a pod's port, by name, number or range. The protocol is not compared."""
    if not rule.get("ports"):
        return True
    spellings = {entrance.port}
    for declared in declared_ports(entrance.workload):
        if entrance.port in (declared.get("name"), declared.get("containerPort")):
            spellings |= {declared.get("name"), declared.get("containerPort")}
    numbers = [spelling for spelling in spellings if isinstance(spelling, int)]
    if not numbers:
        return True  # the pod has no port of that name, so the policy is not what is in the way
    for port in rule["ports"]:
        first = port.get("port")
        if first is None or first in spellings:
            return True
        if isinstance(first, int) and first <= numbers[0] <= port.get("endPort", first):
            return True
    return False
