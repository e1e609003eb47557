"""Autoscalers and their targets."""

import json

from rngen.diagnostics.finding import Severity
from rngen.diagnostics.paths import dig
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.keda import TRANSFER_OWNERSHIP
from rngen.kube.kinds import qualified
from rngen.kube.manifest import Edit, Manifest
from rngen.kube.problem import Problem
from rngen.kube.workloads import POD_TEMPLATE_PATHS, SCALABLE_KINDS
from rngen.rules.near_misses import may_run_pods_unseen, similar_workload
from rngen.rules.registry import Outcomes, Unjudged, rule

_TARGET = ("spec", "scaleTargetRef")
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_VPA_FIELDS = (("targetRef", "kind"), ("targetRef", "name"), ("updatePolicy", "updateMode"))
_NOTHING_SCALES = "It is accepted, reports FailedGetScale, and scales nothing."


@rule("hpa-target-missing", Severity.ERROR, Autoscaler)
def hpa_target_missing(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """An autoscaler names a workload that does not exist.

    The name, kind, API group and namespace must all match. It is an error where the input has the workload that was
    probably meant, and otherwise a warning, as the target may be applied from elsewhere.

    Bad:
        HorizontalPodAutoscaler: {spec: {scaleTargetRef: {name: shops}}}

    Good:
        HorizontalPodAutoscaler: {spec: {scaleTargetRef: {name: shop}}}
    """
    manifest, kind, name = autoscaler.manifest, autoscaler.target_kind, autoscaler.target_name
    if target := index.scaled_by(autoscaler):
        if not index.target_of(autoscaler):
            yield Unjudged(str(manifest), "its target has no pod template that rngen can read")
        elif autoscaler.target_api_version != target.data["apiVersion"]:
            yield from _wrong_group(autoscaler, target)
    elif problem := _near_miss(autoscaler, index):
        yield problem
    elif qualified(kind, autoscaler.target_api_version) not in SCALABLE_KINDS or index.derived(may_run_pods_unseen):
        yield Unjudged(str(manifest), "its target is not in the input")
    elif name:
        message = f"{manifest} targets {kind} `{name}`, which is not in the input"
        advice = "correct the name, or check the autoscaler together with its workload"
        why = (
            "Unless that workload is applied from elsewhere, the autoscaler reports FailedGetScale and scales nothing."
        )
        yield Problem(manifest, (*_TARGET, "name"), message, why, advice, severity=Severity.WARNING)


def _wrong_group(autoscaler: Autoscaler, target: Manifest) -> Outcomes:
    """The controller ignores the version. KEDA takes `apps/v1` for a missing one."""
    written = autoscaler.target_api_version or ("apps/v1" if autoscaler.is_keda else "")
    group = written.rpartition("/")[0]
    served_as = target.api_version if "." in target.group else "apps/v1"
    if target.kind in SCALABLE_KINDS and group and group != served_as.rpartition("/")[0]:
        path = (*_TARGET, "apiVersion")
        message = f"{autoscaler.manifest} looks for {target} in the API group `{group}`"
        yield Problem(autoscaler.manifest, path, message, _NOTHING_SCALES, edits=[Edit(path, served_as)])


def _near_miss(autoscaler: Autoscaler, index: Index) -> Problem | None:
    manifest, kind, name = autoscaler.manifest, autoscaler.target_kind, autoscaler.target_name
    if qualified(kind, autoscaler.target_api_version) != kind:
        return None
    wanted = f"{manifest} targets {kind} `{name}`"
    for other_kind in sorted(SCALABLE_KINDS):
        if other := index.get(other_kind, manifest.namespace, name):
            edits = [Edit((*_TARGET, "kind"), other_kind)]
            if other.api_version != (autoscaler.target_api_version or "apps/v1"):
                edits.append(Edit((*_TARGET, "apiVersion"), other.api_version))
            return Problem(manifest, edits[0].path, f"{wanted}, which is a {other_kind}", _NOTHING_SCALES, edits=edits)
    if namespace := next(iter(index.namesakes(kind, name)), None):
        path = ("metadata", "namespace")
        message = f"{wanted}, which is in the namespace `{namespace}`"
        return Problem(manifest, path, message, _NOTHING_SCALES, edits=[Edit(path, namespace)])
    if (similar := similar_workload(name, index)) and similar.kind == kind:
        edit = Edit((*_TARGET, "name"), similar.name)
        why = f"{_NOTHING_SCALES} {similar} has no autoscaler."
        return Problem(manifest, edit.path, f"{wanted}, which does not exist", why, edits=[edit])
    return None


@rule("hpa-target-not-scalable", Severity.ERROR, Autoscaler)
def hpa_target_not_scalable(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """An autoscaler targets a kind that has no replica count.

    A DaemonSet, Job, CronJob or Pod has no `scale` subresource. The API server accepts the autoscaler all the same.

    Bad:
        DaemonSet: {}

    Good:
        Deployment: {}
    """
    kind = autoscaler.target_kind
    if kind not in SCALABLE_KINDS and qualified(kind, autoscaler.target_api_version) in POD_TEMPLATE_PATHS:
        message = f"{autoscaler.manifest} targets a {kind}, which cannot be scaled"
        advice = "remove the autoscaler, or run the pods as a Deployment"
        yield Problem(autoscaler.manifest, (*_TARGET, "kind"), message, _NOTHING_SCALES, advice)


@rule("replicas-with-hpa", Severity.ERROR, Autoscaler)
def replicas_with_hpa(autoscaler: Autoscaler, index: Index) -> Outcomes:
    """A workload sets `replicas` although an autoscaler owns that field.

    Every apply, sync or upgrade puts the count back, however many pods the load needs, or fails on a conflict.

    Take care with the fix: applying the manifest without the line drops a live Deployment to one pod, once. Run
    `rngen handover NAME` first, which moves the field to the autoscaler without that dip.

    Output of `kubectl get` always has the field. There, the last applied configuration decides.

    Bad:
        Deployment: {spec: {replicas: 3}}

    Good:
        Deployment: {spec: {replicas: null}}
    """
    target = index.scaled_by(autoscaler)
    if not target or not isinstance(replicas := dig(target.data, "spec", "replicas"), int):
        return
    if (workload := index.target_of(autoscaler)) and index.autoscalers_of(workload)[0] is not autoscaler:
        return
    if "resourceVersion" in target.data["metadata"] or "uid" in target.data["metadata"]:
        if _LAST_APPLIED not in target.annotations:
            yield Unjudged(str(target), "a live object does not show whether its manifest sets `replicas`")
        if (replicas := _last_applied_replicas(target)) is None:
            return
    stays = ", where an HPA leaves it for good" if replicas == 0 and not autoscaler.is_keda else ""
    yield Problem(
        target,
        ("spec", "replicas"),
        f"{target} sets `replicas`, but {autoscaler.manifest} owns that field",
        f"When load has taken it to as many as {autoscaler.max_replicas} pods, the next apply or sync puts it back to "
        f"{replicas}{stays}.",
        f"deleting the line drops a live {target.kind} to one pod: first run `rngen handover {target.name}`, then",
        [Edit(("spec", "replicas"))],
    )


def _last_applied_replicas(target: Manifest) -> int | None:
    try:
        replicas = dig(json.loads(target.annotations.get(_LAST_APPLIED, "")), "spec", "replicas")
    except (ValueError, RecursionError):
        return None
    return replicas if isinstance(replicas, int) else None


@rule("two-autoscalers", Severity.ERROR, Index)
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
        if adopts:
            why = "KEDA takes that HPA over, and each apply of the HPA's own manifest then undoes KEDA's settings."
        elif autoscaler.is_keda:
            why = "KEDA's webhook rejects a ScaledObject whose target already has an autoscaler."
        else:
            why = "Both stop with AmbiguousSelector, and the workload stays at whatever size it has."
        yield Problem(
            manifest,
            (*_TARGET, "name"),
            f"{manifest} and {first.manifest} both scale `{autoscaler.target_name}`",
            why,
            "remove the HPA's manifest" if adopts else "keep one autoscaler, and give it the metrics of both",
            severity=Severity.WARNING if adopts else None,
        )


@rule("vpa-with-hpa", Severity.WARNING, Manifest, "VerticalPodAutoscaler")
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
                yield Problem(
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
    policies = dig(vpa.data, "spec", "resourcePolicy", "containerPolicies")
    by_name = {str(dig(policy, "containerName")): policy for policy in policies} if isinstance(policies, list) else {}
    policy = by_name.get(container, by_name.get("*"))
    resources = dig(policy, "controlledResources")
    return dig(policy, "mode") not in ("Off", False) and (not isinstance(resources, list) or resource in resources)
