"""One view of HorizontalPodAutoscalers of every version and of KEDA ScaledObjects."""

from typing import Any, NamedTuple

from rngen.data import DataPath, Json, dig
from rngen.kube.keda import HPA_NAME_PREFIX, RESOURCE_TRIGGERS, SCALERS, Scaler
from rngen.kube.manifest import Manifest
from rngen.kube.quantities import is_quantity, milli

AUTOSCALER_KINDS = ("HorizontalPodAutoscaler", "ScaledObject")
DEFAULT_CPU_TARGET = 80
KEDA_MAX_REPLICAS = 100
METRIC_SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}
TARGET_FIELDS = {"Utilization": "averageUtilization", "AverageValue": "averageValue", "Value": "value"}
V2BETA1_TARGET_FIELDS = {
    "targetAverageUtilization": "Utilization",
    "targetAverageValue": "AverageValue",
    "averageValue": "AverageValue",
    "targetValue": "Value",
}
V1_METRICS_ANNOTATION = "autoscaling.alpha.kubernetes.io/metrics"
"""Where the API server keeps the metrics that autoscaling/v1 cannot spell."""
SCALE_TARGET = ("spec", "scaleTargetRef")
KEDA_HPA_CONFIG = ("spec", "advanced", "horizontalPodAutoscalerConfig")


class Metric(NamedTuple):
    """A metric of an HPA, or a trigger of a ScaledObject."""

    type: str
    """One of METRIC_SOURCES. A KEDA trigger has the type of the metric that KEDA makes of it."""
    name: str
    """`cpu`, `memory`, the metric's name, or the trigger's name or type."""
    target_type: str
    target: int | None
    """A percentage for Utilization, else thousandths. None where it is missing or rngen cannot tell."""
    path: DataPath
    target_path: DataPath
    container: str | None = None
    trigger: Json | None = None

    @property
    def is_resource(self) -> bool:
        """Whether it measures CPU or memory."""
        return self.type in ("Resource", "ContainerResource")

    @property
    def is_schedule(self) -> bool:
        """Whether it is a cron trigger."""
        return self.trigger is not None and self.trigger.get("type") == "cron"


class Autoscaler:
    """A HorizontalPodAutoscaler or a ScaledObject, with its defaults filled in."""

    __slots__ = (
        "behavior",
        "behavior_path",
        "is_keda",
        "manifest",
        "max_path",
        "max_replicas",
        "metrics",
        "min_path",
        "min_replicas",
        "target_api_version",
        "target_kind",
        "target_name",
    )

    def __init__(self, manifest: Manifest) -> None:
        spec = manifest.spec
        self.manifest = manifest
        self.is_keda = manifest.kind == "ScaledObject"
        target = spec.get("scaleTargetRef", {})
        self.target_api_version: str = target.get("apiVersion", "")
        self.target_kind: str = target.get("kind") or "Deployment"
        self.target_name: str = target.get("name", "")
        self.min_path: DataPath
        self.max_path: DataPath
        self.behavior_path: DataPath
        if self.is_keda:
            self.min_path = ("spec", "minReplicaCount")
            self.max_path = ("spec", "maxReplicaCount")
            self.behavior_path = (*KEDA_HPA_CONFIG, "behavior")
            self.min_replicas: int = spec.get("minReplicaCount", 0)
            self.max_replicas: int = spec.get("maxReplicaCount", KEDA_MAX_REPLICAS) or 0
        else:
            self.min_path = ("spec", "minReplicas")
            self.max_path = ("spec", "maxReplicas")
            self.behavior_path = ("spec", "behavior")
            self.min_replicas = spec.get("minReplicas", 1)
            self.max_replicas = spec.get("maxReplicas", self.min_replicas) or 0
        self.behavior: Json | None = dig(manifest.data, *self.behavior_path)
        """As written. None and `{}` differ: they take different paths through the controller."""
        if self.is_keda:
            self.metrics = [_trigger_metric(*entry) for entry in enumerate(spec.get("triggers", ()))]
        else:
            self.metrics = [_metric(*entry) for entry in enumerate(spec.get("metrics", ()))] or _only_cpu(manifest)

    @property
    def hpa_name(self) -> str:
        """The name of the HPA in the cluster, which KEDA creates for a ScaledObject."""
        if not self.is_keda:
            return self.manifest.name
        return dig(self.manifest.data, *KEDA_HPA_CONFIG, "name") or HPA_NAME_PREFIX + self.manifest.name


def _only_cpu(manifest: Manifest) -> list[Metric]:
    """Return the one metric of an autoscaling/v1 HPA, or of a later one that lists none."""
    if V1_METRICS_ANNOTATION in manifest.annotations and "targetCPUUtilizationPercentage" not in manifest.spec:
        return []
    path = ("spec", "targetCPUUtilizationPercentage" if manifest.api_version == "autoscaling/v1" else "metrics")
    target = manifest.spec.get("targetCPUUtilizationPercentage", DEFAULT_CPU_TARGET)
    return [Metric("Resource", "cpu", "Utilization", target, path, path)]


def _metric(position: int, spec: Json) -> Metric:
    path = ("spec", "metrics", position)
    field = METRIC_SOURCES.get(spec.get("type", ""), "")
    source = spec.get(field, {})
    target_type, steps = _target_field(source)
    name = source.get("name") or dig(source, "metric", "name") or source.get("metricName", "")
    target = _target(target_type, dig(source, *steps))
    return Metric(
        spec.get("type", ""), name, target_type, target, path, (*path, field, *steps), source.get("container")
    )


def _target_field(source: Json) -> tuple[str, DataPath]:
    """Return a metric's target type and the path to its value. The controller goes by the field, not `target.type`."""
    for target_type, key in TARGET_FIELDS.items():
        if key in source.get("target", ()):
            return target_type, ("target", key)
    for key, target_type in V2BETA1_TARGET_FIELDS.items():
        if key in source:
            return target_type, (key,)
    return "", ("target",)


def _trigger_metric(position: int, trigger: Json) -> Metric:
    """Return the metric that KEDA makes of a trigger."""
    path = ("spec", "triggers", position)
    trigger_type = trigger.get("type", "")
    metadata = trigger.get("metadata", {})
    scaler = SCALERS.get(trigger_type, Scaler(()))
    keys = [key for key in scaler.target_keys if key in metadata] or scaler.target_keys
    written = metadata.get(keys[0], scaler.default_target) if keys else scaler.default_target
    target_path: DataPath = (*path, "metadata", *keys[:1])
    if trigger_type in RESOURCE_TRIGGERS:
        name = trigger_type
        container = metadata.get("containerName")
        metric_type = "ContainerResource" if container else "Resource"
        target_type = trigger.get("metricType") or metadata.get("type", "")
    else:
        name = trigger.get("name", trigger_type)
        container = None
        metric_type = "External"
        target_type = trigger.get("metricType", "AverageValue")
    return Metric(metric_type, name, target_type, _target(target_type, written), path, target_path, container, trigger)


def _target(target_type: str, written: Any) -> int | None:
    """Return a target as a percentage for Utilization, else in thousandths. None if it is not a quantity."""
    if type(written) is int:
        if target_type == "Utilization":
            return written
        return written * 1000
    if not isinstance(written, str | int | float) or not is_quantity(written):
        return None
    if target_type == "Utilization":
        return milli(written) // 1000
    return milli(written)
