"""Rules on an autoscaler's replica range and scaling behavior."""

from math import ceil

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import dig
from rngen.diagnostics.finding import Severity
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.durations import format_duration
from rngen.kube.hpa.behavior import behavior_of, seconds_to_scale
from rngen.kube.index import Index
from rngen.kube.routes import routes
from rngen.kube.traffic import backends
from rngen.kube.violation import Violation
from rngen.kube.workloads import Workload
from rngen.yamlio.edits import Edit

_LONGEST_WINDOW = 3600


@rule("scale-down-faster-than-up", Severity.WARNING, Category.AUTOSCALING, Autoscaler)
def scale_down_faster_than_up(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """The workload shrinks from its maximum in less time than it takes to grow back.

    A short lull then gives away pods that take longer to return than the lull lasted. Both times are worked out as
    the controller would go, with its stabilization windows and rate policies.

    Bad:
        HorizontalPodAutoscaler:
          spec: {behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}}

    Good:
        HorizontalPodAutoscaler:
          spec: {behavior: {scaleUp: {policies: [{type: Pods, value: 4, periodSeconds: 60}]}}}
    """
    low, high = max(1, autoscaler.min_replicas), autoscaler.max_replicas
    if not autoscaler.behavior or low >= high:
        return
    behavior = behavior_of(autoscaler.behavior)
    up = seconds_to_scale(behavior, low, high)
    if up is None or up <= behavior.down.window:
        return
    down = seconds_to_scale(behavior, high, low)
    if down is None or down >= up:
        return
    window_path = (*autoscaler.behavior_path, "scaleDown", "stabilizationWindowSeconds")
    needed = 60 * ceil((behavior.down.window + up - down) / 60)
    is_up_to_blame = behavior.down.window >= 300 and "scaleUp" in autoscaler.behavior
    advice = "shorten the scale-up window or widen its policies"
    edits = []
    if needed <= _LONGEST_WINDOW:
        advice += ", or"
        edits.append(Edit(window_path, needed))
    yield Violation(
        autoscaler.manifest,
        (*autoscaler.behavior_path, "scaleUp") if is_up_to_blame else window_path,
        f"{autoscaler.manifest} scales down in {format_duration(down)}, but up in {format_duration(up)}",
        f"After a lull it falls from {high} pods to {low}, and is then short of pods for up to "
        f"{format_duration(up)} when the load returns.",
        advice,
        edits,
    )


@rule("scale-up-disabled", Severity.WARNING, Category.AUTOSCALING, Autoscaler)
def scale_up_disabled(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """The autoscaler can only shrink the workload.

    With `selectPolicy: Disabled` on scale-up, the first quiet hour takes it to its minimum for good.

    Bad:
        HorizontalPodAutoscaler: {spec: {behavior: {scaleUp: {selectPolicy: Disabled}}}}

    Good:
        HorizontalPodAutoscaler: {spec: {behavior: {scaleUp: {selectPolicy: Max}}}}
    """
    if _is_disabled(autoscaler, "scaleUp"):
        path = (*autoscaler.behavior_path, "scaleUp", "selectPolicy")
        why = f"It never adds a pod above its minimum of {autoscaler.min_replicas}, whatever the load."
        yield Violation(autoscaler.manifest, path, f"{autoscaler.manifest} never scales up", why, edits=[Edit(path)])


@rule("scale-down-disabled", Severity.NOTE, Category.AUTOSCALING, Autoscaler)
def scale_down_disabled(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """Scale-down is disabled.

    That suits a sale or an incident, and is easily left behind afterwards.

    Bad:
        HorizontalPodAutoscaler: {spec: {behavior: {scaleDown: {selectPolicy: Disabled}}}}

    Good:
        HorizontalPodAutoscaler: {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 1800}}}}
    """
    if _is_disabled(autoscaler, "scaleDown"):
        path = (*autoscaler.behavior_path, "scaleDown", "selectPolicy")
        why = f"After one spike it keeps as many as {autoscaler.max_replicas} pods for good."
        yield Violation(autoscaler.manifest, path, f"{autoscaler.manifest} never scales down", why, edits=[Edit(path)])


def _is_disabled(autoscaler: Autoscaler, direction: str) -> bool:
    behavior = autoscaler.behavior
    if not behavior or direction not in behavior or behavior[direction].get("selectPolicy") != "Disabled":
        return False
    return autoscaler.min_replicas < autoscaler.max_replicas


@rule("min-equals-max", Severity.NOTE, Category.AUTOSCALING, Autoscaler)
def min_equals_max(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """The autoscaler's minimum equals its maximum.

    It forces that count. It is no dry run, as its status does not show what it would have chosen; `rngen simulate`
    does.

    Bad:
        HorizontalPodAutoscaler: {spec: {minReplicas: 3, maxReplicas: 3}}

    Good:
        HorizontalPodAutoscaler: {spec: {minReplicas: 3, maxReplicas: 12}}
    """
    manifest = autoscaler.manifest
    most = autoscaler.max_replicas
    if autoscaler.min_replicas != most or "idleReplicaCount" in manifest.spec:
        return
    if dig(manifest.data, *autoscaler.max_path):
        message = f"the minimum and maximum of {manifest} are both {most}"
        why = "It holds that count whatever the load."
        yield Violation(manifest, autoscaler.max_path, message, why, "raise the maximum, or use a fixed size")


@rule("single-replica-behind-route", Severity.NOTE, Category.AUTOSCALING, Autoscaler, reach=Reach.LINKED)
def single_replica_behind_route(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """A workload that is reached from outside the cluster can scale down to one pod.

    A route is an Ingress, a Gateway API route, or a Service of type LoadBalancer or NodePort.

    Bad:
        Service: {spec: {type: LoadBalancer}}
        HorizontalPodAutoscaler: {spec: {minReplicas: 1}}

    Good:
        Service: {spec: {type: LoadBalancer}}
        HorizontalPodAutoscaler: {spec: {minReplicas: 2}}
    """
    if autoscaler.min_replicas != 1 or autoscaler.max_replicas <= 1:
        return
    workload = index.target_of(autoscaler)
    route = workload and index.derived(_route_names).get(workload)
    if route:
        yield Violation(
            autoscaler.manifest,
            autoscaler.min_path,
            f"`{autoscaler.target_name}` can run a single pod behind {route}",
            "At quiet times one crash, eviction or lost node takes it down until a new pod is Ready.",
            edits=[Edit(autoscaler.min_path, 2)],
        )


def _route_names(index: Index) -> dict[Workload, str]:
    exposed = {backends(service, index): str(route) for service, route in routes(index).items()}
    return {workload: route for workloads, route in exposed.items() for workload in workloads}
