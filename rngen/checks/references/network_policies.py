"""Rules on NetworkPolicies."""

import re
from collections.abc import Iterator
from itertools import islice

from rngen.checks.references.near_misses import near_miss
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import Json, dig
from rngen.diagnostics.finding import Severity, Skipped
from rngen.diagnostics.wording import suggest
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.monitors import scrape_entrances
from rngen.kube.network_policies import NAMESPACE_LABEL, ingress_policies, opens_port, selected_workloads
from rngen.kube.routes import outside_entrances
from rngen.kube.traffic import Entrance, port_names
from rngen.kube.violation import Violation

_MOST_COMPARED = 50
_SCRAPER = re.compile("prometheus|monitoring|observability|vmagent|alloy|grafana-agent|otel|collector")
_ROUTER = re.compile("ingress|gateway|traefik|envoy|contour|kong|haproxy|istio")
_OTHER_POLICY_GROUPS = ("cilium.io", "projectcalico.org", "policy.networking.k8s.io", "antrea.io")


@rule("policy-misses-pods", Severity.WARNING, Category.REFERENCES, Manifest, "NetworkPolicy", reach=Reach.LINKED)
def policy_misses_pods(policy: Manifest, index: Index) -> Outcomes:
    """A NetworkPolicy's selector or named port misses the workload that it is for.

    A policy that selects no pod neither protects nor admits anything. A port's name is that of a container's port, not
    of the Service's, and a rule for a name that the pods do not declare admits nothing.

    Bad:
        NetworkPolicy: {spec: {podSelector: {matchLabels: {app: shop}}, ingress: [{ports: [{port: web}]}]}}

    Good:
        NetworkPolicy: {spec: {podSelector: {matchLabels: {app: shop}}, ingress: [{ports: [{port: http}]}]}}
    """
    selector = policy.spec.get("podSelector")
    if not selector:
        return
    workloads = selected_workloads(policy, index)
    if not workloads:
        miss = near_miss(policy, selector, index)
        if miss and miss.workload:
            path = ("spec", "podSelector", *miss.path)
            why = f"{miss.cause} Its rules apply to nothing."
            yield Violation(policy, path, f"{policy} selects no pod", why, "select labels of the pod template")
        else:
            yield Skipped(str(policy), "the pods that it selects are not in the input")
        return
    if len(workloads) > _MOST_COMPARED:
        return
    for rule_position, ingress in enumerate(policy.spec.get("ingress", ())):
        for position, port in enumerate(ingress.get("ports", ())):
            name = port.get("port")
            names = index.derived_from(workloads, port_names)
            if isinstance(name, str) and name not in names:
                yield Violation(
                    policy,
                    ("spec", "ingress", rule_position, "ports", position, "port"),
                    f"{policy} opens a port named `{name}`, which {workloads[0].manifest} does not declare",
                    "The name stands for no port, so it admits nothing.",
                    suggest(name, names) if names else "use the port's number",
                )


@rule("policy-blocks-traffic", Severity.WARNING, Category.REFERENCES, Index)
def policy_blocks_traffic(_: Index, index: Index) -> Outcomes:
    """NetworkPolicies shut out a workload's own route, load balancer or scrape.

    Once a policy selects a pod, only what some policy admits gets in. A port there is the pod's, not the Service's. A
    `podSelector` alone admits pods of the same namespace, while ingress controllers and Prometheus mostly run in their
    own. A load balancer's clients are outside the cluster, so they need an `ipBlock` or a rule without `from`.

    A peer that may be the controller or Prometheus passes. If a policy from elsewhere admits them, waive this rule.

    Bad:
        Ingress: {spec: {defaultBackend: {service: {name: shop, port: {name: http}}}}}
        NetworkPolicy: {spec: {podSelector: {}, ingress: [{from: [{podSelector: {}}]}]}}

    Good:
        Ingress: {spec: {defaultBackend: {service: {name: shop, port: {name: http}}}}}
        NetworkPolicy:
          spec:
            podSelector: {}
            ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}}]}]
    """
    if not index.of_kind("NetworkPolicy"):
        return
    policies = ingress_policies(index)
    if policies is None or any(manifest.group.endswith(_OTHER_POLICY_GROUPS) for manifest in index.manifests):
        yield Skipped("NetworkPolicy", "the policies overlap too much, or a network plugin's own may admit more")
        return
    reported = set()
    for entrance in (*outside_entrances(index), *scrape_entrances(index)):
        selecting = policies.get(entrance.workload)
        if not selecting or not entrance.port or (entrance.source, entrance.workload) in reported:
            continue
        rules = list(_rules_for_port(selecting, entrance))
        if not any(_may_admit(ingress, entrance, index) for ingress in rules):
            reported.add((entrance.source, entrance.workload))
            yield _blocked(selecting[0], entrance, is_port_open=bool(rules))


def _rules_for_port(policies: list[Manifest], entrance: Entrance) -> Iterator[Json]:
    for policy in policies:
        yield from (ingress for ingress in policy.spec.get("ingress", ()) if opens_port(ingress, entrance))


def _may_admit(ingress: Json, entrance: Entrance, index: Index) -> bool:
    peers = ingress.get("from")
    if not peers or any("ipBlock" in peer for peer in peers):
        return True
    return entrance.source.kind != "Service" and any(_may_be_the_sender(peer, entrance, index) for peer in peers)


def _may_be_the_sender(peer: Json, entrance: Entrance, index: Index) -> bool:
    """Return whether a peer may select the pods of the ingress controller, or of Prometheus for a monitor."""
    sender, other_sender = (_SCRAPER, _ROUTER) if entrance.source.kind.endswith("Monitor") else (_ROUTER, _SCRAPER)
    namespace = index.namespace_of(entrance.workload.manifest)
    if sender.search(str(peer)):
        return True
    if "namespaceSelector" in peer:
        named = dig(peer, "namespaceSelector", "matchLabels", NAMESPACE_LABEL)
        if named != namespace:
            return not other_sender.search(str(peer))
    selector = peer.get("podSelector", {})
    workloads = index.selected_by(namespace, selector)
    if not workloads:
        return not other_sender.search(str(peer))
    if not selector and sender.search(namespace):
        return True
    others = (workload for workload in islice(workloads, _MOST_COMPARED) if workload is not entrance.workload)
    return any(sender.search(container.data.get("image", "")) for other in others for container in other.running)


def _blocked(policy: Manifest, entrance: Entrance, *, is_port_open: bool) -> Violation:
    source = entrance.source
    effect = "Its requests time out, although the pods are Ready."
    if source.kind == "Service":
        advice = "admit the clients' addresses with an `ipBlock`, or open the port with no `from`"
    elif source.kind.endswith("Monitor"):
        effect = "Every scrape times out."
        advice = "admit the namespace of Prometheus"
    else:
        advice = "admit the namespace of the ingress controller or gateway"
    if is_port_open:
        cause = f"No peer that may reach the pods' port `{entrance.port}` is its sender."
    else:
        cause = f"No rule opens the pods' port `{entrance.port}`."
        advice += f", on port `{entrance.port}`"
    message = f"{policy} shuts {source} out of {entrance.workload.manifest}"
    return Violation(policy, ("spec", "ingress"), message, f"{cause} {effect}", advice)
