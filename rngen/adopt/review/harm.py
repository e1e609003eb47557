"""Changes that take pods away at once, or that the API server refuses."""

from collections.abc import Iterator
from typing import Any

from rngen.adopt.normal.forms import as_written
from rngen.adopt.normal.server import is_stored, shows_its_writers
from rngen.adopt.review.changes import REPLICAS, Change, is_autoscaled
from rngen.adopt.review.effect import Effect, Harm
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.paths import DataPath, dig
from rngen.kube.index import Index
from rngen.kube.kinds import qualified
from rngen.kube.quantities import is_quantity, milli
from rngen.kube.workloads import SCALABLE_KINDS

_SELECTOR = ("spec", "selector")
_FIXED_SELECTOR = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")
_IMMUTABLE = {
    "StatefulSet": "spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy",
    "Job": "spec.template spec.selector spec.completionMode spec.podFailurePolicy",
    "PersistentVolumeClaim": "spec.accessModes spec.storageClassName spec.volumeMode spec.selector spec.dataSource",
    "RoleBinding": "roleRef",
    "ClusterRoleBinding": "roleRef",
    "StorageClass": "provisioner parameters",
    "PriorityClass": "value",
    "IngressClass": "spec.controller",
    "Secret": "type",
}
_FROZEN_BY_IMMUTABLE = "data binaryData immutable"
_REPLACED_ON_SYNC = ("helm.sh/hook", "argocd.argoproj.io/hook", "kustomize.toolkit.fluxcd.io/force")


def harmful_edits(change: Change, old: Index, new: Index) -> Iterator[Effect]:
    """The two edits that hurt under default settings. `render -o` and `diff` both ask here."""
    if not (change.old and change.new):
        return
    manifest = change.new
    kind = qualified(manifest.kind, manifest.api_version)
    count = dig(change.old.data, *REPLICAS)
    removed = count is not None and dig(as_written(manifest), *REPLICAS) is None and change.under(*REPLICAS)
    if kind in SCALABLE_KINDS and removed and (count != 0 or is_autoscaled(change.old, old)):
        message = f"{manifest} drops to one pod, because `replicas: {count}` is removed"
        if is_autoscaled(manifest, new):
            message += "; its autoscaler then has to scale it up again"
        advice = _hand_over(change, new)
        if is_stored(change.old.data) and not shows_its_writers(change.old.data):
            advice += " (if no manifest sets it, dump with `--show-managed-fields` to show that)"
        yield Effect(manifest, Severity.ERROR, message, advice, Harm.REPLICAS_REMOVED, REPLICAS)
    if kind in _FIXED_SELECTOR and change.under(*_SELECTOR):
        message = f"the API server will refuse {manifest}, because its selector changes and a selector is immutable"
        advice = (
            "keep the old selector, and put new labels on the pods alone; or add the workload under a new name, "
            "move the traffic, and then remove the old one"
        )
        yield Effect(manifest, Severity.ERROR, message, advice, Harm.SELECTOR_CHANGE, _SELECTOR)


def _hand_over(change: Change, new: Index) -> str:
    manifest = change.manifest
    if not is_autoscaled(manifest, new):
        return "keep `replicas`, as no autoscaler here sets the count"
    if manifest.kind != "Deployment":
        return "first give the live count to another field manager; then remove the field"
    namespace = f" -n {manifest.namespace}" if manifest.namespace else ""
    return f"first run `rngen handover {manifest.name}{namespace} --apply`; then remove the field"


def immutable_edits(change: Change) -> Iterator[Effect]:
    """Other fields that cannot change once an object exists."""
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


def _immutable_paths(kind: str, old: Any, new: Any) -> Iterator[DataPath]:
    frozen = _FROZEN_BY_IMMUTABLE if kind in ("ConfigMap", "Secret") and old.get("immutable") else ""
    for written in f"{_IMMUTABLE.get(kind, '')} {frozen}".split():
        yield tuple(written.split("."))
    if kind == "Service" and "ExternalName" not in (dig(old, "spec", "type"), dig(new, "spec", "type")):
        # An address that the old manifest left open may be the one that the new one pins.
        was, now = dig(old, "spec", "clusterIP"), dig(new, "spec", "clusterIP")
        if now and (was or now == "None"):
            yield "spec", "clusterIP"
    if kind == "PersistentVolumeClaim":
        path = ("spec", "resources", "requests", "storage")
        before, after = dig(old, *path), dig(new, *path)
        if is_quantity(before) and is_quantity(after) and milli(after) < milli(before):
            yield path
