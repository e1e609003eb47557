"""What a change does to running pods and their traffic."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from rngen.data import dig
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import listed
from rngen.diff.changes import Change
from rngen.diff.effect import Effect
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.references import env_references
from rngen.kube.routes import ROUTE_KINDS
from rngen.kube.workload_kinds import WORKLOAD_KINDS

_ROLLING_KINDS = {kind.name for kind in WORKLOAD_KINDS.values() if kind.rolls_pods}


def rolls(change: Change) -> bool:
    """Return whether a change replaces a workload's pods."""
    return change.manifest.kind in _ROLLING_KINDS and bool(change.under("spec", "template"))


def rollout(change: Change) -> Iterator[Effect]:
    """Yield how a workload's pods are replaced, if they are."""
    if not rolls(change):
        return
    manifest = change.manifest
    strategy = dig(manifest.spec, WORKLOAD_KINDS[manifest.kind].strategy_field or "", "type")
    if manifest.spec.get("paused"):
        yield Effect(manifest, Severity.NOTE, f"the pods of {manifest} roll once it is no longer paused")
    elif strategy == "OnDelete":
        yield Effect(manifest, Severity.NOTE, f"each pod of {manifest} changes only when it is deleted")
    elif strategy == "Recreate":
        message = f"the pods of {manifest} roll, and all stop before any new one starts: its strategy is Recreate"
        yield Effect(manifest, Severity.WARNING, message)
    else:
        yield Effect(manifest, Severity.NOTE, f"the pods of {manifest} roll")


def removed_route(change: Change) -> Iterator[Effect]:
    if change.new is None and change.manifest.kind in ROUTE_KINDS:
        message = f"a sync that prunes deletes {change.manifest}, and requests no longer arrive through it"
        yield Effect(change.manifest, Severity.WARNING, message)


def first_namespace(changes: list[Change]) -> Iterator[Effect]:
    """Yield a warning for each namespace that objects name for the first time. Where they ran is not known."""
    gained = (change for change in changes if change.old and not change.old.namespace and change.under("metadata"))
    for namespace in sorted({change.manifest.namespace for change in gained} - {""}):
        message = (
            f"objects that named no namespace now name `{namespace}`: if they run in another, "
            "they are created anew, and a sync that prunes deletes the old ones"
        )
        yield Effect(None, Severity.WARNING, message, f"check that they run in `{namespace}` now")


def stale_settings(changes: list[Change], new: Index) -> Iterator[Effect]:
    """Yield a warning for each changed ConfigMap or Secret that running pods have read into variables."""
    edited = [change.manifest for change in changes if change.manifest.kind in ("ConfigMap", "Secret")]
    if not edited:
        return
    with_new_data = {change.new for change in changes if change.under("data")}
    restarted = {change.new for change in changes if change.old is None or rolls(change)}
    readers: defaultdict[Manifest, dict[str, None]] = defaultdict(dict)
    for manifest, workload in new.workloads.items():
        if manifest.kind in _ROLLING_KINDS and manifest not in restarted:
            for reference in chain.from_iterable(map(env_references, workload.running)):
                source = new.get(reference.kind, manifest.namespace, reference.name)
                if source and source in with_new_data:
                    readers[source][f"`{manifest.name}`"] = None
    for source, names in readers.items():
        message = f"the pods of {listed(names, most=5)} do not roll, and keep the old variables from {source}"
        yield Effect(source, Severity.WARNING, message, "restart them after the sync, with `kubectl rollout restart`")
