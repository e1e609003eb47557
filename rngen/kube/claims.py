"""The PersistentVolumeClaims of a pod, and which of them only one node or one pod can use at a time."""

import re
from collections.abc import Iterator

from rngen.data import DataPath, dig
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.selectors import LabelIndex
from rngen.kube.workloads import Workload

_FILE_SOURCES = {"nfs", "cephfs", "glusterfs", "azureFile", "local"}
_FILE_STORAGE = re.compile(r"(?<![a-z])(nfs|efs|cephfs|smb|azurefile|filestore|local-path)|^file\.csi")
"""Network file systems attach to no node, and pods follow a local volume to its own."""


def claims_of(workload: Workload) -> Iterator[tuple[DataPath, str]]:
    """Yield the path and name of each claim among a pod's volumes."""
    for position, volume in enumerate(workload.pod.get("volumes", ())):
        if "persistentVolumeClaim" in volume:
            path = (*workload.pod_path, "volumes", position, "persistentVolumeClaim", "claimName")
            yield path, volume["persistentVolumeClaim"].get("claimName", "")


def exclusive_mode(claim: Manifest, index: Index) -> str | None:
    """Return `ReadWriteOncePod` or `ReadWriteOnce` if the claim cannot be shared more widely than that says."""
    modes = set(claim.spec.get("accessModes", ()))
    if modes == {"ReadWriteOncePod"}:
        return "ReadWriteOncePod"
    if modes == {"ReadWriteOnce"} and not _needs_no_attachment(claim, index):
        return "ReadWriteOnce"
    return None


def _needs_no_attachment(claim: Manifest, index: Index) -> bool:
    volume = _volume_of(claim, index)
    if volume:
        driver = dig(volume.spec, "csi", "driver") or ""
        return bool(_FILE_SOURCES & volume.spec.keys() or _FILE_STORAGE.search(driver))
    name = claim.spec.get("storageClassName", "")
    storage_class = index.get("StorageClass", "", name)
    return bool(_FILE_STORAGE.search(storage_class.data.get("provisioner", "") if storage_class else name))


def _volume_of(claim: Manifest, index: Index) -> Manifest | None:
    """Return the PersistentVolume that a claim names or selects, or that is reserved for it."""
    if claim.spec.get("volumeName"):
        return index.get("PersistentVolume", "", claim.spec["volumeName"])
    by_label, by_claim = index.derived(_volumes)
    if claim.name in by_claim:
        return by_claim[claim.name]
    if claim.spec.get("selector"):
        return next(iter(by_label.select(claim.spec["selector"])), None)
    return None


def _volumes(index: Index) -> tuple[LabelIndex[Manifest], dict[str, Manifest]]:
    by_label: LabelIndex[Manifest] = LabelIndex()
    by_claim = {}
    for volume in index.of_kind("PersistentVolume"):
        by_label.add(volume.data["metadata"].get("labels", {}), volume)
        by_claim[dig(volume.spec, "claimRef", "name")] = volume
    return by_label, by_claim
