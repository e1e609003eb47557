"""Edits to a workload that take its data or its identity, though no object is deleted for them."""

from collections.abc import Iterator

from rngen.data import dig
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import listed
from rngen.diff.effect import Effect, Harm
from rngen.diff.scaling import WorkloadPair, workload_pairs
from rngen.kube.claims import claims_of
from rngen.kube.index import Index
from rngen.kube.workloads import Workload

_MOST_NAMED = 3


def losses_by_edit(old: Index, new: Index) -> Iterator[Effect]:
    for pair in workload_pairs(old, new):
        yield from _claims_of_removed_pods(pair, old, new)
        yield from _unmounted_claims(pair)
        yield from _lingering_account(pair, old, new)


def _claims_of_removed_pods(pair: WorkloadPair, old: Index, new: Index) -> Iterator[Effect]:
    manifest = pair.new.manifest
    if not manifest.spec.get("volumeClaimTemplates"):
        return
    sure_to_run = _ordinals(pair.old, old.replica_range(pair.old)[0])
    may_run = _ordinals(pair.new, new.replica_range(pair.new)[1])
    below = range(sure_to_run.start, min(sure_to_run.stop, may_run.start))
    above = range(max(sure_to_run.start, may_run.stop), sure_to_run.stop)
    names = [f"`{manifest.name}-{ordinal}`" for part in (below, above) for ordinal in part[:_MOST_NAMED]]
    if not names:
        return
    pods = listed(names) if len(names) == len(below) + len(above) else f"{', '.join(names)} and more"
    if dig(manifest.spec, "persistentVolumeClaimRetentionPolicy", "whenScaled") == "Delete":
        message = f"{manifest} loses {pods}, and `whenScaled: Delete` deletes their claims"
        advice = "go through `whenScaled: Retain`, and delete the claims when their data is elsewhere"
        yield Effect(manifest, Severity.ERROR, message, advice, Harm.REMOVED, ("spec",))
    elif sure_to_run.start != may_run.start:
        yield Effect(
            manifest, Severity.WARNING, f"{manifest} loses {pods}, and pods of other numbers start without data"
        )


def _ordinals(workload: Workload, count: int) -> range:
    start = dig(workload.manifest.spec, "ordinals", "start") or 0
    return range(start, start + count)


def _unmounted_claims(pair: WorkloadPair) -> Iterator[Effect]:
    before, after = ({name for _, name in claims_of(workload) if name} for workload in (pair.old, pair.new))
    for claim in sorted(before - after):
        message = f"the new pods of {pair.new.manifest} do not have the data of the claim `{claim}`"
        yield Effect(pair.new.manifest, Severity.WARNING, message)


def _lingering_account(pair: WorkloadPair, old: Index, new: Index) -> Iterator[Effect]:
    """The API server copies `serviceAccountName` to the deprecated `serviceAccount`, and back once it is removed."""
    manifest = pair.new.manifest
    name = pair.old.pod.get("serviceAccountName", "default")
    if name == "default" or pair.new.pod.keys() & {"serviceAccountName", "serviceAccount"}:
        return
    message = f"{manifest} goes on running as `{name}`, as the API server keeps a `serviceAccountName` that is removed"
    advice = "set `serviceAccountName: default` in its pod instead"
    effect = Effect(manifest, Severity.WARNING, message, advice)
    account = ("ServiceAccount", manifest.namespace, name)
    if old.get(*account) and not new.get(*account):
        message += "; a sync that prunes deletes that account, and then no pod can be created"
        effect = Effect(manifest, Severity.ERROR, message, advice, Harm.REMOVED, ("metadata", "name"))
    yield effect
