"""Rules on the bounds that LimitRanges set."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rngen.capacity.footprint import pod_limit, pod_request
from rngen.checks.api.admission import PODS_REFUSED
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath, Json, dig
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.quantities import as_quantity, has_wrong_unit, milli
from rngen.kube.violation import Rejection, Violation
from rngen.kube.workloads import Workload

_CLAIM = "PersistentVolumeClaim"
_CLAIM_REFUSED = Rejection("The API server refuses the claim, so no pod that needs it starts.")


class _Usage(NamedTuple):
    """What a container, pod or claim asks for."""

    type: str
    """As an item of a LimitRange names it."""
    subject: str
    manifest: Manifest
    path: DataPath
    """That of its `resources`, or the nearest that can be edited."""
    requests: Json
    limits: Json


@rule("limit-range", Severity.ERROR, Category.QUOTA, Index, reach=Reach.WORKLOAD)
def limit_range(index: Index, _: Index) -> Outcomes:
    """A container, pod or claim is outside the bounds of its namespace's LimitRange.

    The workload is accepted, and all its pods are refused. The bounds are `min`, `max` and `maxLimitRequestRatio`, and
    apply after the LimitRange's defaults. Those of the type `Pod` apply to the containers' sum.

    Bad:
        LimitRange: {spec: {limits: [{type: Container, max: {memory: 256Mi}}]}}

    Good:
        LimitRange: {spec: {limits: [{type: Container, max: {memory: 1Gi}}]}}
    """
    items = defaultdict(list)
    for manifest in index.of_kind("LimitRange"):
        for item in manifest.spec.get("limits", ()):
            items[index.namespace_of(manifest), item.get("type")].append((manifest, item))
    if not items:
        return
    for usage in _usages(index):
        for manifest, item in items.get((index.namespace_of(usage.manifest), usage.type), ()):
            yield from _outside(usage, manifest, item)


def _usages(index: Index) -> Iterator[_Usage]:
    for manifest in index.authored_of(_CLAIM):
        yield _claim(manifest, (), str(manifest))
    for manifest, workload in index.workloads.items():
        if manifest.kind == "Pod" and "uid" in manifest.data["metadata"]:
            continue  # it has been admitted
        for container in workload.containers:
            path = (*container.path, "resources")
            yield _Usage("Container", str(container), manifest, path, container.requests, container.limits)
        if workload.containers:
            yield _pod(workload)
        subject = f"a claim of {manifest}"
        if manifest.kind == "StatefulSet":
            for position in range(len(manifest.spec.get("volumeClaimTemplates", ()))):
                yield _claim(manifest, ("spec", "volumeClaimTemplates", position), subject)
        for position, volume in enumerate(workload.pod.get("volumes", ())):
            if "ephemeral" in volume:
                path = (*workload.pod_path, "volumes", position, "ephemeral", "volumeClaimTemplate")
                yield _claim(manifest, path, subject)


def _claim(manifest: Manifest, path: DataPath, subject: str) -> _Usage:
    path = (*path, "spec", "resources")
    return _Usage(_CLAIM, subject, manifest, path, dig(manifest.data, *path, "requests") or {}, {})


def _pod(workload: Workload) -> _Usage:
    own = workload.pod.get("resources", {})
    limited = set(own.get("limits", ())).union(*(container.limits for container in workload.containers))
    requested = limited.union(own.get("requests", ()), *(container.requests for container in workload.containers))
    requests = {resource: as_quantity(resource, pod_request(workload, resource)) for resource in requested}
    limits = {resource: as_quantity(resource, pod_limit(workload, resource)) for resource in limited}
    holder = workload.pod_path if own else workload.containers[0].path
    return _Usage("Pod", f"a pod of {workload.manifest}", workload.manifest, (*holder, "resources"), requests, limits)


def _outside(usage: _Usage, source: Manifest, item: Json) -> Iterator[Violation]:
    """Yield a violation for each bound of one item that the usage breaks."""
    why = _CLAIM_REFUSED if usage.type == _CLAIM else PODS_REFUSED
    for field, find_breach in _BOUNDS.items():
        for resource, bound in item.get(field, {}).items():
            breach = find_breach(usage, resource, bound)
            if breach:
                side, fault, advice = breach
                message = f"{usage.subject} {fault}, and {source} has a `{field}` of `{bound}`"
                advice += ", or change the LimitRange"
                yield Violation(usage.manifest, (*usage.path, side, resource), message, why, advice)


_Breach = tuple[str, str, str]
"""`requests` or `limits`, what is wrong there, and the fix."""


def _below_min(usage: _Usage, resource: str, least: str) -> _Breach | None:
    request = usage.requests.get(resource)
    if request is None:
        return "requests", f"requests no {resource}", f"request `{least}` or more"
    if milli(request) < milli(least) and not has_wrong_unit(resource, request):
        return "requests", f"requests `{request}` of {resource}", f"request `{least}` or more"
    return None


def _above_max(usage: _Usage, resource: str, most: str) -> _Breach | None:
    request = usage.requests.get(resource, 0)
    limit = usage.limits.get(resource)
    if milli(request) > milli(most):
        return "requests", f"requests `{request}` of {resource}", f"keep its request and limit to `{most}`"
    if limit is None and usage.type != _CLAIM:
        return "limits", f"has no {resource} limit", f"give it one of `{most}` or less"
    if milli(limit or 0) > milli(most):
        return "limits", f"has a {resource} limit of `{limit}`", f"lower it to `{most}`"
    return None


def _above_ratio(usage: _Usage, resource: str, ratio: str) -> _Breach | None:
    if usage.type == _CLAIM:
        return None
    request = milli(usage.requests.get(resource, 0))
    limit = milli(usage.limits.get(resource, 0))
    if not request or not limit:
        side = "limits" if request else "requests"
        return side, f"has no {resource} {side[:-1]}", "give it both a request and a limit"
    if limit * 1000 > request * milli(ratio):
        fault = f"has a {resource} limit of `{usage.limits[resource]}` on a request of `{usage.requests[resource]}`"
        return "limits", fault, f"keep the limit within {ratio} times the request"
    return None


_BOUNDS = {"min": _below_min, "max": _above_max, "maxLimitRequestRatio": _above_ratio}
