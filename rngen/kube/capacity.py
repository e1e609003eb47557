"""The sums behind `rngen capacity`, as plain data. CPU is in millicores, memory in bytes and time in seconds."""

from rngen.diagnostics.paths import Json
from rngen.kube.autoscalers import Autoscaler, Metric
from rngen.kube.behavior import Behavior, behavior_of, seconds_to_scale, thresholds, usage_thresholds
from rngen.kube.budgets import Budget, Size, connection_budgets, is_counted, is_scoped, quota_budgets, sizes
from rngen.kube.footprint import pod_request
from rngen.kube.index import Index
from rngen.kube.quantities import is_bytes
from rngen.kube.utilization import request_of
from rngen.kube.workloads import Workload

LEVELS = ("minimum", "maximum", "rollout")


def capacity_of(index: Index) -> Json:
    workloads = [_workload(size, index) for size in index.derived(sizes)]
    left_out = [manifest for manifest, workload in index.workloads.items() if not is_counted(workload)]
    left_out += [autoscaler.manifest for autoscaler in index.autoscalers if not index.target_of(autoscaler)]
    left_out += filter(is_scoped, index.of_kind("ResourceQuota"))
    return {
        "workloads": workloads,
        "total": {
            amount: {level: sum(workload[amount][level] for workload in workloads) for level in LEVELS}
            for amount in ("pods", "cpuMillicores", "memoryBytes")
        },
        "quotas": [_quota(budget) for budget in index.derived(quota_budgets)],
        "connections": [_connections(budget) for budget in connection_budgets(index)],
        "notCounted": [f"{manifest.kind}/{manifest.name}" for manifest in left_out],
    }


def _at_levels(size: Size, per_pod: int) -> Json:
    counts = (size.minimum, size.maximum, size.rolling_maximum)
    return {"perPod": per_pod} | {level: pods * per_pod for level, pods in zip(LEVELS, counts, strict=True)}


def _workload(size: Size, index: Index) -> Json:
    workload, autoscalers = size.workload, index.autoscalers_of(size.workload)
    return {
        "kind": workload.controller.kind,
        "namespace": index.namespace_of(workload.manifest),
        "name": workload.controller.name,
        "pods": {level: _at_levels(size, 1)[level] for level in LEVELS},
        "cpuMillicores": _at_levels(size, pod_request(workload, "cpu")),
        "memoryBytes": _at_levels(size, pod_request(workload, "memory") // 1000),
        "scaling": _scaling(autoscalers[0], workload, index) if autoscalers else None,
    }


def _scaling(autoscaler: Autoscaler, workload: Workload, index: Index) -> Json:
    behavior = behavior_of(autoscaler.behavior, index.version)
    low = max(1, autoscaler.min_replicas)
    high = max(low, autoscaler.max_replicas)
    return {
        "secondsUp": seconds_to_scale(behavior, low, high),
        "secondsDown": seconds_to_scale(behavior, high, low),
        "startupSeconds": workload.manifest.facts.startup_seconds,
        "signals": [_signal(metric, behavior, workload, index) for metric in autoscaler.metrics],
    }


def _signal(metric: Metric, behavior: Behavior, workload: Workload, index: Index) -> Json:
    """`upFrom` and `downFrom` are the nearest values outside the tolerance, in `unit`."""
    signal: Json = {"name": metric.name, "type": metric.type, "container": metric.container}
    if metric.trigger and metric.trigger.get("type") == "cron":
        return signal | {"type": "Schedule", "replicas": metric.trigger.get("metadata", {}).get("desiredReplicas")}
    unit = {"cpu": "millicores", "memory": "bytes"}.get(metric.name) if metric.is_resource else None
    signal |= {"targetType": metric.target_type, "unit": unit, "target": None, "upFrom": None, "downFrom": None}
    if not metric.target or metric.target < 0:
        return signal
    if metric.target_type != "Utilization":
        target, (down, up) = metric.target, thresholds(behavior, metric.target)
    elif request := request_of(metric, workload, index.version):
        target, (down, up) = metric.target * request // 100, usage_thresholds(behavior, metric.target, request)
        signal["utilization"] = metric.target
    else:
        return signal | {"utilization": metric.target}
    levels = {"target": target, "upFrom": up, "downFrom": max(0, down)}
    if unit != "millicores":
        levels = {key: value // 1000 if unit else value / 1000 for key, value in levels.items()}  # type: ignore[misc]
    return signal | levels


def _sums(budget: Budget) -> Json:
    sums = (budget.at_minima, budget.at_maxima, budget.mid_rollout)
    return {"name": budget.name, "limit": budget.limit} | dict(zip(LEVELS, sums, strict=True))


def _quota(budget: Budget) -> Json:
    if budget.has_no_room_to_roll:
        verdict = "no room for the minima and a rollout"
    elif budget.held_back:
        verdict = f"{budget.held_back[0].size.workload.manifest.name} cannot reach its maximum"
    else:
        verdict = "the maxima do not fit together" if budget.is_exceeded_by(budget.at_maxima) else "fits"
    sums = _sums(budget) | {"minimumWithRollout": budget.at_minima_with_a_rollout}
    if is_bytes(budget.name):
        sums = {key: value // 1000 if isinstance(value, int) else value for key, value in sums.items()}
    return sums | {"quota": budget.manifest.name if budget.manifest else None, "verdict": verdict}


def _connections(budget: Budget) -> Json:
    if budget.is_exceeded_by(budget.mid_rollout):
        verdict = "over at the maxima" if budget.is_exceeded_by(budget.at_maxima) else "over in a rollout"
    else:
        verdict = "no limit given" if budget.limit is None else "fits"
    users = [{"name": size.workload.manifest.name} | _at_levels(size, pool) for size, pool in budget.shares]
    return _sums(budget) | {"verdict": verdict, "workloads": users}
