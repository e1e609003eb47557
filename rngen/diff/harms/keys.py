"""Keys of ConfigMaps and Secrets without which a pod cannot start."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rngen.diff.scaling import workload_pairs
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.references import has_key, pod_references, volume_references
from rngen.kube.workloads import Workload

_Key = tuple[str, str, str]
"""The kind and name of a source, and a key in it."""


class MissingKey(NamedTuple):
    source: Manifest
    key: str
    reader: Manifest


def missing_keys(complete: Index, index: Index) -> Iterator[MissingKey]:
    """Yield each key that a pod of `index` requires, and that its source has only in `complete`."""
    for reader, workload in index.workloads.items():
        yield from _lost(dict.fromkeys(_required_keys(workload)), reader, complete, index)


def keys_of_old_pods(old: Index, new: Index) -> Iterator[MissingKey]:
    """Yield each key that goes although the pods that run now need it. A source changes at once, and they do not."""
    for pair in workload_pairs(old, new):
        if pair.new.kind.rolls_pods:
            only_old = set(_required_keys(pair.old)).difference(_required_keys(pair.new))
            yield from _lost(sorted(only_old), pair.new.manifest, old, new)


def _lost(keys: Iterable[_Key], reader: Manifest, complete: Index, index: Index) -> Iterator[MissingKey]:
    for kind, name, key in keys:
        source = index.get(kind, reader.namespace, name)
        complete_source = complete.get(kind, reader.namespace, name)
        if source and complete_source and has_key(complete_source, key) and not has_key(source, key):
            yield MissingKey(source, key, reader)


def _required_keys(workload: Workload) -> Iterator[_Key]:
    """Yield the keys of the references that are not optional. A `subPath` without its key is an empty directory."""
    for reference in pod_references(workload):
        if not reference.is_optional:
            yield from ((reference.kind, reference.name, key) for _, key in reference.picked_keys())
    mounts = [mount for one in workload.containers for mount in one.data.get("volumeMounts", ()) if "subPath" in mount]
    volumes = {volume.get("name"): volume for volume in workload.pod.get("volumes", ())} if mounts else {}
    for mount in mounts:
        for reference in volume_references(volumes.get(mount.get("name"), {}), ()):
            if not reference.is_optional and "items" not in reference.source:
                yield reference.kind, reference.name, mount["subPath"]
