"""One container, as the pod template lays it out."""

from rngen.diagnostics.paths import DataPath, Json
from rngen.profile.kubernetes_fields import pick
from rngen.profile.values import SAME_AS_REQUEST
from rngen.render.blueprint import Blueprint, Section, named_list
from rngen.render.probes import plan_probes

_LAID_OUT = ("name", "image", "command", "args", "ports", "env", "resources", "volumeMounts", "lifecycle")


def plan_container(
    blueprint: Blueprint, path: DataPath, section: Section, name: str | int, sleep_seconds: int = 0
) -> Json:
    """`name` is its key in the profile, which is a position where the author gave a list without names."""
    blueprint.require(path, section, "image", *(["name"] if type(name) is int else []))
    ports = plan_ports(blueprint, path, section)
    probes = plan_probes(blueprint, path, section.get("probes", {}), ports, section.get("startupSeconds"))
    return {
        "name": section.get("name", name),
        "image": section["image"],
        "command": section.get("command"),
        "args": section.get("args"),
        "ports": ports or None,
        "env": [_variable(*entry) for entry in section["env"].items()] if section.get("env") else None,
        "resources": _resources(section["resources"]) if "resources" in section else None,
        "volume_mounts": named_list(section.get("volumeMounts")),
        "startup_probe": probes.get("startup"),
        "readiness_probe": probes.get("readiness"),
        "liveness_probe": probes.get("liveness"),
        "lifecycle": _with_sleep(section.get("lifecycle"), section.get("preStopSeconds", sleep_seconds)),
        "other_fields": pick(section, "core.v1.Container", _LAID_OUT),
    }


def plan_ports(blueprint: Blueprint, path: DataPath, section: Section) -> list[Json]:
    for key, port in section.get("ports", {}).items():
        blueprint.require((*path, "ports", key), port, "containerPort")
    return named_list(section.get("ports")) or []


def _variable(name: str | int, entry: Json) -> Json:
    variable: Json = {"name": name} if type(name) is str else {}
    for key, value in entry.items():
        if key in ("value", "name", "valueFrom"):
            variable[key] = value
        else:
            variable["valueFrom"] = variable.get("valueFrom", {}) | {key: value}
    return variable


def _resources(resources: Json) -> Json | None:
    requests = resources.get("requests", {})
    limits = {
        resource: requests[resource] if limit == SAME_AS_REQUEST else limit
        for resource, limit in resources.get("limits", {}).items()
        if limit != SAME_AS_REQUEST or resource in requests
    }
    fields = {"requests": requests} | resources | {"limits": limits}
    return {field: value for field, value in fields.items() if value} or None


def _with_sleep(hooks: Json | None, seconds: int) -> Json | None:
    if not seconds or (hooks is not None and (type(hooks) is not dict or "preStop" in hooks)):
        return hooks or None
    return (hooks or {}) | {"preStop": {"sleep": {"seconds": seconds}}}
