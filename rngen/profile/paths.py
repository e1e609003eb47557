"""The one table from paths in rendered objects to paths in a workload's profile."""

from collections.abc import Mapping
from typing import Any

from rngen.diagnostics.paths import DataPath, Json, dig
from rngen.kube.autoscalers import KEDA_HPA_CONFIG
from rngen.kube.workloads import POD_TEMPLATE_PATHS

Table = Mapping[DataPath, DataPath]

METADATA: Table = {
    ("metadata", "name"): ("name",),
    ("metadata", "labels"): ("labels",),
    ("metadata", "annotations"): ("annotations",),
    ("metadata",): (),
}
PRE_STOP_SLEEP = ("lifecycle", "preStop", "sleep", "seconds")
CONTAINER: Table = {
    ("startupProbe",): ("probes", "startup"),
    ("readinessProbe",): ("probes", "readiness"),
    ("livenessProbe",): ("probes", "liveness"),
}
POD_TEMPLATE: Table = {
    ("metadata", "labels"): ("podLabels",),
    ("metadata", "annotations"): ("podAnnotations",),
    ("spec", "volumes"): ("volumes",),
    ("spec",): ("pod",),
}
COMPANION: Table = {**METADATA, ("spec",): ()}
OBJECTS: Mapping[str, Table] = {
    "Deployment": {
        ("metadata", "labels"): ("labels",),
        ("metadata", "annotations"): ("annotations",),
        ("metadata", "name"): (),
        ("spec", "replicas"): ("replicas",),
        ("spec", "selector"): ("selector",),
        ("spec",): ("deployment",),
    },
    "ScaledObject": {
        **COMPANION,
        ("spec", "minReplicaCount"): ("minReplicas",),
        ("spec", "maxReplicaCount"): ("maxReplicas",),
        (*KEDA_HPA_CONFIG, "behavior"): ("behavior",),
    },
    "CronJob": {**COMPANION, ("spec", "jobTemplate", "spec"): ()},
    "HTTPRoute": {**COMPANION, ("spec", "hostnames"): ("host",)},
    "ServiceMonitor": {**COMPANION, ("spec", "endpoints", 0): ()},
}
"""Each row leads to a path below the section that asked for the object. The longest prefix wins."""

_NAMED_LISTS = ("env", "ports", "volumes", "volumeMounts")
_WINDOW: Table = {
    ("metadata", "desiredReplicas"): ("replicas",),
    ("metadata", "timezone"): ("timezone",),
}


def signals(autoscaling: Mapping[str, Any]) -> list[DataPath]:
    """What a workload scales on, in the order of its HPA's metrics or its ScaledObject's triggers."""
    paths: list[DataPath] = [("cpu",)] if "cpu" in autoscaling else []
    for field in ("metrics", "triggers", "schedule"):
        paths += [(field, key) for key in autoscaling.get(field, ())]
    return paths


def translate(table: Table, path: DataPath) -> DataPath:
    for length in range(len(path), 0, -1):
        if path[:length] in table:
            return table[path[:length]] + path[length:]
    return path


def profile_path(rendered: Json, section: DataPath, values: Mapping[str, Any], path: DataPath) -> tuple[DataPath, bool]:
    """Where in the workload a path of one of its objects is set, and whether a value there has the same shape."""
    if path[:1] in (("connections",), ("allow",), ("startupSeconds",), ("drainSeconds",)):
        return path, True
    template = POD_TEMPLATE_PATHS.get(rendered["kind"])
    if template and path[: len(template)] == template:
        found = _pod_path(dig(rendered, *template), section, values, path[len(template) :])
    elif section == ("autoscaling",) and path[:2] in (("spec", "metrics"), ("spec", "triggers")) and path[2:]:
        found, same_shape = _signal_path(values["autoscaling"], rendered["kind"], path[2], path[3:])
        return section + found, same_shape
    elif path[:2] == ("spec", "scaleTargetRef"):
        return section, False
    else:
        found = section + translate(OBJECTS.get(rendered["kind"], COMPANION), path)
    return _by_key(found, values), found != section


def _pod_path(template: Json, section: DataPath, values: Mapping[str, Any], path: DataPath) -> DataPath:
    if path[:2] not in (("spec", "containers"), ("spec", "initContainers")):
        found = translate(POD_TEMPLATE, path)
        return found if found[:1] == ("volumes",) else section + found
    name, rest = dig(template, *path[:3], "name"), path[3:]
    if path[1:3] == ("containers", 0) or not path[2:]:
        owner = section
        rest = ("container",) if rest == ("name",) and not section else rest
    else:
        field = "sidecars" if _key_of(name, values.get("sidecars", {})) is not None else "initContainers"
        key = _key_of(name, values.get(field, {}))
        owner = section if key is None else (field, key)
    if rest == PRE_STOP_SLEEP and dig(values, *owner, *PRE_STOP_SLEEP[:2]) is None:
        return (*owner, "preStopSeconds")
    if rest[:1] == ("env",) and rest[2:3] == ("valueFrom",) and rest[3:]:
        rest = rest[:2] + rest[3:]
    return owner + translate(CONTAINER, rest)


def _key_of(name: str | None, containers: Mapping[Any, Json]) -> str | int | None:
    return name if name in containers else next((k for k, c in containers.items() if c.get("name") == name), None)


def _signal_path(autoscaling: Json, kind: str, position: Any, rest: DataPath) -> tuple[DataPath, bool]:
    if not (signal := dig(signals(autoscaling), position)):
        return (), False
    if signal[0] == "cpu":
        return signal, rest[-1:] in (("averageUtilization",), ("value",))
    if signal[0] == "schedule":
        return signal + _WINDOW.get(rest, ()), rest in _WINDOW
    if signal[0] == "metrics" and kind == "ScaledObject":
        return signal, not rest
    return signal + rest, True


def _by_key(path: DataPath, values: Mapping[str, Any]) -> DataPath:
    """Positions in named lists become keys. Rendering keeps their order, and puts derived items last."""
    for depth, step in enumerate(path):
        if isinstance(step, int) and depth and path[depth - 1] in _NAMED_LISTS:
            entries = dig(values, *path[:depth])
            if isinstance(entries, dict) and step < len(entries):
                return (*path[:depth], list(entries)[step], *path[depth + 1 :])
    return path
