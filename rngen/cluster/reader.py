"""Reading a snapshot of a cluster, through kubectl or from a saved dump."""

import re
import time
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from rngen.checks.live.snapshot import ClusterSnapshot
from rngen.checks.live.status import ClusterEvent, entries
from rngen.cluster.kubectl import Kubectl, KubectlError
from rngen.data import DataPath, Json
from rngen.diagnostics.finding import CannotRunError, Location, Skipped
from rngen.diagnostics.positions import Document, Source
from rngen.kube.manifest import FileOrigin, Manifest
from rngen.kube.versions import NEWEST, OLDEST
from rngen.kube.workload_kinds import CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, POD, ROLLOUT, STATEFUL_SET
from rngen.load import Options, load
from rngen.yamlio.edits import Edit
from rngen.yamlio.writer import dump

BUILT_IN = {
    "HorizontalPodAutoscaler": "horizontalpodautoscalers.v2.autoscaling",
    **{kind.name: kind.resource for kind in (DEPLOYMENT, STATEFUL_SET, DAEMON_SET, CRON_JOB, JOB, POD)},
    "PodDisruptionBudget": "poddisruptionbudgets.policy",
    "Service": "services",
    "EndpointSlice": "endpointslices.discovery.k8s.io",
    "Ingress": "ingresses.networking.k8s.io",
    "ResourceQuota": "resourcequotas",
    "LimitRange": "limitranges",
    "Event": "events",
}
OPTIONAL = {
    "APIService": "apiservices.apiregistration.k8s.io",
    "ScaledObject": "scaledobjects.keda.sh",
    "TriggerAuthentication": "triggerauthentications.keda.sh",
    ROLLOUT.name: ROLLOUT.resource,
    "VerticalPodAutoscaler": "verticalpodautoscalers.autoscaling.k8s.io",
}
RESOURCES = BUILT_IN | OPTIONAL
"""All that is ever read. Nothing in the cluster, such as an autoscaler's target, can add a kind to it."""


class LiveOrigin:
    """An object that is in no file. Its lines are those of its YAML, which is written only for a finding."""

    def __init__(self, data: Json) -> None:
        self._data = data

    def locate(self, manifest: Manifest | None, path: DataPath, *, key: bool = False) -> Location:
        return self._as_file.locate(manifest, path, key=key)

    def spell(self, manifest: Manifest | None, edit: Edit) -> str:
        return self._as_file.spell(manifest, edit)

    @cached_property
    def _as_file(self) -> FileOrigin:
        metadata = {key: value for key, value in self._data["metadata"].items() if key != "managedFields"}
        data: Json = self._data | {"metadata": metadata}
        name = "/".join(filter(None, [metadata.get("namespace"), data["kind"].lower(), metadata["name"]]))
        return FileOrigin(Document(Source(name, dump(data)), data))


def live_manifest(data: Json) -> Manifest:
    """Return a manifest for an object that was read from a cluster."""
    return Manifest(data, LiveOrigin(data))


def from_cluster(kubectl: Kubectl, *, all_namespaces: bool = False) -> ClusterSnapshot:
    """List every kind in RESOURCES. One that cannot be listed is recorded as skipped."""
    version = _minor(kubectl.connect())
    flags = ["--all-namespaces"] if all_namespaces else []
    listed = list_kinds(kubectl, [list(BUILT_IN), *([kind] for kind in OPTIONAL)], flags)
    if listed.failures.keys() >= BUILT_IN.keys():
        raise CannotRunError(f"nothing could be read: {listed.failures['HorizontalPodAutoscaler'].reason}")
    if kubectl.namespace and not any(manifest.namespace for manifest in listed.manifests):
        _require_namespace(kubectl)
    absent = [kind for kind, failure in listed.failures.items() if failure.is_unknown_kind]
    unread = [
        Skipped(RESOURCES[kind], "you are forbidden to list them" if failure.is_forbidden else failure.reason)
        for kind, failure in listed.failures.items()
        if kind not in absent
    ]
    kinds = frozenset(RESOURCES.keys() - listed.failures.keys()).union(absent)
    return ClusterSnapshot(listed.manifests, kinds, time.time(), version, unread, absent)


def from_dump(paths: Sequence[str], namespace: str | None = None) -> ClusterSnapshot:
    """Read saved output of `kubectl get`. It is as old as its newest event, and covers only the kinds it holds."""
    *profiles, loaded = load(paths, Options())
    if profiles or loaded.profile:
        name = (profiles[0] if profiles else loaded).name
        raise CannotRunError(f"{name} is a profile, not a dump of a cluster; `rngen check` reads profiles")
    manifests = loaded.index.manifests
    if not manifests and not loaded.findings:
        raise CannotRunError("the dump holds no Kubernetes object; did the command that wrote it fail?")
    if namespace:
        manifests = [manifest for manifest in manifests if manifest.namespace in ("", namespace)]
        if not loaded.findings and not any(manifest.namespace for manifest in manifests):
            raise CannotRunError(f"the dump holds nothing of the namespace `{namespace}`")
    kinds = frozenset(kind for kind in RESOURCES if loaded.index.of_kind(kind))
    now = max((ClusterEvent.of(event.data).last_seen for event in loaded.index.of_kind("Event")), default=None)
    needed = ("Pod", "Event", "APIService")
    unread = [Skipped(RESOURCES[kind], "the dump holds none") for kind in needed if kind not in kinds]
    return ClusterSnapshot(manifests, kinds, now, unread=unread, findings=loaded.findings)


class Listed(NamedTuple):
    manifests: list[Manifest]
    failures: dict[str, KubectlError]
    """By kind."""


def list_kinds(kubectl: Kubectl, groups: Sequence[Sequence[str]], flags: Sequence[str] = ()) -> Listed:
    """List each group of kinds in one call. A group that fails is listed again kind by kind, to get the rest."""
    from concurrent.futures import ThreadPoolExecutor

    def ask(kinds: Sequence[str]) -> Listed:
        try:
            answer = kubectl.get(",".join(RESOURCES[kind] for kind in kinds), *flags)
        except KubectlError as exc:
            if len(kinds) == 1:
                return Listed([], {kinds[0]: exc})
            return list_kinds(kubectl, [[kind] for kind in kinds], flags)
        return Listed([live_manifest(item) for item in entries(answer, "items")], {})

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(ask, groups))
    failures = {kind: failure for answer in answers for kind, failure in answer.failures.items()}
    return Listed([manifest for answer in answers for manifest in answer.manifests], failures)


def _require_namespace(kubectl: Kubectl) -> None:
    """Raise if the namespace does not exist. Listing a misspelt one succeeds, and would look healthy."""
    try:
        kubectl.get(f"namespaces/{kubectl.namespace}")
    except KubectlError as exc:
        if exc.is_not_found:
            raise CannotRunError(f"the cluster has no namespace `{kubectl.namespace}`") from None


def _minor(git_version: str) -> int | None:
    """Return the minor version, or None if rngen does not know it."""
    match = re.match(r"v1\.(\d+)", git_version)
    if match and OLDEST <= int(match[1]) <= NEWEST:
        return int(match[1])
    return None
