"""The NetworkPolicy: who may connect to a workload."""

from collections.abc import Iterator

from rngen.diagnostics.paths import Json
from rngen.diagnostics.wording import suggest
from rngen.render.blueprint import NAME_LABEL, Blueprint, Planned, Section
from rngen.render.jobs import pod_name_label

_SECTION = ("networkPolicy",)
_NAMESPACE_LABEL = "kubernetes.io/metadata.name"
_DNS = {"ports": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}]}


def plan_network_policy(blueprint: Blueprint) -> Iterator[Planned]:
    section: Section = blueprint.values["networkPolicy"]
    peers = [peer for entry in enumerate(section.get("fromWorkloads", ())) for peer in _pods_of(blueprint, *entry)]
    peers += [{"namespaceSelector": {"matchLabels": {_NAMESPACE_LABEL: n}}} for n in section.get("fromNamespaces", ())]
    ingress, egress = section.get("ingress", []), section.get("egress")
    if peers and isinstance(ingress, list):
        ingress = [*ingress, {"from": peers}]
    if isinstance(egress, list) and section.get("allowDns", True):
        egress = [*egress, _DNS]
    policy_types = section.get("policyTypes", ["Ingress"] if egress is None else ["Ingress", "Egress"])
    if not ingress and "policyTypes" not in section and not {"ingress", "httpRoute"}.isdisjoint(blueprint.values):
        message = f"this policy lets nothing in, so the route to `{blueprint.name}` would time out"
        raise blueprint.refuse(_SECTION, message, "list the ingress controller's namespace under `fromNamespaces`")
    yield blueprint.plan(
        _SECTION,
        section,
        selector=blueprint.selector,
        policy_types=policy_types,
        ingress=ingress or None,
        egress=egress,
    )


def _pods_of(blueprint: Blueprint, position: int, name: str) -> Iterator[Json]:
    """A workload's own pods, and those of its jobs, which need what it needs."""
    profile = blueprint.profile
    if name not in profile.workload_names:
        path = (*_SECTION, "fromWorkloads", position)
        raise blueprint.refuse(path, f"this profile has no workload `{name}`", suggest(name, profile.workload_names))
    peer = Blueprint(profile, profile.workload(name), blueprint.version)
    yield {"podSelector": peer.selector}
    for job in peer.values.get("jobs", {}) | peer.values.get("cronJobs", {}):
        yield {"podSelector": {"matchLabels": {NAME_LABEL: pod_name_label(name, job)}}}
