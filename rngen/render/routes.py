"""Ways in from outside the cluster: an Ingress or an HTTPRoute."""

from collections.abc import Iterator

from rngen.diagnostics.paths import dig
from rngen.profile.kubernetes_fields import pick, typed_spec
from rngen.render.blueprint import Blueprint, Planned, Section
from rngen.render.services import backend


def plan_ingress(blueprint: Blueprint) -> Iterator[Planned]:
    section: Section = blueprint.values["ingress"]
    path = ("ingress",)
    blueprint.refuse_together(path, section, "tlsSecret", "tls")
    for short in ("host", "path", "port"):
        blueprint.refuse_together(path, section, short, "rules")
    service, port = backend(blueprint, path, section)
    if "rules" not in section and ("defaultBackend" not in section or "path" in section):
        # Without a host it would catch the traffic for every name that points at the controller.
        blueprint.require(path, section, "host")
    hosts = section.get("host", [])
    rules = section["rules"] if isinstance(section.get("rules"), list) else []
    secured = hosts or [host for rule in rules if (host := dig(rule, "host"))]
    yield blueprint.plan(
        path,
        section,
        hosts=hosts,
        paths=section.get("path", ["/"]),
        tls=[{"hosts": secured, "secretName": section["tlsSecret"]}] if "tlsSecret" in section else section.get("tls"),
        service=service,
        port={"name": port["name"]} if "name" in port else {"number": port["port"]},
        other_fields=pick(section, "networking.v1.IngressSpec", ("tls",)),
    )


def plan_http_route(blueprint: Blueprint) -> Iterator[Planned]:
    section, path = blueprint.values["httpRoute"], ("httpRoute",)
    blueprint.refuse_together(path, section, "path", "rules")
    service, port = backend(blueprint, path, section)
    parents = section.get("parentRefs", [])
    if "gateway" in section or not parents:
        blueprint.require(path, section, "gateway")
        namespace, _, name = section["gateway"].rpartition("/")
        parents = [{"name": name} | ({"namespace": namespace} if namespace else {}), *parents]
    matches = [{"path": {"type": "PathPrefix", "value": prefix}} for prefix in section.get("path", ["/"])]
    backends = {"backendRefs": [{"name": service, "port": port["port"]}]}
    rules = [
        rule if "backendRefs" in rule or "RequestRedirect" in repr(rule.get("filters")) else rule | backends
        for rule in section.get("rules", [{"matches": matches}])
    ]
    spec = typed_spec("gateway.networking.k8s.io/v1", "HTTPRoute", parentRefs=parents, rules=rules)
    yield blueprint.plan(path, section, parents=spec["parentRefs"], hosts=section.get("host"), rules=spec["rules"])
