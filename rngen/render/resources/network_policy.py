"""The NetworkPolicy: who may connect to a workload, and where it and its jobs may connect."""

from collections.abc import Iterator

from rngen.data import Json
from rngen.kube.network_policies import NAMESPACE_LABEL
from rngen.profile.workload import NAME_LABEL
from rngen.render.context import MetadataVariables, ObjectPlan, RenderContext
from rngen.render.resources.jobs import pod_name_label

_SECTION = ("networkPolicy",)
_DNS = {"ports": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}]}


class NetworkPolicyVariables(MetadataVariables):
    selector: Json
    policy_types: list[str]
    ingress: list[Json] | None
    egress: list[Json] | None


def plan_network_policies(context: RenderContext) -> Iterator[ObjectPlan]:
    section = context.values["networkPolicy"]
    sources = context.source_map(_SECTION)
    sources.derived(("spec", "podSelector"), _SECTION)
    ingress: list[Json] = section.get("ingress", [])
    egress: list[Json] | None = section.get("egress")
    peers = _peers(context)
    if peers and isinstance(ingress, list):
        sources.derived(("spec", "ingress", len(ingress)), _SECTION)
        ingress = [*ingress, {"from": peers}]
    if isinstance(egress, list) and section.get("allowDns", True):
        sources.derived(("spec", "egress", len(egress)), _SECTION)
        egress = [*egress, _DNS]
    has_route = "ingress" in context.values or "httpRoute" in context.values
    if has_route and not ingress and "policyTypes" not in section:
        message = f"this policy lets nothing in, so the route to `{context.name}` would time out"
        raise context.refuse(_SECTION, message, "list the ingress controller's namespace under `fromNamespaces`")
    policy_types = section.get("policyTypes", ["Ingress"] if egress is None else ["Ingress", "Egress"])
    variables: NetworkPolicyVariables = {
        **context.metadata(section),
        "selector": _selector(context, context),
        "policy_types": policy_types,
        "ingress": ingress or None,
        "egress": egress,
    }
    yield ObjectPlan(_SECTION, variables, sources)

    jobs = _job_labels(context)
    if jobs and isinstance(policy_types, list) and "Egress" in policy_types:
        # They hold the same credentials. One selector cannot match both their pods and the workload's.
        for_jobs: NetworkPolicyVariables = {
            **variables,
            "name": f"{variables['name']}-jobs",
            "selector": {"matchExpressions": [{"key": NAME_LABEL, "operator": "In", "values": jobs}]},
            "policy_types": ["Egress"],
            "ingress": None,
        }
        yield ObjectPlan(_SECTION, for_jobs, sources)


def _selector(context: RenderContext, workload: RenderContext) -> Json:
    """Return the selector of a workload's pods. Raises InputError for a Job without labels, as that selects all."""
    if workload.kind.runs_to_completion and not workload.selector_labels:
        message = f"the pods of `{workload.name}` have no label by which this policy could select them"
        raise context.refuse(_SECTION, message, f"give `{workload.name}` some `podLabels`", "missing-value")
    return workload.selector


def _peers(context: RenderContext) -> list[Json]:
    section = context.values["networkPolicy"]
    peers: list[Json] = []
    for position, name in enumerate(section.get("fromWorkloads", ())):
        peers += _pods_of(context, position, name)
    for namespace in section.get("fromNamespaces", ()):
        peers.append(_in_namespace(namespace))
    return peers


def _job_labels(context: RenderContext) -> list[str]:
    jobs = [*context.values.get("jobs", ()), *context.values.get("cronJobs", ())]
    return [pod_name_label(context.name, job) for job in dict.fromkeys(jobs)]


def _pods_of(context: RenderContext, position: int, name: str) -> Iterator[Json]:
    """Yield peers for a workload's own pods and for those of its jobs, which need what it needs."""
    profile = context.profile
    if name not in profile.workload_names:
        path = (*_SECTION, "fromWorkloads", position)
        raise context.refuse(path, f"this profile has no workload `{name}`", profile.suggest_workload(name))
    peer = RenderContext(profile, profile.workload(name), context.version)
    elsewhere = {}
    if peer.namespace != context.namespace:
        if peer.namespace is None:
            message = f"`{name}` has no namespace, so a policy in `{context.namespace}` cannot name its pods"
            raise context.refuse((*_SECTION, "fromWorkloads", position), message, "set the profile's `namespace`")
        elsewhere = _in_namespace(peer.namespace)
    yield elsewhere | {"podSelector": _selector(context, peer)}
    for label in _job_labels(peer):
        yield elsewhere | {"podSelector": {"matchLabels": {NAME_LABEL: label}}}


def _in_namespace(namespace: str) -> Json:
    return {"namespaceSelector": {"matchLabels": {NAMESPACE_LABEL: namespace}}}
