"""What a change does to running pods and their traffic."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rngen.adopt.review.changes import Change
from rngen.adopt.review.effect import Effect
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.paths import dig
from rngen.diagnostics.wording import listed
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest

_ROLLING_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "Rollout")
_READ_AT_START = {
    "configMapRef": "ConfigMap",
    "configMapKeyRef": "ConfigMap",
    "secretRef": "Secret",
    "secretKeyRef": "Secret",
}
_LOST_WITH = {"PersistentVolumeClaim": "the data in its volume", "Namespace": "everything in it"}


def rolls(change: Change) -> bool:
    return change.manifest.kind in _ROLLING_KINDS and bool(change.under("spec", "template"))


def rollout(change: Change) -> Iterator[Effect]:
    if not rolls(change):
        return
    manifest = change.manifest
    strategy = dig(manifest.spec, "strategy", "type") or dig(manifest.spec, "updateStrategy", "type")
    if manifest.spec.get("paused"):
        yield Effect(manifest, Severity.NOTE, f"the pods of {manifest} roll once it is no longer paused")
    elif strategy == "OnDelete":
        yield Effect(manifest, Severity.NOTE, f"each pod of {manifest} changes only when it is deleted")
    elif strategy == "Recreate":
        message = f"the pods of {manifest} roll, and all stop before any new one starts: its strategy is Recreate"
        yield Effect(manifest, Severity.WARNING, message)
    else:
        yield Effect(manifest, Severity.NOTE, f"the pods of {manifest} roll")


def removal(change: Change) -> Iterator[Effect]:
    manifest = change.manifest
    lost = "its pods" if manifest.kind in _ROLLING_KINDS else _LOST_WITH.get(manifest.kind)
    if change.new is None and lost:
        yield Effect(manifest, Severity.WARNING, f"a sync that prunes deletes {manifest}, with {lost}")


def traffic(change: Change, old: Index) -> Iterator[Effect]:
    """A Service's selector changes at once, and the pods' labels only as they roll."""
    if not (change.old and change.new and change.new.kind == "Service" and change.under("spec", "selector")):
        return
    before, after = (
        old.selected_by(change.old.namespace, {"matchLabels": selector}) if isinstance(selector, dict) else []
        for selector in (dig(side.data, "spec", "selector") or None for side in (change.old, change.new))
    )
    if before and not after:
        message = f"{change.new} selects none of the pods that run now, so it serves nothing until new ones are ready"
        yield Effect(change.new, Severity.WARNING, message, "label the pods first, and change the Service afterwards")


def stale_settings(changes: list[Change], new: Index) -> Iterator[Effect]:
    """Environment variables are read when a container starts."""
    edited = [change.manifest for change in changes if change.manifest.kind in ("ConfigMap", "Secret")]
    if not edited:
        return
    with_new_data = {change.new for change in changes if change.under("data")}
    restarted = {change.new for change in changes if change.old is None or rolls(change)}
    readers: defaultdict[Manifest, dict[str, None]] = defaultdict(dict)
    for manifest, workload in new.workloads.items():
        if manifest.kind in _ROLLING_KINDS and manifest not in restarted:
            for kind, name in (found for container in workload.running for found in _env_sources(container.data)):
                if (source := new.get(kind, manifest.namespace, name)) and source in with_new_data:
                    readers[source][f"`{manifest.name}`"] = None
    for source, names in readers.items():
        message = f"the pods of {listed(names, most=5)} do not roll, and keep the old variables from {source}"
        yield Effect(source, Severity.WARNING, message, "restart them after the sync, with `kubectl rollout restart`")


def _env_sources(container: Any) -> Iterator[tuple[str, str]]:
    for entry in (*container.get("envFrom", ()), *(item.get("valueFrom", {}) for item in container.get("env", ()))):
        yield from ((kind, entry[key].get("name", "")) for key, kind in _READ_AT_START.items() if key in entry)
