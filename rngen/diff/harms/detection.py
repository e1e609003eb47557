"""The one list of harms, which `render -o` and `diff --fail-on harm` both stop on."""

from collections.abc import Iterator, Sequence

from rngen.data import dig
from rngen.diagnostics.finding import Severity
from rngen.diff.changes import REPLICAS, Change, is_autoscaled
from rngen.diff.effect import Effect, Harm
from rngen.diff.harms.autoscaler_loss import lost_autoscalers
from rngen.diff.harms.clients import lost_clients
from rngen.diff.harms.exposure import lost_exposure
from rngen.diff.harms.immutable import immutable_edits
from rngen.diff.harms.losses import losses_by_edit
from rngen.diff.harms.policies import blocked_ports
from rngen.diff.harms.removals import removals
from rngen.diff.harms.routes import lost_addresses
from rngen.diff.harms.traffic import traffic_cuts
from rngen.kube.handover_command import handover_advice
from rngen.kube.index import Index
from rngen.kube.kinds import qualified
from rngen.kube.normalize.forms import as_written
from rngen.kube.normalize.server import is_stored, shows_its_writers
from rngen.kube.workload_kinds import WORKLOAD_KINDS
from rngen.kube.workloads import SCALABLE_KINDS

_SELECTOR = ("spec", "selector")
_IMMUTABLE_SELECTOR_KINDS = {kind.name for kind in WORKLOAD_KINDS.values() if kind.has_immutable_selector}


def find_harms(changes: Sequence[Change], old: Index, new: Index, others: Sequence[Index]) -> Iterator[Effect]:
    """Yield what the changes would break in a running cluster. `others` are the other profiles of the same run."""
    for change in changes:
        yield from _workload_edits(change, old, new)
        yield from immutable_edits(change)
    yield from removals(changes, old, new, others)
    yield from losses_by_edit(old, new)
    replaced = {change.old for change in changes if change.new is None or change.under(*_SELECTOR)}
    yield from traffic_cuts(old, new, replaced)
    yield from lost_exposure(changes, old, new)
    yield from lost_addresses(changes, old, new, replaced)
    yield from blocked_ports(old, new)
    yield from lost_clients(old, new)
    yield from lost_autoscalers(old, new)


def _workload_edits(change: Change, old: Index, new: Index) -> Iterator[Effect]:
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
        advice = _handover_advice(change, new)
        if is_stored(change.old.data) and not shows_its_writers(change.old.data):
            advice += " (if no manifest sets it, dump with `--show-managed-fields` to show that)"
        yield Effect(manifest, Severity.ERROR, message, advice, Harm.REPLICAS_REMOVED, REPLICAS)
    if kind in _IMMUTABLE_SELECTOR_KINDS and change.under(*_SELECTOR):
        message = f"the API server will refuse {manifest}, because its selector changes and a selector is immutable"
        advice = (
            "keep the old selector, and put new labels on the pods alone; or add the workload under a new name, "
            "move the traffic, and then remove the old one"
        )
        yield Effect(manifest, Severity.ERROR, message, advice, Harm.SELECTOR_CHANGE, _SELECTOR)


def _handover_advice(change: Change, new: Index) -> str:
    manifest = change.manifest
    if not is_autoscaled(manifest, new):
        return "keep `replicas`, as no autoscaler here sets the count"
    return f"first {handover_advice(manifest)}; then remove the field"
