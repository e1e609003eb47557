"""One container, as the pod template lays it out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from rngen.data import DataPath, Json
from rngen.profile.schema.kubernetes_fields import pick
from rngen.profile.schema.values import SAME_AS_REQUEST
from rngen.render.context import RenderContext, named_list
from rngen.render.resources.probes import plan_probes
from rngen.render.source_map import UNRECORDED, SourceMap

if TYPE_CHECKING:
    from rngen.profile.schema.models.containers import ContainerFields, EnvVar, Resources

_LAID_OUT = ("name", "image", "command", "args", "ports", "env", "resources", "volumeMounts", "lifecycle")
_ENV_FIELDS = ("value", "name", "valueFrom")
"""Any other key of a variable is a source, which Kubernetes wants under `valueFrom`."""
_PROBES = {"startupProbe": "startup", "readinessProbe": "readiness", "livenessProbe": "liveness"}
_PRE_STOP_SLEEP = ("lifecycle", "preStop", "sleep", "seconds")


class ContainerSection(NamedTuple):
    path: DataPath
    values: ContainerFields
    key: str | int
    """Its name, or its position where the author gave a list without names."""
    default_sleep_seconds: int = 0
    startup_seconds: int | None = None


class ContainerVariables(TypedDict):
    name: str
    image: str
    command: list[str] | None
    args: list[str] | None
    ports: list[Json] | None
    env: list[Json] | None
    resources: Json | None
    startup_probe: Json | None
    readiness_probe: Json | None
    liveness_probe: Json | None
    lifecycle: Json | None
    volume_mounts: list[Json] | None
    other_fields: Json


def plan_container(context: RenderContext, container: ContainerSection, list_sources: SourceMap) -> ContainerVariables:
    """Plan a container, and record it as the next item of a pod's list."""
    path, values = container.path, container.values
    required = ("image", "name") if type(container.key) is int else ("image",)
    context.require(path, values, *required)
    name = str(values.get("name", container.key))
    ports = plan_ports(context, path, values)
    probes = plan_probes(context, path, values.get("probes", {}), ports, container.startup_seconds)
    env = [_env_variable(key, entry) for key, entry in values.get("env", {}).items()]
    adds_home = "home" in values and "HOME" not in [variable.get("name") for variable in env]
    if adds_home:
        env.append({"name": "HOME", "value": values["home"]})
    if list_sources is not UNRECORDED:
        _record_sources(container, list_sources.copied_item(path, name), adds_home=adds_home)
    return {
        "name": name,
        "image": values["image"],
        "command": values.get("command"),
        "args": values.get("args"),
        "ports": ports or None,
        "env": env or None,
        "resources": _resources(values["resources"]) if "resources" in values else None,
        "startup_probe": probes.get("startup"),
        "readiness_probe": probes.get("readiness"),
        "liveness_probe": probes.get("liveness"),
        "lifecycle": _lifecycle(container),
        "volume_mounts": named_list(values.get("volumeMounts")),
        "other_fields": pick(values, "core.v1.Container", _LAID_OUT),
    }


def plan_ports(context: RenderContext, path: DataPath, container: ContainerFields) -> list[Json]:
    for key, port in container.get("ports", {}).items():
        context.require((*path, "ports", key), port, "containerPort")
    return named_list(container.get("ports")) or []


def _record_sources(container: ContainerSection, sources: SourceMap, *, adds_home: bool) -> None:
    path, values = container.path, container.values
    sources.named_items(("ports",), (*path, "ports"), values.get("ports"))
    sources.named_items(("volumeMounts",), (*path, "volumeMounts"), values.get("volumeMounts"))
    for field, kind in _PROBES.items():
        sources.copied((field,), (*path, "probes", kind))
    env = values.get("env", {})
    for item, key in zip(sources.named_items(("env",), (*path, "env"), env), env, strict=True):
        for field in env[key].keys() - _ENV_FIELDS:
            item.copied(("valueFrom", field), (*path, "env", key, field))
    if adds_home:
        sources.at("env").derived_item((*path, "home"), "HOME")
    if _takes_a_sleep(values.get("lifecycle", {})):
        sources.copied(_PRE_STOP_SLEEP, (*path, "preStopSeconds"))


def _env_variable(key: str | int, entry: EnvVar) -> Json:
    variable: Json = {"name": key} if type(key) is str else {}
    for field, value in entry.items():
        if field in _ENV_FIELDS:
            variable[field] = value
        else:
            variable["valueFrom"] = variable.get("valueFrom", {}) | {field: value}
    return variable


def _resources(resources: Resources) -> Json | None:
    requests = resources.get("requests", {})
    limits = {}
    for resource, limit in resources.get("limits", {}).items():
        if limit != SAME_AS_REQUEST:
            limits[resource] = limit
        elif resource in requests:
            limits[resource] = requests[resource]
    fields = {"requests": requests, **resources, "limits": limits}
    return {field: value for field, value in fields.items() if value} or None


def _lifecycle(container: ContainerSection) -> Any:
    """Return the hooks, with a preStop sleep unless the profile has a preStop hook of its own."""
    hooks: Any = container.values.get("lifecycle", {})
    if not _takes_a_sleep(hooks):
        return hooks or None
    seconds = container.values.get("preStopSeconds", container.default_sleep_seconds)
    if not seconds:
        return hooks or None
    return hooks | {"preStop": {"sleep": {"seconds": seconds}}}


def _takes_a_sleep(hooks: Any) -> bool:
    """Return whether there is room for a preStop sleep. The schema objects to a wrong shape once it is rendered."""
    return type(hooks) is dict and "preStop" not in hooks
