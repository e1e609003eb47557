"""Services, and the ServiceMonitor that scrapes the main one."""

from collections.abc import Iterator
from typing import Any

from rngen.diagnostics.paths import DataPath, Json, dig
from rngen.diagnostics.wording import suggest
from rngen.profile.kubernetes_fields import pick
from rngen.profile.shorthands import MAIN_PORT
from rngen.render.blueprint import Blueprint, Planned, Section, named_list
from rngen.render.containers import plan_ports
from rngen.render.probes import preferred_port

_MAIN_SERVICE = ("service",)
_METRICS_PORT = "metrics"
_SCRAPE_LABEL = "monitoring.rngen/service"
_HTTP_PORT = 80


def plan_services(blueprint: Blueprint) -> Iterator[Planned]:
    values = blueprint.values
    if "service" in values:
        labels = {_SCRAPE_LABEL: blueprint.name} if "serviceMonitor" in values else {}
        yield _service(blueprint, _MAIN_SERVICE, values["service"], labels=labels)
    for name, section in values.get("services", {}).items():
        yield _service(blueprint, ("services", name), section, name=name)


def plan_service_monitor(blueprint: Blueprint) -> Iterator[Planned]:
    section, path = blueprint.values["serviceMonitor"], ("serviceMonitor",)
    _, port = backend(blueprint, path, section, _METRICS_PORT)
    if "name" not in port:
        raise blueprint.refuse(path, "a ServiceMonitor finds its port by name", "give the Service's port a name")
    options = {key: value for key, value in section.items() if key in ("path", "interval", "scrapeTimeout", "scheme")}
    yield blueprint.plan(path, section, selector={_SCRAPE_LABEL: blueprint.name}, port=port["name"], options=options)


def backend(blueprint: Blueprint, path: DataPath, section: Section, usual_port: str = MAIN_PORT) -> tuple[str, Json]:
    """The main Service's name, and the port of it that a section asks for."""
    if (service := blueprint.values.get("service")) is None:
        raise blueprint.refuse(path, f"`{path[0]}` needs a Service", "add `service: true`", "missing-value")
    if not (ports := _ports(blueprint, _MAIN_SERVICE, service)):
        raise blueprint.refuse(path, f"`{path[0]}` needs a port on the Service", "add `service.port`", "missing-value")
    name = service.get("name", blueprint.name)
    if (wanted := section.get("port")) is None:
        return name, preferred_port(ports, usual_port, MAIN_PORT)
    for port in ports:
        if wanted in (port.get("name"), str(port["port"])):
            return name, port
    fix = suggest(wanted, [str(port.get("name", port["port"])) for port in ports]) + "\nor add it to `service.ports`"
    raise blueprint.refuse((*path, "port"), f"the Service has no port `{wanted}`", fix)


def _service(blueprint: Blueprint, path: DataPath, section: Section, **variables: Any) -> Planned:
    selector = section.get("selector", blueprint.selector_labels or blueprint.values.get("podLabels"))
    return blueprint.plan(
        path,
        section,
        selector=selector or None,
        ports=_ports(blueprint, path, section) or None,
        other_fields=pick(section, "core.v1.ServiceSpec", ("selector", "ports")),
        **variables,
    )


def _ports(blueprint: Blueprint, path: DataPath, section: Section) -> list[Json]:
    own = plan_ports(blueprint, (), blueprint.values)
    if "ports" in section:
        for key, port in section["ports"].items():
            blueprint.require((*path, "ports", key), port, "port")
        declared = own + _sidecar_ports(blueprint)
        ports = named_list(section["ports"]) or []
        return [_with_target(port, declared, is_first=port is ports[0]) for port in ports]
    headless = section.get("clusterIP") == "None"
    if not own and not headless:
        fix = f"give the workload a `port`, or delete the Service with `{path[-1]}: null`"
        raise blueprint.refuse(path, f"the Service of `{blueprint.name}` has no port", fix, "missing-value")
    if section.get("type") in ("NodePort", "LoadBalancer"):
        own = [preferred_port(own, MAIN_PORT)] if own else []  # an admin or metrics port must not go public unasked
    elif path == _MAIN_SERVICE and "serviceMonitor" in blueprint.values:
        scraped = dig(blueprint.values, "serviceMonitor", "port") or _METRICS_PORT
        own = own + [p for p in _sidecar_ports(blueprint) if scraped in (p.get("name"), str(p["containerPort"]))]
    # Clients of a headless Service reach the pod itself, so no port is translated there.
    keep_numbers = headless or any(port["containerPort"] == _HTTP_PORT for port in own)
    return [_exposed(port, keep_numbers, len(own) > 1) for port in own]


def _with_target(port: Json, declared: list[Json], *, is_first: bool) -> Json:
    """Kubernetes would send traffic to the Service's own number, whether or not a container listens there."""
    if "targetPort" in port:
        return port
    names = [one["name"] for one in declared if "name" in one]
    if port.get("name") in names:
        return port | {"targetPort": port["name"]}
    if is_first and MAIN_PORT in names and all(one["containerPort"] != port["port"] for one in declared):
        return port | {"targetPort": MAIN_PORT}
    return port


def _sidecar_ports(blueprint: Blueprint) -> list[Json]:
    sidecars = blueprint.values.get("sidecars", {})
    return [port for name, sidecar in sidecars.items() for port in plan_ports(blueprint, ("sidecars", name), sidecar)]


def _exposed(port: Json, keep_number: bool, needs_name: bool) -> Json:
    number, name = port["containerPort"], port.get("name")
    exposed = {
        "name": name or (f"{port.get('protocol', 'tcp')}-{number}".lower() if needs_name else None),
        "port": _HTTP_PORT if name == MAIN_PORT and not keep_number else number,
        "targetPort": name or number,
        "protocol": port.get("protocol"),
    }
    return {key: value for key, value in exposed.items() if value is not None}
