"""Objects whose deletion takes pods, data or an address with it, or breaks an object that stays."""

from collections.abc import Iterator, Sequence

from rngen.data import dig
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import listed
from rngen.diff.changes import Change
from rngen.diff.effect import Effect, Harm
from rngen.diff.harms.keys import keys_of_old_pods, missing_keys
from rngen.kube.helm_hooks import HELM_HOOK
from rngen.kube.index import Index
from rngen.kube.kinds import qualified
from rngen.kube.manifest import Manifest
from rngen.kube.normalize.server import is_stored
from rngen.kube.references import provider, secret_name
from rngen.kube.sync_order import STAGE_LABEL
from rngen.kube.usage import users_of
from rngen.kube.workload_kinds import JOB, WORKLOAD_KINDS

_LOST_WITH = {
    # A Job runs once, so deleting it stops nothing that was meant to last.
    **{kind: "its pods" for kind in WORKLOAD_KINDS if kind != JOB.name},
    "ScaledJob.keda.sh": "its pods",
    "VolumeSnapshot": "its data",
    "CronJob": "its schedule and its runs",
    "Pod": "its containers",
    "PersistentVolumeClaim": "the data in its volume",
    "PersistentVolume": "its data",
    "Namespace": "everything in it",
    "CustomResourceDefinition": "every object of that kind",
}
_LOAD_BALANCER = "its load balancer and that address"
_SECRET_MAKERS = ("ExternalSecret", "SealedSecret")
_STATELESS_CUSTOM_KINDS = ("PodMonitor", "Probe", "AlertmanagerConfig", "Certificate", *_SECRET_MAKERS)


def removals(changes: Sequence[Change], old: Index, new: Index, others: Sequence[Index]) -> Iterator[Effect]:
    """Yield the harm of each object or key that goes. `others` are the other profiles of the same run."""
    for change in changes:
        if change.old is None or HELM_HOOK in change.old.annotations:  # a hook is no part of a release
            continue
        if change.new:
            yield from _lost_by_edit(change.old, change.new, new)
        else:
            yield from _deleted(change.old, new, others)
    for source, key, reader in missing_keys(old, new):
        message = f"{source} loses its key `{key}`, without which no new pod of {reader} can start"
        yield Effect(source, Severity.ERROR, message, "keep the key until nothing reads it", Harm.REMOVED, ("data",))
    for source, key, reader in keys_of_old_pods(old, new):
        message = f"{source} loses its key `{key}` at once, so an old pod of {reader} that restarts will lack it"
        effect = Effect(source, Severity.WARNING, message, "keep the key for one more release", None, ("data",))
        # While a migration runs or has failed, the old pods are all there is.
        waits = dig(reader.data, "metadata", "labels", STAGE_LABEL)
        yield effect._replace(severity=Severity.ERROR, harm=Harm.REMOVED) if waits else effect


def _deleted(manifest: Manifest, new: Index, others: Sequence[Index]) -> Iterator[Effect]:
    loss = _loss(manifest, new, others)
    if not loss:
        return
    place = f" in `{manifest.namespace}`" if manifest.namespace else ""
    message = f"a sync that prunes deletes {manifest}{place}, {loss}"
    elsewhere = new.same_name(qualified(manifest.kind, manifest.api_version), manifest.name)
    if elsewhere:
        namespaces = listed((f"`{namespace}`" for namespace in elsewhere), most=3)
        advice = f"check `namespace`: the object is now in {namespaces}, and nothing moves with it"
    else:
        advice = "restore it; to rename it, add the new one first, and remove this one when nothing needs it"
    yield Effect(manifest, Severity.ERROR, message, advice, Harm.REMOVED, ("metadata", "name"))


def _lost_by_edit(before: Manifest, after: Manifest, new: Index) -> Iterator[Effect]:
    if _is_load_balancer(before) and not _is_load_balancer(after):
        message = f"{after} loses {_LOAD_BALANCER}"
        advice = "keep `type: LoadBalancer` until its clients use another address"
        yield Effect(after, Severity.ERROR, message, advice, Harm.REMOVED, ("spec", "type"))
    if after.kind in _SECRET_MAKERS and secret_name(before) != secret_name(after):
        loss = "" if provider("Secret", before.namespace, secret_name(before), new) else _loss(before, new, ())
        if loss:
            message = f"{after} no longer makes the Secret `{secret_name(before)}`, {loss}"
            advice = "make the new Secret beside it, and remove this one when nothing reads it"
            yield Effect(after, Severity.ERROR, message, advice, Harm.REMOVED, ("spec",))
    # Every object in a dump has a namespace, whether or not its manifest named one.
    if before.namespace and not after.namespace and not is_stored(before.data):
        loss = _loss(before, new, ())
        if loss:
            message = (
                f"{after} no longer names its namespace, so it goes wherever it is applied, "
                f"and a sync that prunes deletes the one in `{before.namespace}`, {loss}"
            )
            advice = f"keep `namespace: {before.namespace}`"
            yield Effect(after, Severity.ERROR, message, advice, Harm.REMOVED, ("metadata", "name"))


def _loss(manifest: Manifest, new: Index, others: Sequence[Index]) -> str:
    """Return the end of a sentence that says what an object's deletion costs, or nothing if it is harmless."""
    if _is_load_balancer(manifest):
        return f"with {_LOAD_BALANCER}"
    kind = qualified(manifest.kind, manifest.api_version)
    if kind in _LOST_WITH:
        return f"with {_LOST_WITH[kind]}"
    if kind == "Service" and manifest.spec.get("type") == "NodePort":
        return "with its node ports"
    if kind != manifest.kind and manifest.kind not in _STATELESS_CUSTOM_KINDS:
        return "with whatever its controller runs or stores for it"
    name = manifest.name
    if manifest.kind in _SECRET_MAKERS:  # each owns the Secret that it makes
        kind, name = "Secret", secret_name(manifest)
    users = users_of(kind, manifest.namespace, name, new)
    for other in others:
        # A profile that defines the object too is another cluster's, or has taken the object over.
        if not other.get(kind, manifest.namespace, name):
            users_there = users_of(kind, manifest.namespace, name, other)
            users += [user for user in users_there if user.namespace == manifest.namespace]
    return f"which is still used by {listed(map(str, users), most=3)}" if users else ""


def _is_load_balancer(manifest: Manifest) -> bool:
    if manifest.kind == "Gateway":
        return manifest.group == "gateway.networking.k8s.io"
    return manifest.kind == "Service" and dig(manifest.data, "spec", "type") == "LoadBalancer"
