"""PromQL for one workload's series, from kube-state-metrics, the kubelet and KEDA."""

import json

from rngen.diagnostics.paths import dig
from rngen.kube.keda import HPA_NAME_PREFIX
from rngen.render.autoscaling import uses_keda
from rngen.render.blueprint import Blueprint

CRON_METRIC = "s[0-9]+-cron-.*"
"""What KEDA calls a cron trigger's metric in its HPA."""

_GENERATED = "[bcdfghjklmnpqrstvwxz2456789]"
"""The alphabet of a ReplicaSet's hash and of a pod's suffix."""
_LONGEST_POD_PREFIX = 58
_LONGEST_HASH = 10


def matcher(label: str, value: str, operator: str = "=") -> str:
    return f"{label}{operator}{json.dumps(value, ensure_ascii=False)}"


def highest(series: str, *labels: str) -> str:
    """One series however many exporters report it, and without their labels. `cluster` is there only in a fleet."""
    return f"max by ({', '.join(('cluster', 'namespace', *labels))}) ({series})"


class Series:
    def __init__(self, blueprint: Blueprint, namespace: str | None) -> None:
        self._namespace = namespace
        self._blueprint = blueprint
        self.autoscaling = blueprint.values.get("autoscaling")
        self.is_keda = uses_keda(self.autoscaling or {})
        self.autoscaler_name: str = dig(self.autoscaling, "name") or blueprint.name

    def select(self, metric: str, *matchers: str, namespace_label: str = "namespace") -> str:
        scope = [matcher(namespace_label, self._namespace)] if self._namespace else []
        return f"{metric}{{{', '.join([*scope, *matchers])}}}"

    def hpa(self, metric: str, *matchers: str) -> str:
        own = matcher("horizontalpodautoscaler", self._hpa_name)
        return self.select(f"kube_horizontalpodautoscaler_{metric}", own, *matchers)

    def deployment(self, metric: str) -> str:
        return self.select(f"kube_deployment_{metric}", matcher("deployment", self._blueprint.name))

    def budget(self, metric: str) -> str:
        name = dig(self._blueprint.values, "disruptionBudget", "name") or self._blueprint.name
        return self.select(f"kube_poddisruptionbudget_status_{metric}", matcher("poddisruptionbudget", name))

    def pods(self, metric: str) -> str:
        """By their names, which need no join: `api` must not match the pods of `api-worker`."""
        prefix = f"{self._blueprint.name}-"
        if len(prefix) + _LONGEST_HASH + 1 <= _LONGEST_POD_PREFIX:
            rest = f"{_GENERATED}+-{_GENERATED}{{5}}"
        else:  # the API server cuts the hash short, or the name itself
            prefix, rest = prefix[:_LONGEST_POD_PREFIX], f"({_GENERATED}+-)?{_GENERATED}+"
        return self.select(metric, matcher("pod", prefix.replace(".", "[.]") + rest, "=~"))

    @property
    def _hpa_name(self) -> str:
        if not self.is_keda:
            return self.autoscaler_name
        prefix = HPA_NAME_PREFIX if dig(self.autoscaling, "takeOverHpa") is False else ""
        chosen = dig(self.autoscaling, "advanced", "horizontalPodAutoscalerConfig", "name")
        return str(chosen or prefix + self.autoscaler_name)
