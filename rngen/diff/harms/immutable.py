"""Updates that the API server refuses because a field cannot change."""

from collections.abc import Iterator
from typing import Any

from rngen.data import DataPath, Json, dig
from rngen.diagnostics.finding import Severity
from rngen.diff.changes import Change
from rngen.diff.effect import Effect, Harm
from rngen.kube.helm_hooks import HELM_HOOK
from rngen.kube.kinds import qualified
from rngen.kube.manifest import Manifest
from rngen.kube.normalize.server import is_stored
from rngen.kube.quantities import is_quantity, milli
from rngen.kube.workload_kinds import STATEFUL_SET

_IMMUTABLE = {
    "StatefulSet": "spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy",
    "Job": "spec.template spec.selector spec.completionMode spec.podFailurePolicy spec.successPolicy "
    "spec.backoffLimitPerIndex spec.managedBy",
    "PersistentVolumeClaim": "spec.accessModes spec.storageClassName spec.volumeMode spec.selector spec.dataSource",
    "RoleBinding": "roleRef",
    "ClusterRoleBinding": "roleRef",
    "StorageClass": "provisioner parameters",
    "PriorityClass": "value",
    "IngressClass": "spec.controller",
    "Secret": "type",
}
_FROZEN_BY_IMMUTABLE = "data binaryData immutable"
_REPLACED_ON_SYNC = (HELM_HOOK, "argocd.argoproj.io/hook", "kustomize.toolkit.fluxcd.io/force")


def immutable_edits(change: Change) -> Iterator[Effect]:
    """Yield the harm of each immutable field that changes, other than a workload's selector."""
    if not (change.old and change.new) or any(key in change.new.annotations for key in _REPLACED_ON_SYNC):
        return
    manifest = change.new
    for path in _immutable_paths(qualified(manifest.kind, manifest.api_version), change.old.data, manifest.data):
        if change.under(*map(str, path)):
            message = (
                f"the API server will refuse {manifest}, because `{'.'.join(map(str, path))}` cannot change in this way"
            )
            advice = "give the object a new name, or delete it before this is applied"
            yield Effect(manifest, Severity.ERROR, message, advice, Harm.REFUSED, path)
    if manifest.kind == STATEFUL_SET.name:
        yield from _keeps_rolling_update(change.old, manifest)


def _keeps_rolling_update(before: Manifest, after: Manifest) -> Iterator[Effect]:
    """The API server adds `rollingUpdate` where no strategy is named, and an apply does not take that away."""
    was = before.spec.get("updateStrategy", {})
    has_default = "type" not in was or (is_stored(before.data) and "rollingUpdate" in was)
    if has_default and dig(after.spec, "updateStrategy", "type") == "OnDelete":
        message = f"the API server will refuse {after}, because `OnDelete` clashes with its default `rollingUpdate`"
        patch = '{"spec":{"updateStrategy":{"type":"OnDelete","rollingUpdate":null}}}'
        advice = f"first run `kubectl patch statefulset {after.name}{after.namespace_flag} -p '{patch}'`"
        yield Effect(after, Severity.ERROR, message, advice, Harm.REFUSED, ("spec", "updateStrategy"))


def _immutable_paths(kind: str, old: Any, new: Any) -> Iterator[DataPath]:
    frozen = _FROZEN_BY_IMMUTABLE if kind in ("ConfigMap", "Secret") and old.get("immutable") else ""
    for written in f"{_IMMUTABLE.get(kind, '')} {frozen}".split():
        yield tuple(written.split("."))
    if kind == "Job" and dig(new, "spec", "completionMode") != "Indexed":
        yield "spec", "completions"
    if kind == "Service":
        yield from _immutable_service_paths(old, new)
    if kind == "PersistentVolumeClaim":
        path = ("spec", "resources", "requests", "storage")
        before, after = dig(old, *path), dig(new, *path)
        if is_quantity(before) and is_quantity(after) and milli(after) < milli(before):
            yield path


def _immutable_service_paths(old: Json, new: Json) -> Iterator[DataPath]:
    before, after = old.get("spec", {}), new.get("spec", {})
    if "ExternalName" in (before.get("type"), after.get("type")):
        return
    # An address that the old manifest left open may be the one that the new one pins.
    if after.get("clusterIP") == "None" or (after.get("clusterIP") and before.get("clusterIP")):
        yield "spec", "clusterIP"
    elif before.get("clusterIP") == "None" and after.get("type") in ("LoadBalancer", "NodePort"):
        yield "spec", "type"  # the server keeps `None`, which these types cannot have
    if len({dig(spec, "ipFamilies", 0) for spec in (before, after)} - {None}) > 1:
        yield "spec", "ipFamilies"
    if before.get("type") == after.get("type") == "LoadBalancer":
        # A class in a dump may come from a webhook, and then an apply leaves it alone.
        if "loadBalancerClass" in after or not is_stored(old):
            yield "spec", "loadBalancerClass"
        if before.get("healthCheckNodePort") and after.get("healthCheckNodePort"):
            yield "spec", "healthCheckNodePort"
