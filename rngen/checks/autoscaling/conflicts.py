"""Rules on what else sets an autoscaled workload's replicas or requests."""

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import dig
from rngen.diagnostics.finding import Severity, Skipped
from rngen.kube.autoscalers import SCALE_TARGET, Autoscaler
from rngen.kube.handover_command import handover_advice
from rngen.kube.index import Index
from rngen.kube.keda import TRANSFER_OWNERSHIP
from rngen.kube.last_applied import LAST_APPLIED, last_applied
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.yamlio.edits import Edit

_VPA_FIELDS = (("targetRef", "kind"), ("targetRef", "name"), ("updatePolicy", "updateMode"))


@rule("replicas-with-hpa", Severity.ERROR, Category.AUTOSCALING, Autoscaler)
def replicas_with_hpa(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """A workload sets `replicas` although an autoscaler owns that field.

    Every apply, sync or upgrade puts the count back, however many pods the load needs, or fails on a conflict.

    Take care with the fix: applying the manifest without the line drops a live Deployment to one pod, once. Run
    `rngen handover NAME --apply` first, which moves the field to the autoscaler without that dip.

    Output of `kubectl get` always has the field. There, the last applied configuration decides.

    Bad:
        Deployment: {spec: {replicas: 3}}

    Good:
        Deployment: {spec: {replicas: null}}
    """
    target = index.scaled_by(autoscaler)
    if not target:
        return
    replicas = dig(target.data, "spec", "replicas")
    if not isinstance(replicas, int):
        return
    workload = index.target_of(autoscaler)
    if workload and index.autoscalers_of(workload)[0] is not autoscaler:
        return
    if "resourceVersion" in target.data["metadata"] or "uid" in target.data["metadata"]:
        if LAST_APPLIED not in target.annotations:
            yield Skipped(str(target), "a live object does not show whether its manifest sets `replicas`")
        replicas = dig(last_applied(target.data), "spec", "replicas")
        if not isinstance(replicas, int):
            return
    stays = ", where an HPA leaves it for good" if replicas == 0 and not autoscaler.is_keda else ""
    yield Violation(
        target,
        ("spec", "replicas"),
        f"{target} sets `replicas`, but {autoscaler.manifest} owns that field",
        f"When load has taken it to as many as {autoscaler.max_replicas} pods, the next apply or sync puts it back to "
        f"{replicas}{stays}.",
        f"deleting the line drops a live {target.kind} to one pod\nfirst {handover_advice(target)}, then",
        [Edit(("spec", "replicas"))],
    )


@rule("two-autoscalers", Severity.ERROR, Category.AUTOSCALING, Index, reach=Reach.WORKLOAD)
def two_autoscalers(_: Index, index: Index) -> Outcomes:
    """Two autoscalers have the same target.

    Two HPAs both stop with `AmbiguousSelector`, and KEDA's webhook rejects a ScaledObject whose target already has an
    HPA or another ScaledObject. One autoscaler can hold many metrics, and follows the one that asks for most.

    Bad:
        HorizontalPodAutoscaler/shop-requests: {}

    Good:
        HorizontalPodAutoscaler: {}
    """
    firsts: dict[object, Autoscaler] = {}
    for autoscaler in index.autoscalers:
        manifest = autoscaler.manifest
        target = index.target_of(autoscaler) or (manifest.namespace, autoscaler.target_kind, autoscaler.target_name)
        first = firsts.setdefault(target, autoscaler)
        if first is autoscaler or not index.is_first(manifest):
            continue
        adopts = manifest.annotations.get(TRANSFER_OWNERSHIP) == "true" and autoscaler.hpa_name == first.manifest.name
        advice = "keep one autoscaler, and give it the metrics of both"
        severity = None
        if adopts:
            advice = "remove the HPA's manifest"
            severity = Severity.WARNING
            why = "KEDA takes that HPA over, and each apply of the HPA's own manifest then undoes KEDA's settings."
        elif autoscaler.is_keda:
            why = "KEDA's webhook rejects a ScaledObject whose target already has an autoscaler."
        else:
            why = "Both stop with AmbiguousSelector, and the workload stays at whatever size it has."
        yield Violation(
            manifest,
            (*SCALE_TARGET, "name"),
            f"{manifest} and {first.manifest} both scale `{autoscaler.target_name}`",
            why,
            advice,
            severity=severity,
        )


@rule("vpa-with-hpa", Severity.WARNING, Category.AUTOSCALING, Manifest, "VerticalPodAutoscaler")
def vpa_with_hpa(vpa: Manifest, index: Index) -> Outcomes:
    """A VerticalPodAutoscaler changes the request that an HPA divides by.

    Each answers the other: a larger request lowers the utilization, the HPA removes pods, those that remain use more,
    and the VPA raises the request again. A VPA that is `Off`, or controls only the other resource, passes.

    Bad:
        VerticalPodAutoscaler: {spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}}}

    Good:
        VerticalPodAutoscaler:
          spec:
            targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
            resourcePolicy: {containerPolicies: [{containerName: "*", controlledResources: [memory]}]}
    """
    kind, name, mode = (dig(vpa.data, "spec", *path) for path in _VPA_FIELDS)
    target = index.get(str(kind), vpa.namespace, str(name))
    workload = index.workloads.get(target) if target else None
    if not workload or mode in ("Off", False):
        return
    for autoscaler in index.autoscalers_of(workload):
        for metric in autoscaler.metrics:
            names = [metric.container] if metric.container else [container.name for container in workload.running]
            if metric.target_type == "Utilization" and any(_controls(vpa, name, metric.name) for name in names):
                path = ("spec", "updatePolicy", "updateMode")
                yield Violation(
                    vpa,
                    path,
                    f"{vpa} rewrites the {metric.name} request that {autoscaler.manifest} divides by",
                    f"Each new request moves the utilization away from the {metric.target}% target with no change in "
                    "load, so the two chase each other and pods are restarted for nothing.",
                    f"leave {metric.name} out of its `controlledResources`, or let it only recommend:",
                    [Edit(path, "Off")],
                )
                return


def _controls(vpa: Manifest, container: str, resource: str) -> bool:
    """Return whether a VerticalPodAutoscaler changes this resource of a container."""
    policies = dig(vpa.data, "spec", "resourcePolicy", "containerPolicies")
    if not isinstance(policies, list):
        return True
    by_name = {str(dig(policy, "containerName")): policy for policy in policies}
    policy = by_name.get(container, by_name.get("*"))
    resources = dig(policy, "controlledResources")
    return dig(policy, "mode") not in ("Off", False) and (not isinstance(resources, list) or resource in resources)
