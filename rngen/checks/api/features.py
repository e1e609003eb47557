"""Features that the target version has switched off."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath, Json, dig
from rngen.diagnostics.finding import Severity, Skipped
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.probes import PROBES
from rngen.kube.versions import HPA_TOLERANCE_SINCE, NEWEST, OLDEST
from rngen.kube.violation import Violation
from rngen.yamlio.edits import Edit

AFFINITY_KEYS_SINCE = 31
_EACH = "*"
_DEFAULTS: tuple[object, ...] = ({}, [], "Default", "Disabled")
_AFFINITY_TERMS = (
    "requiredDuringSchedulingIgnoredDuringExecution.*",
    "preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm",
)


class _GatedField(NamedTuple):
    """A field behind a feature gate, with the minor versions that added it and switched it on."""

    within: str
    """`pod`, `container`, `behavior`, or a kind for its spec."""
    path: str
    in_schema: int
    on_by_default: int
    is_vital: bool = False
    """Whether the API server rejects what is left without it."""
    values: tuple[str, ...] = ()
    """Where only these values are behind the gate. The API server rejects them."""


_GATED = (
    _GatedField("behavior", "scaleUp.tolerance", OLDEST, HPA_TOLERANCE_SINCE),  # KEDA's schema has it in every version
    _GatedField("behavior", "scaleDown.tolerance", OLDEST, HPA_TOLERANCE_SINCE),
    _GatedField("pod", "resources", 32, 34),
    _GatedField("pod", "hostUsers", OLDEST, 33),
    _GatedField("pod", "resourceClaims", OLDEST, 34),
    _GatedField("pod", "containers.*.restartPolicy", 34, 35),
    _GatedField("pod", "hostnameOverride", 34, 35),
    _GatedField("pod", "securityContext.supplementalGroupsPolicy", 31, 33),
    _GatedField("pod", "securityContext.seLinuxChangePolicy", 32, 33),
    _GatedField("pod", "volumes.*.image", 31, 35),
    _GatedField("pod", "volumes.*.emptyDir.mode", 37, NEWEST + 1),
    _GatedField("pod", "volumes.*.projected.sources.*.clusterTrustBundle", OLDEST, 37),
    _GatedField("pod", "volumes.*.projected.sources.*.podCertificate", 34, 37),
    _GatedField("pod", "tolerations.*.operator", 35, NEWEST + 1, values=("Gt", "Lt")),
    *(
        _GatedField("pod", f"affinity.{affinity}.{term}.{keys}", OLDEST, AFFINITY_KEYS_SINCE)
        for affinity in ("podAffinity", "podAntiAffinity")
        for term in _AFFINITY_TERMS
        for keys in ("matchLabelKeys", "mismatchLabelKeys")
    ),
    _GatedField("container", "volumeMounts.*.recursiveReadOnly", OLDEST, 31),
    _GatedField("container", "securityContext.procMount", OLDEST, 33),
    _GatedField("container", "resizePolicy", OLDEST, 33),
    _GatedField("container", "restartPolicyRules", 34, 35),
    _GatedField("container", "env.*.valueFrom.fileKeyRef", 34, 35, is_vital=True),
    _GatedField("container", "lifecycle.stopSignal", 33, NEWEST + 1),
    *(_GatedField("container", f"{probe}.grpc.mode", 37, NEWEST + 1) for probe in PROBES),
    *(_GatedField("container", f"{probe}.httpGet.protocol", 37, NEWEST + 1) for probe in PROBES),
    _GatedField("StatefulSet", "updateStrategy.rollingUpdate.maxUnavailable", OLDEST, 37),
    _GatedField("StatefulSet", "updateStrategy.type", 37, NEWEST + 1, values=("Recreate",)),
    _GatedField("Service", "trafficDistribution", OLDEST, 31),
    _GatedField("Service", "trafficDistribution", 31, 34, values=("PreferSameZone", "PreferSameNode")),
    _GatedField("Job", "successPolicy", OLDEST, 31),
    _GatedField("Job", "managedBy", OLDEST, 32),
)
_Holder = tuple[Manifest, DataPath, Json]


@rule("feature-dropped", Severity.WARNING, Category.API, Index, reach=Reach.WORKLOAD)
def feature_dropped(index: Index, _: Index) -> Outcomes:
    """The target version has the field, but its feature is off by default.

    The API server drops the field without a word, so the setting has no effect. A gated value, such as
    `PreferSameZone` before 1.34, is rejected and so is an error. Without a target version, `check` lists such fields
    under "Not judged". Waive the rule for a cluster that has the feature gate on.

    Bad:
        kubernetesVersion: "1.34"
        HorizontalPodAutoscaler: {spec: {behavior: {scaleUp: {tolerance: 50m}}}}

    Good:
        kubernetesVersion: "1.35"
        HorizontalPodAutoscaler: {spec: {behavior: {scaleUp: {tolerance: 50m}}}}
    """
    version = index.version
    holders: dict[str, list[_Holder]] = {}
    for gated in _GATED:
        if version and not gated.in_schema <= version < gated.on_by_default:
            continue
        if gated.within not in holders:
            holders[gated.within] = _holders(gated.within, index)
        first, *rest = gated.path.split(".")
        for manifest, prefix, data in holders[gated.within]:
            if first in data and (not rest or rest[0] == _EACH or rest[0] in data[first]):
                for path in _present(data[first], rest, (*prefix, first)):
                    if not gated.values or dig(manifest.data, *path) in gated.values:
                        yield _dropped(manifest, path, gated, version)


def _holders(within: str, index: Index) -> list[_Holder]:
    """Return every map of one sort, such as each container, with its object and path."""
    match within:
        case "behavior":
            return [
                (scaler.manifest, scaler.behavior_path, scaler.behavior)
                for scaler in index.autoscalers
                if scaler.behavior
            ]
        case "pod":
            return [(workload.manifest, workload.pod_path, workload.pod) for workload in index.workloads.values()]
        case "container":
            containers = (container for workload in index.workloads.values() for container in workload.containers)
            return [(container.manifest, container.path, container.data) for container in containers]
    return [(manifest, ("spec",), manifest.spec) for manifest in index.authored_of(within)]


def _present(data: Any, steps: list[str], path: DataPath) -> Iterator[DataPath]:
    """Yield each path at which the steps lead to a value other than a default."""
    if not steps:
        if data not in _DEFAULTS and data is not True:  # as charts write the defaults
            yield path
    elif steps[0] == _EACH:
        for position, item in enumerate(data):
            if steps[1] in item:
                yield from _present(item, steps[1:], (*path, position))
    elif steps[0] in data:
        yield from _present(data[steps[0]], steps[1:], (*path, steps[0]))


def _dropped(manifest: Manifest, path: DataPath, gated: _GatedField, version: int | None) -> Violation | Skipped:
    field = f"`{path[-1]}`"
    verb = "drops"
    fate = "dropped"
    if gated.values:
        field = f"`{path[-1]}: {dig(manifest.data, *path)}`"
        verb = "rejects"
        fate = "rejected"
    is_alpha = gated.on_by_default > NEWEST
    since = f"1.{gated.on_by_default}"
    if not version and not is_alpha:
        return Skipped(str(manifest), f"{field} is {fate} before Kubernetes {since}, and no --kube-version was given")
    kubernetes = f"Kubernetes 1.{version}" if version else "Kubernetes"
    message = f"{kubernetes} {verb} the {field} of {manifest}"
    why = "Its feature gate is off by default"
    advice = ""
    if not is_alpha:
        why += f" until {since}"
        advice = f"raise the target version to {since}, or"
    if gated.values:
        why += "."
        severity = Severity.ERROR
    elif gated.is_vital:
        why += ", so the API server rejects what is left."
        severity = Severity.ERROR
    else:
        why += ", so the setting has no effect."
        severity = None
    return Violation(manifest, path, message, why, advice, [Edit(path)], severity, at_key=True)
