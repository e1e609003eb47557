"""What each kind of workload takes from its layers.

Archetypes, `defaults` and `overrides` serve workloads of every kind, so a kind drops from them what it cannot use.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from rngen.data import Json, dig
from rngen.diagnostics.finding import Finding, InputError, error
from rngen.kube.workload_kinds import (
    CRON_JOB,
    DAEMON_SET,
    DEPLOYMENT,
    JOB,
    ROLLOUT,
    STATEFUL_SET,
    WORKLOAD_KINDS,
    WorkloadKind,
)
from rngen.profile.layering.merging import Layer, contributions, merge_all, only_deletes

_KINDS = (DEPLOYMENT, STATEFUL_SET, DAEMON_SET, ROLLOUT, CRON_JOB, JOB)
_ON_EVERY_NODE = {
    **dict.fromkeys(("replicas", "autoscaling", "spread"), "it runs one pod on each node"),
    "disruptionBudget": "a drain does not evict its pods",
}
_RUNS_TO_ITS_END = {
    **dict.fromkeys(("replicas", "autoscaling"), "`parallelism` sets how many pods it runs"),
    **dict.fromkeys(("service", "ingress", "httpRoute", "serviceMonitor"), "its pods serve no traffic"),
    **dict.fromkeys(("disruptionBudget", "spread", "startupSeconds"), "its pods run to their end"),
    "selector": "Kubernetes makes the selector of each Job",
}
_REASONS = {DAEMON_SET.name: _ON_EVERY_NODE, CRON_JOB.name: _RUNS_TO_ITS_END, JOB.name: _RUNS_TO_ITS_END}
_UNUSED = {
    kind.name: {other.section: f"that is for `kind: {other.name}`" for other in _KINDS if other is not kind}
    | _REASONS.get(kind.name, {})
    for kind in _KINDS
}
"""By kind, the keys that it has no use for, each with the reason."""
_FOR_SERVERS = ("ports", "probes", "preStopSeconds", "services")
"""A Job can have these, but those that are shared were written for a server."""
_MOUNT_FIELDS = ("volumeMounts", "volumeDevices")


def kind_of(values: Mapping[str, Any]) -> WorkloadKind:
    return WORKLOAD_KINDS[values.get("kind", DEPLOYMENT.name)]


def fit_to_kind(name: str, values: Json, layers: Sequence[Layer]) -> Json:
    """Return merged values without what their kind has no use for. Raises InputError if the workload itself set it."""
    kind = kind_of(values)
    unused = _UNUSED[kind.name]
    for layer in layers:
        if layer.is_own and not unused.keys().isdisjoint(layer.data):
            _refuse_unused(name, kind, layers)
    values = values.copy()
    for key in unused.keys() & values.keys():
        del values[key]
    if kind is STATEFUL_SET and not _is_asked_for("autoscaling", _layers_for_kind(layers)):
        values.pop("autoscaling", None)  # each new pod of a database would be another, empty database
    if kind.runs_to_completion:
        return _without_server_settings(values, _layers_for_kind(layers))
    return values


def claim_names(values: Mapping[str, Any]) -> set[str]:
    """Return the names of the volumes that only a StatefulSet's own pods have."""
    section = values.get(STATEFUL_SET.section, {})
    templates = section.get("volumeClaimTemplates")
    names = set(section.get("claims", ()))
    if isinstance(templates, list):
        names.update(str(dig(template, "metadata", "name")) for template in templates)
    return names.difference(values.get("volumes", ()))


def without_mounts(container: Mapping[str, Any], volumes: set[str]) -> Json:
    """Return a container's section without its mounts of these volumes."""
    kept = dict(container)
    mounts = container.get("volumeMounts")
    if mounts:
        kept["volumeMounts"] = {key: mount for key, mount in mounts.items() if mount.get("name", key) not in volumes}
    devices = container.get("volumeDevices")
    if isinstance(devices, list):
        kept["volumeDevices"] = [device for device in devices if str(dig(device, "name")) not in volumes]
    return {key: value for key, value in kept.items() if value or key not in _MOUNT_FIELDS}


def _refuse_unused(name: str, kind: WorkloadKind, layers: Sequence[Layer]) -> None:
    findings: list[Finding] = []
    for key, reason in _UNUSED[kind.name].items():
        for layer, value in contributions(layers, (key,)):
            if layer.is_own and not only_deletes(value):
                message = f"`{name}` is a {kind.name}, which has no use for `{key}`: {reason}"
                location = layer.locate((key,), key=True)
                fix = f"remove it, write `{key}: null` where `kind` is set, or change `kind`"
                findings.append(error("bad-value", message, fix, location))
    if findings:
        raise InputError(*findings)


def _layers_for_kind(layers: Sequence[Layer]) -> list[Layer]:
    """Return the layers written for the kind: the workload's own, and the archetypes from the one that sets it."""
    kind = contributions(layers, ("kind",))[-1][1]
    archetypes = [layer for layer in layers if layer.path[0] == "archetypes" and not layer.is_like]
    setters = (position for position, layer in enumerate(archetypes) if layer.data.get("kind") == kind)
    first = next(setters, len(archetypes))
    return archetypes[first:] + [layer for layer in layers if layer.is_own]


def _is_asked_for(key: str, layers: Sequence[Layer]) -> bool:
    return any(not only_deletes(value) for _, value in contributions(layers, (key,)))


def _without_server_settings(values: Json, own_layers: Sequence[Layer]) -> Json:
    own = merge_all({}, (layer.data for layer in own_layers))
    kept = {key: value for key, value in values.items() if key not in _FOR_SERVERS}
    kept |= {key: own[key] for key in _FOR_SERVERS if key in own and key in values}
    if "sidecars" in values:
        # A sidecar that is not native never ends, and so neither would the Job.
        sidecars = values["sidecars"].items()
        kept["sidecars"] = {key: one for key, one in sidecars if one.get("native") or key in own.get("sidecars", ())}
    return kept
