"""Which objects in a dump of a cluster were made by a controller, from another object in the same dump."""

from collections.abc import Iterator, Sequence

from rngen.kube.manifest import Manifest
from rngen.kube.workload_kinds import POD, WORKLOAD_KINDS

Key = tuple[str, str, str]
"""Kind, namespace and name."""

_CONTROLLER_KINDS = {*WORKLOAD_KINDS, "ScaledObject"} - {POD.name}


def authored(manifests: Sequence[Manifest]) -> list[Manifest]:
    """Return the objects that no controller made from another one in the set.

    Where the owner of several objects is absent, the first of them stands for all.
    """
    if not any(manifest.owners for manifest in manifests):
        return list(manifests)
    represented = {(manifest.kind, manifest.namespace, manifest.name) for manifest in manifests}
    kept = []
    for manifest in manifests:
        owners = set(_owner_keys(manifest))
        if represented.isdisjoint(owners):
            kept.append(manifest)
            represented |= owners
    return kept


def _owner_keys(manifest: Manifest) -> Iterator[Key]:
    """Yield the keys of the objects that may control this one, directly or through a ReplicaSet or Job."""
    for owner in manifest.owners:
        kind, name = owner.get("kind"), owner.get("name", "")
        if owner.get("controller") and kind in _CONTROLLER_KINDS:
            yield kind, manifest.namespace, name
            # A ReplicaSet or Job is named after its own owner, which may be in the dump without it.
            for owner_kind in WORKLOAD_KINDS.values():
                if owner_kind.controls == kind:
                    yield owner_kind.name, manifest.namespace, name.rpartition("-")[0]
